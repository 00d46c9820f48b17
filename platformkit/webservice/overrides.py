"""Merge `podOverrides` into a pod template. They reach the template and nothing else of any child."""

from collections import Counter
from typing import Any

from platformkit.model import Manifest

_KEYS = {
    "containers": "name",
    "initContainers": "name",
    "volumes": "name",
    "env": "name",
    "volumeMounts": "mountPath",
    "ports": "containerPort",
}
# Each of these holds one of several alternatives, and a merge would leave two.
_WHOLE = frozenset({"volumes", "env", "readinessProbe", "livenessProbe", "startupProbe", "seccompProfile"})
# Each merge copies the item, so repeats without end would take quadratic time. The API server refuses the rest.
_MOST_MERGES = 4


def merge(under: Manifest, over: Manifest) -> Manifest:
    """Maps merge, null removes, tolerations add up, lists with a key merge by it, and all else is replaced.

    The overrides can have any shape. What is not a pod is left for the API server to refuse, in its own words.
    """
    merged = under | {field: _value(field, under.get(field), value) for field, value in over.items()}
    return {field: value for field, value in merged.items() if value is not None}


def _value(field: str, under: Any, over: Any) -> Any:
    if isinstance(under, list) and isinstance(over, list):
        if field in _KEYS:
            return _by_key(field, under, over)
        return under + over if field == "tolerations" else over
    if isinstance(over, dict):
        return merge(under if isinstance(under, dict) and field not in _WHOLE else {}, over)
    return over


def _by_key(field: str, under: list[Manifest], over: list[Any]) -> list[Any]:
    key = _KEYS[field]
    merged = list(under)
    merges: Counter[int] = Counter()
    places = {str(item.get(key)): place for place, item in enumerate(under)}
    for item in over:
        place = places.get(str(item.get(key))) if isinstance(item, dict) else None
        if place is None or merges[place] >= _MOST_MERGES:
            merged.append(item)
        else:
            merges[place] += 1
            merged[place] = _value(field, merged[place], item)
    return merged
