"""What the ResourceQuotas that are not ours allow, in a budget's terms. They stay in force beside ours."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from platformkit.model import Manifest, parse_quantity
from tenancy.api.budget import GPUS, QUOTA_KEYS, Amounts, spell
from tenancy.api.gpus import quota_key
from tenancy.api.platform import Platform

BUDGET_KEYS = {term: key for key, term in QUOTA_KEYS.items()} | {
    "cpu": "cpu",
    "memory": "memory",
    "ephemeral-storage": "ephemeralStorage",
}
"""By the keys of a quota that mean them."""
ON_LIMITS = {"limits.cpu": "cpu", "limits.memory": "memory", "limits.ephemeral-storage": "ephemeralStorage"}
"""No request is above its limit, so these bound the requests too."""


class Bound(NamedTuple):
    amount: Fraction
    quota: str


def holds_for_all(spec: Manifest) -> bool:
    """Whether a quota counts every pod. With our default requests, none is BestEffort."""
    return not spec.get("scopeSelector") and set(spec.get("scopes") or ()) <= {"NotBestEffort"}


def below(share: Amounts, quotas: Iterable[Manifest], platform: Platform | None) -> dict[str, Bound]:
    """For each key of a slice, the lowest quota that allows less."""
    keys = {term: [key] for term, key in (BUDGET_KEYS | ON_LIMITS).items()}
    for tier in platform.spec.gpu.tiers if platform else ():
        keys.setdefault(quota_key(tier), []).append(GPUS + tier.name)
    found: dict[str, Bound] = {}
    for quota in (quota for quota in quotas if holds_for_all(quota["spec"])):
        for term, text in quota["spec"].get("hard", {}).items():
            for key in share.keys() & keys.get(term, ()):
                if (amount := parse_quantity(text)) < (found[key].amount if key in found else share[key]):
                    found[key] = Bound(amount, quota["metadata"]["name"])
    return dict(sorted(found.items()))


def describe(share: Amounts, bounds: dict[str, Bound]) -> str:
    return "; ".join(
        f"the team's own ResourceQuota {bound.quota} holds {key} to {spell(key, bound.amount)}, "
        f"below the slice of {spell(key, share[key])}"
        for key, bound in bounds.items()
    )
