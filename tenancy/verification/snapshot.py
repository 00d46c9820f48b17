"""The cluster as read at the start, in a number of requests that grows only by pages."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain

from pydantic import ValidationError

from platformkit.client import Client, UnknownKind
from platformkit.client.retries import each
from platformkit.errors import InputError, Refused
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, PODS, RESOURCE_CLAIMS, SERVICE_ACCOUNTS
from platformkit.model.metadata import key_of, label, terminating
from platformkit.model.resource import describe
from rbac import Binding, Bindings, Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.kinds import TenantKind
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.guards import host_probes
from tenancy.planning.approvals import with_approvals
from tenancy.planning.membership import AccessRecord, Members, member_name, subjects_of
from tenancy.planning.namespace_config import NamespaceConfig, namespace_config
from tenancy.planning.network_policies import EXPOSED_LABEL, EXPOSED_POLICY
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.own_objects import trim_own
from tenancy.planning.ownership import is_audited, tenant_of
from tenancy.reconcile.observe import observe, observe_publishing
from tenancy.reconcile.storage import load_platform, no_such_tenant, stored_tenants
from tenancy.verification.subjects import TenantSubjects

ByNamespace = dict[str, list[Manifest]]


@dataclass(frozen=True)
class Snapshot:
    platform: Platform
    tenants: dict[str, Tenant]
    observed: dict[str, ObservedTenant]
    """Of every tenant, also those whose Tenant is gone."""
    bindings: Bindings
    subjects: TenantSubjects
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why each stored Tenant that cannot be rendered cannot."""
    mislabelled: dict[str, list[str]] = field(default_factory=dict)
    """By tenant, the namespaces that carry its label and are not its own."""
    pending_removals: dict[str, set[str]] = field(default_factory=dict)
    """By namespace, the `member_name` of each who is off-boarded, or whose removal or demotion is not finished."""
    accounts: ByNamespace = field(default_factory=dict)
    network_policies: ByNamespace = field(default_factory=dict)
    limit_ranges: ByNamespace = field(default_factory=dict)
    exposed: set[str] = field(default_factory=set)
    """The namespaces with a pod that is labelled to accept traffic from anywhere."""
    kinds_with_hosts: list[Kind] = field(default_factory=list)
    """Those of `host_probes.KINDS` that the cluster serves."""
    has_dra: bool = False

    def select(self, wanted: tuple[str, ...]) -> list[str]:
        for name in wanted:
            if name not in self.observed:
                raise InputError(str(no_such_tenant(name)))
        return sorted(set(wanted or self.observed))

    def namespaces_of(self, tenant: str) -> list[str]:
        """Home first. One that is being deleted admits nothing, so it can show nothing."""
        live = [name for name, namespace in self.observed[tenant].namespaces.items() if not terminating(namespace)]
        return sorted(live, key=lambda name: (name != tenant, name))

    def members(self, tenant: str, namespace: str) -> Members:
        """Those to whom an admin gives a role there."""
        found = self.tenants.get(tenant)
        return self.observed[tenant].members(found.to_manifest() if found else None, namespace)

    def config(self, tenant: str, namespace: str) -> NamespaceConfig:
        return namespace_config(self.tenants[tenant], self.platform, self.observed[tenant], namespace)

    def is_audited(self, tenant: str, namespace: str) -> bool:
        return is_audited(self.observed[tenant].namespaces[namespace])

    def own_kinds(self, tenant: str, namespace: str) -> list[TenantKind]:
        """What `allow.kinds` gives there."""
        is_held = tenant in self.tenants and namespace in self.observed[tenant].namespaces
        return self.config(tenant, namespace).tenant.spec.allow.kinds if is_held else []

    def accounts_in(self, namespace: str) -> list[Subject]:
        found = [account["metadata"]["name"] for account in self.accounts.get(namespace, ())]
        return [Subject("ServiceAccount", name, namespace) for name in found or ["default"]]

    def is_platform_binding(self, binding: Binding) -> bool:
        in_tenant = binding.namespace in self.subjects.tenant_by_namespace
        return in_tenant and binding.name in map(names.binding_name, ROLES)

    def is_delegated_binding(self, binding: Binding) -> bool:
        """Whether it is one that we keep for those whom an owner let in."""
        in_tenant = binding.namespace in self.subjects.tenant_by_namespace
        return in_tenant and names.is_binding_name(binding.name) and not self.is_platform_binding(binding)

    @functools.cached_property
    def viewers(self) -> list[Subject]:
        """The Platform's, but for those who are off-boarded."""
        off_boarded = next((one.off_boarded for one in self.observed.values()), frozenset[str]())
        return [one.canonical for one in subjects_of(self.platform.spec.viewers) if member_name(one) not in off_boarded]

    def is_viewers_grant(self, binding: Binding, subject: Subject) -> bool:
        """Whether it is as the Platform says. That the binding's role is ours is checked with the rendered objects."""
        is_ours = binding.namespace is None or binding.namespace in self.subjects.tenant_by_namespace
        return is_ours and binding.name in (names.PLATFORM_VIEWERS, names.KINDS_READERS) and subject in self.viewers

    def is_platform_policy(self, tenant: str, policy: Manifest) -> bool:
        return key_of(policy) in self.observed[tenant].objects or policy["metadata"]["name"] == names.OBJECT_NAME


