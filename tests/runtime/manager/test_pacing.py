import asyncio
import types

import pytest

from platformkit import Client, ConfigMap, Controller, Manager, Settings
from platformkit.runtime.manager import pacing
from tests.runtime.kinds import Gadget, idle, with_map


@pytest.mark.parametrize(
    ("state", "seconds"),
    [
        ({}, 0.01),
        ({"round_trip": 9}, 0.1),
        ({"queued": 3}, 0),
        ({"running": 1, "requests": 1}, 0),
        ({"requests": 4}, 0),
    ],
    ids=["backlog", "slow server", "nearly done", "few workers", "waiting for something else"],
)
def test_the_loop_pauses_only_behind_a_backlog_that_waits_for_the_api_server(state, seconds):
    assert pacing.pause_for(**{"queued": 99, "running": 16, "requests": 16, "round_trip": 0.03} | state) == seconds


@pytest.mark.parametrize("with_service", [False, True])
def test_a_backlog_is_paced_unless_the_manager_has_a_service(sandbox, ns, monkeypatch, with_service):
    class Webhooks:
        async def run(self, client):
            await asyncio.Event().wait()

    async def work_off_a_backlog():
        manager = Manager(Controller(Gadget, with_map, owns=[ConfigMap]), services=[Webhooks()] * with_service)
        async with Client.connect(sandbox.kubeconfig) as client:
            await asyncio.gather(*(client.create(Gadget.new(f"g{n}", namespace=ns)) for n in range(40)))
            async with manager.running(client, Settings(namespaces=[ns])) as running:
                await idle(running, 40)

    def sleep(seconds, sleep=pacing.time.sleep):
        pauses.append(seconds)
        sleep(seconds)

    pauses = []
    monkeypatch.setattr(pacing, "time", types.SimpleNamespace(sleep=sleep))
    with asyncio.Runner(loop_factory=pacing.PacedLoop) as runner:
        runner.run(work_off_a_backlog())
    assert bool(pauses) is not with_service
