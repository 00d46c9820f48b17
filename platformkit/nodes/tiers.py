"""From a node's labels to its GPU's tier."""

from collections.abc import Mapping, Sequence

from pydantic.dataclasses import dataclass

from platformkit.model.results import RESULT
from platformkit.nodes.settings import Tier
from platformkit.nodes.vendors import SHARED_SUFFIX, Card, read_card


@dataclass(frozen=True, config=RESULT)
class Gpu:
    """A node's GPU in the platform's words."""

    card: str | None
    vram_gib: int | None
    """The nominal memory of one device; None where the labels cannot tell."""
    tier: str | None
    why: str


def classify(labels: Mapping[str, str], tiers: Sequence[Tier]) -> Gpu | None:
    """The GPU that vendors' labels describe, or None if they show none."""
    card = read_card(labels)
    return place(card, tiers) if card else None


def place(card: Card, tiers: Sequence[Tier]) -> Gpu:
    """Put a card in the highest tier that it reaches, among those that count its resource if any does."""
    if card.gib is None:
        return Gpu(card.name, None, None, card.why)
    tiers = [tier for tier in tiers if not tier.driver]
    fitting = [tier for tier in tiers if tier.resource == card.resource]
    if not fitting and (card.resource.endswith(SHARED_SUFFIX) or not tiers):
        return Gpu(card.name, card.gib, None, f"{card.why}; tenants need a tier with resource {card.resource}")
    if (tier := highest(fitting or tiers, card.gib)) is None:
        return Gpu(card.name, card.gib, None, f"{card.why}; below the smallest tier")
    mismatch = "" if tier.resource == card.resource else f"; tenants need a tier with resource {card.resource}"
    return Gpu(card.name, card.gib, tier.name, card.why + mismatch)


def highest(tiers: Sequence[Tier], gib: int) -> Tier | None:
    """The highest that a card of this size reaches; of equal ones, the first."""
    return max((tier for tier in tiers if tier.min_gib <= gib), key=lambda tier: tier.min_gib, default=None)
