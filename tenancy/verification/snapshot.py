"""The cluster as read at the start, in a number of requests that grows only by pages."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import ValidationError

from platformkit.client import Client
from platformkit.client.batch import each
from platformkit.errors import InputError, Refused
from platformkit.model import Manifest, ServiceAccount
from platformkit.model.kinds import NAMESPACES, NETWORK_POLICIES
from platformkit.model.metadata import label, terminating
from platformkit.model.resource import describe
from rbac import Binding, Bindings, Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import tenant_of
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import load_platform, no_such_tenant, stored_tenants
from tenancy.verification.subjects import People


@dataclass(frozen=True)
class Snapshot:
    platform: Platform
    tenants: dict[str, Tenant]
    unreadable: dict[str, str]
    """Why each stored Tenant that cannot be rendered cannot."""
    observed: dict[str, ObservedTenant]
    """Of every tenant, also those whose Tenant is gone."""
    impostors: dict[str, list[str]]
    """By tenant, the namespaces that carry its label and are not its own."""
    bindings: Bindings
    people: People
    accounts: dict[str, list[str]]
    network_policies: dict[str, list[Manifest]]

    def select(self, wanted: tuple[str, ...]) -> list[str]:
        for name in wanted:
            if name not in self.observed:
                raise InputError(str(no_such_tenant(name)))
        return sorted(set(wanted or self.observed))

    def namespaces_of(self, tenant: str) -> list[str]:
        """Home first. One that is being deleted admits nothing, so it can show nothing."""
        return sorted(name for name, live in self.observed[tenant].namespaces.items() if not terminating(live))

    def accounts_in(self, namespace: str) -> list[Subject]:
        return [Subject("ServiceAccount", name, namespace) for name in self.accounts.get(namespace, ["default"])]

    def is_fence(self, binding: Binding) -> bool:
        return binding.namespace in self.people.owners and binding.name in map(names.binding_name, ROLES)


async def read(client: Client) -> Snapshot:
    platform, stored = await load_platform(client), await stored_tenants(client)
    observed = {name: ObservedTenant(name) for name in stored} | await observe(client)
    tenants, unreadable = {}, {}
    for name, manifest in stored.items():
        try:
            tenants[name] = Tenant.from_manifest(manifest)
            platform.budget_of(tenants[name])
        except (ValidationError, Refused) as error:
            unreadable[name] = describe(error) if isinstance(error, ValidationError) else str(error)
    owners = {namespace: name for name, held in observed.items() for namespace in held.namespaces}
    members = {name: [one for role in tenant.members().values() for one in role] for name, tenant in tenants.items()}

    impostors, accounts, policies = defaultdict(list), defaultdict(list), defaultdict(list)
    for namespace in await client.list(NAMESPACES, labels=names.TENANT_LABEL):
        name, claimed = namespace["metadata"]["name"], label(namespace, names.TENANT_LABEL) or ""
        if tenant_of(namespace) != claimed:
            impostors[claimed].append(name)
    live_accounts, live_policies = await each(client.list, (ServiceAccount.resource_kind, NETWORK_POLICIES))
    for account in live_accounts:
        accounts[account["metadata"]["namespace"]].append(account["metadata"]["name"])
    for policy in live_policies:
        if policy["metadata"]["name"] != names.OBJECT_NAME:
            policies[policy["metadata"]["namespace"]].append(policy)
    bindings, people = await Bindings.read(client), People(owners, members)
    return Snapshot(platform, tenants, unreadable, observed, impostors, bindings, people, accounts, policies)
