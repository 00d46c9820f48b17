"""What a watch or a log gives, for as long as its reader has access."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self, TypeVar

import aiohttp

from platformkit.client.codec import T
from platformkit.client.transport import end_stream
from platformkit.errors import PlatformkitError

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Event(Generic[T]):
    """One step of a watch. SYNCED, with no name, says that all present objects have been told."""

    type: Literal["ADDED", "MODIFIED", "DELETED", "SYNCED"]
    name: str
    object: T | None
    """None for DELETED and SYNCED."""


class Stream(AsyncGenerator[Item, None]):
    """Iterate over it. Await it first to have a refusal raised at once, such as before a response has begun."""

    def __init__(self, items: AsyncGenerator[Item | None, None]) -> None:
        """`items` yields None once, when the cluster has accepted the request."""
        self._items = items
        self._is_open = False

    def __await__(self) -> Generator[Any, None, Self]:
        return self._open().__await__()

    async def _open(self) -> Self:
        if not self._is_open:
            self._is_open = True
            await anext(self._items)
        return self

    async def asend(self, value: None) -> Item:
        await self._open()
        item = await anext(self._items)
        assert item is not None
        return item

    async def athrow(self, *error: Any) -> Any:
        return await self._items.athrow(*error)

    async def aclose(self) -> None:
        await self._items.aclose()


RECHECK_SECONDS = 20


async def while_allowed(
    chunks: AsyncIterator[bytes], check_access: Callable[[], Awaitable[None]]
) -> AsyncGenerator[bytes, None]:
    """The API server authorizes a log only when it is opened, so `check_access` is called every RECHECK_SECONDS."""
    loop = asyncio.get_running_loop()
    check_at = loop.time() + RECHECK_SECONDS
    while True:
        # As a task, since a timeout around the read would close the connection.
        reading = asyncio.ensure_future(anext(chunks, None))
        try:
            while True:
                await asyncio.wait([reading], timeout=max(check_at - loop.time(), 0))
                if loop.time() >= check_at:
                    await check_access()
                    check_at = loop.time() + RECHECK_SECONDS
                if reading.done():
                    break
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        if (chunk := reading.result()) is None:
            return
        yield chunk


async def close_unless_allowed(reply: aiohttp.ClientResponse, check_access: Callable[[], Awaitable[None]]) -> None:
    """The same for a reply that the caller reads by itself. Its next read then raises the refusal."""
    try:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            await check_access()
    except PlatformkitError as error:
        end_stream(reply, error)
