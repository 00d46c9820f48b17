"""What the manual promises, as a program: which namespaces exist, who can do what in each, and each one's cores.

It imports nothing of the product.
"""

import copy
from dataclasses import dataclass, field

RANK = {None: 0, "viewer": 1, "developer": 2, "owner": 3}


def strongest(*roles):
    return max((None, *roles), key=RANK.get)


@dataclass
class Entry:
    adopt: bool = False
    audit: bool = False
    developers: list | None = None


@dataclass
class Spec:
    roles: dict
    """Each person's one role."""
    cpu: int = 20
    entries: dict = field(default_factory=dict)

    @property
    def owners(self):
        return {person for person, role in self.roles.items() if role == "owner"}


@dataclass
class Membership:
    person: str
    role: str
    namespace: str | None
    ends: bool


@dataclass
class Tenant:
    spec: Spec
    suspended: bool = False
    memberships: list = field(default_factory=list)
    approvals: dict = field(default_factory=dict)
    """Each adds one core, to the namespace that it names."""
    is_served: bool = False


@dataclass
class Namespace:
    tenant: str | None
    made_for: str | None
    """None if we did not make it; empty once it has changed tenants."""
    cpu: int = 1
    has_subnamespace: bool = False
    developers: list | None = None
    """Its Subnamespace's."""
    ends: bool = False
    audit: bool = False
    abandoned: bool = False
    last_owners: set = field(default_factory=set)
    roles: dict = field(default_factory=dict)
    """What the Tenant gives here now."""
    bindings: dict = field(default_factory=dict)
    """Those that people made: a role, and who has it."""
    kept: set = field(default_factory=set)
    """Whom the team's own binding lost with the Tenant."""
    unsure: set = field(default_factory=set)
    """Of those, whom a release may have given back."""
    earlier_entries: set = field(default_factory=set)


