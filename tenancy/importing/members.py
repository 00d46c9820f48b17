"""Members from bindings. The bindings stay in force, so nobody loses a right; what our roles add is listed. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from platformkit.errors import InputError, some
from platformkit.model import Manifest
from rbac import Access, Binding, Bindings, Subject
from rbac.access import READS, allows, spell_out
from rbac.roles import ROLES, cluster_role_name
from tenancy.api import names
from tenancy.api.members import parse_member
from tenancy.importing.draft import Team

_MOST = 200  # in one list of a Tenant
_VIEWS = [Access("list", "pods"), Access("list", "services"), Access("list", "deployments", "apps")]
_DEPLOYS = [*_VIEWS, Access("create", "deployments", "apps"), Access("get", "secrets")]
_SIGNS = {
    "owner": [*_DEPLOYS, Access("create", "rolebindings", "rbac.authorization.k8s.io")],
    "developer": _DEPLOYS,
    "viewer": _VIEWS,
}
"""Whoever may do all of these gets the role. So admin, edit and view become owner, developer and viewer."""

Roles = dict[Subject, str]


@dataclass
class Members:
    of_tenant: Roles = field(default_factory=dict)
    by_namespace: dict[str, Roles] = field(default_factory=dict)
    stand_in: Subject | None = None
    """The Tenant's owner, if nobody runs all of its namespaces."""
    gains: list[str] = field(default_factory=list)
    no_equal: list[str] = field(default_factory=list)

    def fields(self, namespace: str | None = None) -> Manifest:
        """The Tenant's lists, or those in which one namespace differs from them."""
        shared = _lists(self.of_tenant)
        if namespace is None:
            return {key: listed for key, listed in shared.items() if listed}
        return {key: listed for key, listed in _lists(self.by_namespace[namespace]).items() if listed != shared[key]}

    def could_widen_from(self, home: str) -> bool:
        """Whether an owner of the home, where Memberships are written, does not run some other namespace."""
        owners = [subject for subject, role in self.by_namespace.get(home, {}).items() if role == "owner"]
        return any(self.of_tenant.get(subject) != "owner" for subject in owners)


def _lists(roles: Roles) -> dict[str, list[str]]:
    return {f"{role}s": sorted(str(subject) for subject in roles if roles[subject] == role)[:_MOST] for role in ROLES}


def members_of(team: Team, bindings: Bindings, owners: Sequence[Subject], caller: Subject) -> Members:
    """The Tenant lists each with the weakest role that they have in all namespaces; each entry has the exact ones."""
    members = Members()
    held = _held(team, bindings)
    left_out: dict[tuple[str, Subject], list[str]] = defaultdict(list)
    for namespace, by_subject in held.items():
        roles = members.by_namespace[namespace] = {}
        for subject, own in by_subject.items():
            role = _role(own)
            if why := _why_no_member(subject, team):
                left_out[why, subject].append(namespace)
            elif role:
                roles[subject] = role
            elif subject not in owners:
                left_out[f"{some(sorted({one.role for one in own}))} fits none of our roles", subject].append(namespace)
        roles |= dict.fromkeys(owners, "owner")
        if len(roles) > _MOST:
            members.no_equal.append(f"{namespace} has {len(roles)} members, and a list takes {_MOST}; use groups")
    everywhere = list(members.by_namespace.values())
    for subject in everywhere[0]:
        if all(subject in roles for roles in everywhere):
            members.of_tenant[subject] = max((roles[subject] for roles in everywhere), key=ROLES.index)
    members.gains = _gains(members, held, bindings)
    if "owner" not in members.of_tenant.values():
        members.stand_in = caller
        members.of_tenant[caller] = "owner"
    if team.name not in team.namespaces:
        everyone = some(sorted(map(str, members.of_tenant)), _MOST)
        members.gains.append(f"{everyone}: their role in {team.name}, the tenant's home, a new and empty namespace")
    members.no_equal += [
        f"{subject} in {some(places)} is no member, and keeps its bindings: {why}"
        for (why, subject), places in left_out.items()
    ]
    return members


def _held(team: Team, bindings: Bindings) -> dict[str, dict[Subject, list[Binding]]]:
    """By namespace and subject. A team with no namespace has those that its home would get."""
    held: dict[str, dict[Subject, list[Binding]]] = {name: defaultdict(list) for name in team.namespaces or [team.name]}
    for binding in bindings:
        if binding.namespace in team.namespaces:
            for subject in binding.subjects:
                held[binding.namespace][subject].append(binding)
    for subject, role in team.bindings:
        for namespace, by_subject in held.items():
            by_subject[subject].append(Binding("", namespace, f"ClusterRole/{role}", (), bindings.rules_of(role)))
    return held


def _role(own: Iterable[Binding]) -> str | None:
    rules = [rule for binding in own for rule in binding.rules]
    return next((role for role, signs in _SIGNS.items() if all(allows(rules, sign) for sign in signs)), None)


def _why_no_member(subject: Subject, team: Team) -> str | None:
    if subject.is_everyone:
        return "it takes in every other tenant"
    if subject.name.startswith("system:") or names.is_system(subject.namespace or ""):
        return "it is the cluster's own"
    if subject.namespace in team.namespaces and all(subject != named for named, _ in team.bindings):
        return "it is one of the team's workloads"
    try:
        # A user who is called group:x would be read back as the group x.
        return None if parse_member(str(subject)) == subject else "a Tenant would read its name as another's"
    except InputError:
        return "a Tenant cannot spell its name"


def _gains(members: Members, held: Mapping[str, Mapping[Subject, list[Binding]]], bindings: Bindings) -> list[str]:
    """One line for all who gain the same in the same namespaces."""
    added: dict[tuple[str, frozenset[int]], str] = {}
    places: dict[tuple[Subject, str, str], list[str]] = defaultdict(list)
    for namespace, roles in members.by_namespace.items():
        for subject, role in roles.items():
            own = [*held[namespace].get(subject, ()), *bindings.held_by(subject, None)]
            key = role, frozenset(id(binding.rules) for binding in own)  # bindings to one role share its rules
            if key not in added:
                rules = [rule for binding in own for rule in binding.rules]
                ours = spell_out(bindings.rules_of(cluster_role_name(role)))
                added[key] = _describe([access for access in ours if not allows(rules, access)])
            if added[key]:
                what = added[key] if _role(own) else "all that the role may do"
                places[subject, role, what].append(namespace)
    lines = defaultdict(list)
    for (subject, role, what), namespaces in places.items():
        where = "every namespace" if len(namespaces) == len(held) > 1 else ", ".join(namespaces)
        lines[f"as {role} of {where}: {what}"].append(str(subject))
    return [f"{', '.join(sorted(subjects))}, {line}" for line, subjects in lines.items()]


def _describe(accesses: Collection[Access]) -> str:
    verbs = defaultdict(set)
    for access in accesses:
        resource = f"metrics of {access.resource}" if access.group == "metrics.k8s.io" else access.resource
        verbs[resource].add("read" if access.verb in READS else access.verb.removesuffix("collection"))
    resources = defaultdict(list)
    for resource, used in sorted(verbs.items()):
        resources["/".join(sorted(used))].append(resource)
    return "; ".join(f"{used} {', '.join(named)}" for used, named in resources.items())
