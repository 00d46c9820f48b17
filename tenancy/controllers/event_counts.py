"""The controller that counts each tenant namespace's Events, which no quota does. The guard `events` refuses."""

from collections.abc import Iterable

from platformkit.kinds.core_v1 import Namespace
from platformkit.model import Manifest
from platformkit.model.kinds import EVENTS
from platformkit.runtime import Context, Controller, Key, Reader, Watch
from tenancy.api import names
from tenancy.guards.events import CLUSTER_SOURCES, FULL_ANNOTATION

_IDENTITY = ("name", "namespace", "uid", "resourceVersion")


def controller() -> Controller[Namespace]:
    counted = ",".join(f"source!={source}" for source in CLUSTER_SOURCES)
    events = Watch(EVENTS, _its_namespace, fields=counted, transform=_identity)
    return Controller(
        Namespace, _reconcile, watches=[events], labels=names.TENANT_LABEL, name="event-counter", status=False
    )


async def _reconcile(namespace: Namespace, ctx: Context) -> None:
    annotations = namespace.metadata.annotations
    most = annotations.get(f"{names.GROUP}/events", "")
    full = most.isdecimal() and 0 < int(most) <= len(ctx.list(EVENTS, namespace=namespace.name))
    if full != (FULL_ANNOTATION in annotations):
        mark = {FULL_ANNOTATION: "true" if full else None}
        await ctx.client.patch(Namespace, namespace.name, {"metadata": {"annotations": mark}})
        ctx.log.info("its count of Events is reached" if full else "it has room for Events again")


def _its_namespace(event: Manifest, _: Reader) -> Iterable[Key]:
    return [Key(event["metadata"]["namespace"])]


def _identity(event: Manifest) -> Manifest:
    metadata = {key: event["metadata"][key] for key in _IDENTITY}
    return {"apiVersion": EVENTS.api_version, "kind": EVENTS.kind, "metadata": metadata}
