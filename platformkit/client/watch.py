"""A list and then a watch, kept going through every fault that time can cure."""

import asyncio
import contextlib
import random
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Literal, NamedTuple

import aiohttp
import orjson

from platformkit import telemetry
from platformkit.client import errors
from platformkit.errors import PlatformkitError
from platformkit.model import Kind, Manifest

log = telemetry.get_logger(__name__)

PASSING = (errors.Unreachable, errors.DeadlineExceeded, errors.ServerError, errors.TooManyRequests)
"""Faults of the network or the server, which say nothing about the request."""
_LONGEST_PAUSE = 2.0


class WatchEvent(NamedTuple):
    """One change. SYNCED follows each full list, and its object holds only the list's resourceVersion."""

    type: Literal["ADDED", "MODIFIED", "DELETED", "SYNCED"]
    object: Manifest


class Watcher:
    """Remembers what it has told, so that a second list yields only the difference."""

    def __init__(
        self,
        kind: Kind,
        pages: Callable[[], AsyncIterator[Manifest]],
        stream: Callable[[Mapping[str, str]], AbstractAsyncContextManager[aiohttp.StreamReader]],
        idle: float,
        on_problem: Callable[[PlatformkitError | None], None] | None,
    ) -> None:
        self._kind, self._pages, self._stream, self._idle, self._on_problem = kind, pages, stream, idle, on_problem
        self._told: dict[tuple[str | None, str], tuple[str, str]] = {}
        self._version: str | None = None
        self._unannounced = False

    async def events(self) -> AsyncGenerator[WatchEvent, None]:
        loop, failures, ever_listed = asyncio.get_running_loop(), 0, False
        while True:
            began, pause = loop.time(), 0.0
            try:
                if self._version is None:
                    async for event in self._list():
                        yield event
                    ever_listed = True
                async with contextlib.aclosing(self._follow()) as following:
                    async for event in following:
                        yield event
            except PlatformkitError as error:
                if _expired(error):
                    self._version = None
                else:
                    # An address that never answered is a mistake more often than an outage.
                    if not self._on_problem and not (ever_listed and isinstance(error, PASSING)):
                        raise
                    if isinstance(error, errors.NotFound):  # the CRD is gone, and its objects with it
                        self._version = None
                    pause = getattr(error, "retry_after", None) or 0
                    log.debug("watch failed", kind=str(self._kind), cause=str(error))
                    if self._on_problem:
                        self._on_problem(error)
            # Even a clean end counts if it came at once, or a proxy that hangs up would make us spin.
            failures = 0 if loop.time() - began > _LONGEST_PAUSE else min(failures + 1, 10)
            await asyncio.sleep(pause + min(0.05 * 2**failures, _LONGEST_PAUSE) * random.uniform(0.5, 1))

    async def _list(self) -> AsyncIterator[WatchEvent]:
        missing, version = set(self._told), None
        async for page in self._pages():
            version = page["metadata"].get("resourceVersion", "")
            for item in page["items"]:
                key, state = _identify(item)
                missing.discard(key)
                told = self._told.get(key)
                if told and told[0] != state[0]:
                    yield self._vanished(key)
                    told = None
                if told != state:
                    self._told[key] = state
                    yield WatchEvent("MODIFIED" if told else "ADDED", item)
        for key in missing:
            yield self._vanished(key)
        self._version, self._unannounced = version, True

    def _vanished(self, key: tuple[str | None, str]) -> WatchEvent:
        metadata = {"name": key[1], "uid": self._told.pop(key)[0]} | ({"namespace": key[0]} if key[0] else {})
        stub = {"apiVersion": self._kind.api_version, "kind": self._kind.kind, "metadata": metadata}
        return WatchEvent("DELETED", stub)

    async def _follow(self) -> AsyncGenerator[WatchEvent, None]:
        # The server is asked to hang up before our deadline, so silence that reaches it means a dead connection.
        seconds = max(1, int(self._idle * random.uniform(0.5, 0.8)))
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._version or "",
            "timeoutSeconds": str(seconds),
        }
        async with self._stream(query) as body:
            if self._on_problem:
                self._on_problem(None)
            if self._unannounced:  # only now: a caller who may list but not watch is not in sync
                self._unannounced = False
                yield WatchEvent("SYNCED", {"metadata": {"resourceVersion": self._version}})
            unfinished: list[bytes] = []
            while True:
                async with asyncio.timeout(self._idle):
                    chunk = await body.readany()
                if not chunk:
                    return
                unfinished.append(chunk)
                if b"\n" in chunk:
                    *lines, rest = b"".join(unfinished).split(b"\n")
                    unfinished = [rest] if rest else []
                    for line in lines:
                        if line and (event := self._read(line)):
                            yield event

    def _read(self, line: bytes) -> WatchEvent | None:
        try:
            event = orjson.loads(line)
            change, obj = event["type"], event["object"]
        except (ValueError, KeyError, TypeError):
            raise errors.Unreachable(f"the watch of {self._kind} was garbled on its way") from None
        if change == "ERROR":
            raise errors.from_status(obj.get("code", 500), obj)
        self._version = obj["metadata"].get("resourceVersion", self._version)
        if change == "BOOKMARK":
            return None
        key, state = _identify(obj)
        if change == "DELETED":
            self._told.pop(key, None)
        else:
            self._told[key] = state
        return WatchEvent(change, obj)


def _identify(obj: Manifest) -> tuple[tuple[str | None, str], tuple[str, str]]:
    metadata = obj["metadata"]
    return (metadata.get("namespace"), metadata["name"]), (metadata.get("uid", ""), metadata.get("resourceVersion", ""))


def _expired(error: PlatformkitError) -> bool:
    """Whether our place in the history is lost: compacted away, or ahead of a restored etcd."""
    causes = error.causes if isinstance(error, errors.ApiError) else ()
    return isinstance(error, errors.Gone) or any(cause.get("reason") == "ResourceVersionTooLarge" for cause in causes)
