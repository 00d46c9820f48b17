"""What resource claims ask for, counted as a quota would. Pure."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from platformkit.model import Manifest
from platformkit.model.kinds import RESOURCE_CLAIM_TEMPLATES, RESOURCE_CLAIMS
from tenancy.api.budget import GPUS, Amounts, larger, total
from tenancy.api.gpus import DEVICES_KEY, claimed_tier

KINDS = (RESOURCE_CLAIMS, RESOURCE_CLAIM_TEMPLATES)
CLAIMED = "claimed"
"""Beside a pod's `spec`: the `devices_in` the claims that are made for it alone."""
_ALL = 32  # what a quota charges for allocationMode All


def devices_in(obj: Manifest) -> Amounts:
    """Of a claim or a template, by a quota's keys. Of alternatives, each class is charged its largest."""
    try:
        spec = obj["spec"]["spec"] if obj["kind"] == RESOURCE_CLAIM_TEMPLATES.kind else obj["spec"]
        return total(larger(*map(_asked, _choices(one))) for one in spec["devices"]["requests"])
    except (AttributeError, KeyError, TypeError, ValueError):
        # It asks for none, or is from a file and the server refuses it.
        return {}


def _choices(request: Manifest) -> list[Manifest]:
    return request.get("firstAvailable") or [request.get("exactly") or request]


def _asked(choice: Manifest) -> Amounts:
    count = _ALL if choice.get("allocationMode") == "All" else choice.get("count", 1)
    return {choice["deviceClassName"] + DEVICES_KEY: Fraction(count)}


def by_tier(devices: Amounts) -> Amounts:
    """With a budget's keys for the classes of our tiers."""
    return {GPUS + tier if (tier := claimed_tier(key)) else key: count for key, count in devices.items()}


def templates_of(pod: Manifest, templates: Iterable[Manifest]) -> Iterator[Manifest]:
    """One for each claim that is made for it. Of templates with the same name, the last counts."""
    named = [one.get("resourceClaimTemplateName") for one in pod["spec"].get("resourceClaims") or ()]
    by_name = {one["metadata"].get("name"): one for one in templates} if named else {}
    return (by_name[name] for name in named if name and name in by_name)


def pod_of(claim: Manifest) -> str | None:
    """The UID of the pod that it was made for, and goes with."""
    owners = claim["metadata"].get("ownerReferences", ())
    return next((one["uid"] for one in owners if one["kind"] == "Pod" and one.get("controller")), None)
