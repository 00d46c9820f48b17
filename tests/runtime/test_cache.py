"""Transforms, the budget, and writes that the watch never brings."""

import pytest

from platformkit import ConfigMap, Watch
from platformkit.runtime import Cache
from tests.runtime.kinds import Gadget, idle, poke, run, settled
from tests.support.waiting import eventually

LARGE = "x" * 100_000


def keys_only(config):
    config["data"] = dict.fromkeys(config.get("data", ()), "")
    return config


async def test_a_transform_trims_what_is_watched_and_what_is_remembered(client, ns):
    await client.create(ConfigMap.new("listed", namespace=ns, data={"a": "1"}))
    async with Cache(client, ConfigMap, namespace=ns, transform=keys_only).running() as cache:
        reply = await client.create(ConfigMap.new("written", namespace=ns, data={"a": "1"}).to_manifest())
        cache.remember(reply)
        assert [cache.get(name, ns)["data"] for name in ("listed", "written")] == [{"a": ""}] * 2
        assert reply["data"] == {"a": "1"}


async def test_watches_with_different_transforms_see_different_objects(client, ns):
    whole, trimmed = {}, {}

    def into(seen):
        return lambda config, _: seen.update(config.get("data", {}))

    await client.create(ConfigMap.new("c", namespace=ns, data={"a": "1"}))
    async with run(
        client, ns, watches=[Watch(ConfigMap, into(whole)), Watch(ConfigMap, into(trimmed), transform=keys_only)]
    ):
        await eventually(lambda: "a" in whole and "a" in trimmed)
    assert (whole["a"], trimmed["a"]) == ("1", "")


async def test_a_write_that_the_cluster_has_lost_is_forgotten_at_the_next_list(client, proxied, proxy, ns):
    def lost(name):
        return {"metadata": {"name": name, "namespace": ns, "resourceVersion": str(10**12)}, "data": {"a": "lost"}}

    await client.create(ConfigMap.new("changed", namespace=ns, data={"a": "1"}))
    async with Cache(proxied, ConfigMap, namespace=ns).running() as cache:
        cache.remember(lost("changed"))
        cache.remember(lost("created"))
        assert cache.get("changed", ns)["data"] == {"a": "lost"}
        proxy.cut_watches()
        await eventually(lambda: cache.get("created", ns) is None)
        assert cache.get("changed", ns)["data"] == {"a": "1"}
        await client.patch(ConfigMap, "changed", {"data": {"a": "2"}}, namespace=ns)
        await eventually(lambda: cache.get("changed", ns)["data"] == {"a": "2"})


@pytest.mark.parametrize(("cache_bytes", "note"), [(2**20, LARGE), (0, "small")], ids=["too large", "no room"])
async def test_what_is_cached_as_a_stub_is_reconciled_whole(client, proxied, proxy, ns, cache_bytes, note):
    seen = {}

    async def reconcile(gadget, ctx):
        for part in gadget.spec.parts:
            await ctx.apply(ConfigMap.new(part, data={"note": gadget.spec.note}))
        seen.update(cached=ctx.get(ConfigMap, "a").data, fetched=(await ctx.fetch(ConfigMap, "a")).data)

    await client.create(Gadget.new("g", namespace=ns, note=note, parts=["a", "b"]))
    async with run(proxied, ns, reconcile, cache_bytes=cache_bytes) as running:
        await settled(client, ns, "g")
        await idle(running, 1)
        assert not seen["cached"] and seen["fetched"] == {"note": note}
        writes = len(proxy.writes)
        await poke(client, running, ns, "g")
        assert len(proxy.writes) == writes

        await client.patch(ConfigMap, "a", {"data": {"note": note + "!"}}, namespace=ns)
        await client.wait(ConfigMap, "a", lambda child: child.data == {"note": note}, namespace=ns)
        await client.patch(Gadget, "g", {"spec": {"parts": ["a"]}}, namespace=ns)
        await settled(client, ns, "g")
        assert await client.find(ConfigMap, "b", namespace=ns) is None