async def read(client: Client) -> Snapshot:
    platform = await load_platform(client)
    stored = await stored_tenants(client)
    observed = {name: ObservedTenant(name) for name in stored} | await observe(client)
    now = datetime.now(UTC)
    tenants: dict[str, Tenant] = {}
    unreadable: dict[str, str] = {}
    for name, manifest in stored.items():
        try:
            tenants[name] = with_approvals(Tenant.from_manifest(manifest), observed[name].budget_requests, now)
            platform.budget_of(tenants[name])
        except (ValidationError, Refused) as error:
            unreadable[name] = describe(error) if isinstance(error, ValidationError) else str(error)
    tenant_by_namespace = {namespace: name for name, found in observed.items() for namespace in found.namespaces}
    members = {name: Members.anywhere(stored[name]).without(observed[name].off_boarded).everyone() for name in tenants}
    pending = {
        name: {*AccessRecord.of(namespace).lost(found.members(stored.get(tenant), name).roles()), *found.off_boarded}
        for tenant, found in observed.items()
        for name, namespace in found.namespaces.items()
    }

    mislabelled = defaultdict(list)
    for namespace in await client.list(NAMESPACES, labels=names.TENANT_LABEL):
        if namespace["metadata"]["name"] not in tenant_by_namespace and tenant_of(namespace) is None:
            mislabelled[label(namespace, names.TENANT_LABEL) or ""].append(namespace["metadata"]["name"])

    async def by_namespace(kind: Kind) -> ByNamespace:
        found = defaultdict(list)
        for obj in await client.list(kind):
            found[obj["metadata"]["namespace"]].append(obj)
        return found

    accounts, policies, ranges = await each(by_namespace, (SERVICE_ACCOUNTS, NETWORK_POLICIES, LIMIT_RANGES))
    for found in observed.values():
        for name in found.adopted_namespaces():
            own = (*policies.get(name, ()), *ranges.get(name, ()))
            found.team_objects[name] = [trim_own(obj) for obj in own if not label(obj, names.MANAGED_LABEL)]
    await observe_publishing(client, platform, [(tenants.get(name), found) for name, found in observed.items()])
    can_expose = any(policy["metadata"]["name"].startswith(EXPOSED_POLICY) for policy in chain(*policies.values()))
    exposed = await client.list(PODS, labels={EXPOSED_LABEL: "true"}) if can_expose else []
    return Snapshot(
        platform=platform,
        tenants=tenants,
        observed=observed,
        bindings=await Bindings.read(client),
        subjects=TenantSubjects(tenant_by_namespace, members),
        now=now,
        unreadable=unreadable,
        mislabelled=mislabelled,
        pending_removals=pending,
        accounts=accounts,
        network_policies=policies,
        limit_ranges=ranges,
        exposed={pod["metadata"]["namespace"] for pod in exposed},
        kinds_with_hosts=await _served(client, host_probes.KINDS),
        has_dra=bool(
            await _served(client, [{"apiVersion": RESOURCE_CLAIMS.api_version, "kind": RESOURCE_CLAIMS.kind}])
        ),
    )


async def _served(client: Client, kinds: Sequence[str | Manifest]) -> list[Kind]:
    served = []
    for name in kinds:
        with contextlib.suppress(UnknownKind):
            served.append(await client.resolve(name))
    return served
