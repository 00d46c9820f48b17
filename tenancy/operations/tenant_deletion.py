"""Delete a tenant."""

from collections.abc import Collection
from datetime import UTC, datetime

from platformkit.client import Client, Conflict
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.metadata import terminating
from tenancy.api import names
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.membership import Membership
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.namespace_contents import Contents, await_deletion, read_contents
from tenancy.operations.release import delete_written, finish_release
from tenancy.planning.namespace_life import may_destroy, namespace_records
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.namespace_deletion import delete_namespace
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Writer


async def contents(
    client: Client, name: str, *, keep_namespaces: bool = False, delete_namespaces: Collection[str] = ()
) -> tuple[dict[str, Contents], dict[str, Contents]]:
    """What `delete` would destroy, and what it would keep, by namespace."""
    names.check_name(name)
    observed = (await observe(client, [name], access_only=True))[name]
    if not observed.namespaces and not await client.find(Tenant.resource_kind, name):
        raise no_such_tenant(name)
    going = _to_destroy(observed, keep_namespaces, delete_namespaces)
    counts = {namespace: await read_contents(client, namespace) for namespace in observed.namespaces}
    return {one: counts[one] for one in going}, {one: counts[one] for one in counts if one not in going}


def _to_destroy(observed: ObservedTenant, keep_namespaces: bool, named: Collection[str]) -> dict[str, Manifest]:
    if keep_namespaces and named:
        raise InputError(
            "namespaces cannot be both kept and deleted; drop one of the two",
            flag="--keep-namespaces, --delete-namespace",
        )
    if unknown := sorted(set(named) - observed.namespaces.keys()):
        has = ", ".join(observed.namespaces) or "none"
        raise InputError(f'tenant "{observed.tenant}" has no namespace "{unknown[0]}"; it has: {has}')
    return {
        name: observed.namespaces[name]
        for name, record in namespace_records(None, observed, datetime.now(UTC)).items()
        if name in named or (not keep_namespaces and may_destroy(record, "tenant delete"))
    }


async def delete(
    client: Client,
    name: str,
    *,
    keep_namespaces: bool = False,
    delete_namespaces: Collection[str] = (),
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """End a tenant's access, and delete its namespaces with all that is in them unless `keep_namespaces`.

    One that was not made for this tenant is deleted only if it is among `delete_namespaces`.
    """
    names.check_name(name)
    if delete_namespaces:
        _to_destroy((await observe(client, [name], access_only=True))[name], keep_namespaces, delete_namespaces)
    writer = Writer(client)
    # The Tenant goes first, or a controller would put everything back.
    if stored := await client.find(Tenant.resource_kind, name):
        await writer.delete(stored)
    observed = await revoke_access(writer, name, timeout)
    if not (stored or observed.namespaces):
        raise no_such_tenant(name)
    changed = Refused(f'tenant "{name}" changed while it was being deleted; look at it, and run this again')
    if (live := await client.find(Tenant.resource_kind, name)) and not terminating(live):
        raise changed
    if live:
        finalizers = ", ".join(live["metadata"].get("finalizers", ()))
        writer.warnings.append(f"access has ended, but the Tenant object waits for its finalizer {finalizers}")
    going = _to_destroy(observed, keep_namespaces, delete_namespaces)
    try:
        for namespace in going.values():
            await delete_namespace(writer, namespace)
    except Conflict:
        raise changed from None
    if name in observed.namespaces and name not in going:
        for short in (one.partition(names.SEPARATOR)[2] for one in going if names.SEPARATOR in one):
            await client.delete(
                Subnamespace.resource_kind, short, namespace=name
            )  # or the next Tenant would make it anew
        await delete_written(writer, name, (Membership.resource_kind, BudgetRequest.resource_kind))
    for kept, record in namespace_records(None, observed, datetime.now(UTC)).items():
        if kept in going:
            continue
        if record.state == "Releasing":
            await finish_release(writer, kept, timeout)
        elif record.origin != "created":
            way = (
                f"{name} -n {kept}` lets it go"
                if record.made_by_us
                else f"{name}` gives it back as it was, with its team's own RoleBindings"
            )
            writer.warnings.append(
                f'namespace "{kept}" was adopted, and is kept, read-only; `platformkit tenant release {way}'
            )
    await await_deletion(client, list(going.values()), timeout)
    return writer.result
