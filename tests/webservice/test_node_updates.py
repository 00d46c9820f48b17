import dataclasses

from platformkit import Manager, Settings
from platformkit.model import Node
from platformkit.model.kinds import NODES
from platformkit.webservice import reconcile
from tests.runtime.kinds import idle, passes
from tests.support.waiting import eventually


async def test_a_gpu_service_is_woken_by_a_nodes_labels_and_not_by_its_heartbeats(client, new_team):
    async def note(service, ctx):
        seen.append(ctx.get(Node, "a40").metadata.labels.get("rack"))

    seen = []
    team = await new_team(budget={"gpus": {"xlarge": 1}})
    await team.deploy(gpu={"tier": "xlarge"})
    real = reconcile.controller()
    nodes = [watch for watch in real.watches if watch.kind == NODES]
    controller = dataclasses.replace(real, reconcile=note, watches=nodes, group_by=None, status=False)
    async with Manager(controller).running(client, Settings(namespaces=[team.name])) as running:
        await idle(running, 1)
        for beat in range(5):
            status = {"nodeInfo": {"bootID": str(beat)}}
            await client.patch(Node, "a40", {"status": status}, subresource="status")
        await client.patch(Node, "a40", {"metadata": {"labels": {"rack": "7"}}})
        await eventually(lambda: "7" in seen)
        await idle(running, 2)
        assert (seen, passes(running)) == ([None, "7"], 2)
    await client.patch(Node, "a40", {"metadata": {"labels": {"rack": None}}})
