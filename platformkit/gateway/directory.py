"""Who belongs to which tenant, answered from memory."""

import contextlib
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from fractions import Fraction
from typing import Self

from platformkit.client import Client, NotFound
from platformkit.errors import Refused
from platformkit.gateway.trimming import trim_binding, trim_namespace, trim_quota, trim_tenant
from platformkit.model import Manifest, Model
from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import label, terminating
from platformkit.runtime import Cache
from rbac import Subject
from rbac.roles import ROLES
from tenancy import Tenant
from tenancy.api import names
from tenancy.api.budget import Amounts, excess, total
from tenancy.api.tenant import Totals
from tenancy.planning.observed import ObservedTenant, group_by_tenant
from tenancy.planning.ownership import tenant_of

RULES: list[Manifest] = [
    {"apiGroups": [kind.group], "resources": [kind.plural], "verbs": ["list", "watch"]}
    for kind in (NAMESPACES, QUOTAS, ROLE_BINDINGS, Tenant.resource_kind)
]
"""What a directory's own client must be allowed, cluster-wide."""

ADMIN = "admin"
Listener = Callable[[str | None, str | None], None]
"""Is told the tenant whose view may have changed, and the namespace in which access may have."""


class NamespaceAccess(Model):
    """One namespace, as one user has it."""

    name: str
    tenant: str
    role: str
    """The user's highest: owner, developer or viewer. Admin where an admin has none of those."""
    state: str
    """active, suspended, abandoned or terminating."""
    budget: Totals
    used: Totals
    remaining: Totals
    expires: str | None = None
    """When the controller deletes it, with all that is in it."""


class TenantAccess(Model):
    """One tenant, as one user has it."""

    name: str
    role: str | None
    """In the home namespace. None if only other namespaces were shared with the user; the sums then cover those."""
    namespaces: list[NamespaceAccess]
    budget: Totals
    used: Totals
    remaining: Totals


