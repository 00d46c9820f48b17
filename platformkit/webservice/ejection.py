"""Hand a WebService's objects over to the tenant, as they run."""

from platformkit.client import Client, NotFound
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import RESOURCE_CLAIM_TEMPLATES
from platformkit.webservice.api import HATCH_LABEL, SERVICE_LABEL, WebService
from platformkit.webservice.children import KINDS, OPTIONAL_KINDS
from tenancy.api import names

_ALLOCATED = ("clusterIP", "clusterIPs", "ipFamilies")


async def eject(client: Client, name: str, *, namespace: str | None = None, dry_run: bool = False) -> list[Manifest]:
    """Delete the WebService, keep what it made, and return that as manifests. No pod restarts.

    It needs a developer's rights and no controller. If it is interrupted, calling it again finishes it.
    """
    namespace = namespace or client.namespace
    service = await client.find(WebService.resource_kind, name, namespace=namespace)
    if service is None:
        raise NotFound(404, "NotFound", f'there is no WebService "{name}" in the namespace "{namespace}"; check -n')
    uid = service["metadata"]["uid"]
    children: dict[str, Manifest] = {}
    for where in KINDS:
        called = _claim_template(children.get("Deployment")) if where == RESOURCE_CLAIM_TEMPLATES else name
        if not called or (where in OPTIONAL_KINDS and not await client.may("get", where, namespace=namespace)):
            continue
        child = await client.find(where, called, namespace=namespace)
        if child and _made_for(child, service):
            children[where.kind] = child
    if "Deployment" not in children:
        raise Refused(f'the WebService "{name}" has no Deployment to hand over; `kubectl describe` it to see why')

    if not dry_run:
        await client.delete(WebService, name, namespace=namespace, dry_run=True)  # be refused before the first change
        # Children first: the controller never takes back what has lost all of its marks, however stale its cache.
        for kind, child in children.items():
            where = await client.resolve(child)
            children[kind] = await client.update(
                where, child["metadata"]["name"], lambda live: _release(live, uid), namespace=namespace
            )
        await client.delete(WebService, name, namespace=namespace, uid=uid, propagation="Orphan")
    return [_portable(child, autoscaled="HorizontalPodAutoscaler" in children) for child in children.values()]


def _claim_template(deployment: Manifest | None) -> str | None:
    claims = deployment["spec"]["template"]["spec"].get("resourceClaims") if deployment else None
    return claims[0].get("resourceClaimTemplateName") if claims else None


def _made_for(child: Manifest, service: Manifest) -> bool:
    controllers = [owner["uid"] for owner in child["metadata"].get("ownerReferences", ()) if owner.get("controller")]
    labelled = child["metadata"].get("labels", {}).get(SERVICE_LABEL) == service["metadata"]["name"]
    return controllers == [service["metadata"]["uid"]] if controllers else labelled


def _release(child: Manifest, uid: str) -> None:
    metadata = child["metadata"]
    metadata["ownerReferences"] = [owner for owner in metadata.get("ownerReferences", ()) if owner["uid"] != uid]
    for field in ("labels", "annotations"):
        metadata[field] = _theirs(metadata.get(field, {}))
    # The fields go to kubectl, so that the tenant's first server-side apply meets no conflict.
    for entry in metadata.get("managedFields", ()):
        if entry["operation"] == "Apply" and "f:ownerReferences" in entry["fieldsV1"].get("f:metadata", ()):
            entry["manager"] = "kubectl"


def _theirs(entries: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in entries.items() if key != HATCH_LABEL and not key.startswith(f"{names.GROUP}/")}


def _portable(child: Manifest, *, autoscaled: bool) -> Manifest:
    live = child["metadata"]
    metadata = {"name": live["name"], "namespace": live["namespace"], "labels": _theirs(live.get("labels", {}))}
    annotations = _theirs(live.get("annotations", {}))
    annotations.pop("deployment.kubernetes.io/revision", None)
    if annotations:
        metadata["annotations"] = annotations
    left_out = (*_ALLOCATED, "replicas") if autoscaled else _ALLOCATED
    spec = {key: value for key, value in child["spec"].items() if key not in left_out}
    return {"apiVersion": child["apiVersion"], "kind": child["kind"], "metadata": metadata, "spec": spec}
