import asyncio
import json

import pytest

from platformkit.model import Node
from tenancy import Platform
from tenancy.operations.nodes import relabel
from tests.nodes.cases import node, nvidia
from tests.support.waiting import unique
from tests.webservice.cluster import MANAGER, TIER, set_up


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    """These tests add Nodes and change the Platform."""
    asyncio.run(set_up(own_sandbox.kubeconfig))
    return own_sandbox


@pytest.fixture
async def controllers(client):
    async with MANAGER.running(client.impersonate("system:serviceaccount:default:workloads")):
        yield


@pytest.fixture
async def spare(client):
    """The name for one more node. The Platform is put back afterwards, and so are the other nodes' labels."""
    before, name = await client.get(Platform, "default"), unique("spare")
    yield name
    await client.delete(Node, name)
    await client.update(Platform, "default", lambda platform: setattr(platform, "spec", before.spec))
    await relabel(client)


async def test_labels_follow_the_card_and_the_platform(client, spare, controllers):
    async def shows(wanted):
        await client.wait(Node, spare, lambda live: {key: live.metadata.labels.get(key) for key in wanted} == wanted)

    await client.create(node(spare, nvidia(memory=8188)))
    await shows({TIER: "small", "gpu.platformkit.io/vram": "8g"})
    await client.patch(Node, spare, {"metadata": {"labels": nvidia(memory=81559)}})
    await shows({TIER: "2xlarge"})

    rule = {"label": "homelab/role", "values": [{"value": "trainer", "match": {"gpu.homelab/tier": "any"}}]}
    gpu = {"prefix": "gpu.homelab", "tiers": [{"name": "any", "minGib": 0}]}
    await client.patch(Platform, "default", {"spec": {"gpu": gpu, "nodeLabels": [rule]}})
    await shows({TIER: None, "gpu.homelab/tier": "any", "homelab/role": "trainer"})

    await client.patch(Node, spare, {"metadata": {"labels": {"nvidia.com/gpu.memory": None}}})
    await shows({"gpu.homelab/tier": None, "gpu.homelab/vram-gib": None, "homelab/role": None})


async def test_the_command_labels_a_new_node_and_stores_the_choice_of_taint(client, spare, cli):
    await client.create(node(spare, nvidia("NVIDIA-L4", 23034)))
    assert f"{TIER}=large" in cli("nodes", "label", "--no-taint", "--dry-run").stdout
    assert (await client.get(Platform, "default")).spec.gpu.taint
    assert TIER not in (await client.get(Node, spare)).metadata.labels

    done = {
        each["name"]: each["changes"]
        for each in json.loads(cli("nodes", "label", "--no-taint", "-ojson").stdout)["nodes"]
    }
    assert done["a40"] == {"labels": {}, "taints": {"gpu.platformkit.io/gpu": False}}
    assert not (await client.get(Platform, "default")).spec.gpu.taint
    assert (await client.get(Node, spare)).metadata.labels[TIER] == "large"


def test_a_dump_lists_as_the_cluster_does(sandbox, cli):
    listed = cli("nodes", "list").stdout
    assert ["a40", "NVIDIA-A40", "48g", "xlarge"] in [line.split()[:4] for line in listed.splitlines()]
    assert cli("nodes", "list", "-f", "-", input=sandbox.kubectl("get", "nodes", "-o", "yaml").stdout).stdout == listed
