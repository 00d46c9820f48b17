"""How our objects step around those that an adopted namespace's team made.

NetworkPolicies only add up, so ours would open what theirs closed, unless it selects none of the pods that theirs do.
That holds for the policies that were there at the adoption. A later one only adds access, as in any other namespace.
And of two LimitRanges with a default for one resource, either may win.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NETWORK_POLICIES
from platformkit.model.metadata import label, requirements

OWN_KINDS = (NETWORK_POLICIES, LIMIT_RANGES)
_MOST_SELECTORS = 12
_LONGEST_SELECTOR = 2048
_LONGEST_RECORD = 8192
_ALL = "*"
_CONTROLLER = "platformkit.io/controller"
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
    if label(obj, _CONTROLLER) == "webservice":
        metadata["labels"] = {_CONTROLLER: "webservice"}
    return {"kind": obj["kind"], "metadata": metadata, "spec": spec}


def record_of_earlier(own: Iterable[Manifest]) -> str:
    """The names of the policies that a namespace has now, for its annotation. Too many are recorded as all."""
    # A WebService's is not the team's, and was never meant to close anything.
    policies = (obj for obj in own if obj["kind"] == NETWORK_POLICIES.kind and not label(obj, _CONTROLLER))
    record = ",".join(sorted(policy["metadata"]["name"] for policy in policies))
    return record if len(record) <= _LONGEST_RECORD else _ALL


def is_earlier(policy: Manifest, record: str | None) -> bool:
    """By its name, so that a policy still closes what it did after Helm or a restore has made it anew."""
    return record in (None, _ALL) or policy["metadata"]["name"] in (record or "").split(",")


def selected_pods(policies: Iterable[Manifest], direction: str) -> list[Manifest]:
    """The selectors of those that limit this direction, each once."""
    specs = (obj["spec"] for obj in policies if direction in obj["spec"]["policyTypes"])
    found = {json.dumps(spec.get("podSelector", {}), sort_keys=True) for spec in specs}
    return list(map(json.loads, sorted(found)))


def both(selectors: Iterable[Manifest], others: Sequence[Manifest]) -> list[Manifest]:
    """Selectors for the pods that match one of `selectors` and one of `others`, up to the most that we write."""
    pairs = (
        one | ({"matchExpressions": one.get("matchExpressions", []) + requirements(other)} if other else {})
        for one in selectors
        for other in others
    )
    return list(islice(pairs, _MOST_SELECTORS))


def unselected_pods(own: Iterable[Manifest], direction: str) -> list[Manifest]:
    """Selectors that together match the pods which none of the team's policies limits in this direction."""
    return none_of(selected_pods((obj for obj in own if obj["kind"] == NETWORK_POLICIES.kind), direction))


def none_of(given: Iterable[Manifest]) -> list[Manifest]:
    """Selectors that together match the pods which none of these does.

    A selector cannot say "or", so it can take many. Past the most that we write, some of those pods are left out.
    """
    selectors = set(map(_negated, given))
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
