"""What namespaces hold now, read in a number of requests that grows only by pages."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import orjson

from platformkit.client import Client, NotFound
from platformkit.client.retries import each
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import (
    CLAIMS,
    CONFIG_MAPS,
    DISRUPTION_BUDGETS,
    INGRESSES,
    NETWORK_POLICIES,
    PODS,
    ROLE_BINDINGS,
    SECRETS,
    SERVICES,
)
from platformkit.model.metadata import label, terminating
from tenancy.api import names
from tenancy.api.budget import Amounts, total
from tenancy.planning import workloads
from tenancy.planning.cost import CHARGED_KINDS, Proposal, has_finished, use_of
from tenancy.reconcile.observe import FEW

_ENDPOINTS = Kind("v1", "Endpoints", "endpoints")
_SLICES = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
GUARDED = (
    SERVICES,
    INGRESSES,
    NETWORK_POLICIES,
    CLAIMS,
    ROLE_BINDINGS,
    SECRETS,
    CONFIG_MAPS,
    _ENDPOINTS,
    _SLICES,
    DISRUPTION_BUDGETS,
    Kind("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes"),
    Kind("gateway.networking.k8s.io/v1", "GRPCRoute", "grpcroutes"),
)
"""Beside workloads, the kinds that the guards look at."""
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass
class Inventory:
    """One namespace's objects, but for ours. A Secret or ConfigMap has its keys and no values."""

    objects: dict[str, list[Manifest]] = field(default_factory=lambda: defaultdict(list))
    """By kind."""
    counts: Counter[str] = field(default_factory=Counter)
    """By a quota's key, such as count/jobs.batch."""
    is_partial: bool = False
    """Whether objects were left out, as they were too large to hold."""

    def workloads(self) -> Iterator[Manifest]:
        """Each template that makes pods, once. For another project's controller, one of the pods that it made."""
        seen = set()
        for obj in (obj for kind in workloads.KINDS for obj in self.objects[kind.kind]):
            owner = next((one for one in obj["metadata"].get("ownerReferences", ()) if one.get("controller")), None)
            is_old_revision = obj["kind"] == "ReplicaSet" and not obj["spec"].get("replicas")
            if owner is None or not (workloads.is_workload(owner) or is_old_revision or owner["uid"] in seen):
                seen.add(owner and owner["uid"])
                yield _as_written(obj)

    def running(self) -> list[Manifest]:
        return [pod for pod in self.objects["Pod"] if not has_finished(pod)]

    def use_now(self, proposal: Proposal) -> Amounts:
        return total(use_of(obj, proposal) for kind in CHARGED_KINDS for obj in self.objects[kind.kind])

    def to_judge(self) -> Iterator[Manifest]:
        """All that a guard would look at if it were made again, without what the cluster has filled in since."""
        yield from self.workloads()
        manual = {obj["metadata"]["name"] for obj in self.objects["Service"] if not obj["spec"].get("selector")}
        for obj in (obj for kind in GUARDED for obj in self.objects[kind.kind]):
            if _may_break_a_rule(obj, manual):
                yield _as_written(obj)


