"""Cards that a DRA driver publishes in ResourceSlices: their sizes and tiers, and the CEL that picks the same ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from platformkit.model import Manifest, parse_quantity
from platformkit.model.results import Result
from platformkit.nodes.settings import Tier
from platformkit.nodes.sizes import from_name, least_bytes, nominal
from platformkit.nodes.tiers import highest

_SLICES = "resourceSlices"
"""Beside a Node's `spec`: those that `with_slices` found for it."""
_MIG_PROFILE = "[0-9]g[.][0-9]{1,4}gb"
_REPORTS_NO_MEMORY = "GB10"


class Device(NamedTuple):
    driver: str
    pool: str
    name: str
    card: str | None
    gib: int | None
    tier: str | None
    why: str
    parts: frozenset[str]
    """Of its card's memory. With dynamic MIG, a card and all slices that it could be cut into are published."""


class DraCards(Result):
    """A node's DRA devices that are alike."""

    driver: str
    card: str | None
    vram_gib: int | None
    tier: str | None
    why: str
    count: int


def with_slices(nodes: Iterable[Manifest], slices: Iterable[Manifest]) -> list[Manifest]:
    """Each Node with the ResourceSlices that name it."""
    by_node = defaultdict(list)
    for one in slices:
        by_node[one["spec"].get("nodeName")].append(one["spec"])
    return [node | {_SLICES: by_node.get(node["metadata"]["name"], [])} for node in nodes]


def with_slices_of(node: Manifest, earlier: Manifest) -> Manifest:
    """For a Node that was read again."""
    return node | {_SLICES: earlier.get(_SLICES, [])}


def devices_of(node: Manifest, tiers: Sequence[Tier]) -> list[Device]:
    """The GPUs among its devices. As for the scheduler, only a pool's newest generation counts."""
    newest: dict[tuple[str, str], int] = {}
    found: list[Device] = []
    for spec in sorted(node.get(_SLICES, ()), key=lambda one: -one["pool"].get("generation", 0)):
        driver, pool, generation = spec["driver"], spec["pool"]["name"], spec["pool"].get("generation", 0)
        served = [tier for tier in tiers if tier.driver == driver]
        if newest.setdefault((driver, pool), generation) == generation and (served or driver.startswith("gpu.")):
            found += filter(None, (_device(one, driver, pool, served) for one in spec.get("devices") or ()))
    return found


def _device(published: Manifest, driver: str, pool: str, tiers: Sequence[Tier]) -> Device | None:
    def read(part: str, name: str, field: str) -> str:
        entries = published.get(part) or {}
        return str((entries.get(name) or entries.get(f"{driver}/{name}") or {}).get(field, ""))

    card, kind = read("attributes", "productName", "string"), read("attributes", "type", "string")
    if kind == "vfio":  # the same card again, to be passed through to a virtual machine
        return None
    gib, why = None, "its ResourceSlice gives no memory"
    if profile := re.search(_MIG_PROFILE, read("attributes", "profile", "string")):
        gib, why = int(profile[0][3:-2]), f"MIG profile {profile[0]}"
    elif memory := read("capacity", "memory", "value"):
        gib, why = nominal(float(parse_quantity(memory)) / 2**20), f"its memory is {memory}"
    elif kind == "gpu" and card.endswith(_REPORTS_NO_MEMORY):
        gib, why = from_name(_REPORTS_NO_MEMORY), f"known from the name {card}"
    tier = None if gib is None else highest(tiers, gib)
    if not tiers:
        why += f"; tenants need a tier with driver {driver}"
    elif gib is not None and not tier:
        why += f"; below the smallest tier with driver {driver}"
    parts = frozenset(
        f"{pool}/{used['counterSet']}/{name}"
        for used in published.get("consumesCounters") or ()
        for name in used.get("counters") or ()
        if name.startswith("memory-slice-")
    )
    return Device(driver, pool, published["name"], card or None, gib, tier.name if tier else None, why, parts)


def at_once(devices: Iterable[Device]) -> list[Device]:
    """For each tier, as many as can be in use together."""
    taken: dict[str | None, set[str]] = defaultdict(set)
    found = []
    for device in sorted(devices, key=lambda one: len(one.parts)):
        if taken[device.tier].isdisjoint(device.parts):
            taken[device.tier] |= device.parts
            found.append(device)
    return found


def grouped(devices: Iterable[Device]) -> list[DraCards]:
    counts = Counter((one.driver, one.card, one.gib, one.tier, one.why) for one in at_once(devices))
    return [
        DraCards(driver=driver, card=card, vram_gib=gib, tier=tier, why=why, count=count)
        for (driver, card, gib, tier, why), count in counts.items()
    ]


def tier_selector(tier: Tier, tiers: Sequence[Tier]) -> str:
    """CEL for a DeviceClass: the devices that `devices_of` puts in this tier."""
    assert tier.driver
    served = [one for one in tiers if one.driver == tier.driver]
    above = (one.min_gib for one in served if one.min_gib > tier.min_gib)
    if highest(served, tier.min_gib) != tier:
        return "false"
    selector = f"device.driver == '{tier.driver}' && {size_selector(tier.driver, tier.min_gib)}"
    return (
        selector if (end := min(above, default=None)) is None else f"{selector} && !{size_selector(tier.driver, end)}"
    )


def size_selector(driver: str, gib: int) -> str:
    """CEL: the device has this nominal size, or more. An error in it would stop the pod from being scheduled."""
    attributes, capacity = f"device.attributes['{driver}']", f"device.capacity['{driver}']"

    # Through an optional or a binding, the server's cost estimate loses a string's length, and refuses the class.
    def has(name: str, test: str) -> str:
        return f"'{name}' in {attributes} && {attributes}.{name}{test}"

    is_mig = has("profile", f".matches('{_MIG_PROFILE}')")
    mig_gib = f"int({attributes}.profile.find('{_MIG_PROFILE}').substring(3).replace('gb', ''))"
    by_name = has("type", " == 'gpu'") + " && " + has("productName", f".endsWith('{_REPORTS_NO_MEMORY}')")
    return (
        f"({is_mig} ? {mig_gib} >= {gib} "
        f": 'memory' in {capacity} ? {capacity}.memory.compareTo(quantity('{least_bytes(gib)}')) >= 0 "
        f": {by_name if (from_name(_REPORTS_NO_MEMORY) or 0) >= gib else 'false'})"
    )
