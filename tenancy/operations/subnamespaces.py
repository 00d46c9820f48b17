"""Subnamespaces, for whoever calls: an owner waits for the controller, and an admin needs none."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from platformkit.client import Client, NotFound
from platformkit.client.codec import decode
from platformkit.client.retries import attempts
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import key_of
from platformkit.model.status import ready_condition
from tenancy.api import names
from tenancy.api.budget import Slice
from tenancy.api.members import require_one_each
from tenancy.api.subnamespace import Subnamespace
from tenancy.operations.namespace_contents import await_deletion
from tenancy.operations.provisioning import refresh
from tenancy.planning.expiry import spell_time
from tenancy.planning.namespace_life import is_marked_for_deletion
from tenancy.planning.ownership import namespace_for, subnamespace_prefix
from tenancy.planning.status import DELETING, state_of
from tenancy.reconcile import rights
from tenancy.reconcile.convergence import TIMEOUT
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import store, stored_tenant
from tenancy.reconcile.writer import Writer
from tenancy.views.reading import list_namespaces
from tenancy.views.tenants import NamespaceView

_KIND = Subnamespace.resource_kind
_HELD = "access has ended, and most likely a finalizer holds it; an admin's `platformkit doctor` names it"
NO_CONTROLLER = "is `platformkit controller` running? The request is stored, and is granted when it does"


async def create_namespace(client: Client, subnamespace: Subnamespace, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Ask for a namespace, or for another slice for it. Refused if it does not fit now; the request then waits.

    An expiry and members that it leaves out stay as they are.
    """
    _check(subnamespace)
    tenant = subnamespace.namespace or ""
    writer = Writer(client)
    if admin := await rights.RECONCILE.held(client):
        await stored_tenant(client, tenant)
    live = await client.find(_KIND, subnamespace.name, namespace=tenant)
    if kept := {key: value for key, value in (live or {}).get("spec", {}).items() if key != "budget"}:
        manifest = subnamespace.to_manifest()
        if "expires" in kept.keys() - manifest["spec"].keys():
            writer.warnings.append(
                f"it is still deleted at {kept['expires']}; to keep it, take spec.expires out with kubectl"
            )
        subnamespace = decode(Subnamespace, manifest | {"spec": kept | manifest["spec"]})
    return await _await_granted(writer, await store(writer, subnamespace, live, timeout=timeout), admin, timeout)


async def extend_namespace(
    client: Client, tenant: str, name: str, expires: datetime, *, timeout: float = TIMEOUT
) -> ChangeSet:
    """Move the time at which TENANT--NAME is deleted. On return, that is recorded."""
    require_ahead(expires)
    writer = Writer(client)
    live = await client.find(_KIND, name, namespace=tenant)
    if live is None or "expires" not in live.get("spec", {}):
        view = await find_namespace(client, tenant, name)
        if view.expires:
            raise Refused(
                f'namespace "{view.name}" has lost its Subnamespace; an owner can create it again, with a new end'
            )
        raise Refused(f'namespace "{view.name}" does not expire, so there is nothing to extend')
    if is_marked_for_deletion(live):
        raise Refused(f'namespace "{namespace_for(live)}" is already being deleted')
    patch = {"spec": {"expires": spell_time(expires)}}
    writer.record("configured", live, wanted := await client.patch(_KIND, name, patch, namespace=tenant))
    return await _await_granted(writer, wanted, await rights.RECONCILE.held(client), timeout)


async def expire_namespace(
    client: Client, tenant: str, name: str, expires: datetime, *, dry_run: bool = False, timeout: float = TIMEOUT
) -> ChangeSet:
    """Give TENANT--NAME an end, though it was made to last. It is then deleted with all that is in it."""
    require_ahead(expires)
    writer = Writer(client)
    namespace = (await find_namespace(client, tenant, name)).name
    if (live := await client.find(_KIND, name, namespace=tenant)) is None:
        raise Refused(f'namespace "{namespace}" has lost its Subnamespace; create that again, or delete the namespace')
    patch = {"metadata": {"annotations": {names.EXPIRE_MARK: namespace}}, "spec": {"expires": spell_time(expires)}}
    writer.record("configured", live, await client.patch(_KIND, name, patch, namespace=tenant, dry_run=dry_run))
    if dry_run:
        return writer.result
    # The mark confirms this one request, and not the next.
    wanted = await client.patch(_KIND, name, {"metadata": {"annotations": {names.EXPIRE_MARK: None}}}, namespace=tenant)
    return await _await_granted(writer, wanted, await rights.RECONCILE.held(client), timeout)


def _check(request: Subnamespace) -> None:
    require_ahead(request.spec.expires)
    require_one_each([*(request.spec.developers or ()), *(request.spec.viewers or ())])


def require_ahead(expires: datetime | None) -> None:
    if expires and expires.tzinfo is None:
        raise InputError(f"{expires} names no time zone; write a time like 2030-01-08T12:00:00Z")
    try:
        if expires and expires.astimezone(UTC) <= datetime.now(UTC):
            raise InputError(f"{spell_time(expires)} has passed; give a time that lies ahead")
    except OverflowError:
        raise InputError(f"{expires} is out of range; write a time like 2030-01-08T12:00:00Z") from None


async def _await_granted(writer: Writer, wanted: Manifest, admin: bool, timeout: float) -> ChangeSet:
    client = writer.client
    _, tenant, name = key_of(wanted)
    changes = writer.result
    if admin:
        changes.changes += (await refresh(client, [tenant or ""], timeout=timeout)).or_raise().changes
    async for _ in attempts(timeout, f'"{namespace_for(wanted)}"; {NO_CONTROLLER}'):
        state, message = state_of(await client.get(_KIND, name, namespace=tenant))
        if state == "Ready":
            changes.warnings += [message] if " is left out: " in message else []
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
    if admin := await rights.RECONCILE.held(client):
        await refresh(client, [tenant], timeout=timeout)  # a mark counts only for a namespace that a pass has seen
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
        return f'"{namespace}" to be deleted; {_HELD if begun else NO_CONTROLLER}'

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
    client: Client, tenant: str, name: str, budget: Slice | Mapping[str, Any], *, dry_run: bool = False, **spec: Any
) -> Subnamespace:
    """Ask for a new namespace, and do not wait for it. AlreadyExists if it has been asked for."""
    request = Subnamespace.new(name, namespace=tenant, budget=budget, **spec)
    _check(request)
    return await client.create(request, dry_run=dry_run)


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
        known = (
            ", ".join(full.removeprefix(subnamespace_prefix(tenant)) for full in views if names.SEPARATOR in full)
            or "none"
        )
        raise NotFound(404, "NotFound", f'tenant "{tenant}" has no subnamespace "{name}"; it has: {known}')
    return view
