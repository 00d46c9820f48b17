"""Writes the statuses of a Tenant and of what it wrote, and announces that a namespace will expire."""

import contextlib

from platformkit import telemetry
from platformkit.client import ApiError, Client, Conflict, Forbidden, NotFound, TooManyRequests
from platformkit.model import Manifest, Status
from platformkit.model.kinds import CONFIG_MAPS, EVENTS
from platformkit.model.metadata import annotation, key_of
from platformkit.model.patch import at_version
from platformkit.model.status import now, status_patch
from tenancy.api import names
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import namespace_for
from tenancy.planning.status import EXPIRING, PassResult, Readiness, written_statuses
from tenancy.reconcile.writer import Writer


async def write_statuses(writer: Writer, stored: Manifest | None, result: PassResult) -> bool:
    """False if one changed meanwhile. Tenants write these objects, so a refusal for one is only a warning."""
    all_current = True
    for obj, before, after in written_statuses(stored, result) if stored else ():
        try:
            if await write_status(writer.client, obj, before, after):
                await _announce(writer.client, obj, before, after)
        except Conflict:
            all_current = False
        except (Forbidden, TooManyRequests):
            raise
        except ApiError as error:
            if not isinstance(error, NotFound):
                writer.warnings.append(f'the status of {obj["kind"]} "{key_of(obj)[2]}" failed: {error}')
    return all_current


async def write_status(client: Client, stored: Manifest, before: Status, after: Status) -> bool:
    """Under the stored object's resourceVersion. False if there was nothing to write."""
    if not (status := status_patch(stored, before, after)):
        return False
    _, namespace, name = key_of(stored)
    patch = at_version(stored, {"status": status})
    await client.patch(await client.resolve(stored), name, patch, namespace=namespace, subresource="status")
    return True


async def _announce(client: Client, obj: Manifest, before: Status, after: Status) -> None:
    """On the Subnamespace, as members cannot read the Tenant's Events."""
    ready = after.condition("Ready")
    earlier = before.condition("Ready")
    if ready and ready.reason == EXPIRING and (earlier is None or earlier.message != ready.message):
        _, namespace, name = key_of(obj)
        about = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "namespace": namespace, "name": name}
        event = {
            "apiVersion": EVENTS.api_version,
            "kind": EVENTS.kind,
            "metadata": {"generateName": f"{name}-", "namespace": namespace},
            "involvedObject": about | {"uid": obj["metadata"]["uid"]},
            "type": "Warning",
            "reason": EXPIRING,
            "message": f"namespace {namespace_for(obj)}: {ready.message}"[:1024],
            "source": {"component": names.OBJECT_NAME},
            "firstTimestamp": now(),
            "lastTimestamp": now(),
        }
        with contextlib.suppress(ApiError):  # the status says it too
            await client.create(event)


async def tell_members(client: Client, observed: ObservedTenant, readiness: Readiness) -> None:
    """Members cannot read the Tenant's status, so their summary says whether it is stalled."""
    home = observed.tenant
    summary = observed.live({"kind": CONFIG_MAPS.kind, "metadata": {"namespace": home, "name": names.SUMMARY_NAME}})
    mark = "true" if readiness.state == "Stalled" else None
    if home in observed.namespaces and mark != (summary and annotation(summary, names.STALLED_ANNOTATION)):
        with contextlib.suppress(NotFound), telemetry.expecting(NotFound):
            await client.patch(
                CONFIG_MAPS,
                names.SUMMARY_NAME,
                {"metadata": {"annotations": {names.STALLED_ANNOTATION: mark}}},
                namespace=home,
            )
