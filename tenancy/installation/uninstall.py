"""The ways out of an install: uninstall it, or hand it over to Helm or GitOps."""

import contextlib
from collections.abc import Collection, Sequence

from platformkit.client import Client, NotFound
from platformkit.client.retries import attempts, each
from platformkit.errors import Refused
from platformkit.model import ChangeSet, Kind, Manifest
from platformkit.model.kinds import (
    CLUSTER_ROLE_BINDINGS,
    CONFIG_MAPS,
    CRDS,
    CRON_JOBS,
    DEPLOYMENTS,
    DISRUPTION_BUDGETS,
    INGRESSES,
    NAMESPACES,
    NETWORK_POLICIES,
    ROLE_BINDINGS,
    ROLES,
    SECRETS,
    SERVICE_ACCOUNTS,
    SERVICES,
)
from platformkit.model.metadata import key_of, label
from rbac import Bindings
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.installation import gitops
from tenancy.installation.gpu_classes import is_gpu_class
from tenancy.installation.install import CORE, comes_from_git, ensure_installed, installed
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_being_released, origin_of
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.kept_bindings import keep_copy
from tenancy.reconcile.observe import observe, observe_tenant_bindings
from tenancy.reconcile.role_bindings import can_let_someone_in, delete_binding
from tenancy.reconcile.storage import stored_tenants
from tenancy.reconcile.writer import Writer

ADDON_KINDS = (
    DEPLOYMENTS,
    CRON_JOBS,
    DISRUPTION_BUDGETS,
    INGRESSES,
    NETWORK_POLICIES,
    SERVICES,
    SECRETS,
    CONFIG_MAPS,
    CLUSTER_ROLE_BINDINGS,
    ROLE_BINDINGS,
    ROLES,
    SERVICE_ACCOUNTS,
)


