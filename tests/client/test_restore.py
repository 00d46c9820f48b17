import asyncio

import pytest

from platformkit import Client, ConfigMap
from platformkit.runtime import Cache
from tests.support import etcd
from tests.support.proxy import FaultProxy, reset
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("overtaken", "restart_api_server"), [(False, True), (True, False)], ids=["behind", "overtaken"]
)
async def test_a_watch_and_a_cache_follow_a_restored_etcd(own_sandbox, tmp_path, overtaken, restart_api_server):
    labels = {"test": str(overtaken)}
    with FaultProxy(own_sandbox, tmp_path) as proxy:
        async with Client.connect(own_sandbox.kubeconfig) as admin, Client.connect(proxy.kubeconfig) as proxied:

            async def write(name, value):
                metadata = {"name": f"{name}-{overtaken}".lower(), "namespace": "default", "labels": labels}
                await admin.apply(ConfigMap(metadata=metadata, data={"value": value}))

            async def advance(revisions):
                for count in range(revisions):
                    await admin.apply(ConfigMap.new("filler", namespace="default", data={"count": str(count)}))

            seen = {}

            async def follow():
                async for change, obj in proxied.watch(ConfigMap, labels=labels, idle=4):
                    if change == "DELETED":
                        del seen[obj["metadata"]["name"]]
                    elif change != "SYNCED":
                        seen[obj["metadata"]["name"]] = obj

            async def caught_up():
                stored = await admin.list("configmaps", labels=labels)
                await eventually(lambda: [seen[name] for name in sorted(seen)] == stored)
                await eventually(lambda: cache.list() == stored)

            await write("changed", "old")
            await write("deleted", "old")
            backup = await asyncio.to_thread(etcd.snapshot, own_sandbox, tmp_path / "backup")
            following = asyncio.create_task(follow())
            async with Cache(proxied, ConfigMap, labels=labels, idle=4).running() as cache:
                await advance(100)
                await write("changed", "new")
                await write("made", "new")
                await write("remade", "new")
                await admin.delete(ConfigMap, f"deleted-{overtaken}".lower())
                await caught_up()
                if overtaken:
                    proxy.inject(reset, times=None)
                await asyncio.to_thread(etcd.restore, own_sandbox, backup, restart_api_server=restart_api_server)
                await write("remade", "other")
                await advance(200 if overtaken else 0)
                proxy.heal()
                await caught_up()
                assert sorted(obj["data"]["value"] for obj in seen.values()) == ["old", "old", "other"]
                await write("changed", "later")
                await caught_up()
            following.cancel()
            await asyncio.wait([following])
