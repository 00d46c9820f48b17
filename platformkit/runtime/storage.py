"""How a cache holds one object: as JSON bytes, or as a stub if it is too large."""

from dataclasses import dataclass
from typing import NamedTuple

import orjson

from platformkit.model import Manifest

LARGE_OBJECT_BYTES = 64 * 1024
_LONGEST_REFERENCE_BYTES = 1024
_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "generation", "deletionTimestamp")


@dataclass(eq=False, slots=True)
class Budget:
    """The bytes that some caches may still spend, between them, on whole objects."""

    left: int


class Entry(NamedTuple):
    data: bytes
    stub: bool = False
    large: bool = False
    """A stub because of its own size, and not because the budget is spent."""

    @property
    def cost(self) -> int:
        return 0 if self.stub else len(self.data)

    def manifest(self) -> Manifest:
        return orjson.loads(self.data)  # type: ignore[no-any-return]


def entry_of(obj: Manifest, room: int | None) -> Entry:
    """`room` is what is left of the budget, if there is one."""
    try:
        data = orjson.dumps(obj)
    except orjson.JSONEncodeError:  # orjson reads deeper nesting than it writes
        return Entry(_stub(obj), stub=True, large=True)
    if room is None or len(data) <= min(room, LARGE_OBJECT_BYTES):
        return Entry(_compact(data))
    return Entry(_stub(obj), stub=True, large=len(data) > LARGE_OBJECT_BYTES)


def identity_of(obj: Manifest) -> Manifest:
    """Only the fields that say which object this is, and which version of it."""
    metadata = {field: obj["metadata"][field] for field in _IDENTITY if field in obj["metadata"]}
    return {field: obj[field] for field in ("apiVersion", "kind") if field in obj} | {"metadata": metadata}


def controller_of(obj: Manifest) -> Manifest | None:
    for reference in obj["metadata"].get("ownerReferences", ()):
        if reference.get("controller"):
            return reference  # type: ignore[no-any-return]
    return None


def _stub(obj: Manifest) -> bytes:
    stub = identity_of(obj)
    owner = controller_of(obj)
    if owner and len(orjson.dumps(owner)) <= _LONGEST_REFERENCE_BYTES:
        stub["metadata"]["ownerReferences"] = [owner]
    return _compact(orjson.dumps(stub))


def _compact(data: bytes) -> bytes:
    return bytes(memoryview(data))  # orjson's own bytes keep their spare room
