"""Kinds to reconcile, and ways to run and await their controllers."""

import re

from pydantic import Field

from platformkit import ConfigMap, Controller, CustomResource, Manager, Model, Settings, Status
from tests.support.waiting import eventually

GROUP = "runtime.example.com"


class GadgetSpec(Model):
    size: int = 1
    parts: list[str] = []
    note: str = ""


class GadgetStatus(Status):
    size: int = 0


class Gadget(CustomResource, group=GROUP, version="v1"):
    spec: GadgetSpec
    status: GadgetStatus = Field(default_factory=GadgetStatus)


class Fleet(CustomResource, group=GROUP, version="v1", namespaced=False):
    spec: GadgetSpec
    status: GadgetStatus = Field(default_factory=GadgetStatus)


async def with_map(gadget, ctx):
    await ctx.apply(ConfigMap.new(gadget.name, data={"size": str(gadget.spec.size)}))
    gadget.status.size = gadget.spec.size


def run(client, ns, reconcile=with_map, *, settings=None, ready_within=60, kind=Gadget, **options):
    manager = Manager(Controller(kind, reconcile, **{"owns": [ConfigMap]} | options))
    return manager.running(client, Settings(namespaces=[ns], **settings or {}), ready_within=ready_within)


async def settled(client, ns, name, kind=Gadget, timeout=60):
    def done(obj):
        return obj.status.ready and obj.status.observed_generation == obj.metadata.generation

    return await client.wait(kind, name, done, namespace=ns, timeout=timeout)


async def failing(client, ns, name, reason):
    """The conditions, by type, once Ready is false for `reason`."""

    async def conditions():
        stored = await client.get(Gadget.resource_kind, name, namespace=ns)
        found = {one["type"]: one for one in stored.get("status", {}).get("conditions", ())}
        return found.get("Ready", {}).get("reason") == reason and found

    return await eventually(conditions)


def metric(running, name, labels=""):
    return sum(map(float, re.findall(rf"^{name}\{{.*{labels}.*\}} (\S+)$", running.metrics(), re.MULTILINE)))


def passes(running):
    return metric(running, "controller_runtime_reconcile_total")


async def idle(running, after):
    """Wait until at least `after` passes have ended, and none runs or waits."""
    busy = ("workqueue_depth", "controller_runtime_active_workers")
    await eventually(lambda: passes(running) >= after and not any(metric(running, name) for name in busy))


async def poke(client, running, ns, name):
    """Cause one more pass without changing the spec, and wait for its end."""
    before = passes(running)
    await client.patch(Gadget, name, {"metadata": {"annotations": {"poke": str(before)}}}, namespace=ns)
    await idle(running, before + 1)
