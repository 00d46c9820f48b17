"""Whether applying a manifest again would change the live object."""

from typing import Any

import orjson

from platformkit.errors import InputError
from platformkit.model import Manifest, parse_quantity

_UNTRACKED = ("apiVersion", "kind", "metadata", "status")
_IDENTITY = ("name", "namespace")


def intact(wanted: Manifest, live: Manifest, manager: str) -> bool:
    """True if `manager` still holds every field of `wanted`, at its value.

    Values alone would miss a key added to a selector, and managedFields alone can be edited. A wrong False
    costs one apply that changes nothing.
    """
    for entry in live["metadata"].get("managedFields", ()):
        if entry.get("manager") == manager and entry.get("operation") == "Apply" and "subresource" not in entry:
            held = entry.get("fieldsV1", {})
            metadata = {key: value for key, value in wanted["metadata"].items() if key not in _IDENTITY}
            body = {key: value for key, value in wanted.items() if key not in _UNTRACKED}
            return _holds(body | {"metadata": metadata}, live, held)
    return False


def _holds(want: Any, have: Any, held: Manifest) -> bool:
    """`held` is the manager's part of managedFields at this place. It is empty inside a value that is held whole."""
    if isinstance(want, dict):
        have = {} if have is None else have
        if not isinstance(have, dict):
            return False
        for key, value in want.items():
            below = held.get(f"f:{key}") if held else held
            if below is None:
                if value not in (None, [], {}):
                    return False
            elif value is not None and not _holds(value, have.get(key), below):
                return False
        return True
    if isinstance(want, list):
        have = [] if have is None else have
        if not isinstance(have, list):
            return False
        if not held:
            return len(want) == len(have) and all(map(_holds, want, have, [held] * len(want)))
        ours = [(item, below) for name, below in held.items() if name != "." for item in have if _is(item, name)]
        return all(any(_holds(wish, item, below) for item, below in ours) for wish in want)
    if want == have or (have is None and not want):  # the server leaves out zero values
        return True
    # The server respells quantities. Any other edit would also have taken the field from us.
    try:
        return parse_quantity(want) == parse_quantity(have)
    except InputError:
        return False


def _is(item: Any, name: str) -> bool:
    """Whether a list item is the one that managedFields calls `k:{"port":80}` or `v:"text"`."""
    identity = orjson.loads(name[2:])
    if name.startswith("k:"):
        return isinstance(item, dict) and all(item.get(key, value) == value for key, value in identity.items())
    return bool(item == identity)
