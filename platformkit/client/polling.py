"""Waiting for something that the cluster does by itself."""

import asyncio
from collections.abc import AsyncIterator, Callable

from platformkit.client.errors import DeadlineExceeded


async def attempts(timeout: float, waiting_for: str | Callable[[], str]) -> AsyncIterator[None]:
    """Yield at once, then after growing pauses; raise DeadlineExceeded if the loop is not left in time."""
    loop, pause = asyncio.get_running_loop(), 0.01
    deadline = loop.time() + timeout
    while True:
        yield
        if (left := deadline - loop.time()) <= 0:
            what = waiting_for() if callable(waiting_for) else waiting_for
            raise DeadlineExceeded(f"gave up after {timeout:g}s waiting for {what}")
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 1.5, 0.5)
