"""Each namespace's slice, and the tenant's budget: from quotas, or else from what the workloads need. Pure."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from platformkit.errors import some
from platformkit.model import Manifest, parse_quantity
from platformkit.model.metadata import label
from tenancy.api.budget import GPUS, QUOTA_KEYS, SIZES, ZERO, Amounts, excess, larger, spell, total
from tenancy.api.gpus import DEVICES_KEY, quota_key
from tenancy.api.platform import Platform
from tenancy.checking.demand import POD_COUNT
from tenancy.checking.inventory import Inventory, count_key
from tenancy.importing.draft import Team
from tenancy.importing.snapshot import count_limits
from tenancy.planning.team_quotas import BUDGET_KEYS, ON_LIMITS, holds_for_all

_STEPS = {
    "cpu": Fraction(1, 10),
    "memory": Fraction(128 * 2**20),
    "ephemeralStorage": Fraction(2**30),
    "storage": Fraction(2**30),
}
"""Use is rounded up to these."""
_LEAST = {"cpu": _STEPS["cpu"], "memory": _STEPS["memory"], **dict.fromkeys(SIZES[1:], Fraction(8 * 2**30))}
"""So that a pod can start, with a claim. Few teams state scratch space, so the defaults of a hundred pods must fit."""
_PREVIEW = {
    "cpu": Fraction(1, 5),
    "memory": Fraction(256 * 2**20),
    "ephemeralStorage": Fraction(2**30),
    "storage": Fraction(2**30),
}
"""The least that a new namespace should get: two containers with the default requests, and a small claim."""
_OUR_OBJECTS = {
    "resourcequotas": 4,
    "count/networkpolicies.networking.k8s.io": 4,
    "count/rolebindings.rbac.authorization.k8s.io": 9,
    "count/roles.rbac.authorization.k8s.io": 2,
}
_GROWTH = Fraction(5, 4)
_GKE_QUOTA = "gke-resource-quotas"
"""GKE puts it in every namespace to protect the control plane. It is no team's budget."""
_MOST = Fraction(10**5)
_AS_GOOD_AS_NONE = dict.fromkeys(SIZES, Fraction(2**52))
"""A quota above these, or above _MOST of anything else, was meant to limit nothing, and no budget could hold it."""


@dataclass
class Budgets:
    slices: dict[str, Amounts] = field(default_factory=dict)
    shared: Amounts = field(default_factory=dict)
    """The quota on the sum, if there was one."""
    reasons: dict[str, list[str]] = field(default_factory=dict)
    """Where the amounts of each slice come from."""
    no_equal: list[str] = field(default_factory=list)

    def whole(self, slots: int) -> Amounts:
        """With room for a new namespace, which by default asks for one part in `slots`. Never above a shared quota."""
        taken = total(self.slices.values())
        roomy = {
            key: _rounded(
                key, max(taken.get(key, ZERO) * slots / (slots - 1), least * min(slots, len(self.slices) + 3))
            )
            for key, least in _PREVIEW.items()
        }
        return larger(taken, roomy | self.shared)


def budgets_of(
    team: Team, contents: Mapping[str, Inventory], needs: Mapping[str, Amounts], platform: Platform, slots: int
) -> Budgets:
    budgets = Budgets()
    unread: dict[str, list[str]] = defaultdict(list)
    from_use = {}
    pooled = _hard(team.shared_quotas, {}, platform).keys()
    for namespace in team.namespaces:
        need = {
            key: min(n, _AS_GOOD_AS_NONE.get(key, _MOST))
            for key, n in needs[namespace].items()
            if key != POD_COUNT and not key.endswith(DEVICES_KEY)
        }
        quotas = _own_quotas(team, contents[namespace])
        hard = _hard(quotas.values(), need, platform)
        rounded = {key: _rounded(key, n * _GROWTH if key in _STEPS.keys() - pooled else n) for key, n in need.items()}
        enough = {key: amount for key, amount in hard.items() if amount >= need.get(key, ZERO)}
        least = {key: amount for key, amount in _LEAST.items() if key != "storage" or key not in pooled}
        budgets.slices[namespace] = larger(rounded, least) | enough
        from_use[namespace] = budgets.slices[namespace].keys() - hard.keys()
        sources = {
            f"from {some(quotas)}": enough.keys(),
            f"raised above {some(quotas)}, which stays and leaves no room for a rollout": hard.keys() - enough.keys(),
            "from what the workloads ask for, with room for a rollout and to grow": from_use[namespace],
        }
        budgets.reasons[namespace] = [f"{', '.join(sorted(keys))}: {why}" for why, keys in sources.items() if keys]
        for name, spec in quotas.items():
            if keys := _without_equal(spec, platform):
                unread[f"{keys} of {name}"].append(namespace)
    budgets.no_equal = [f"{what} in {some(places)}: that quota stays in force" for what, places in unread.items()]

    budgets.shared = _hard(team.shared_quotas, total(budgets.slices.values()), platform)
    at_home = {key: amount / slots for key, amount in budgets.shared.items() if key in _PREVIEW}
    for key, spare in excess(budgets.shared, total([*budgets.slices.values(), at_home])).items():
        takers = [name for name in team.namespaces if key in from_use[name] or key not in budgets.slices[name]]
        step = _STEPS.get(key, Fraction(1))
        for namespace in takers:
            if share := spare / len(takers) // step * step:
                budgets.slices[namespace] = total([budgets.slices[namespace], {key: share}])
                budgets.reasons[namespace].append(f"{key}: with an even share of what the quota over all has spare")
    if budgets.shared and team.namespaces:
        keys = ", ".join(sorted(budgets.shared))
        budgets.no_equal.append(f"one pool of {keys} for all namespaces: each has a fixed slice of it")
    for spec in team.shared_quotas:
        if keys := _without_equal(spec, platform, shared=True):
            budgets.no_equal.append(f"{keys} of the quota over all namespaces")
    return budgets


