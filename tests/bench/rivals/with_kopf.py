"""The Widget controller in kopf, at its cheapest: no Events, no scanning, no repair, and bare aiohttp for the child."""

import json

import kopf

from tests.bench.rivals.connection import session


@kopf.on.startup()
async def start(settings, memo, **_):
    settings.posting.enabled = False
    settings.scanning.disabled = True
    memo.api = session()


@kopf.on.create("widgets.bench.example.com")
@kopf.on.update("widgets.bench.example.com")
async def converge(name, namespace, spec, meta, patch, memo, **_):
    child = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"size": str(spec["size"])}}
    kopf.append_owner_reference(child)
    async with memo.api.patch(
        f"/api/v1/namespaces/{namespace}/configmaps/{name}",
        params={"fieldManager": "kopf", "force": "true"},
        headers={"Content-Type": "application/apply-patch+yaml"},
        data=json.dumps(child),
    ) as reply:
        await reply.read()
    patch.status["size"] = spec["size"]
    patch.status["observedGeneration"] = meta["generation"]
