"""Delete a tenant, or uninstall the platform."""

import contextlib

from platformkit.client import Client, NotFound
from platformkit.client.batch import each
from platformkit.client.polling import attempts
from platformkit.errors import Refused
from platformkit.model import ChangeSet, Deployment, Service, ServiceAccount
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, CRDS, NAMESPACES, PRIORITY_CLASSES, ROLE_BINDINGS, ROLES
from platformkit.model.metadata import key_of, label
from tenancy.api import names
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.provisioning import TIMEOUT
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile.contents import count_contents
from tenancy.reconcile.installation import CORE, installed
from tenancy.reconcile.observe import observe
from tenancy.reconcile.revoke import abandon, await_deletion, destroy_namespace
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Stale, Writer

_ADDON_KINDS = (
    Deployment.resource_kind,
    Service.resource_kind,
    CLUSTER_ROLE_BINDINGS,
    ROLE_BINDINGS,
    ROLES,
    ServiceAccount.resource_kind,
)


async def _holdings(client: Client, name: str) -> ObservedTenant:
    names.check_name(name)
    return (await observe(client, [name]))[name]


async def contents(client: Client, name: str) -> dict[str, dict[str, int]]:
    """What `delete` would destroy: for each namespace, a count of objects by kind."""
    observed = await _holdings(client, name)
    if not observed.namespaces and not await client.find(Tenant.resource_kind, name):
        raise no_such_tenant(name)
    return {namespace: await count_contents(client, namespace) for namespace in observed.namespaces}


async def delete(client: Client, name: str, *, keep_namespaces: bool = False, timeout: float = TIMEOUT) -> ChangeSet:
    """End a tenant's access, and delete its namespaces with all that is in them unless `keep_namespaces`."""
    writer, observed = Writer(client), await _holdings(client, name)
    # The Tenant goes first, or a controller would put everything back.
    if stored := await client.find(Tenant.resource_kind, name):
        await client.delete(Tenant.resource_kind, name, uid=stored["metadata"]["uid"])
        writer.record("deleted", stored, None)
    elif not observed.namespaces:
        raise no_such_tenant(name)
    observed = await _end_access(writer, name, timeout)
    if not keep_namespaces:
        try:
            doomed = [await destroy_namespace(writer, namespace) for namespace in observed.namespaces.values()]
        except Stale:
            raise Refused(
                f'tenant "{name}" changed while it was being deleted; look at it, and run this again'
            ) from None
        await await_deletion(client, doomed, timeout)
    return writer.result


async def _end_access(writer: Writer, name: str, timeout: float) -> ObservedTenant:
    async for _ in attempts(timeout, f'tenant "{name}" to stop changing'):
        with contextlib.suppress(Stale):
            await abandon(writer, observed := await _holdings(writer.client, name))
            break
    return observed


async def uninstall(client: Client, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Remove the platform and end all tenants' access. Every namespace stays, with its contents and limits."""
    writer, objects = Writer(client), await installed(client)
    for kind in _ADDON_KINDS:
        for obj in await client.list(kind, labels=names.COMPONENT_LABEL):
            await writer.remove(obj)
    deleted = []
    for crd in (obj for obj in objects if obj["kind"] == CRDS.kind):
        name = crd["metadata"]["name"]
        if label(crd, names.COMPONENT_LABEL) != CORE and await client.list(name):
            writer.warnings.append(f"{name} was kept: deleting it would delete the workloads that its objects own")
            continue
        await client.patch(CRDS, name, {"metadata": {"annotations": {names.DELETE_MARK: "true"}}})
        await writer.remove(crd)
        deleted.append(name)
    # Access ends before anything is waited for, and while the guards still stand.
    everyone = await each(lambda tenant: _end_access(writer, tenant, timeout), list(await observe(client)))
    for request in (
        obj for observed in everyone for obj in observed.subnamespaces if obj["metadata"].get("finalizers")
    ):
        _, namespace, name = key_of(request)
        with contextlib.suppress(NotFound):  # a tenant's finalizer must not hold the CRD
            await client.patch(
                Subnamespace.resource_kind, name, {"metadata": {"finalizers": None}}, namespace=namespace
            )
    for name in deleted:
        async for _ in attempts(timeout, f"{name} to be deleted; does one of its objects have a finalizer?"):
            if not await client.find(CRDS, name):
                break
    # A GPU workload names its tier's class, and could never replace a pod without it.
    in_use = {name for observed in everyone for _, _, name in observed.objects}
    for obj in objects:
        if obj["kind"] == PRIORITY_CLASSES.kind and obj["metadata"]["name"] in in_use:
            writer.warnings.append(f"PriorityClass {obj['metadata']['name']} was kept, for the GPU workloads that stay")
        elif obj["kind"] not in (CRDS.kind, NAMESPACES.kind):
            await writer.remove(obj)
    return writer.result
