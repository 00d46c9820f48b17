from platformkit.nodes import GpuSettings
from platformkit.nodes.marks import plan
from platformkit.nodes.settings import NodePool
from tests.nodes.cases import node

POOL = "platformkit.io/pool"
POOLS = [NodePool(name="a"), NodePool(name="b"), NodePool(name="pci", label="group=pci", taint="dedicated=pci")]


def labelled(live, pools=POOLS):
    planned = plan(live, GpuSettings(), pools=pools)
    live.setdefault("spec", {}).update(planned.patch.get("spec", {}))
    annotations = live["metadata"].get("annotations", {}) | planned.patch.get("metadata", {}).get("annotations", {})
    live["metadata"]["annotations"] = {key: value for key, value in annotations.items() if value}
    return planned.changes.taints


def test_a_nodes_taint_follows_its_pool():
    live = node("n", {POOL: "a"})
    assert labelled(live) == {f"{POOL}=a": True}
    assert plan(live, GpuSettings(), pools=POOLS).patch == {}
    assert plan(live, GpuSettings()).patch == {}
    live["metadata"]["labels"][POOL] = "b"
    assert labelled(live) == {f"{POOL}=a": False, f"{POOL}=b": True}
    assert labelled(live, []) == {f"{POOL}=b": False}


def test_a_taint_that_the_node_came_with_is_never_taken_off():
    live = node("n", {"group": "pci"})
    live["spec"] = {"taints": [{"key": "dedicated", "value": "pci", "effect": "NoSchedule"}]}
    assert [labelled(live), labelled(live, [])] == [{}, {}]