@dataclass
class Model:
    people: list
    robot: str
    """The team's CI account in the namespace that was there before."""
    tenants: dict = field(default_factory=dict)
    namespaces: dict = field(default_factory=dict)
    off_boarded: set = field(default_factory=set)
    viewers: set = field(default_factory=set)

    def of(self, tenant):
        return {name: one for name, one in self.namespaces.items() if one.tenant == tenant}

    def role(self, person, name):
        namespace = self.namespaces[name]
        roles = [role for role, people in namespace.bindings.values() if person in people]
        if namespace.tenant and not namespace.abandoned and person not in self.off_boarded:
            given = strongest(namespace.roles.get(person), *self._given_by_owners(person, name))
            roles.append("viewer" if given and self.tenants[namespace.tenant].suspended else given)
            roles.append("viewer" if person in self.viewers else None)
        return strongest(*roles)

    def _given_by_owners(self, person, name):
        namespace = self.namespaces[name]
        tenant = self.tenants[namespace.tenant]
        if namespace.has_subnamespace and person in (namespace.developers or ()):
            yield "developer"
        entry = tenant.spec.entries.get(name)
        if not (entry.developers is None if entry else name == namespace.tenant or "--" in name):
            return
        for one in (one for one in tenant.memberships if one.person == person):
            is_replaced = one.role == "developer" and namespace.developers is not None
            if one.namespace == name or not (one.namespace or is_replaced):
                yield one.role

    def cores(self, name):
        namespace = self.namespaces[name]
        tenant = self.tenants[namespace.tenant]
        if name != namespace.tenant:
            return namespace.cpu + list(tenant.approvals.values()).count(name)
        others = (self.cores(other) for other in self.of(name) if other != name)
        return tenant.spec.cpu + len(tenant.approvals) - sum(others)

    def expected(self):
        """In the form of `Cluster.observe`."""
        found = {}
        for name, one in self.namespaces.items():
            found[name, "tenant"] = one.tenant
            found |= {(name, person): self.role(person, name) for person in self.people if person not in one.unsure}
            if one.tenant and not one.abandoned:
                found[name, "cores"] = None if one.audit else self.cores(name)
                found[name, "ends"] = one.ends
                found[name, "admits pods"] = not self.tenants[one.tenant].suspended
        return found

    def store(self, name, spec):
        self.tenants.setdefault(name, Tenant(spec)).spec = copy.deepcopy(spec)
        self.settle()

    def serves(self, name, spec):
        """Whether a Tenant with this spec would get all that it asks for."""
        trial = copy.deepcopy(self)
        trial.store(name, spec)
        return trial.tenants[name].is_served and spec.entries.keys() <= trial.of(name).keys()

    def lose_tenant(self, name):
        del self.tenants[name]
        for namespace in self.of(name).values():
            namespace.kept |= namespace.bindings.get("team", ("", set()))[1] - {self.robot}
            self.unbind(namespace, set(self.people) - {self.robot})
            namespace.abandoned, namespace.roles = True, {}
        self.settle()

    def release(self, name):
        old = self.namespaces[name]
        team = {key: binding for key, binding in old.bindings.items() if key == "team"}
        self.namespaces[name] = Namespace(None, None, bindings=team, unsure=(old.kept | old.unsure) - self.off_boarded)
        if old.tenant in self.tenants:
            self.tenants[old.tenant].spec.entries.pop(name, None)
        self.settle()

    def remove(self, person, name):
        """From all that names them in one tenant."""
        if tenant := self.tenants.get(name):
            tenant.memberships = [one for one in tenant.memberships if one.person != person]
            if tenant.spec.owners != {person}:
                tenant.spec.roles.pop(person, None)
                for entry in (entry for entry in tenant.spec.entries.values() if entry.developers):
                    entry.developers = [one for one in entry.developers if one != person]
        for namespace in self.of(name).values():
            self.unbind(namespace, {person})
            namespace.kept.discard(person)
            if namespace.developers and namespace.has_subnamespace:
                namespace.developers = [one for one in namespace.developers if one != person]
        self.settle()

    def unbind(self, namespace, people):
        namespace.bindings = {key: (role, bound - people) for key, (role, bound) in namespace.bindings.items()}
        namespace.unsure -= people

    def settle(self):
        for _ in range(2):  # what one tenant lets go, another may take
            for name, tenant in self.tenants.items():
                self._settle(name, tenant)
        for name, namespace in self.namespaces.items():
            listing = {other for other, tenant in self.tenants.items() if name in tenant.spec.entries}
            if not namespace.abandoned:
                namespace.earlier_entries |= listing - {namespace.tenant}
            namespace.earlier_entries -= self.tenants.keys() - listing

    def _settle(self, name, tenant):
        strangers = [place for place in self.of(name) if self._is_left_by_strangers(place)]
        for place in filter(self._is_consented, strangers):
            self._end_old_access(self.namespaces[place])
        tenant.is_served = all(map(self._is_consented, strangers)) and self._may_have(name, name)
        if not tenant.is_served:
            return
        if name in strangers:
            for namespace in self.of(name).values():
                namespace.developers = namespace.developers and []
        for place in (place for place in (name, *tenant.spec.entries) if self._may_have(name, place)):
            self._take(name, place)
        for place, namespace in self.of(name).items():
            roles = self._roles(tenant.spec, place, namespace)
            self.unbind(namespace, {one for one, had in namespace.roles.items() if RANK[roles.get(one)] < RANK[had]})
            namespace.roles, namespace.abandoned, namespace.last_owners = roles, False, tenant.spec.owners
            if entry := tenant.spec.entries.get(place):
                namespace.audit = entry.audit and namespace.made_for is None

    def _is_left_by_strangers(self, place):
        namespace = self.namespaces[place]
        tenant = self.tenants.get(namespace.tenant)
        return namespace.abandoned and not (tenant and namespace.last_owners & tenant.spec.owners)

    def _is_consented(self, place):
        holder = self.namespaces[place].tenant
        entries = self.tenants[holder].spec.entries if holder in self.tenants else {}
        return any(entries.get(name, Entry()).adopt for name in (holder, place))

    def _may_have(self, name, place):
        namespace = self.namespaces.get(place)
        if namespace is None or namespace.tenant == name:
            return True
        if not self.tenants[name].spec.entries.get(place, Entry()).adopt:
            return False
        if namespace.tenant is None:
            return True
        if self._is_left_by_strangers(place) and not self._is_consented(place):
            return name not in namespace.earlier_entries
        return place != namespace.tenant and place not in self.tenants[namespace.tenant].spec.entries

    def _take(self, name, place):
        namespace = self.namespaces.setdefault(place, Namespace(name, name))
        if namespace.tenant is None:
            self.unbind(namespace, self.off_boarded)
        elif namespace.tenant != name:
            self._end_old_access(namespace)
            for other in self.of(place).values():  # if it was a home, its Subnamespaces go
                other.has_subnamespace = False
            namespace.made_for = namespace.made_for and ""
            namespace.earlier_entries, namespace.audit = set(), False
        namespace.tenant = name

    def _end_old_access(self, namespace):
        namespace.bindings, namespace.roles, namespace.kept, namespace.unsure = {}, {}, set(), set()

    def _roles(self, spec, place, namespace):
        roles = dict(spec.roles)
        entry = spec.entries.get(place)
        if (entry and entry.developers is not None) or namespace.developers is not None:
            roles = {person: role for person, role in roles.items() if role != "developer"}
            roles |= {one: strongest("developer", roles.get(one)) for one in (entry.developers if entry else ())}
        elif not (entry or place == namespace.tenant or "--" in place):  # it has left the list
            roles = {one: min(role, namespace.roles.get(one), key=RANK.get) for one, role in roles.items()}
        return {person: role for person, role in roles.items() if role and person not in self.off_boarded}

    def restored(self):
        """A new cluster with no controller, from a backup of this one."""
        new = Model(self.people, self.robot, copy.deepcopy(self.tenants), {}, self.off_boarded, self.viewers)
        for name, old in self.namespaces.items():
            tenant = self.tenants.get(old.tenant)
            if tenant and (old.has_subnamespace or name == old.tenant or name in tenant.spec.entries):
                terms = {"has_subnamespace": old.has_subnamespace, "developers": old.developers, "ends": old.ends}
                new.namespaces[name] = Namespace(old.tenant, old.tenant, **terms)
        for tenant in new.tenants.values():
            tenant.memberships = [one for one in tenant.memberships if not one.ends]
        new.settle()
        return new
