"""Takes adopted namespaces out of Capsule's records.

When a Capsule Tenant is deleted, Capsule deletes each namespace in that Tenant's status, whoever owns it by then. A
Capsule that was stopped for the migration has not seen the namespaces leave, and does so as soon as it is started.
"""

from collections.abc import Collection

from platformkit import telemetry
from platformkit.client import NotFound
from platformkit.model import Kind, Manifest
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
        if not _namespaces_of(tenant) and _FINALIZER in tenant["metadata"].get("finalizers", ()):
            tenant["metadata"]["finalizers"].remove(_FINALIZER)

    try:
        with telemetry.expecting(NotFound):
            tenants = await client.list(CAPSULE_TENANTS) if namespaces else []
    except NotFound:
        return
    for tenant in tenants:
        if leaving := sorted(_namespaces_of(tenant) & set(namespaces)):
            name = tenant["metadata"]["name"]
            writer.warnings.append(
                f"Capsule's tenant {name} no longer lists {', '.join(leaving)}, and cannot delete it"
            )
            if not writer.dry_run:
                await client.update(CAPSULE_TENANTS, name, drop_namespaces, subresource="status")
                await client.update(CAPSULE_TENANTS, name, drop_finalizer)


def _namespaces_of(tenant: Manifest) -> set[str]:
    status = tenant.get("status", {})
    return {*status.get("namespaces", ()), *(space["name"] for space in status.get("spaces", ()))}
