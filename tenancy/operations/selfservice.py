"""Subnamespaces, for whoever calls: an owner waits for the controller, and an admin needs none."""

import contextlib
from collections.abc import Mapping
from typing import Any

from platformkit.client import Client, Forbidden, NotFound
from platformkit.client.internal import attempts
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.internal import NAMESPACES, QUOTAS, ready_condition
from tenancy.api import names
from tenancy.api.budget import Slice
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.convergence import TIMEOUT
from tenancy.operations.namespace_contents import await_deletion
from tenancy.operations.overview import NamespaceView, list_tenants, namespace_views, show, state_of
from tenancy.operations.provisioning import refresh
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import namespace_for, subnamespace_prefix
from tenancy.planning.status import DELETING
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import store, stored_tenant
from tenancy.reconcile.writer import Writer

_KIND = Subnamespace.resource_kind
_HELD = "access has ended, and most likely a finalizer holds it; an admin's `platformkit doctor` names it"
_NO_CONTROLLER = "is `platformkit controller` running? The request is stored, and is granted when it does"


async def _is_admin(client: Client) -> bool:
    return await client.may("patch", Tenant, subresource="status")


async def create_namespace(client: Client, subnamespace: Subnamespace, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Ask for a namespace, or for another slice for it. Refused if it does not fit now; the request then waits."""
    tenant = subnamespace.namespace or ""
    writer = Writer(client)
    if admin := await _is_admin(client):
        await stored_tenant(client, tenant)
    live = await client.find(_KIND, subnamespace.name, namespace=tenant)
    wanted = await store(writer, subnamespace, live, timeout=timeout)
    changes = writer.result
    if admin:
        changes.changes += (await refresh(client, [tenant], timeout=timeout)).or_raise().changes
    async for _ in attempts(timeout, f'"{namespace_for(wanted)}"; {_NO_CONTROLLER}'):
        state, message = state_of(await client.get(_KIND, subnamespace.name, namespace=tenant))
        if state == "Ready":
            break
        if state == "Waiting":
            raise Refused(
                f"{namespace_for(wanted)} waits: {message}. The request is stored, and is granted when there is room"
            )
        if state == "Refused":
            raise Refused(message)
    return changes


async def delete_namespace(client: Client, tenant: str, name: str, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Delete TENANT--NAME with all that is in it, by marking its Subnamespace. The slice returns to the home."""
    writer = Writer(client)
    namespace = (await find_namespace(client, tenant, name)).name
    if admin := await _is_admin(client):
        await stored_tenant(client, tenant)
    marked = await mark_for_deletion(client, tenant, name)
    changes = writer.result
    if admin:
        terminating = (await observe(client, [tenant]))[tenant].namespaces.get(namespace)
        changes.changes += (await refresh(client, [tenant], timeout=timeout)).or_raise().changed
        await await_deletion(client, [terminating] if terminating else [], timeout)
        changes.changes += (await refresh(client, [tenant], timeout=timeout)).or_raise().changed
        return changes
    live: Manifest | None = marked

    def stuck() -> str:
        ready = ready_condition(live) if live else None
        begun = ready is not None and ready.reason == DELETING
        return f'"{namespace}" to be deleted; {_HELD if begun else _NO_CONTROLLER}'

    async for _ in attempts(timeout, stuck):
        live = await client.find(_KIND, name, namespace=tenant)
        if live is None or live["metadata"]["uid"] != marked["metadata"]["uid"]:
            break
    if namespace in {view.name for view in await list_namespaces(client, tenant)}:
        raise Refused(f'the Subnamespace was removed before "{namespace}" was; run this again')
    writer.record("deleted", {"kind": NAMESPACES.kind, "metadata": {"name": namespace}}, None)
    writer.record("deleted", marked, None)
    return writer.result


async def request_namespace(
    client: Client, tenant: str, name: str, budget: Slice | Mapping[str, Any], *, dry_run: bool = False
) -> Subnamespace:
    """Ask for a new namespace, and do not wait for it. AlreadyExists if it has been asked for."""
    return await client.create(Subnamespace.new(name, namespace=tenant, budget=budget), dry_run=dry_run)


async def mark_for_deletion(client: Client, tenant: str, name: str, *, dry_run: bool = False) -> Manifest:
    """Ask for TENANT--NAME to be deleted, and do not wait for that. Returns the marked Subnamespace."""
    request = Subnamespace.new(name, namespace=tenant)
    request.metadata.annotations = {names.DELETE_MARK: names.namespace_name(tenant, name)}
    patch = {"metadata": {"annotations": request.metadata.annotations}}
    try:
        return await client.patch(_KIND, name, patch, namespace=tenant, dry_run=dry_run)
    except NotFound:
        await find_namespace(client, tenant, name)  # it may be orphaned
        return (await client.create(request, dry_run=dry_run)).to_manifest()


async def find_namespace(client: Client, tenant: str, name: str) -> NamespaceView:
    views = {view.name: view for view in await list_namespaces(client, tenant)}
    if (view := views.get(names.namespace_name(tenant, name))) is None:
        known = ", ".join(full.removeprefix(subnamespace_prefix(tenant)) for full in views if full != tenant) or "none"
        raise NotFound(404, "NotFound", f'tenant "{tenant}" has no subnamespace "{name}"; it has: {known}')
    return view


async def list_namespaces(client: Client, tenant: str | None = None) -> list[NamespaceView]:
    """One tenant's namespaces and waiting requests, for any of its members; or all tenants', for an admin."""
    if await _is_admin(client):
        views = [await show(client, tenant)] if tenant else await list_tenants(client)
        return [namespace for view in views for namespace in view.namespaces]
    if not tenant:
        raise InputError("only an admin can list every tenant's namespaces; pass --tenant")
    # A member cannot read namespaces, but the ledger on the home quota names them all.
    observed = ObservedTenant(tenant, subnamespaces=await client.list(_KIND, namespace=tenant))
    for quota in await client.list(QUOTAS, namespace=tenant, labels=names.MANAGED_LABEL):
        observed.add(quota)
    for name in observed.ledger:
        observed.add({"kind": NAMESPACES.kind, "metadata": {"name": name}})
        with contextlib.suppress(Forbidden):  # its bindings are gone, or not yet there
            for quota in await client.list(QUOTAS, namespace=name, labels=names.MANAGED_LABEL):
                observed.add(quota)
    return namespace_views(observed)
