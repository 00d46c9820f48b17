"""Which labels and taints a node should have, and the patch that gives it them.

An annotation on the node records what we wrote. A label that differs from that record is an admin's, and stays.
"""

import re
from collections.abc import Mapping, Sequence

from pydantic import Field, ValidationError

from platformkit.errors import InputError
from platformkit.model import Manifest, Model, parse_quantity
from platformkit.model.metadata import annotation
from platformkit.model.patch import merge_patch
from platformkit.model.results import Result
from platformkit.nodes.devices import DraCards, devices_of, grouped
from platformkit.nodes.settings import GpuSettings, LabelRule, LabelValue, NodePool
from platformkit.nodes.tiers import Gpu, place
from platformkit.nodes.vendors import Card, read_card

RECORD = "platformkit.io/node-marks"
_GPU_RESOURCE = re.compile(r"nvidia\.com/(gpu|mig-)|amd\.com/gpu")


class _Record(Model):
    labels: dict[str, str] = {}
    taint: str | None = None
    pool_taints: list[str] | None = None


class NodeChanges(Result):
    labels: dict[str, str | None]
    """None takes one off."""
    taints: dict[str, bool]
    """As KEY or KEY=VALUE; False takes one off."""


class NodePlan(Result):
    """What one node is, and what labelling it changes."""

    name: str
    gpu: Gpu | None
    dra: list[DraCards] = []
    """The cards that a DRA driver offers there."""
    has_plugin: bool = Field(default=False, exclude=True)
    """Whether a device plugin offers GPUs there."""
    changes: NodeChanges
    patch: Manifest = Field(exclude=True)
    """A merge patch; empty if the node is current."""

    @property
    def is_only_dra(self) -> bool:
        return bool(self.dra) and not self.has_plugin

    @property
    def out_of_reach(self) -> list[DraCards]:
        """The cards that only DRA offers, and that are in no tier."""
        return [cards for cards in self.dra if self.is_only_dra and not cards.tier]


def plan(
    node: Manifest, settings: GpuSettings, rules: Sequence[LabelRule] = (), pools: Sequence[NodePool] | None = None
) -> NodePlan:
    """Work out a node's labels and taints. Pure. With no `pools` given, their taints stay as they are."""
    live = node["metadata"].get("labels") or {}
    record = _record(node)
    unmanaged = {key: value for key, value in live.items() if record.labels.get(key) != value}
    dra = grouped(devices_of(node, settings.tiers))
    offered = _offered(node)
    has_plugin = any(_GPU_RESOURCE.match(name) for name in offered) or any(
        tier.resource in offered for tier in settings.resource_tiers
    )
    labelled = _gpu(unmanaged, offered, settings)
    gpu = _only_by_dra(dra) if dra and not has_plugin else labelled
    labels = _gpu_labels(gpu, dra, settings) | unmanaged
    for rule in rules:
        if chosen := next((value for value in rule.values if _fits(value, labels)), None):
            labels.setdefault(rule.label, chosen.value)

    live_taints: list[Manifest] = (node.get("spec") or {}).get("taints") or []
    taints = [taint for taint in live_taints if not _is(taint, record.taint)]
    managed = _Record(labels={key: labels[key] for key in sorted(labels.keys() - unmanaged.keys())})
    has_gpus = labelled or any(one.tier for one in dra)  # a DRA device in no tier may be a processor's own graphics
    if has_gpus and settings.taint and not any(_is(taint, settings.taint_key) for taint in taints):
        managed.taint = settings.taint_key
        taints.append({"key": managed.taint, "effect": "NoSchedule"})
    managed.pool_taints = record.pool_taints
    if pools is not None:
        taints, added = _with_pools(taints, record.pool_taints or [], [pool for pool in pools if pool.has(labels)])
        managed.pool_taints = added or None
    before, after = (
        {_spelt(taint) for taint in side if _is(taint, taint.get("key"))} for side in (live_taints, taints)
    )

    changed = dict(sorted(merge_patch(live, labels).items()))
    metadata: Manifest = {"labels": changed} if changed else {}
    if managed != record:
        metadata["annotations"] = {RECORD: None if managed == _Record() else managed.model_dump_json(exclude_none=True)}
    patch: Manifest = {"metadata": metadata} if metadata else {}
    if before != after:
        patch["spec"] = {"taints": taints}
    changes = NodeChanges(labels=changed, taints={key: key in after for key in sorted(before ^ after)})
    return NodePlan(
        name=node["metadata"]["name"], gpu=gpu, dra=dra, has_plugin=has_plugin, changes=changes, patch=patch
    )


