"""A mutating function's edits to a typed object, as a JSON patch on the object that was really sent.

The typed object lacks the fields that its class does not know and has defaults that were never sent. The patch must
neither remove the first nor count on the second.
"""

from collections.abc import Iterator

from platformkit.model import Manifest
from platformkit.model.patch import replay, same_json


def json_patch(sent: Manifest, before: Manifest, after: Manifest) -> list[Manifest]:
    """The operations that do to `sent` what turned `before`, its typed view, into `after`."""
    return list(_operations("", sent, replay(sent, before, after)))


def _operations(pointer: str, old: Manifest, new: Manifest) -> Iterator[Manifest]:
    for key in old | new:
        path = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
        if key not in new:
            yield {"op": "remove", "path": path}
        elif isinstance(old.get(key), dict) and isinstance(new[key], dict):
            yield from _operations(path, old[key], new[key])
        elif key not in old or not same_json(old[key], new[key]):
            yield {"op": "add", "path": path, "value": new[key]}
