import asyncio

from platformkit.runtime.manager import pacing
from tests.runtime.kinds import Gadget, idle, metric, run
from tests.support.waiting import eventually


def test_a_nap_never_outlasts_a_timer_and_never_holds_up_work_that_is_ready(monkeypatch):
    naps = []
    monkeypatch.setattr(pacing.time, "sleep", naps.append)
    with asyncio.Runner(loop_factory=pacing.PacedLoop) as runner:
        runner.get_loop().pace(lambda: 60)
        runner.run(asyncio.sleep(0))
        assert naps == []
        runner.run(asyncio.sleep(0.2))
        assert 0 < max(naps) <= 0.2


async def test_only_a_backlog_is_reason_to_nap(client, ns):
    go = asyncio.Event()

    async def held(gadget, ctx):
        if gadget.name != "first":
            await go.wait()

    await client.create(Gadget.new("first", namespace=ns))
    async with run(client, ns, held, workers=9) as running:
        [dispatcher] = running._dispatchers
        await idle(running, 1)
        assert dispatcher.nap() == 0
        await asyncio.gather(*(client.create(Gadget.new(f"g{n}", namespace=ns)) for n in range(16)))
        await eventually(lambda: metric(running, "workqueue_depth") == 8)
        assert 0 < dispatcher.nap() <= 0.02
        go.set()
        await idle(running, 17)
        assert dispatcher.nap() == 0
