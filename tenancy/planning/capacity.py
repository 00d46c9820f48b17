"""What the nodes offer to tenants' pods, in a budget's terms, and the budgets that they cannot meet."""

from collections.abc import Iterable
from fractions import Fraction

from platformkit.model import Manifest, parse_quantity
from platformkit.model.status import condition_of
from platformkit.nodes.marks import NodePlan, plan
from tenancy.api.budget import GPUS, SIZES, ZERO, Amounts, spell, total
from tenancy.api.platform import Platform

NODE_RESOURCES = {"cpu": "cpu", "memory": "memory", "ephemeralStorage": "ephemeral-storage"}
"""The keys of a budget that nodes provide, besides GPUs, and a Node's names for them."""

CORDON_TAINTS = ["karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"]

_AUTOSCALER = "unless an autoscaler or an admin adds nodes"


def offered(nodes: Iterable[Manifest], platform: Platform) -> Amounts:
    """The sum of `allocatable` over schedulable nodes. A resource that no node reports is absent, and not 0."""
    parts = []
    for node in nodes:
        amounts = allocatable(node, platform)
        parts.append(dict.fromkeys(amounts, ZERO) if why_unschedulable(node) else amounts)
    return total(parts)


def allocatable(node: Manifest, platform: Platform) -> Amounts:
    resources = dict(NODE_RESOURCES)
    found = labelling(node, platform)
    if found.gpu and found.gpu.tier and (tier := platform.spec.gpu.tier(found.gpu.tier)) and not tier.driver:
        resources[GPUS + tier.name] = tier.resource
    values = node.get("status", {}).get("allocatable", {})
    by_dra = [{GPUS + cards.tier: Fraction(cards.count)} for cards in found.dra if cards.tier]
    return total([{key: parse_quantity(values[name]) for key, name in resources.items() if name in values}, *by_dra])


def labelling(node: Manifest, platform: Platform) -> NodePlan:
    return plan(node, platform.spec.gpu)


def why_unschedulable(node: Manifest) -> str | None:
    """Why no tenant's pod can start on a node. A taint that the guards let a tenant tolerate is no reason."""
    spec = node.get("spec", {})
    taints = [taint["key"] for taint in spec.get("taints", ()) if taint["effect"] != "PreferNoSchedule"]
    if spec.get("unschedulable") or any(key in CORDON_TAINTS for key in taints):
        return "cordoned"
    if condition_of(node, "Ready").get("status", "True") != "True":
        return "not ready"
    if any(key == "CriticalAddonsOnly" or key.startswith("node-role.kubernetes.io/") for key in taints):
        return "reserved for the system"
    return None


def capacity_warnings(tenant: str, budget: Amounts, offered: Amounts) -> list[str]:
    """Where one tenant is granted more than all nodes together have. The sum of all budgets may pass that unwarned."""
    warnings = []
    for key, granted in budget.items():
        is_gpu = key.startswith(GPUS)
        available = offered.get(key, ZERO)
        if granted <= available or not (is_gpu or key in offered):
            continue
        start = f'tenant "{tenant}" is granted {spell(key, granted)} of {key}'
        if is_gpu and not available:
            warnings.append(
                f"{start}, but no schedulable node offers a GPU of that tier; its pods will wait {_AUTOSCALER} "
                "with the tier's label. `platformkit nodes list` shows each node's tier"
            )
        else:
            warnings.append(
                f"{start}, but all schedulable nodes together offer {rounded(key, available)} now; "
                f"the rest cannot run {_AUTOSCALER}. See `platformkit capacity`"
            )
    return warnings


def rounded(key: str, value: Fraction) -> str:
    """For people: a node's memory is a count of Ki that nobody can read."""
    if key in SIZES:
        for power, unit in ((50, "Pi"), (40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")):
            if value >= 2**power:
                return f"{float(value / 2**power):.1f}".removesuffix(".0") + unit
    return f"{float(value):.3f}".rstrip("0").rstrip(".")
