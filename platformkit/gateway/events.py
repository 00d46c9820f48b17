"""A user's watch."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self

from platformkit.client.internal import T


@dataclass(frozen=True, slots=True)
class Event(Generic[T]):
    """One step of a watch. SYNCED, with no name, says that all present objects have been told."""

    type: Literal["ADDED", "MODIFIED", "DELETED", "SYNCED"]
    name: str
    object: T | None
    """None for DELETED and SYNCED."""


class Events(AsyncGenerator[Event[T], None]):
    """Iterate over it. Await it first to have a refusal raised at once, such as before a response has begun."""

    def __init__(self, events: AsyncGenerator[Event[T], None], check_access: Callable[[], Awaitable[None]]) -> None:
        self._events = events
        self._check_access = check_access
        self._first: Event[T] | None = None

    def __await__(self) -> Generator[Any, None, Self]:
        return self._open().__await__()

    async def _open(self) -> Self:
        self._first = await self.asend(None)
        try:
            await self._check_access()  # the first event shows only that the user may list
        except BaseException:
            await self.aclose()
            raise
        return self

    async def asend(self, value: None) -> Event[T]:
        first = self._first
        self._first = None
        return first or await self._events.asend(value)

    async def athrow(self, *error: Any) -> Event[T]:
        self._first = None
        return await self._events.athrow(*error)

    async def aclose(self) -> None:
        self._first = None
        await self._events.aclose()
