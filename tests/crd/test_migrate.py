import asyncio

import pytest

from platformkit.crd import migrate, migration, register
from platformkit.errors import Refused
from platformkit.model.kinds import CRDS
from tests.crd.kinds import kind, model
from tests.support import proxy as faults

COUNT = 12


@pytest.fixture
async def versions(client, group, monkeypatch):
    """Objects stored as v1, in a CRD that now stores v2."""
    monkeypatch.setattr(migration, "_PAGE_SIZE", 5)
    monkeypatch.setattr(migration, "_SETTLE_SECONDS", 0)
    old, new = kind(model(n=int), group=group, deprecated=True), kind(model(n=int), group=group, version="v2")
    await register(client, old)
    # Unlike a create, an apply does not wait out a new CRD's first two seconds.
    await asyncio.gather(*(client.apply(old.new(f"o{n:02}", n=n)) for n in range(COUNT)))
    with pytest.raises(Refused, match="crd apply"):
        await migrate(client, new)
    await register(client, new, old)
    return new, old


async def stored(client, cls):
    return (await client.get(CRDS, str(cls.resource_kind)))["status"]["storedVersions"]


def is_rewrite(seen):
    return seen.method == "PATCH" and "/things/" in seen.path


async def test_every_object_is_rewritten_through_expiry_conflict_and_others_writes(client, versions, proxy, proxied):
    new, _ = versions
    before = {obj.name: obj.metadata.resource_version for obj in await client.list(new)}
    proxy.inject(faults.status(410), lambda seen: "continue" in seen.query)
    proxy.inject(faults.status(409), is_rewrite, times=3)
    loop, counts = asyncio.get_running_loop(), []

    async def meddle(proxy, request, seen):
        for write in (client.patch(new, "o01", {"spec": {"n": 100}}), client.delete(new, "o02")):
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(write, loop))
        return await proxy.forward(request, seen)

    proxy.inject(meddle, lambda seen: seen.path.endswith("/o02"))
    result = await migrate(proxied, new, progress=lambda *count: counts.append(count))
    assert (result.rewritten, result.retired, counts[-1]) == (COUNT, ("v1",), (COUNT, COUNT))
    assert await stored(client, new) == ["v2"]
    await register(client, new)
    after = await client.list(new)
    assert [obj.spec.n for obj in after] == [0, 100, *range(3, COUNT)]
    assert all(obj.metadata.resource_version != before[obj.name] for obj in after)
    assert (await migrate(client, str(new.resource_kind))).rewritten == 0


async def test_stored_versions_are_kept_until_a_run_gets_through(client, versions, proxy, proxied):
    new, old = versions
    run = asyncio.ensure_future(migrate(proxied, new, progress=lambda done, _: done == 6 and run.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await run
    assert await stored(client, new) == ["v1", "v2"]

    proxy.inject(faults.status(422), lambda seen: seen.path.endswith("/o11"))
    with pytest.raises(Refused, match="default/o11: injected 422"):
        await migrate(proxied, new)
    assert await stored(client, new) == ["v1", "v2"]

    loop = asyncio.get_running_loop()

    async def store_the_old_version_for_a_while(proxy, request, seen):
        for order in ((old, new), (new, old)):
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(register(client, *order), loop))
        return await proxy.forward(request, seen)

    proxy.inject(store_the_old_version_for_a_while, is_rewrite)
    with pytest.raises(Refused, match="changed during the migration"):
        await migrate(proxied, new)
    assert await stored(client, new) == ["v1", "v2"]

    await migrate(client, new)
    assert await stored(client, new) == ["v2"]
