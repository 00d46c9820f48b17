import asyncio
import contextlib

import pytest

from platformkit import ConfigMap, InputError, Key
from platformkit.client import Forbidden, NotFound, Unreadable
from platformkit.model import Kind
from platformkit.runtime import Cache
from tests.runtime import conftest
from tests.runtime.kinds import Gadget, idle, poke, run, settled
from tests.support.proxy import reset, reset_mid_reply, stall, status
from tests.support.waiting import eventually

served = conftest.served
ns = conftest.ns


def labelled(name, ns, **labels):
    return ConfigMap(metadata={"name": name, "namespace": ns, "labels": {"test": "yes", **labels}})


def is_watch(seen):
    return seen.is_watch


async def test_a_watch_gives_what_is_there_and_then_each_change(client, ns):
    await client.create(labelled("a", ns))
    async with contextlib.aclosing(client.watch(ConfigMap, namespace=ns, labels="test")) as events:
        assert [(await anext(events)).type for _ in range(2)] == ["ADDED", "SYNCED"]
        await client.create(ConfigMap.new("unselected", namespace=ns))
        await client.patch(ConfigMap, "a", {"data": {"text": "line\n" * 200_000}}, namespace=ns)
        await client.delete(ConfigMap, "a", namespace=ns)
        changed, deleted = await anext(events), await anext(events)
    assert (changed.type, len(changed.object["data"]["text"]), deleted.type) == ("MODIFIED", 10**6, "DELETED")


class Counts(ConfigMap):
    data: dict[str, int]


async def test_a_typed_watch_gives_objects_and_names_what_went_during_an_outage(client, proxied, proxy, ns):
    for name, count in (("a", "1"), ("odd", "many")):
        await client.create(ConfigMap.new(name, namespace=ns, data={"count": count}))
    where = {"namespace": ns, "fields": "metadata.name!=kube-root-ca.crt", "typed": True}
    odd = []
    async with contextlib.aclosing(proxied.watch(Counts, on_unreadable=odd.append, **where)) as events:
        added, synced = await anext(events), await anext(events)
        assert (added[:3], added.object.data) == (("ADDED", ns, "a"), {"count": 1})
        assert synced == ("SYNCED", None, "", None)
        assert [error.manifest["metadata"]["name"] for error in odd] == ["odd"]
        proxy.silence_watches()
        await client.delete(ConfigMap, "a", namespace=ns)
        proxy.cut_watches()
        assert await anext(events) == ("DELETED", ns, "a", None)
    with pytest.raises(Unreadable, match='"odd"'):
        await anext(client.watch(Counts, **where))
    with pytest.raises(InputError, match="needs a class"):
        await anext(client.watch("configmaps", **where))


async def test_a_refused_watch_raises_rather_than_hangs(client, ns):
    with pytest.raises(Forbidden):
        await anext(client.impersonate("nobody").watch(ConfigMap, namespace=ns))
    with pytest.raises(NotFound):
        async with Cache(client, Kind("absent.example.com/v1", "Absent", "absents")).running():
            pass


async def test_a_watch_that_goes_silent_is_noticed_and_misses_nothing(client, proxied, proxy, ns):
    async with Cache(proxied, ConfigMap, namespace=ns, labels="test", idle=2).running() as cache:
        proxy.silence_watches()
        await client.create(labelled("a", ns))
        await eventually(lambda: cache.get("a", ns))


async def test_a_watch_that_ends_on_time_goes_on_from_where_it_was(client, proxied, proxy, ns):
    await client.create(labelled("a", ns))
    async with contextlib.aclosing(proxied.watch(ConfigMap, namespace=ns, labels="test", idle=2.4)) as events:
        assert [(await anext(events)).type for _ in range(2)] == ["ADDED", "SYNCED"]
        await client.create(labelled("b", ns))
        assert (await anext(events)).type == "ADDED"
        following = asyncio.ensure_future(anext(events))
        await eventually(lambda: sum(map(is_watch, proxy.requests)) > 2)
        assert any(seen.query.get("resourceVersionMatch") == "Exact" for seen in proxy.requests)
        await client.patch(ConfigMap, "a", {"data": {"x": "y"}}, namespace=ns)
        assert (await following).type == "MODIFIED"


