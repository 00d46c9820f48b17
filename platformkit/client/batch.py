"""Many requests, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def each(function: Callable[[T], Awaitable[R]], items: Iterable[T], width: int = 16) -> list[R]:
    """The results in the order of `items`. The first error stops the rest, and is raised as it is."""
    pending = enumerate(items)
    results: dict[int, R] = {}

    async def work() -> None:
        for index, item in pending:
            results[index] = await function(item)

    workers = [asyncio.create_task(work()) for _ in range(width)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
    return [results[index] for index in range(len(results))]
