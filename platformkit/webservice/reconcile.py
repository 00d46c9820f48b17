"""The WebService controller."""

import contextlib

from platformkit.client import FieldConflict
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import DEPLOYMENTS, INGRESSES
from platformkit.model.metadata import is_owned_by
from platformkit.model.status import set_state
from platformkit.runtime import Context, Controller, PermanentError
from platformkit.webservice.api import GROUP, HATCH_LABEL, SERVICE_LABEL, WebService
from platformkit.webservice.children import KINDS, base_pod, host_of, render
from platformkit.webservice.usage import overridden
from platformkit.workloads import Obstacle, TenantApi

RULES = [{"apiGroups": [GROUP], "resources": ["webservices"], "verbs": ["patch"]}]
"""What it needs beyond the rights that a Manager works out: to label a WebService that uses a hatch."""

_KIND = WebService.resource_kind
_HANDOVER = "platformkit-handover"
_CACHE_BYTES = 48 * 2**20
_API = TenantApi(WebService, runs=DEPLOYMENTS, gpu_field="gpu")
_NO_DOMAIN = Obstacle(
    "NoDomain",
    "public needs a domain, and this tenant has none; ask an admin for the Platform's baseDomain or for allow.domains",
)


def controller() -> Controller[WebService]:
    return Controller(
        WebService, _reconcile, owns=KINDS, watches=_API.watches, cache_bytes=_CACHE_BYTES, group_by=_API.group_by
    )


async def _reconcile(service: WebService, ctx: Context) -> None:
    status = service.status
    if status.observed_generation != service.metadata.generation:
        status.gpu_tier = None  # it was chosen for another request
    # Counts stay true even while the spec cannot be carried out.
    _set_replica_status(service, await _owned_child(DEPLOYMENTS, service, ctx))
    site = _API.site(ctx)
    await _label_hatches(service, ctx)
    if not (host := host_of(service, site)):
        await _delete_ingress(service, ctx)
    placement = base_pod(service, site)
    try:
        children = render(service, site, placement)
    except InputError as error:
        raise PermanentError(str(error), reason="Refused") from None

    for child in children:
        if child["kind"] == "Deployment":
            deployment = await _apply(child, service, ctx)
        else:
            await _apply(child, service, ctx)
    _set_replica_status(service, deployment)
    status.url = f"http://{host}" if host else None
    status.gpu_tier = placement.tier

    found = _API.obstacle(ctx, deployment, placement)
    if service.spec.public and not host and not (found and found.stalled):
        found = _NO_DOMAIN
    if found:
        set_state(status, "Stalled" if found.stalled else "Reconciling", found.reason, found.message)
    elif not status.replicas:
        set_state(status, "Ready", "ScaledToZero", "it has no replicas")
    else:
        set_state(status, "Ready", "Available", f"{status.available_replicas} of {status.replicas} replicas")


async def _apply(child: Manifest, service: WebService, ctx: Context) -> Manifest:
    if child["kind"] == "Deployment" and service.spec.autoscaling:
        live = await _owned_child(DEPLOYMENTS, service, ctx) or await _API.apply(ctx, child)
        await _hand_over_replicas(live, ctx)
        child = child | {"spec": {key: value for key, value in child["spec"].items() if key != "replicas"}}
    return await _API.apply(ctx, child)


async def _hand_over_replicas(live: Manifest, ctx: Context) -> None:
    """If we stopped applying `replicas` as its only owner, it would fall to 1 before the autoscaler acted."""
    if any(
        entry.get("manager") == ctx.client.field_manager and "f:replicas" in entry.get("fieldsV1", {}).get("f:spec", ())
        for entry in live["metadata"].get("managedFields", ())
    ):
        metadata = {key: live["metadata"][key] for key in ("name", "namespace", "uid")}
        held = {key: live[key] for key in ("apiVersion", "kind")}
        held |= {"metadata": metadata, "spec": {"replicas": live["spec"]["replicas"]}}
        with contextlib.suppress(FieldConflict):  # the autoscaler has taken it already
            await ctx.client.apply(held, field_manager=_HANDOVER)


async def _delete_ingress(service: WebService, ctx: Context) -> None:
    """Only a pass that succeeds prunes, and a service must go private even while the rest of its spec is refused."""
    service.status.url = None
    if ingress := await _owned_child(INGRESSES, service, ctx):
        seen = ingress["metadata"]
        await ctx.client.delete(
            INGRESSES,
            service.name,
            namespace=service.namespace,
            uid=seen["uid"],
            resource_version=seen["resourceVersion"],
        )


async def _label_hatches(service: WebService, ctx: Context) -> None:
    if fields := overridden(service.spec):
        service.status.set_condition("EscapeHatch", True, "InUse", ", ".join(fields)[:1024])
    else:
        service.status.remove_condition("EscapeHatch")
    if service.metadata.labels.get(HATCH_LABEL) != (wanted := "true" if fields else None):
        patch = {"metadata": {"labels": {HATCH_LABEL: wanted}}}
        await ctx.client.patch(_KIND, service.name, patch, namespace=service.namespace)


def _set_replica_status(service: WebService, deployment: Manifest | None) -> None:
    seen = deployment.get("status", {}) if deployment else {}
    service.status.selector = f"{SERVICE_LABEL}={service.name}"
    service.status.replicas = seen.get("replicas", 0)
    service.status.available_replicas = seen.get("availableReplicas", 0)


async def _owned_child(kind: Kind, service: WebService, ctx: Context) -> Manifest | None:
    child = await ctx.fetch(kind, service.name)
    return child if child and is_owned_by(child, service.metadata.uid) else None
