"""Suspend a tenant, and resume it."""

from platformkit.client import Client, Unreadable
from platformkit.errors import Refused
from platformkit.model import ChangeSet, Manifest
from tenancy.api.tenant import Tenant
from tenancy.operations.provisioning import refresh
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.storage import stored_tenant
from tenancy.reconcile.writer import Writer

# A field manager of its own, so that a server-side apply of the tenant's file does not resume it.
_FIELD_MANAGER = "platformkit-suspend"


async def suspend(client: Client, name: str, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Make a tenant read-only and admit no new pod. Running pods stay."""
    return await _set_suspended(client, name, True, timeout)


async def resume(client: Client, name: str, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Undo `suspend`."""
    return await _set_suspended(client, name, None, timeout)


async def mark_suspended(writer: Writer, tenant: Manifest, value: bool | None) -> None:
    if tenant["spec"].get("suspended") != value:
        name, patch = tenant["metadata"]["name"], {"spec": {"suspended": value}}
        writer.record(
            "configured",
            tenant,
            await writer.client.patch(
                Tenant.resource_kind, name, patch, field_manager=_FIELD_MANAGER, dry_run=writer.dry_run
            ),
        )


async def _set_suspended(client: Client, name: str, value: bool | None, timeout: float) -> ChangeSet:
    writer = Writer(client)
    await mark_suspended(writer, await stored_tenant(client, name), value)
    # First what needs no settings, so that it takes effect whatever else is wrong with the tenant.
    await revoke_access(writer, name, timeout, access_only=bool(value))
    changes = writer.result
    try:
        changes.extend((await refresh(client, [name], timeout=timeout)).or_raise())
    except (Refused, Unreadable) as error:
        changes.warnings.append(f"{name} is {'suspended' if value else 'resumed'}, but is not as specified: {error}")
    return changes
