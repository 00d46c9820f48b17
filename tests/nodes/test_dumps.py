import json

import pytest
import yaml

from platformkit.errors import InputError
from tenancy.operations.nodes import plan_nodes_in_files
from tests.nodes.cases import node, nvidia
from tests.support.commands import ROOT, run_cli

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
