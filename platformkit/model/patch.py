"""Differences between manifests: as JSON merge patches (RFC 7386), and replayed on what is stored."""

import json
from collections.abc import Hashable
from typing import Any

from platformkit.model.resource import Manifest


def merge_patch(before: Manifest, after: Manifest) -> Manifest:
    """The patch that turns `before` into `after`; empty if they are equal."""
    patch: Manifest = dict.fromkeys(before.keys() - after.keys())
    for key, new in after.items():
        old = before.get(key)
        if not same_json(new, old):
            patch[key] = merge_patch(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return patch


def replay(stored: Any, before: Any, after: Any) -> Any:
    """`stored`, with the edits that turned `before`, its view through a class, into `after`.

    What was not edited stays as it is stored: with the fields that the view lacks, and without the view's defaults.
    """
    if same_json(before, after):
        return stored
    if all(isinstance(value, dict) for value in (stored, before, after)):
        edited = {key: value for key, value in stored.items() if key in after or key not in before}
        for key, value in after.items():
            if key not in before or not same_json(before[key], value):
                edited[key] = replay(stored[key], before[key], value) if key in stored and key in before else value
        return edited
    if all(isinstance(value, list) for value in (stored, before, after)) and len(stored) == len(before):
        origins = _origins(before, after)
        return [
            replay(stored[origins[new]], before[origins[new]], item) if new in origins else item
            for new, item in enumerate(after)
        ]
    return after


def _origins(before: list[Any], after: list[Any]) -> dict[int, int]:
    """For each index in `after`, the one in `before` with the same content, or else name, or else place."""
    origins: dict[int, int] = {}
    for identify in (_by_content, _by_name):
        taken = set(origins.values())
        free: dict[Hashable, list[int]] = {}
        for old in reversed(range(len(before))):
            if old not in taken:
                free.setdefault(identify(old, before[old]), []).append(old)
        for new, item in enumerate(after):
            if new not in origins and (same := free.get(identify(new, item))):
                origins[new] = same.pop()
    return origins


def _by_content(_index: int, item: Any) -> Hashable:
    return json.dumps(item, sort_keys=True)


def _by_name(index: int, item: Any) -> Hashable:
    name = item.get("name") if isinstance(item, dict) else None
    return name if isinstance(name, str) else index


def same_json(one: Any, other: Any) -> bool:
    """Equal as JSON, where `true` is not `1`."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(same_json(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(same_json, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def at_version(live: Manifest, patch: Manifest) -> Manifest:
    """A merge patch that is a conflict if the object has changed since `live` was read."""
    return patch | {"metadata": patch.get("metadata", {}) | {"resourceVersion": live["metadata"]["resourceVersion"]}}
