"""A list and then a watch, kept going through every fault that time can cure.

LIST reads every object and reports how it differs from what was reported before. WATCH follows the changes from the
list's resourceVersion, until the server hangs up at the time that we asked for. CHECK then makes sure that the
server's history is still the one that we followed, and WATCH goes on.

A resourceVersion alone proves nothing: after etcd is restored, the same numbers stand for other changes, and a watch
at a future version waits in silence. So a watch that ends in any other way leads back to LIST, and objects are
compared by a hash of their content.
"""

import asyncio
import contextlib
import enum
import random
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Generic, Literal, NamedTuple

import aiohttp
import orjson

from platformkit import telemetry
from platformkit.client import errors
from platformkit.client.codec import R, decode, load_json
from platformkit.client.paging import items_of
from platformkit.client.retries import backoff
from platformkit.errors import PlatformkitError
from platformkit.model import Kind, Manifest

log = telemetry.get_logger(__name__)

PASSING = (errors.Unreachable, errors.DeadlineExceeded, errors.ServerError, errors.TooManyRequests)
"""Faults of the network or the server, which say nothing about the request."""
_REFUSAL_SECONDS = 5
_LONGEST_PAUSE = 2.0
# CHECK compares every object as often as this much traffic allows, and at least every ten minutes.
_COMPARED_BYTES_PER_SECOND = 25_000
_LONGEST_UNCOMPARED = 600

_Key = tuple[str | None, str]


class WatchEvent(NamedTuple):
    """One change. SYNCED follows each full list, and its object holds only the list's resourceVersion."""

    type: Literal["ADDED", "MODIFIED", "DELETED", "SYNCED"]
    object: Manifest


class TypedEvent(NamedTuple, Generic[R]):
    """One change, from a watch with `typed=True`."""

    type: Literal["ADDED", "MODIFIED", "DELETED", "SYNCED"]
    namespace: str | None
    name: str
    """Empty for SYNCED."""
    object: R | None
    """None for DELETED and SYNCED: of an object that went during an outage, only the name is known."""


def typed_event(cls: type[R], event: WatchEvent) -> TypedEvent[R]:
    metadata = event.object["metadata"]
    present = decode(cls, event.object) if event.type in ("ADDED", "MODIFIED") else None
    return TypedEvent(event.type, metadata.get("namespace"), metadata.get("name", ""), present)


class _State(enum.Enum):
    LIST = enum.auto()
    WATCH = enum.auto()
    CHECK = enum.auto()


class _Fingerprint(NamedTuple):
    uid: str
    content_hash: int
    size: int