def _rounded(key: str, amount: Fraction) -> Fraction:
    return math.ceil(amount / _STEPS.get(key, 1)) * _STEPS.get(key, Fraction(1))


def counts_of(team: Team, inventory: Inventory, need: Amounts, platform: Platform) -> dict[str, tuple[int, str]]:
    """The object counts that must be higher than the Platform's, each with the reason."""
    why = "its claims name a class that is no tier's, so no budget counts their devices"
    found = {key: (int(count), why) for key, count in need.items() if key.endswith(DEVICES_KEY)}
    for key, limit in count_limits(platform).items():
        count = math.ceil(need.get(POD_COUNT, ZERO) * _GROWTH) if key == POD_COUNT else inventory.counts[count_key(key)]
        count += _OUR_OBJECTS.get(key, 0)
        if count >= limit and count:
            found[key] = math.ceil(count * _GROWTH), f"the namespace needs {count}, and the usual limit is {limit}"
        for name, spec in _own_quotas(team, inventory).items():
            hard = {count_key(one): value for one, value in spec.get("hard", {}).items() if POD_COUNT not in (one, key)}
            given = int(parse_quantity(spec.get("hard", {}).get(key) or hard.get(count_key(key), 0)))
            if given > max(limit, found.get(key, (0,))[0]) and holds_for_all(spec):
                found[key] = given, f"from {name}"
    return found


def as_fields(amounts: Amounts) -> Manifest:
    """As a budget spells them. Compute and storage are always stated, as one that is left out gets a default."""
    fields: Manifest = {key: spell(key, amounts.get(key, ZERO)) for key in _STEPS}
    fields |= {key: int(n) for key, n in amounts.items() if key not in _STEPS and not key.startswith(GPUS)}
    gpus = {key.removeprefix(GPUS): int(n) for key, n in amounts.items() if key.startswith(GPUS)}
    return fields | ({"gpus": gpus} if gpus else {})


def _own_quotas(team: Team, inventory: Inventory) -> dict[str, Manifest]:
    """The specs of those on this namespace alone."""
    quotas = {f"quota {index} of {team.origin}": spec for index, spec in enumerate(team.quotas)}
    for quota in inventory.objects["ResourceQuota"]:
        if quota["metadata"]["name"] != _GKE_QUOTA and not any(label(quota, key) for key in team.copied_quota_labels):
            quotas[f"ResourceQuota/{quota['metadata']['name']}"] = quota.get("spec") or {}
    return quotas


def _hard(specs: Iterable[Manifest], need: Amounts, platform: Platform) -> Amounts:
    """The lowest that any of the quotas allows, by a budget's keys."""
    lowest: Amounts = {}
    for spec in (spec for spec in specs if holds_for_all(spec)):
        for key, text in spec.get("hard", {}).items():
            lowest[key] = min(parse_quantity(text), lowest.get(key, parse_quantity(text)))
    hard = {key: lowest[quota] for quota, key in ON_LIMITS.items() if quota in lowest}
    for key in QUOTA_KEYS:
        if stated := [amount for quota, amount in lowest.items() if BUDGET_KEYS.get(quota) == key]:
            hard[key] = min(stated)
    # Whole mebibytes, so that the slices add up to the budget as both are spelt.
    hard |= {key: Fraction(math.ceil(hard[key] / 2**20) * 2**20) for key in SIZES if key in hard}
    for term in set(map(quota_key, platform.spec.gpu.tiers)):
        if (count := lowest.get(term)) is not None:
            tiers = [GPUS + tier.name for tier in platform.spec.gpu.tiers if quota_key(tier) == term]
            first, *others = [tier for tier in tiers if need.get(tier)] or tiers
            hard[first] = max(count - sum(need.get(tier, ZERO) for tier in others), ZERO)
    return {key: amount for key, amount in hard.items() if amount <= _AS_GOOD_AS_NONE.get(key, _MOST)}


def _without_equal(spec: Manifest, platform: Platform, *, shared: bool = False) -> str:
    known = {*BUDGET_KEYS, *map(quota_key, platform.spec.gpu.tiers)}
    if not shared:
        known |= count_limits(platform).keys()
    if not holds_for_all(spec):
        return "the scopes"
    return ", ".join(key for key in spec.get("hard", {}) if key not in known)
