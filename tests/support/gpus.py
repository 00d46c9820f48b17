"""Made-up GPU nodes, by a device plugin or by DRA, and the kubelet's part for their pods."""

import asyncio
import contextlib

from platformkit.client import Conflict, NotFound
from platformkit.model.kinds import NODES, PODS
from platformkit.runtime import Cache
from tenancy.guards import samples
from tests.nodes.cases import node

DRIVER = "gpu.nvidia.com"
TIER = "gpu.platformkit.io/tier"
SECONDS = "example.com/seconds"
"""An annotation: for how long a pod runs. Without it, for good."""


async def add_node(client, name, labels=None, gpus=0):
    await client.create(node(name, labels or {}))
    room = {"cpu": "500", "memory": "2Ti", "ephemeral-storage": "2Ti", "pods": "500"}
    room |= {"nvidia.com/gpu": str(gpus)} if gpus else {}
    await client.patch(NODES, name, {"status": {"capacity": room, "allocatable": room}}, subresource="status")

    def ready(live):
        taints = live["spec"].get("taints", ())
        live["spec"]["taints"] = [one for one in taints if not one["key"].startswith("node.kubernetes.io/")]

    await client.update(NODES, name, ready)


def card(product, memory=None, kind="gpu", **attributes):
    """As NVIDIA's driver publishes one."""
    attributes |= {"productName": product, "type": kind}
    device = {"attributes": {name: {"string": value} for name, value in attributes.items()}}
    return device | ({"capacity": {"memory": {"value": memory}}} if memory else {})


def resource_slice(node_name, *cards, driver=DRIVER, generation=1):
    devices = [{"name": f"gpu-{number}"} | one for number, one in enumerate(cards)]
    pool = {"name": node_name, "generation": generation, "resourceSliceCount": 1}
    spec = {"driver": driver, "nodeName": node_name, "pool": pool, "devices": devices}
    metadata = {"name": f"{node_name}-{generation}"}
    return {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": metadata, "spec": spec}


def gpu_pod(tier, *, spare=False, gpus=1, **spec):
    named = {"priorityClassName": f"platformkit{'-spare' * spare}-gpu-{tier}", "nodeSelector": {TIER: tier}}
    return samples.pod({"resources": {"limits": {"nvidia.com/gpu": gpus}}}, **named | spec)


def job(pod, **spec):
    """One whose evicted pods are made again, and are not counted as failures."""
    again = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    template = {"metadata": {"annotations": pod["metadata"].get("annotations", {})}}
    template["spec"] = pod["spec"] | {"restartPolicy": "Never"}
    return samples.manifest("batch/v1", "Job", spec={"template": template, "podFailurePolicy": again, **spec})


@contextlib.asynccontextmanager
async def kubelets(client, seen=lambda pod: None):
    """Runs each bound pod. One that is deleted ignores that for all of its grace period. `seen` hears each change."""
    begun = set()

    async def set_phase(pod, phase, after):
        await asyncio.sleep(after)
        name, place = pod["metadata"]["name"], {"namespace": pod["metadata"]["namespace"]}
        patch = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": {"phase": phase}}
        with contextlib.suppress(NotFound, Conflict):
            live = await client.get(PODS, name, **place)
            is_ending = "deletionTimestamp" in live["metadata"]
            if live["status"]["phase"] in ("Pending", "Running") and not (is_ending and phase == "Succeeded"):
                await client.patch(PODS, name, patch, subresource="status", **place)
            if phase == "Failed":
                await client.delete(PODS, name, grace_seconds=0, uid=pod["metadata"]["uid"], **place)

    def once(pod, phase, after=0):
        if (key := (pod["metadata"]["uid"], phase)) not in begun:
            begun.add(key)
            tasks.add(asyncio.create_task(set_phase(pod, phase, after)))

    def changed(before, pod):
        seen(pod or before | {"gone": True})
        if pod and pod["spec"].get("nodeName"):
            once(pod, "Running")
            if seconds := pod["metadata"].get("annotations", {}).get(SECONDS):
                once(pod, "Succeeded", float(seconds))
            if "deletionTimestamp" in pod["metadata"]:
                once(pod, "Failed", pod["metadata"]["deletionGracePeriodSeconds"])

    tasks = set()
    cache = Cache(client, PODS)
    cache.subscribe(changed)
    async with cache.running():
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