@pytest.mark.parametrize("fault", [status(503), status(429, retry_after=1), reset, reset_mid_reply])
async def test_a_watch_outlasts_a_passing_fault_and_misses_nothing(client, proxied, proxy, ns, fault):
    async with Cache(proxied, ConfigMap, namespace=ns, labels="test").running() as cache:
        proxy.inject(fault, is_watch)
        proxy.cut_watches()
        await eventually(lambda: len(proxy.requests) > 2)
        await client.create(labelled("a", ns))
        await eventually(lambda: cache.get("a", ns) and not cache.problem)


async def test_what_we_wrote_and_another_deleted_unseen_does_not_haunt_the_cache(client, proxied, proxy, ns):
    async with Cache(proxied, ConfigMap, namespace=ns, labels="test").running() as cache:
        proxy.silence_watches()
        cache.remember(await client.create(labelled("a", ns).to_manifest()))
        assert cache.get("a", ns)
        await client.delete(ConfigMap, "a", namespace=ns)
        proxy.inject(status(410), is_watch)
        proxy.cut_watches()
        await eventually(lambda: len(cache) == 0)


async def test_a_reply_that_the_watch_has_overtaken_is_not_remembered(client, ns):
    async with Cache(client, ConfigMap, namespace=ns, labels="test").running() as cache:
        reply = await client.create(labelled("a", ns).to_manifest())
        await eventually(lambda: len(cache) == 1)
        await client.delete(ConfigMap, "a", namespace=ns)
        await eventually(lambda: len(cache) == 0)
        cache.remember(reply)
        assert len(cache) == 0


async def test_indexes_follow_changes_and_a_read_is_a_copy(client, ns):
    await client.create(labelled("a", ns, colour="red"))
    await client.create(labelled("b", ns, colour="red"))
    async with Cache(client, ConfigMap, namespace=ns, labels="test").running() as cache:

        def names(colour):
            return [Key.of(found).name for found in cache.list(namespace=ns, labels={"colour": colour})]

        assert names("red") == ["a", "b"]
        cache.get("a", ns)["metadata"].clear()
        await client.patch(ConfigMap, "b", {"metadata": {"labels": {"colour": "blue"}}}, namespace=ns)
        await eventually(lambda: names("blue") == ["b"])
        assert names("red") == ["a"]


async def test_passes_before_the_cache_sees_our_writes_repeat_none_of_them(client, proxied, proxy, ns):
    go, sizes = asyncio.Event(), []

    async def hasty(gadget, ctx):
        await go.wait()
        sizes.append(gadget.status.size)
        await ctx.apply(ConfigMap.new("g"))
        gadget.status.size = 7
        if len(sizes) < 4:
            ctx.requeue(0)

    await client.create(Gadget.new("g", namespace=ns))
    async with run(proxied, ns, hasty) as running:
        proxy.inject(stall, is_watch, times=None)
        proxy.silence_watches()
        go.set()
        await idle(running, 4)
    assert (sizes, len(proxy.writes)) == ([0, 7, 7, 7], 2)


@pytest.mark.parametrize("fault", [status(500), status(429, retry_after=1), reset, reset_mid_reply])
async def test_writes_that_meet_a_fault_converge_and_nothing_is_made_twice(client, proxied, proxy, ns, fault):
    proxy.inject(fault, lambda seen: seen.is_write and "/configmaps/" in seen.path)
    proxy.inject(fault, lambda seen: seen.path.endswith("/status"))
    await client.create(Gadget.new("g", namespace=ns, size=3))
    async with run(proxied, ns) as running:
        assert (await settled(client, ns, "g")).status.size == 3
        await poke(client, running, ns, "g")
    assert (await client.get(ConfigMap, "g", namespace=ns)).data == {"size": "3"}
    assert len([seen for seen in proxy.writes if "/configmaps" in seen.path and seen.status == 201]) == 1


@pytest.mark.parametrize("code", [401, 403])
async def test_a_watch_outlasts_the_refusals_of_an_api_server_that_is_starting(client, proxied, proxy, ns, code):
    refused = []
    async with contextlib.aclosing(proxied.watch(ConfigMap, namespace=ns, labels="test")) as events:
        assert (await anext(events)).type == "SYNCED"
        proxy.inject(status(code), lambda seen: not refused.append(seen), times=3)
        proxy.cut_watches()
        await client.create(labelled("a", ns))
        seen = []
        while seen.count("SYNCED") < 1 or "ADDED" not in seen:
            seen.append((await anext(events)).type)
    assert len(refused) == 3
