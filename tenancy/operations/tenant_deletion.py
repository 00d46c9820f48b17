"""Delete a tenant."""

from platformkit.client import Client, Conflict
from platformkit.errors import Refused
from platformkit.model import ChangeSet
from platformkit.model.internal import terminating
from tenancy.api import names
from tenancy.api.tenant import Tenant
from tenancy.operations.convergence import TIMEOUT, revoke_access
from tenancy.operations.namespace_contents import await_deletion, count_contents
from tenancy.reconcile.namespace_deletion import delete_namespace
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Writer


async def contents(client: Client, name: str) -> dict[str, dict[str, int]]:
    """What `delete` would destroy: for each namespace, a count of objects by kind."""
    names.check_name(name)
    namespaces = (await observe(client, [name], access_only=True))[name].namespaces
    if not namespaces and not await client.find(Tenant.resource_kind, name):
        raise no_such_tenant(name)
    return {namespace: await count_contents(client, namespace) for namespace in namespaces}


async def delete(client: Client, name: str, *, keep_namespaces: bool = False, timeout: float = TIMEOUT) -> ChangeSet:
    """End a tenant's access, and delete its namespaces with all that is in them unless `keep_namespaces`."""
    names.check_name(name)
    writer = Writer(client)
    # The Tenant goes first, or a controller would put everything back.
    if stored := await client.find(Tenant.resource_kind, name):
        await writer.delete(stored)
    namespaces = list((await revoke_access(writer, name, timeout)).namespaces.values())
    if not (stored or namespaces):
        raise no_such_tenant(name)
    changed = Refused(f'tenant "{name}" changed while it was being deleted; look at it, and run this again')
    if (live := await client.find(Tenant.resource_kind, name)) and not terminating(live):
        raise changed
    if live:
        finalizers = ", ".join(live["metadata"].get("finalizers", ()))
        writer.warnings.append(f"access has ended, but the Tenant object waits for its finalizer {finalizers}")
    if not keep_namespaces:
        try:
            for namespace in namespaces:
                await delete_namespace(writer, namespace)
        except Conflict:
            raise changed from None
        await await_deletion(client, namespaces, timeout)
    return writer.result
