"""A node whose GPUs are offered only under a `.shared` name is in a tier that counts that name, or in none."""

import json

import pytest

from platformkit.nodes import GpuSettings, Tier
from platformkit.nodes.marks import plan
from tenancy.operations.nodes import plan_nodes_in_files
from tests.nodes.cases import node, nvidia

WHOLE, SHARED, SLICE = "nvidia.com/gpu", "nvidia.com/gpu.shared", "nvidia.com/mig-1g.6gb"
TIERS = [
    Tier(name="whole", min_gib=0),
    Tier(name="shares", min_gib=0, resource=SHARED),
    Tier(name="slice-shares", min_gib=0, resource=f"{SLICE}.shared"),
]


@pytest.mark.parametrize(
    ("labels", "allocatable", "tier"),
    [
        (nvidia("NVIDIA-L4"), {WHOLE: "0", SHARED: "8"}, "shares"),
        (nvidia("NVIDIA-L4", replicas=8), {WHOLE: "0", SHARED: "0"}, "shares"),  # the device plugin is restarting
        (nvidia("NVIDIA-L4", replicas=8), {WHOLE: "8"}, "whole"),
        (nvidia("NVIDIA-L4-SHARED", replicas=8), {}, "whole"),
        (nvidia("NVIDIA-L4", replicas=1), {}, "whole"),
        (nvidia("NVIDIA-A30", replicas=0) | {f"{SLICE}.count": "4"}, {f"{SLICE}.shared": "8"}, "slice-shares"),
    ],
)
def test_the_tier_counts_the_resource_that_the_node_offers(labels, allocatable, tier):
    assert plan(node("a", labels, status={"allocatable": allocatable}), GpuSettings(tiers=TIERS)).gpu.tier == tier


def test_with_no_tier_for_shares_a_dumped_node_gets_none_and_says_why(tmp_path):
    dumped = node("a", nvidia("NVIDIA-L4"), status={"allocatable": {SHARED: "8"}})
    (path := tmp_path / "nodes.json").write_text(json.dumps(dumped))
    [found] = plan_nodes_in_files([path])
    assert (found.gpu.tier, found.gpu.vram_gib) == (None, 24)
    assert f"a tier with resource {SHARED}" in found.gpu.why
