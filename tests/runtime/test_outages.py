"""Faults that would harm the shared control plane: compaction of etcd, and a restart."""

import asyncio
import json
import ssl
import time

import aiohttp
import pytest

from platformkit import Client, ConfigMap
from platformkit.client.paging import PAGE_SIZE
from platformkit.crd import register
from platformkit.model.kinds import CRDS
from platformkit.runtime import Cache
from tests.runtime.kinds import Gadget, run, settled, with_map
from tests.support.proxy import status
from tests.support.waiting import eventually


@pytest.fixture
def sandbox(own_sandbox):
    return own_sandbox


async def compact(sandbox):
    """Make etcd forget its history, as it does every five minutes."""
    folder = sandbox.kubeconfig.parent
    tls = ssl.create_default_context(cafile=folder / "etcd-ca.crt")
    tls.load_cert_chain(folder / "etcd.crt", folder / "etcd.key")
    port = json.loads((folder / "state.json").read_text())["ports"][1]
    async with Client.connect(sandbox.kubeconfig) as client:
        mark = await client.create(ConfigMap(metadata={"generateName": "mark-", "namespace": "kube-public"}))
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        body = {"revision": mark.metadata.resource_version}
        await http.post(f"https://127.0.0.1:{port}/v3/kv/compaction", json=body, ssl=tls)


async def test_after_a_410_on_the_watch_only_what_changed_meanwhile_is_told(sandbox, client, proxied, proxy):
    def labelled(name):
        return ConfigMap(metadata={"name": name, "namespace": "default", "labels": {"test": "410"}})

    for name in ("same", "deleted", "remade"):
        await client.create(labelled(name))
    told = []
    async with Cache(proxied, ConfigMap, labels="test=410").running() as cache:
        cache.subscribe(lambda old, new: told.append(((old or new)["metadata"]["name"], "here" if new else "gone")))
        proxy.inject(status(503), times=None)
        proxy.cut_watches()
        await eventually(lambda: cache.problem)
        for name in ("deleted", "remade"):
            await client.delete(ConfigMap, name, namespace="default")
        await client.create(labelled("remade"))
        await compact(sandbox)
        proxy.heal()
        await eventually(lambda: len(told) == 3)
    assert told == [("remade", "gone"), ("remade", "here"), ("deleted", "gone")]
    assert len([seen for seen in proxy.requests if not seen.is_watch and seen.status == 200]) == 2


async def test_a_410_between_pages_lists_again_and_forgets_what_went(
    sandbox, client, proxied, proxy, sandbox_namespace
):
    ns = sandbox_namespace

    async def expire(proxy, request, seen):
        async with Client.connect(sandbox.kubeconfig) as admin:  # this runs in the proxy's own loop
            await admin.delete(ConfigMap, "c0", namespace=ns)
        await compact(sandbox)
        return await proxy.forward(request, seen)

    await asyncio.gather(*(client.create(ConfigMap.new(f"c{n}", namespace=ns)) for n in range(PAGE_SIZE + 2)))
    proxy.inject(expire, lambda seen: "continue" in seen.query)
    async with Cache(proxied, ConfigMap, namespace=ns).running() as cache:
        assert {key.name for key in cache} - {"kube-root-ca.crt"} == {f"c{n}" for n in range(1, PAGE_SIZE + 2)}
    assert [seen.status for seen in proxy.requests[:4]] == [200, 410, 200, 200]


async def test_a_missing_crd_is_named_and_work_starts_when_it_comes(client):
    await client.delete(CRDS, str(Gadget.resource_kind))
    await eventually(lambda: _absent(client))
    async with run(client, "default", ready_within=None) as running:
        problem = "cannot watch gadgets.runtime.example.com: the cluster does not serve it; install its CRD"
        await eventually(lambda: running.problems() == [problem])
        await register(client, Gadget)
        await running.ready()
        await client.create(Gadget.new("first", namespace="default"))
        await settled(client, "default", "first")


async def _absent(client):
    return not await client.find(CRDS, str(Gadget.resource_kind))


async def test_work_resumes_within_five_seconds_of_the_api_servers_return(sandbox, client):
    down = asyncio.Event()

    async def caught_by_the_outage(gadget, ctx):
        if gadget.name == "caught":
            await down.wait()
        await with_map(gadget, ctx)

    await register(client, Gadget)
    await client.create(Gadget.new("caught", namespace="default"))
    async with run(client, "default", caught_by_the_outage) as running:
        outage = sandbox.api_server_stopped()
        await asyncio.to_thread(outage.__enter__)
        try:
            down.set()
            await eventually(lambda: any("cannot watch" in problem for problem in running.problems()))
        finally:
            await asyncio.to_thread(outage.__exit__, None, None, None)
        await client.create(Gadget.new("later", namespace="default"))
        back = time.monotonic()
        await settled(client, "default", "caught")
        await settled(client, "default", "later")
        await running.ready()
        assert time.monotonic() - back < 5
