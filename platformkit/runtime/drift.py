"""Whether applying a manifest again would change the live object."""

import time
from typing import Any

import orjson
from cachetools import LRUCache

from platformkit.client.retries import backoff
from platformkit.errors import InputError
from platformkit.model import Manifest, parse_quantity

_UNTRACKED = ("apiVersion", "kind", "metadata", "status")
_IDENTITY = ("name", "namespace")
_MOST_CANDIDATES = 8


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
        return _holds_items(want, have, held)
    if want == have or (have is None and not want):  # the server leaves out zero values
        return True
    # The server respells quantities. Any other edit would also have taken the field from us.
    try:
        return parse_quantity(want) == parse_quantity(have)
    except InputError:
        return False


def _holds_items(want: list[Any], have: list[Any], held: Manifest) -> bool:
    """For a list whose items managedFields names one by one, as `k:{"port":80}` or `v:"text"`."""
    named = [(name[:2], orjson.loads(name[2:]), below) for name, below in held.items() if name[:2] in ("k:", "v:")]
    values = {_text(value) for form, value, _ in named if form == "v:"}
    if values:
        values &= set(map(_text, have))
        return all(_text(item) in values for item in want)
    if not named or not all(isinstance(item, dict) for item in (*want, *have, *(key for _, key, _ in named))):
        return not want
    fields = tuple(named[0][1])
    held_by_key = {_key(key, fields): below for _, key, below in named}
    ours = [(item, held_by_key[key]) for item in have if (key := _key(item, fields)) in held_by_key]
    # A wanted item may leave part of its key to a default, as a port does its protocol.
    indexes: dict[tuple[str, ...], dict[bytes, list[tuple[Manifest, Manifest]]]] = {}
    for item in want:
        given = tuple(field for field in fields if item.get(field) is not None)
        if given not in indexes:
            indexes[given] = {}
            for candidate in ours:
                indexes[given].setdefault(_key(candidate[0], given), []).append(candidate)
        candidates = indexes[given].get(_key(item, given), [])[:_MOST_CANDIDATES]
        if not any(_holds(item, live, below) for live, below in candidates):
            return False
    return True


def _key(item: Manifest, fields: tuple[str, ...]) -> bytes:
    return _text([item.get(field) for field in fields])


def _text(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


_PROMPT_REPAIRS = 5
_LONGEST_PAUSE = 300
_FORGET_AFTER_SECONDS = 30
_CHILDREN = 5000


class Repairs:
    """The first few repairs in a row are made at once, and later ones with back-off. Children are named by uid."""

    def __init__(self) -> None:
        self._recent = LRUCache[str, tuple[int, float]](_CHILDREN)  # how many, and when the next is allowed

    def pause(self, uid: str) -> float:
        """Seconds until the next repair is allowed."""
        _, allowed_at = self._recent.get(uid, (0, 0))
        return max(0, allowed_at - time.monotonic())

    def record(self, uid: str) -> None:
        now = time.monotonic()
        count, allowed_at = self._recent.pop(uid, (0, now))
        count = 1 if now > allowed_at + _FORGET_AFTER_SECONDS else count + 1
        pause = backoff(count - _PROMPT_REPAIRS, 2, _LONGEST_PAUSE) if count >= _PROMPT_REPAIRS else 0
        self._recent[uid] = (count, now + pause)
