"""A mutating function's edits to a typed object, as a JSON patch on the object that was really sent.

The typed object lacks the fields that its class does not know and has defaults that were never sent. The patch must
neither remove the first nor count on the second.
"""

from collections.abc import Iterator
from typing import Any

from platformkit.model import Manifest


def json_patch(sent: Manifest, before: Manifest, after: Manifest) -> list[Manifest]:
    """The operations that do to `sent` what turned `before`, its typed view, into `after`."""
    return list(_operations("", sent, _replay(sent, before, after)))


def _replay(sent: Any, before: Any, after: Any) -> Any:
    if _same(before, after):
        return sent
    if all(isinstance(value, dict) for value in (sent, before, after)):
        edited = {key: value for key, value in sent.items() if key in after or key not in before}
        for key, value in after.items():
            if key not in before or not _same(before[key], value):
                edited[key] = _replay(sent[key], before[key], value) if key in sent and key in before else value
        return edited
    if all(isinstance(value, list) for value in (sent, before, after)) and len(sent) == len(before):
        return _replay_list(sent, before, after)
    return after


def _replay_list(sent: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
    """Finds where each item came from, so that what the class does not know of it moves along with it."""
    free, origins = dict(enumerate(before)), dict[int, int]()
    for fits in (
        lambda old, new: _same(before[old], after[new]),
        lambda old, new: _name(after[new]) is not None and _name(before[old]) == _name(after[new]),
        lambda old, new: old == new and _name(before[old]) == _name(after[new]),
    ):
        for new in range(len(after)):
            if new not in origins and (old := next((old for old in free if fits(old, new)), None)) is not None:
                origins[new] = old
                del free[old]
    return [
        _replay(sent[origins[new]], before[origins[new]], item) if new in origins else item
        for new, item in enumerate(after)
    ]


def _name(item: Any) -> Any:
    return item.get("name") if isinstance(item, dict) else None


def _same(one: Any, other: Any) -> bool:
    """Equal as JSON, where `true` is not `1`."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(_same(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(_same, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def _operations(pointer: str, old: Manifest, new: Manifest) -> Iterator[Manifest]:
    for key in old | new:
        path = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
        if key not in new:
            yield {"op": "remove", "path": path}
        elif isinstance(old.get(key), dict) and isinstance(new[key], dict):
            yield from _operations(path, old[key], new[key])
        elif key not in old or not _same(old[key], new[key]):
            yield {"op": "add", "path": path, "value": new[key]}