def _with_pools(taints: list[Manifest], ours: list[str], pools: list[NodePool]) -> tuple[list[Manifest], list[str]]:
    """The taints of a node in these pools, and which of them are ours. A node has one NoSchedule taint for each key."""
    taints = [taint for taint in taints if not (_is(taint, taint.get("key")) and _spelt(taint) in ours)]
    added = []
    for key, value in (pool.taint_pair for pool in pools):
        if not any(_is(taint, key) for taint in taints):
            taints.append({"key": key, "effect": "NoSchedule"} | ({"value": value} if value else {}))
            added.append(_spelt(taints[-1]))
    return taints, added


def _spelt(taint: Manifest) -> str:
    return f"{taint['key']}={taint['value']}" if taint.get("value") else str(taint["key"])


def _record(node: Manifest) -> _Record:
    try:
        return _Record.model_validate_json(annotation(node, RECORD) or "{}")
    except ValidationError:
        return _Record()  # with no record we can trust, we remove no label


def _offered(node: Manifest) -> list[str]:
    """The kubelet keeps a resource that is gone, with a count of 0."""
    allocatable = node.get("status", {}).get("allocatable")
    return [name for name, count in allocatable.items() if str(count) != "0"] if isinstance(allocatable, dict) else []


def _gpu(labels: Mapping[str, str], offered: list[str], settings: GpuSettings) -> Gpu | None:
    card = read_card(labels, offered)
    for key in (f"{settings.prefix}/vram", settings.vram_label):
        if size := re.fullmatch(r"([0-9]{1,6})g?", labels.get(key, "")):
            name, resource = (card.name, card.resource) if card else (None, "nvidia.com/gpu")
            card = Card(name, resource, int(size[1]), f"{key} was set by an admin")
    gpu = place(card, settings.tiers) if card else None
    if (tier := labels.get(settings.tier_label)) is None:
        return gpu
    known = settings.tier(tier) is not None
    why = f"{settings.tier_label} was set by an admin" + ("" if known else f" to {tier!r}, which is no tier")
    return Gpu(gpu.card if gpu else None, gpu.vram_gib if gpu else None, tier if known else None, why)


def _only_by_dra(dra: Sequence[DraCards]) -> Gpu:
    """What all of its cards have in common. Its labels would put it in a tier whose resource it does not offer."""
    first = dra[0]
    return Gpu(
        first.card if all(one.card == first.card for one in dra) else None,
        first.vram_gib if all(one.vram_gib == first.vram_gib for one in dra) else None,
        first.tier if all(one.tier == first.tier for one in dra) else None,
        "by DRA; " + "; ".join(dict.fromkeys(one.why for one in dra)),
    )


def _gpu_labels(gpu: Gpu | None, dra: Sequence[DraCards], settings: GpuSettings) -> dict[str, str]:
    by_size = sorted(dra, key=lambda one: one.vram_gib or 0)
    labels = {settings.dra_label(one.tier): str(one.vram_gib) for one in by_size if one.tier}
    if gpu and gpu.tier:
        labels[settings.tier_label] = gpu.tier
    if gpu and gpu.vram_gib is not None:
        labels |= {f"{settings.prefix}/vram": f"{gpu.vram_gib}g", settings.vram_label: str(gpu.vram_gib)}
    return labels


def _fits(value: LabelValue, labels: Mapping[str, str]) -> bool:
    try:
        enough = all(parse_quantity(labels[key]) >= parse_quantity(least) for key, least in value.at_least.items())
    except (KeyError, InputError):
        return False
    return enough and value.match.items() <= labels.items()


def _is(taint: Manifest, key: str | None) -> bool:
    return key is not None and taint.get("key") == key and taint.get("effect") == "NoSchedule"
