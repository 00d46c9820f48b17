import json

import pytest
import yaml

from platformkit.errors import InputError
from tenancy.operations.nodes import plan_nodes_in_files
from tests.nodes.cases import node, nvidia
from tests.support.commands import ROOT, run_cli
from tests.support.gpus import DRIVER, card, resource_slice

EXAMPLE = ROOT / "examples" / "gpu-nodes.yaml"
PLATFORM = {"apiVersion": "platformkit.io/v1alpha1", "kind": "Platform", "metadata": {"name": "default"}}


def test_a_dump_needs_no_cluster():
    listed = json.loads(run_cli("nodes", "list", "-f", EXAMPLE, "-o", "json").stdout)["nodes"]
    assert {each["name"]: each["gpu"] and each["gpu"]["tier"] for each in listed} == {
        "cpu-1": None,
        "laptop": "small",
        "inference-1": "large",
        "workstation": "xlarge",
        "shared-1": None,
    }


def test_a_platform_among_the_files_gives_the_tiers(tmp_path):
    platform = PLATFORM | {"spec": {"gpu": {"prefix": "gpu.homelab", "tiers": [{"name": "any", "minGib": 0}]}}}
    documents = [node("one", nvidia(memory=8188)), platform]
    (path := tmp_path / "all.yaml").write_text(yaml.safe_dump_all(documents), "utf-8-sig", newline="\r\n")
    [plan] = plan_nodes_in_files([path])
    assert plan.changes.labels == {"gpu.homelab/tier": "any", "gpu.homelab/vram": "8g", "gpu.homelab/vram-gib": "8"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("apiVersion: v1\nkind: Pod\nmetadata: {name: a}", r"nodes\.yaml:2: kind: .*expected `kind: Node`"),
        ("apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {nvidia.com/gpu.memory: 8188}}", "put it in quotes"),
        (yaml.safe_dump_all([PLATFORM, PLATFORM]), "a second Platform"),
    ],
)
def test_a_file_that_is_no_dump_is_refused_with_its_place(tmp_path, text, words):
    (path := tmp_path / "nodes.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        plan_nodes_in_files([path])


def test_dra_cards_count_once_though_a_pool_is_published_again_or_a_card_could_be_cut(tmp_path):
    def cut(device, *parts):
        counters = {f"memory-slice-{part}": {"value": "1"} for part in parts}
        return device | {"consumesCounters": [{"counterSet": "gpu-0", "counters": counters}]}

    tiers = [{"name": name, "minGib": gib, "driver": DRIVER} for name, gib in (("small", 0), ("big", 80))]
    slices = [cut(card("H100", kind="mig", profile="1g.10gb"), part) for part in (0, 1)]
    devices = [cut(card("H100", "81559Mi"), 0, 1, 2), cut(card("H100", kind="mig", profile="2g.20gb"), 0, 1), *slices]
    objects = [
        node("one", {}),
        resource_slice("one", *[card("L4", "23034Mi")] * 8),
        resource_slice("one", *devices, generation=2),
        resource_slice("one", card("a network card"), driver="net.example.com"),
        PLATFORM | {"spec": {"gpu": {"tiers": tiers}}},
    ]
    (tmp_path / "dump.yaml").write_text(yaml.safe_dump_all(objects))
    [found] = json.loads(run_cli("nodes", "list", "-f", tmp_path / "dump.yaml", "-o", "json").stdout)["nodes"]
    assert [(one["tier"], one["vramGib"], one["count"]) for one in found["dra"]] == [("small", 10, 2), ("big", 80, 1)]
    assert found["changes"]["labels"] == {"gpu.platformkit.io/dra.big": "80", "gpu.platformkit.io/dra.small": "10"}
