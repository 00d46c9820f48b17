import pytest

from platformkit.model import Node
from platformkit.model.kinds import NODES
from platformkit.nodes import GpuSettings, LabelRule, Tier
from platformkit.nodes.devices import with_slices
from platformkit.nodes.labelling import label_node
from platformkit.nodes.marks import plan
from tests.nodes.cases import node, nvidia
from tests.support.gpus import card, resource_slice
from tests.support.waiting import unique

DEFAULT = GpuSettings()
TIER, VRAM, GIB = (f"gpu.platformkit.io/{key}" for key in ("tier", "vram", "vram-gib"))
CARD = nvidia("NVIDIA-RTX-A5000", 24564) | {"gpu.platformkit.io/owner": "lab"}
DISK = LabelRule.model_validate(
    {
        "label": "disk.example.com/tier",
        "values": [
            {"value": "fast", "match": {"disk": "nvme"}, "atLeast": {"disk-size": "1Ti"}},
            {"value": "plain", "atLeast": {"disk-size": 1}},
        ],
    }
)


class Machine:
    def __init__(self, client, name):
        self.client, self.name = client, name

    async def read(self):
        return await self.client.get(Node, self.name)

    async def set(self, labels):
        await self.client.patch(Node, self.name, {"metadata": {"labels": labels}})

    async def label(self, settings=DEFAULT, **options):
        await label_node(self.client, await self.client.get(NODES, self.name), settings, **options)
        return (await self.read()).metadata.labels

    async def taints(self):
        return {taint.key for taint in ((await self.read()).spec.taints or [])} - {"node.kubernetes.io/not-ready"}


@pytest.fixture
async def machine(client):
    made = await client.create(node(unique("gpu"), CARD, spec={"taints": [{"key": "theirs", "effect": "NoSchedule"}]}))
    yield Machine(client, made["metadata"]["name"])
    await client.delete(Node, made["metadata"]["name"])


async def test_labelling_adds_three_labels_and_then_has_nothing_to_do(machine):
    assert await machine.label() == CARD | {TIER: "large", VRAM: "24g", GIB: "24"}
    assert plan((await machine.read()).to_manifest(), DEFAULT).patch == {}


async def test_a_dry_run_changes_nothing(machine):
    assert await machine.label(dry_run=True) == CARD


async def test_everything_of_ours_goes_when_the_card_does(machine):
    tainting = GpuSettings(taint=True)
    await machine.label(tainting)
    assert await machine.taints() == {"theirs", tainting.taint_key}
    assert plan((await machine.read()).to_manifest(), tainting).patch == {}
    await machine.set(dict.fromkeys(nvidia("", 0)))
    assert await machine.label(tainting) == {"gpu.platformkit.io/owner": "lab"}
    assert await machine.taints() == {"theirs"}
    assert (await machine.read()).metadata.annotations.keys() <= {"node.alpha.kubernetes.io/ttl"}


async def test_a_new_prefix_leaves_nothing_under_the_old_one(machine):
    await machine.label(GpuSettings(taint=True))
    labels = await machine.label(GpuSettings(prefix="gpu.homelab", taint=True))
    assert labels == CARD | {"gpu.homelab/tier": "large", "gpu.homelab/vram": "24g", "gpu.homelab/vram-gib": "24"}
    assert await machine.taints() == {"theirs", "gpu.homelab/gpu"}


async def test_a_label_set_by_hand_stays_until_it_is_removed(machine):
    await machine.label()
    await machine.set({TIER: "small"})
    assert (await machine.label())[TIER] == "small"
    assert "set by an admin" in plan((await machine.read()).to_manifest(), DEFAULT).gpu.why
    await machine.set({TIER: None})
    assert (await machine.label())[TIER] == "large"


async def test_the_tier_follows_a_size_set_by_hand(machine):
    await machine.label()
    await machine.set({GIB: "48"})
    assert await machine.label() == CARD | {TIER: "xlarge", VRAM: "48g", GIB: "48"}


async def test_an_override_made_after_the_node_was_read_is_not_lost(client, machine):
    stale = await machine.read()
    await machine.set({TIER: "none"})
    done = await label_node(client, stale.to_manifest(), DEFAULT)
    assert done.gpu.tier is None
    assert (await machine.read()).metadata.labels[TIER] == "none"


async def test_a_node_that_left_meanwhile_is_passed_over(client, machine):
    stale = await machine.read()
    await client.delete(Node, machine.name)
    assert await label_node(client, stale.to_manifest(), DEFAULT) is None


async def test_a_rules_label_goes_with_the_rule(machine):
    await machine.set({"disk-size": "2Ti"})
    assert (await machine.label(rules=[DISK]))[DISK.label] == "plain"
    assert DISK.label not in await machine.label()


@pytest.mark.parametrize(
    ("labels", "value"),
    [
        ({"disk": "nvme", "disk-size": "2Ti"}, "fast"),
        ({"disk": "nvme", "disk-size": "500Gi"}, "plain"),
        ({"disk": "nvme", "disk-size": "big"}, None),
        ({}, None),
    ],
)
def test_a_rule_gives_the_first_value_that_fits(labels, value):
    assert plan(node("n", labels), DEFAULT, [DISK]).changes.labels.get(DISK.label) == value


def test_a_rule_can_build_on_the_gpu_labels():
    rule = LabelRule.model_validate({"label": "example.com/llm", "values": [{"value": "yes", "atLeast": {GIB: 24}}]})
    assert plan(node("n", CARD), DEFAULT, [rule]).changes.labels["example.com/llm"] == "yes"


def test_a_dra_device_in_no_tier_gets_its_node_no_taint():
    def taints(*tiers):
        [whole] = with_slices([node("one", {})], [resource_slice("one", card("Iris", "2Gi"), driver="gpu.intel.com")])
        return plan(whole, GpuSettings(taint=True, tiers=[Tier(name="small", min_gib=0), *tiers])).changes.taints

    assert taints() == {}
    assert taints(Tier(name="intel", min_gib=0, driver="gpu.intel.com")) == {"gpu.platformkit.io/gpu": True}
