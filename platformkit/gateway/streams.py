"""What a watch or a log gives."""

from collections.abc import AsyncGenerator, Generator
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self, TypeVar

from platformkit.client.codec import T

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
