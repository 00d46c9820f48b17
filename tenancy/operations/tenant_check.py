"""What would break if a stored Tenant were enforced."""

from collections.abc import Sequence
from datetime import UTC, datetime

from platformkit.client import Client
from platformkit.client.codec import decode
from tenancy.api import names
from tenancy.api.tenant import Tenant
from tenancy.checking.findings import Finding
from tenancy.checking.namespaces import check_namespaces, targets
from tenancy.planning.ownership import takeover_notes, tenant_of
from tenancy.reconcile.observe import namespaces_named, observe, observe_missing_namespaces
from tenancy.reconcile.storage import load_platform, stored_tenant


async def check_tenant(client: Client, name: str) -> list[Finding]:
    """All that would be refused or cut off in a tenant's namespaces, with those in audit mode enforced."""
    names.check_name(name)
    stored = await stored_tenant(client, name)
    observed = (await observe(client, [name]))[name]
    await observe_missing_namespaces(client, [(stored, observed)])
    tenant = decode(Tenant, stored)
    found = targets(tenant, await load_platform(client), observed, datetime.now(UTC))
    return (await check_namespaces(client, [(tenant, found)]))[name]


async def takeovers(client: Client, tenants: Sequence[Tenant]) -> list[str]:
    """What applying these Tenants would do to the tools that manage their namespaces now."""
    wanted = [entry.name for tenant in tenants for entry in tenant.spec.namespaces if entry.adopt]
    found = (await namespaces_named(client, wanted)).values()
    return [note for namespace in found if tenant_of(namespace) is None for note in takeover_notes(namespace)]
