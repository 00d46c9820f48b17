"""GPUs that tenants' pods cannot get, and GPUs that they can get without asking."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

from platformkit.client import NotFound
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import (
    CRON_JOBS,
    DAEMON_SETS,
    DEPLOYMENTS,
    DEVICE_CLASSES,
    JOBS,
    PODS,
    PRIORITY_CLASSES,
    STATEFUL_SETS,
)
from platformkit.model.metadata import key_of, label
from platformkit.nodes.labelling import read_nodes
from platformkit.nodes.marks import NodePlan
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.installation.install import NO_DRA
from tenancy.planning.capacity import labelling
from tenancy.planning.workloads import containers_of, may_land_on, template_of
from tenancy.reconcile.storage import stored_platform

_MAKERS = (DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CRON_JOBS)
_ACCEPTS = "ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED"
_CLOSED_SYSTEMS = ("Bottlerocket", "Container-Optimized OS")
"""The first ignores the variable unless told otherwise, and the second does not use NVIDIA's runtime."""


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    platform = await stored_platform(cluster.client)
    if not platform.metadata.uid:
        return
    if tiers := [tier.name for tier in platform.spec.gpu.driver_tiers]:
        try:
            await cluster.all(DEVICE_CLASSES)
        except NotFound:
            step = "upgrade Kubernetes, or give the tier a resource in place of its driver"
            yield Finding("fault", "dra-not-served", f"GPU tier {some(tiers)}", NO_DRA, step)
    plans = [(node, labelling(node, platform)) for node in await read_nodes(cluster.client, platform.spec.gpu)]
    plans = [(node, plan) for node, plan in plans if plan.gpu or plan.dra]
    if not plans:
        return
    for finding in _dra([plan for _, plan in plans]):
        yield finding
    for finding in _open_to_images(plans, await cluster.all(DAEMON_SETS), platform):
        yield finding
    async for finding in _never_preempting(cluster):
        yield finding


async def _never_preempting(cluster: Cluster) -> AsyncIterator[Finding]:
    """Lending a tier changes the preemptionPolicy of its class, and cannot change what was copied from that."""

    def never_preempts(pod: Manifest) -> bool:
        is_ours = pod["spec"].get("priorityClassName", "").startswith(names.gpu_class(""))
        return bool(is_ours and pod["spec"].get("preemptionPolicy") == "Never")

    def titles(objects: Iterable[Manifest]) -> list[str]:
        return ["{} {}/{}".format(*key_of(obj)) for obj in objects]

    workloads = [obj for kind in _MAKERS for obj in await cluster.all(kind)]
    if stating := titles(obj for obj in workloads if never_preempts(template_of(obj))):
        cause = "it states preemptionPolicy: Never, so its new pods are refused once their GPU tier is lent"
        yield Finding("warning", "gpu-preemption-stated", some(stating), cause, "take that field out of its template")
    classes = await cluster.all(PRIORITY_CLASSES)
    lent = {one["metadata"]["name"] for one in classes if one["preemptionPolicy"] != "Never"}
    pending = await cluster.client.list(PODS, fields="spec.nodeName=,status.phase=Pending")
    if waiting := titles(pod for pod in pending if never_preempts(pod) and pod["spec"]["priorityClassName"] in lent):
        cause = "it was made before its GPU tier was lent, so it evicts no spare pod"
        yield Finding("warning", "gpu-not-taken-back", some(waiting), cause, "delete it, and have it made again")


def _dra(plans: Sequence[NodePlan]) -> Iterator[Finding]:
    untiered: dict[tuple[str, int | None], list[str]] = defaultdict(list)
    for plan in plans:
        for cards in plan.out_of_reach:
            untiered[cards.driver, cards.vram_gib].append(plan.name)
    for (driver, gib), nodes in untiered.items():
        cause = (
            f"{f'cards of {gib} GiB' if gib else 'cards of no stated memory'} are offered only by DRA, and in no tier"
        )
        step = f"add {{name: NAME, minGib: {gib}, driver: {driver}}} to the Platform's gpu.tiers"
        if gib is None:
            step = (
                f"a tier with driver: {driver} picks cards by capacity.memory, so update the driver; or let a tenant "
                "name the driver's own class, by allow.resources"
            )
        yield Finding("warning", "dra-without-tier", f"Node {some(dict.fromkeys(nodes))}", cause, step)
    if twice := [plan.name for plan in plans if plan.has_plugin and any(cards.tier for cards in plan.dra)]:
        cause = "both a device plugin and a DRA driver offer GPUs there, so two tenants could be given the same card"
        yield Finding("warning", "gpus-offered-twice", f"Node {some(twice)}", cause, "run only one of them on a node")


def _open_to_images(
    plans: Sequence[tuple[Manifest, NodePlan]], daemon_sets: Sequence[Manifest], platform: Platform
) -> Iterator[Finding]:
    """The runtime's settings are on the node, so this goes by what the API server shows of them."""
    gpu = platform.spec.gpu
    promise = f"{gpu.prefix}/ignores-visible-devices"
    closing = [pod for pod in map(template_of, daemon_sets) if _closes_it(pod)]
    by_taint: dict[bool, list[str]] = defaultdict(list)
    for node, plan in plans:
        labels = node["metadata"].get("labels", {})
        is_closed = (
            label(node, promise) == "true"
            or node["status"].get("nodeInfo", {}).get("osImage", "").startswith(_CLOSED_SYSTEMS)
            or any(may_land_on(pod, labels) for pod in closing)
        )
        if not is_closed and _may_be_nvidia(node, plan):
            by_taint[any(one["key"] == gpu.taint_key for one in node["spec"].get("taints", ()))].append(plan.name)
    for is_tainted, nodes in sorted(by_taint.items()):
        who = "a pod with one GPU" if is_tainted else "any pod that lands there"
        cause = (
            f"nothing shows that the runtime ignores NVIDIA_VISIBLE_DEVICES in an image, so {who} can use every card"
        )
        step = (
            f"set {_ACCEPTS}=false for NVIDIA's container toolkit, and hand cards out by CDI, DRA or volume mounts; "
            f"if the node's own configuration does so, label it {promise}=true"
        )
        step += "" if is_tainted else ". `platformkit nodes label --taint` keeps off the pods that have no GPU"
        yield Finding("warning", "gpus-open-to-images", f"Node {some(nodes)}", cause, step)


def _closes_it(pod: Manifest) -> bool:
    variables = (one for container in containers_of(pod) for one in container.get("env", ()))
    return any(one["name"] == _ACCEPTS and one.get("value") == "false" for one in variables)


def _may_be_nvidia(node: Manifest, plan: NodePlan) -> bool:
    offered = [*node["status"].get("allocatable", ()), *(cards.driver for cards in plan.dra)]
    return any("nvidia.com" in name for name in offered)
