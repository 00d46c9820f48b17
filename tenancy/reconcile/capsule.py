"""Takes adopted namespaces out of Capsule's records.

When a Capsule Tenant is deleted, Capsule deletes each namespace in that Tenant's status, whoever owns it by then. A
Capsule that was stopped for the migration has not seen the namespaces leave, and does so as soon as it is started.
"""

import contextlib
from collections.abc import Collection

from platformkit import telemetry
from platformkit.client import Client, NotFound
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES
from tenancy.reconcile.writer import Writer

CAPSULE_TENANTS = Kind("capsule.clastix.io/v1beta2", "Tenant", "tenants", False)
_FINALIZER = "controller.projectcapsule.dev/finalize"


async def leave_capsule(writer: Writer, namespaces: Collection[str]) -> None:
    """A Capsule Tenant that is left with no namespace loses its finalizer too, so that its deletion does not hang."""
    client = writer.client

    def drop_namespaces(tenant: Manifest) -> None:
        status = tenant["status"]
        if "spaces" in status:
            status["spaces"] = [space for space in status["spaces"] if space["name"] not in namespaces]
        if "namespaces" in status:
            status["namespaces"] = [name for name in status["namespaces"] if name not in namespaces]
        status["size"] = len(_namespaces_of(tenant))

    def drop_finalizer(tenant: Manifest) -> None:
        if _is_empty_and_held(tenant):
            tenant["metadata"]["finalizers"].remove(_FINALIZER)

    for tenant in await _capsule_tenants(client) if namespaces else ():
        name = tenant["metadata"]["name"]
        if leaving := sorted(_namespaces_of(tenant) & set(namespaces)):
            listed = ", ".join(leaving)
            writer.warnings.append(f"Capsule's tenant {name} no longer lists {listed}, and cannot delete it")
        if leaving and not writer.dry_run:
            tenant = await client.update(CAPSULE_TENANTS, name, drop_namespaces, subresource="status")
        # If its deletion has begun, it goes with the finalizer, and takes along every namespace that it still owns.
        if _is_empty_and_held(tenant) and not writer.dry_run and not await _owns_a_namespace(client, tenant):
            await client.update(CAPSULE_TENANTS, name, drop_finalizer)


async def _capsule_tenants(client: Client) -> list[Manifest]:
    """By discovery, which everyone may read: a list is refused before the server says that it has no such kind."""
    with contextlib.suppress(NotFound), telemetry.expecting(NotFound):
        kind = await client.resolve({"apiVersion": CAPSULE_TENANTS.api_version, "kind": CAPSULE_TENANTS.kind})
        return await client.list(kind)
    return []


async def _owns_a_namespace(client: Client, tenant: Manifest) -> bool:
    owners = (owner for one in await client.list(NAMESPACES) for owner in one["metadata"].get("ownerReferences", ()))
    return any(owner["uid"] == tenant["metadata"]["uid"] for owner in owners)


def _is_empty_and_held(tenant: Manifest) -> bool:
    return _FINALIZER in tenant["metadata"].get("finalizers", ()) and not _namespaces_of(tenant)


def _namespaces_of(tenant: Manifest) -> set[str]:
    status = tenant.get("status", {})
    return {*status.get("namespaces", ()), *(space["name"] for space in status.get("spaces", ()))}