async def read_inventories(
    client: Client,
    namespaces: Collection[str],
    kinds: Sequence[Kind],
    counted: Collection[str] = (),
    *,
    most_bytes: int | None = None,
) -> dict[str, Inventory]:
    """With the objects of `kinds`, and the counts of those and of the `counted` quota keys.

    `most_bytes` is for a controller, which must not hold all that a tenant can write, nor read other tenants' objects.
    """
    room: float = most_bytes or 0
    found = {name: Inventory() for name in namespaces}
    scopes: list[str | None] = [*namespaces] if len(namespaces) <= FEW or most_bytes else [None]

    def keep_if_there_is_room(obj: Manifest) -> Manifest:
        nonlocal room
        kept = _trimmed(obj)
        if most_bytes and (room := room - _size(kept)) < 0:
            found[_place(obj)].is_partial = True
            return _only_counted(obj)
        return kept

    async def read(kind: Kind | str, keep: Callable[[Manifest], Manifest]) -> None:
        for scope in scopes:
            try:
                listed = await client.list(
                    kind, namespace=scope, transform=lambda obj: keep(obj) if _place(obj) in found else None
                )
            except NotFound:  # an add-on that this cluster lacks
                return
            for obj in listed:
                found[_place(obj)].counts[f"count/{kind}"] += 1
                if "kind" in obj and not label(obj, names.MANAGED_LABEL) and not terminating(obj):
                    found[_place(obj)].objects[obj["kind"]].append(obj)

    others = {count_key(key).removeprefix("count/") for key in counted} - set(map(str, kinds))
    await each(lambda kind: read(kind, keep_if_there_is_room), kinds, width=4)
    await each(lambda kind: read(kind, _only_counted), others, width=4)
    return found


def count_key(key: str) -> str:
    """A quota spells the counts of some core kinds without `count/`."""
    return key if key.startswith("count/") else f"count/{key}"


def _place(obj: Manifest) -> str:
    return str(obj["metadata"]["namespace"])


def _only_counted(obj: Manifest) -> Manifest:
    return {"metadata": {"namespace": _place(obj)}}


def _size(obj: Manifest) -> float:
    try:
        return len(orjson.dumps(obj))
    except orjson.JSONEncodeError:  # nested too deeply
        return math.inf


def _trimmed(obj: Manifest) -> Manifest:
    owners = obj["metadata"].get("ownerReferences", ())
    if obj["kind"] in ("ReplicaSet", "Job") and any(
        one.get("controller") and workloads.is_workload(one) for one in owners
    ):
        return _only_counted(obj)  # its owner has the template
    metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
    metadata["annotations"] = {
        key: text for key, text in metadata.get("annotations", {}).items() if key != _LAST_APPLIED
    }
    if obj["kind"] in ("Secret", "ConfigMap"):
        kept = {key: obj[key] for key in ("apiVersion", "kind", "type") if key in obj}
        return kept | {"metadata": metadata | {"annotations": {}}, "data": dict.fromkeys(obj.get("data", ()), "")}
    if obj["kind"] == PODS.kind:
        # The scheduler's choice is recorded under no manager.
        writers = obj["metadata"].get("managedFields", ())
        is_pinned = any("f:nodeName" in one.get("fieldsV1", {}).get("f:spec", {}) for one in writers)
        return obj | {"metadata": metadata, "status": {"phase": obj["status"].get("phase"), "pinned": is_pinned}}
    return obj | {"metadata": metadata}


def _as_written(obj: Manifest) -> Manifest:
    annotations = obj["metadata"]["annotations"]
    if obj["kind"] == "Pod" and not obj["status"]["pinned"]:
        return obj | {"spec": obj["spec"] | {"nodeName": None}}
    if obj["kind"] == "PersistentVolumeClaim" and "pv.kubernetes.io/bound-by-controller" in annotations:
        return obj | {"spec": obj["spec"] | {"volumeName": None}}
    return obj


def _may_break_a_rule(obj: Manifest, services_without_selector: set[str]) -> bool:
    """Spares a dry run for the many objects that no rule is about."""
    if obj["kind"] in ("Secret", "ConfigMap"):
        names_gpus = any(
            key.startswith(("CUDA_", "NVIDIA_")) or key.endswith("_VISIBLE_DEVICES") for key in obj["data"]
        )
        return names_gpus or obj.get("type") == "kubernetes.io/service-account-token"
    if obj["kind"] == _ENDPOINTS.kind:
        return obj["metadata"]["name"] in services_without_selector
    if obj["kind"] == _SLICES.kind:
        return not (label(obj, "endpointslice.kubernetes.io/managed-by") or "").endswith("-controller.k8s.io")
    return True
