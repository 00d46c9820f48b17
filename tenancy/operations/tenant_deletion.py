"""Delete a tenant."""

import contextlib
from collections.abc import Collection, Sequence

from platformkit.client import Client, Conflict, NotFound
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Kind, Manifest
from platformkit.model.metadata import terminating
from tenancy.api import names
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.membership import Membership
from tenancy.api.tenant import Tenant
from tenancy.operations.namespace_contents import await_deletion, count_contents
from tenancy.planning.observed import ObservedTenant, trim_written
from tenancy.planning.ownership import has_lost_its_marks, is_being_released, origin_of
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.namespace_deletion import delete_namespace
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Writer


async def contents(
    client: Client, name: str, *, keep_namespaces: bool = False, delete_namespaces: Collection[str] = ()
) -> tuple[dict[str, dict[str, int]], dict[str, dict[str, int]]]:
    """What `delete` would destroy, and what it would keep: for each namespace, a count of objects by kind."""
    names.check_name(name)
    observed = (await observe(client, [name], access_only=True))[name]
    if not observed.namespaces and not await client.find(Tenant.resource_kind, name):
        raise no_such_tenant(name)
    going = _to_destroy(observed, keep_namespaces, delete_namespaces)
    counts = {namespace: await count_contents(client, namespace) for namespace in observed.namespaces}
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
        name: namespace
        for name, namespace in observed.namespaces.items()
        if name in named or not (keep_namespaces or _was_there_before(observed.tenant, namespace))
    }


def _was_there_before(tenant: str, namespace: Manifest) -> bool:
    is_unknown = namespace["metadata"]["name"] == tenant and has_lost_its_marks(namespace)
    return origin_of(tenant, namespace) == "adopted" or is_unknown or is_being_released(namespace)


async def delete(
    client: Client,
    name: str,
    *,
    keep_namespaces: bool = False,
    delete_namespaces: Collection[str] = (),
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """End a tenant's access, and delete its namespaces with all that is in them unless `keep_namespaces`.

    A namespace that `spec.namespaces` adopted is deleted only if it is among `delete_namespaces`.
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
        await delete_written(writer, name, (Membership.resource_kind, BudgetRequest.resource_kind))
    for kept, namespace in observed.namespaces.items():
        if kept not in going and origin_of(name, namespace) != "created" and not is_being_released(namespace):
            writer.warnings.append(
                f'namespace "{kept}" was adopted, and is kept, read-only; `platformkit tenant release {name}` gives '
                "it back as it was, with its team's own RoleBindings"
            )
    await await_deletion(client, list(going.values()), timeout)
    return writer.result


async def delete_written(writer: Writer, home: str, kinds: Sequence[Kind]) -> None:
    """Delete what the tenant wrote of these kinds of ours. No namespace goes with a Subnamespace."""
    for kind in kinds:
        with contextlib.suppress(NotFound):
            for obj in await writer.client.list(kind, namespace=home, transform=trim_written):
                await writer.delete(obj)
