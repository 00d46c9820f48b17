"""Choose a GPU tier for a WebService, and say what a pod needs to land on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from platformkit.errors import Refused
from platformkit.model import Manifest, parse_quantity
from platformkit.nodes import GpuSettings, Tier
from platformkit.webservice.api import GpuRequest
from tenancy.internal import names


class Unplaceable(Refused):
    """No tier can serve the request."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Supply:
    """The GPUs within one namespace's reach."""

    settings: GpuSettings
    budget: Mapping[str, float]
    """The namespace's GPUs, by tier."""
    nodes: Sequence[Mapping[str, str]]
    """The labels of the nodes that have a tier."""

    def has_node(self, tier: Tier, least_gib: int = 0, selector: Mapping[str, str] | None = None) -> bool:
        wanted = {**(selector or {}), self.settings.tier_label: tier.name}
        sizes = (node.get(self.settings.vram_label, "") for node in self.nodes if wanted.items() <= node.items())
        return any(least_gib <= tier.min_gib or (size.isdecimal() and int(size) >= least_gib) for size in sizes)


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a WebService's pods go."""

    settings: GpuSettings
    tier: Tier
    count: int
    least_gib: int
    vacancy: str | None
    """Why no node can take them at present, if none can."""

    def pod_fields(self) -> Manifest:
        keys = (self.settings.taint_key, self.tier.resource)  # clouds taint GPU nodes with the resource's name
        fields: Manifest = {
            "priorityClassName": names.gpu_class(self.tier.name),
            "nodeSelector": {self.settings.tier_label: self.tier.name},
            "tolerations": [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in keys],
        }
        if self.least_gib > self.tier.min_gib:  # only some of the tier's cards are enough
            size = {"key": self.settings.vram_label, "operator": "Gt", "values": [str(self.least_gib - 1)]}
            terms = {"nodeSelectorTerms": [{"matchExpressions": [size]}]}
            fields["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
        return fields


def place(request: GpuRequest, selector: Mapping[str, str], supply: Supply, current: str | None = None) -> Placement:
    """`current` is the tier that this same request was given before: a new node is no reason to restart pods."""
    least = math.ceil(parse_quantity(request.min_vram or 0) / 2**30)
    if request.tier:
        tier = _named(request.tier, request.count, supply)
    else:
        tier = _enough(least, request.count, selector, supply, current)
    vacancy = None
    if not supply.has_node(tier):
        vacancy = f'no node is in the GPU tier "{tier.name}"; choose another tier, or ask an admin for such a node'
    elif not supply.has_node(tier, least):
        vacancy = f'no node in the GPU tier "{tier.name}" has {least} GiB any more; lower minVram, or ask an admin'
    elif not supply.has_node(tier, least, selector):
        vacancy = f'no node in the GPU tier "{tier.name}" matches nodeSelector; change one of the two'
    return Placement(supply.settings, tier, request.count, least, vacancy)


def _named(name: str, count: int, supply: Supply) -> Tier:
    tier = supply.settings.tier(name)
    if tier is None:
        known = ", ".join(tier.name for tier in supply.settings.tiers)
        raise Unplaceable("UnknownTier", f'there is no GPU tier "{name}"; choose from {known}')
    if supply.budget.get(name, 0) < count:
        raise Unplaceable("NoGpuBudget", f'each replica needs {count} GPU of the tier "{name}", {_has(supply)}')
    return tier


def _enough(least: int, count: int, selector: Mapping[str, str], supply: Supply, current: str | None) -> Tier:
    by_size = sorted(supply.settings.tiers, key=lambda tier: tier.min_gib)
    # Tiers with such a node go first. An empty one may yet fill, as when an autoscaler starts from zero.
    enough = [tier for tier in by_size if supply.has_node(tier, least, selector)]
    enough.sort(key=lambda tier: tier.name != current)
    enough += [tier for tier in by_size if (tier.min_gib >= least or tier.name == current) and tier not in enough]
    if not enough:
        raise Unplaceable("EmptyTier", f"no GPU here has {least} GiB; lower minVram, or ask an admin for such a node")
    for tier in enough:
        if supply.budget.get(tier.name, 0) >= count:
            return tier
    tiers = " or ".join(tier.name for tier in enough)
    raise Unplaceable("NoGpuBudget", f"each replica needs {count} GPU of {least} GiB (tier {tiers}), {_has(supply)}")


def _has(supply: Supply) -> str:
    held = ", ".join(f"{tier}={count:g}" for tier, count in sorted(supply.budget.items()) if count) or "no GPU"
    return f"and this namespace's budget has {held}; ask for less, or for a larger budget"
