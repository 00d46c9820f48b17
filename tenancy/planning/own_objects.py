"""How our objects step around those that an adopted namespace's team made.

NetworkPolicies only add up, so ours would open what theirs closed, unless it selects none of the pods that theirs do.
And of two LimitRanges with a default for one resource, either may win.
"""

import json
from collections.abc import Iterable

from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NETWORK_POLICIES
from platformkit.model.metadata import requirements

OWN_KINDS = (NETWORK_POLICIES, LIMIT_RANGES)
_MOST_SELECTORS = 12
_LONGEST_SELECTOR = 2048
_OPPOSITE = {"In": "NotIn", "NotIn": "In", "Exists": "DoesNotExist", "DoesNotExist": "Exists"}
_Requirement = tuple[str, str, tuple[str, ...]]


def trim_own(obj: Manifest) -> Manifest:
    """Only what is read here. A selector that is too long to hold counts as selecting every pod."""
    spec = obj["spec"]
    if obj["kind"] == NETWORK_POLICIES.kind:
        selector = spec.get("podSelector", {})
        fits = len(json.dumps(selector)) <= _LONGEST_SELECTOR
        spec = {"podSelector": selector if fits else {}, "policyTypes": spec["policyTypes"]}
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace")}
    return {"kind": obj["kind"], "metadata": metadata, "spec": spec}


def unselected_pods(own: Iterable[Manifest], direction: str) -> list[Manifest]:
    """Selectors that together match the pods which none of the team's policies limits in this direction.

    A selector cannot say "or", so it can take many. Past the most that we write, some of those pods are left out.
    """
    policies = (obj["spec"] for obj in own if obj["kind"] == NETWORK_POLICIES.kind)
    selectors = {_negated(spec.get("podSelector", {})) for spec in policies if direction in spec["policyTypes"]}
    terms: list[frozenset[_Requirement]] = [frozenset()]
    for alternatives in sorted(selectors, key=lambda one: (len(one), one)):
        grown = sorted({term | {one} for term in terms for one in alternatives}, key=lambda t: (len(t), sorted(t)))
        terms = []
        for term in grown:
            if len(terms) < _MOST_SELECTORS and not any(shorter <= term for shorter in terms):
                terms.append(term)
    return [{"matchExpressions": list(map(_expression, sorted(term)))} if term else {} for term in terms]


def without_their_defaults(limit_range: Manifest, own: Iterable[Manifest]) -> Manifest:
    limits = (limit for obj in own if obj["kind"] == LIMIT_RANGES.kind for limit in obj["spec"].get("limits") or ())
    theirs = {name for limit in limits if limit["type"] == "Container" for name in limit.get("defaultRequest", ())}

    def without(limit: Manifest) -> Manifest:
        dropped = theirs - limit.get("max", {}).keys()  # for one that is bounded, the server would fill them in again
        for part in ("default", "defaultRequest"):
            limit = limit | {part: {name: n for name, n in limit.get(part, {}).items() if name not in dropped}}
        return {part: value for part, value in limit.items() if value}

    return {"limits": list(map(without, limit_range["limits"]))}


def _negated(selector: Manifest) -> tuple[_Requirement, ...]:
    """A pod is not selected if it meets any one of these."""
    found = ((r["key"], _OPPOSITE[r["operator"]], tuple(sorted(r.get("values", ())))) for r in requirements(selector))
    return tuple(sorted(found))


def _expression(requirement: _Requirement) -> Manifest:
    key, operator, values = requirement
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})