async def uninstall(client: Client, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Remove the platform and end all tenants' access. Every namespace stays, with its contents and limits."""
    writer = Writer(client)
    objects = await installed(client)
    for kind in ADDON_KINDS:
        for obj in await addons_of(client, kind):
            await writer.delete(obj)
    for stored in (await stored_tenants(client)).values():
        await writer.delete(stored)
    # Access ends before anything is waited for, and while the guards still stand.
    everyone = await each(lambda name: revoke_access(writer, name, timeout), await observe(client, access_only=True))
    await _unbind_workloads_that_write(writer, everyone)
    await _delete_crds(writer, [obj for obj in objects if obj["kind"] == CRDS.kind], timeout)
    # A GPU workload names its tier's class, and could never replace a pod without it.
    in_use = {name for observed in everyone for _, _, name in observed.objects}
    for obj in objects:
        if is_gpu_class(obj) and obj["metadata"]["name"] in in_use:
            writer.warnings.append(f"{obj['kind']} {obj['metadata']['name']} was kept, for the GPU workloads that stay")
        elif obj["kind"] not in (CRDS.kind, NAMESPACES.kind):
            await writer.delete(obj)
    return writer.result


async def addons_of(client: Client, kind: Kind) -> list[Manifest]:
    """Anyone can put the first label on an object in a namespace. A guard keeps tenants from the second."""
    return await client.list(kind, labels=f"{names.COMPONENT_LABEL},{names.MANAGED_LABEL}")


async def bindings_that_would_end(
    client: Client, tenant: str | None = None, released: Collection[str] = ()
) -> list[str]:
    """The tenants' own RoleBindings that deleting one Tenant would change or delete; or, with none, `uninstall`."""
    everyone = list((await observe(client, [tenant] if tenant else None, access_only=True)).values())
    for observed in everyone:
        observed.namespaces = {name: obj for name, obj in observed.namespaces.items() if name not in released}
    await each(lambda observed: observe_tenant_bindings(client, None, observed), everyone, width=4)
    found = [key_of(one)[1:] for observed in everyone for ones in observed.tenant_bindings.values() for one in ones]
    if tenant is None:
        namespaces = {name for observed in everyone for name in observed.tenant_bindings}
        found += [
            (binding.namespace, binding.name)
            for binding in await Bindings.read(client)
            if binding.namespace in namespaces
            and not names.is_binding_name(binding.name)
            and any(map(can_let_someone_in, binding.rules))
        ]
    return sorted({f"{namespace}/{name[:253]}" for namespace, name in found})


async def _unbind_workloads_that_write(writer: Writer, everyone: Sequence[ObservedTenant]) -> None:
    """Only the guards keep these service accounts read-only, and a former member may hold a token of theirs."""
    held = {
        name: (observed.tenant, namespace)
        for observed in everyone
        for name, namespace in observed.namespaces.items()
        if not is_being_released(namespace)
    }
    for binding in await Bindings.read(writer.client):
        if binding.namespace in held:
            tenant, namespace = held[binding.namespace]
            place = f"RoleBinding {binding.namespace}/{binding.name}"
            if not any(map(can_let_someone_in, binding.rules)):
                writer.warnings.append(f"{place} was kept, and still gives {binding.role} to a service account")
            elif live := await writer.client.find(ROLE_BINDINGS, binding.name, namespace=binding.namespace):
                if origin_of(tenant, namespace) == "adopted":
                    await keep_copy(writer, tenant, live)
                await delete_binding(writer, live)
                writer.warnings.append(f"{place} was deleted: with no guards, {binding.role} could let someone back in")


async def _delete_crds(writer: Writer, crds: list[Manifest], timeout: float) -> None:
    client = writer.client
    for crd in crds:
        name = crd["metadata"]["name"]
        is_core = label(crd, names.COMPONENT_LABEL) == CORE
        if not is_core and await client.list(name, transform=lambda _: {}):
            writer.warnings.append(f"{name} was kept: deleting it would delete the workloads that its objects own")
            continue
        await client.patch(CRDS, name, {"metadata": {"annotations": {names.DELETE_MARK: "true"}}})
        await writer.delete(crd)
        async for _ in attempts(timeout, f"{name} to be deleted; does one of its objects have a finalizer?"):
            if not await client.find(CRDS, name):
                break
            if is_core:
                await _drop_finalizers(writer, name)


async def _drop_finalizers(writer: Writer, crd: str) -> None:
    """Neither a tenant's finalizer nor a GitOps tool's may leave the platform half removed."""
    with contextlib.suppress(NotFound):
        for obj in await writer.client.list(crd):
            kind, namespace, name = key_of(obj)
            if finalizers := obj["metadata"].get("finalizers"):
                await writer.client.patch(crd, name, {"metadata": {"finalizers": None}}, namespace=namespace)
                writer.warnings.append(f'{kind} "{name}" was deleted without waiting for {finalizers[0][:253]}')


async def hand_over(client: Client, *, dry_run: bool = False) -> ChangeSet:
    """Leave the tool that now writes the install as the only manager of its fields."""
    if not comes_from_git(await installed(client)):
        raise Refused("neither Helm nor GitOps has taken this install over yet; install the chart or sync first")
    await ensure_installed(client, dry_run=True)  # refuses another release, and a sync that is not finished
    # An apply keeps the list items that only an older release wrote, such as a policy's variables.
    changes = await ensure_installed(client, dry_run=dry_run, force=True)
    objects = await installed(client)
    for kind in ADDON_KINDS:
        objects += await addons_of(client, kind)
    objects += await client.list(Platform.resource_kind)
    writer = Writer(client, dry_run=dry_run)
    for live in filter(gitops.is_in_git, objects):
        if _letting_go(live):
            await writer.edit(live, _letting_go)  # the Deployment's status changes while it rolls
    changes.extend(writer.result)
    return changes


def _letting_go(live: Manifest) -> Manifest:
    """The patch that takes out the earlier field managers, if there are any."""
    managers = gitops.without_earlier_managers(live)
    return {} if managers == live["metadata"].get("managedFields", []) else {"metadata": {"managedFields": managers}}