class Watcher:
    """Keeps a fingerprint of each object that it has reported, so that a second list yields only the difference."""

    def __init__(
        self,
        kind: Kind,
        pages: Callable[[Mapping[str, str]], AsyncIterator[Manifest]],
        stream: Callable[[Mapping[str, str]], AbstractAsyncContextManager[aiohttp.StreamReader]],
        idle: float,
        on_problem: Callable[[PlatformkitError | None], None] | None,
    ) -> None:
        self._kind = kind
        self._pages = pages
        self._stream = stream
        self._idle = idle
        self._on_problem = on_problem
        self._state = _State.LIST
        self._reported: dict[_Key, _Fingerprint] = {}
        self._version = ""
        self._compared_at: float | None = None
        self._synced_is_due = False
        self._refused_since: float | None = None

    async def events(self) -> AsyncGenerator[WatchEvent, None]:
        failures = 0
        while True:
            began = time.monotonic()
            retry_after = 0.0
            try:
                if self._state is _State.CHECK:
                    self._state = _State.WATCH if await self._same_history() else _State.LIST
                if self._state is _State.LIST:
                    async for event in self._list():
                        yield event
                began = time.monotonic()
                async with contextlib.aclosing(self._watch()) as changes:
                    async for event in changes:
                        yield event
            except PlatformkitError as error:
                self._failed(error)
                retry_after = getattr(error, "retry_after", None) or 0
            # Even a clean end counts if it came at once, or a proxy that hangs up would make us spin.
            failures = 0 if time.monotonic() - began > _LONGEST_PAUSE else failures + 1
            await asyncio.sleep(retry_after + backoff(failures, 0.05, _LONGEST_PAUSE))

    def _failed(self, error: PlatformkitError) -> None:
        """Choose the next state, and report or raise the error."""
        refused = isinstance(error, errors.Forbidden | errors.Unauthorized | errors.TooManyRequests)
        self._state = _State.CHECK if refused and self._state is not _State.LIST else _State.LIST
        if _version_is_lost(error):
            return
        # An address that never answered is a mistake more often than an outage.
        if not self._on_problem and (self._compared_at is None or not self._may_pass(error)):
            raise error
        log.debug("watch failed", kind=str(self._kind), cause=str(error))
        if self._on_problem:
            self._on_problem(error)

    def _may_pass(self, error: PlatformkitError) -> bool:
        """An API server that starts refuses everyone until it has read the roles and the service accounts."""
        if not isinstance(error, errors.Forbidden | errors.Unauthorized):
            return isinstance(error, PASSING)
        self._refused_since = self._refused_since or time.monotonic()
        return time.monotonic() - self._refused_since < _REFUSAL_SECONDS

    async def _list(self) -> AsyncIterator[WatchEvent]:
        missing = set(self._reported)
        async for page in self._pages({}):
            self._version = page["metadata"].get("resourceVersion", "")
            async for item in items_of(page):
                key = _key(item)
                missing.discard(key)
                new = _fingerprint(item)
                if key in self._reported and self._reported[key].uid != new.uid:
                    yield self._deleted(key)
                if (old := self._reported.get(key)) != new:
                    self._reported[key] = new
                    yield WatchEvent("MODIFIED" if old else "ADDED", item)
        for key in missing:
            yield self._deleted(key)
            await asyncio.sleep(0)
        self._compared_at = time.monotonic()
        self._synced_is_due = True
        self._state = _State.WATCH

    def _deleted(self, key: _Key) -> WatchEvent:
        namespace, name = key
        metadata = {"name": name, "uid": self._reported.pop(key).uid} | ({"namespace": namespace} if namespace else {})
        stub = {"apiVersion": self._kind.api_version, "kind": self._kind.kind, "metadata": metadata}
        return WatchEvent("DELETED", stub)

    async def _same_history(self) -> bool:
        """Whether the server has reached our version and, if a comparison is due, had our objects at that version."""
        # No object has this name, so the reply holds only the version.
        newest = await anext(self._pages({"fieldSelector": "metadata.name=-"}))
        if _is_older(newest["metadata"].get("resourceVersion", ""), self._version):
            return False
        size = sum(fingerprint.size for fingerprint in self._reported.values())
        interval = min(size / _COMPARED_BYTES_PER_SECOND, _LONGEST_UNCOMPARED)
        if time.monotonic() < (self._compared_at or 0) + interval:
            return True
        count = 0
        async for page in self._pages({"resourceVersion": self._version, "resourceVersionMatch": "Exact"}):
            async for item in items_of(page):
                if self._reported.get(_key(item)) != _fingerprint(item):
                    return False
                count += 1
        self._compared_at = time.monotonic()
        return count == len(self._reported)

    async def _watch(self) -> AsyncGenerator[WatchEvent, None]:
        # The server is asked to hang up before our deadline, so silence that reaches it means a dead connection.
        seconds = max(1, int(self._idle * random.uniform(0.5, 0.8)))
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._version,
            "timeoutSeconds": str(seconds),
        }
        ends_at = time.monotonic() + seconds
        async with self._stream(query) as body:
            self._refused_since = None
            if self._on_problem:
                self._on_problem(None)
            if self._synced_is_due:  # only now: a caller who may list but not watch is not in sync
                self._synced_is_due = False
                yield WatchEvent("SYNCED", {"metadata": {"resourceVersion": self._version}})
            async for line in _lines(body, self._idle):
                change, obj = self._parse(line)
                version = obj["metadata"].get("resourceVersion", self._version)
                if change != "DELETED" and _is_older(version, self._version):
                    self._state = _State.LIST
                    return
                self._version = version
                if change == "DELETED":
                    self._reported.pop(_key(obj), None)
                    yield WatchEvent("DELETED", obj)
                elif change != "BOOKMARK":
                    self._reported[_key(obj)] = _fingerprint(obj)
                    yield WatchEvent("ADDED" if change == "ADDED" else "MODIFIED", obj)
        on_time = ends_at - 0.5 < time.monotonic() < ends_at + 5
        self._state = _State.CHECK if on_time else _State.LIST

    def _parse(self, line: bytes) -> tuple[str, Manifest]:
        try:
            event = load_json(line)
            change = event["type"]
            obj = event["object"]
        except (ValueError, KeyError, TypeError):
            raise errors.Unreachable(f"the watch of {self._kind} was garbled on its way") from None
        if change == "ERROR":
            raise errors.from_status(obj.get("code", 500), obj)
        return change, obj


async def _lines(body: aiohttp.StreamReader, idle: float) -> AsyncIterator[bytes]:
    """aiohttp's own reading by line refuses a large object."""
    unfinished: list[bytes] = []
    while True:
        async with asyncio.timeout(idle):
            chunk = await body.readany()
        if not chunk:
            return
        unfinished.append(chunk)
        if b"\n" in chunk:
            *lines, rest = b"".join(unfinished).split(b"\n")
            unfinished = [rest]
            for line in filter(None, lines):
                yield line


def _key(obj: Manifest) -> _Key:
    return obj["metadata"].get("namespace"), obj["metadata"]["name"]


def _fingerprint(obj: Manifest) -> _Fingerprint:
    try:
        content = orjson.dumps(obj, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:  # it reads deeper nesting than it writes
        content = obj["metadata"].get("resourceVersion", "").encode()
    return _Fingerprint(obj["metadata"].get("uid", ""), hash(content), len(content))


def _is_older(version: str, other: str) -> bool:
    """An aggregated API's versions need not be numbers."""
    return version.isdecimal() and other.isdecimal() and int(version) < int(other)


def _version_is_lost(error: PlatformkitError) -> bool:
    """Whether our place in the history is compacted away, or ahead of a restored etcd."""
    causes = error.causes if isinstance(error, errors.ApiError) else ()
    return isinstance(error, errors.Gone) or any(cause.get("reason") == "ResourceVersionTooLarge" for cause in causes)