class Directory:
    """Use `async with Directory(client).running() as directory`.

    It reads the bindings and not the Tenants' member lists, so it shows the access that is in force: a suspended
    owner is a viewer, and someone with whom an owner has shared a namespace has that one.
    """

    def __init__(self, client: Client) -> None:
        self._tenants = Cache(client, Tenant, transform=trim_tenant)
        self._namespaces = Cache(client, NAMESPACES, labels=names.TENANT_LABEL, transform=trim_namespace)
        self._quotas = Cache(client, QUOTAS, labels=names.MANAGED_LABEL, transform=trim_quota)
        self._bindings = Cache(client, ROLE_BINDINGS, transform=trim_binding)
        self._caches = self._tenants, self._namespaces, self._quotas, self._bindings
        self._listeners: set[Listener] = set()
        for cache in self._caches:
            cache.subscribe(self._changed)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Enters once everything is loaded, and follows the cluster until it is left."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                for cache in self._caches:
                    await stack.enter_async_context(cache.running())
            except NotFound:
                raise Refused("this cluster has no Tenants yet; run `platformkit install` first") from None
            self.tenants("", only=[""])  # builds the indexes now, and not during someone's request
            yield self

    @property
    def problem(self) -> str | None:
        """Why answers may be out of date at this moment."""
        return next((cache.problem for cache in self._caches if cache.problem), None)

    def namespaces(self, user: str, groups: Iterable[str] = ()) -> list[NamespaceAccess]:
        return [namespace for tenant in self.tenants(user, groups) for namespace in tenant.namespaces]

    def tenants(
        self, user: str, groups: Iterable[str] = (), *, only: Iterable[str] | None = None, admin: bool = False
    ) -> list[TenantAccess]:
        """In order of name. `user`, `groups` and `admin` are believed: the caller has checked them."""
        roles = self._roles(user, groups)
        wanted = self._names(roles, admin) if only is None else set(only)
        keys = (key for tenant in wanted for key in self._namespaces.keys_by(_tenant, tenant))
        found = (self._namespaces.get(key.name) for key in keys if admin or key.name in roles)
        namespaces = sorted(filter(None, found), key=_name)
        quotas = [quota for obj in namespaces for quota in self._quotas.list(namespace=_name(obj))]
        observed = group_by_tenant(None, namespaces, quotas)
        if admin:
            for name in filter(self._tenants.get, wanted - observed.keys()):
                observed[name] = ObservedTenant(name)  # it has no namespace yet
        return [self._view(observed[name], roles, ADMIN if admin else None) for name in sorted(observed)]

    def tenant_names(self, user: str, groups: Iterable[str] = (), *, admin: bool = False) -> set[str]:
        """Those of `tenants`, without the cost of their sums."""
        return self._names(self._roles(user, groups), admin)

    def tenant_of(self, namespace: str) -> str | None:
        found = self._namespaces.get(namespace)
        return tenant_of(found) if found else None

    def created(self, tenant: str) -> str | None:
        """When the Tenant was made."""
        return (self._tenants.get(tenant) or {}).get("created")

    @contextlib.contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def _changed(self, old: Manifest | None, new: Manifest | None) -> None:
        for obj in filter(None, (old, new) if self._listeners else ()):
            tenant: str | None
            if obj["kind"] == Tenant.resource_kind.kind:
                tenant, namespace = _name(obj), None
            elif obj["kind"] == NAMESPACES.kind:
                tenant, namespace = tenant_of(obj), _name(obj)
            else:
                tenant = self.tenant_of(obj["metadata"]["namespace"])
                namespace = obj["metadata"]["namespace"] if obj["kind"] == ROLE_BINDINGS.kind else None
            for listener in self._listeners:
                listener(tenant, namespace)

    def _names(self, roles: dict[str, str], admin: bool) -> set[str]:
        if not admin:
            return set(filter(None, map(self.tenant_of, roles)))
        # A namespace can outlast its Tenant. Most have the name of theirs, and need not be read.
        known = {key.name for key in self._tenants}
        return known.union(
            filter(None, (self.tenant_of(key.name) for key in self._namespaces if key.name not in known))
        )

    def _roles(self, user: str, groups: Iterable[str]) -> dict[str, str]:
        """The highest role in each namespace."""
        roles: dict[str, str] = {}
        for subject in (Subject("User", user).canonical, *(Subject("Group", group) for group in groups)):
            for role in ROLES:
                for key in self._bindings.keys_by(_grants, (subject, role)):
                    if key.namespace:
                        roles[key.namespace] = min(role, roles.get(key.namespace, role), key=ROLES.index)
        return roles

    def _view(self, observed: ObservedTenant, roles: dict[str, str], default_role: str | None) -> TenantAccess:
        views = []
        shares = []
        for name, namespace in observed.namespaces.items():
            share = observed.amounts(name, "spec", "hard")
            shares.append(share)
            state = "terminating" if terminating(namespace) else label(namespace, names.STATE_LABEL) or "active"
            sums = _sums(share, observed.amounts(name, "status", "used"))
            about = {"role": roles.get(name, ADMIN), "state": state, "expires": namespace["expires"]}
            views.append(NamespaceAccess(name=name, tenant=observed.tenant, **about, **sums))
        budget = total(shares) | {"namespaces": Fraction(len(shares))}
        used = observed.used()
        role = roles.get(observed.tenant, default_role) if observed.tenant in observed.namespaces else default_role
        if role and (granted := (self._tenants.get(observed.tenant) or {}).get("status", {}).get("budget")):
            budget = Totals.from_manifest(granted).amounts()
        return TenantAccess(name=observed.tenant, role=role, namespaces=views, **_sums(budget, used))


def _name(obj: Manifest) -> str:
    return str(obj["metadata"]["name"])


def _tenant(namespace: Manifest) -> tuple[str | None]:
    return (tenant_of(namespace),)


def _grants(binding: Manifest) -> Iterator[tuple[Subject, str]]:
    for subject in binding.get("subjects", ()):
        yield Subject.from_manifest(subject, binding["metadata"]["namespace"]), binding["role"]


def _sums(budget: Amounts, used: Amounts) -> dict[str, Totals]:
    def totals(amounts: Amounts) -> Totals:  # a tier that is used up shows as 0, and does not vanish
        return Totals.of(dict.fromkeys(budget, Fraction(0)) | amounts)

    return {"budget": totals(budget), "used": totals(used), "remaining": totals(excess(budget, used))}
