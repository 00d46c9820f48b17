"""Pauses between tries, and waiting for something that the cluster does by itself."""

import asyncio
import itertools
import random
from collections.abc import AsyncIterator, Callable

from platformkit.client.errors import WaitTimedOut


def backoff(attempt: int, first: float, longest: float) -> float:
    """Seconds to pause: up to `first` for attempt 0, doubling up to `longest`, less up to a quarter at random."""
    return min(first * 2.0 ** min(attempt, 64), longest) * random.uniform(0.75, 1)


async def attempts(timeout: float, waiting_for: str | Callable[[], str]) -> AsyncIterator[None]:
    """Yield at once, then after growing pauses; raise WaitTimedOut if the loop is not left in time."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + timeout
    for attempt in itertools.count():
        yield
        if (left := deadline - loop.time()) <= 0:
            what = waiting_for() if callable(waiting_for) else waiting_for
            raise WaitTimedOut(f"gave up after {timeout:g}s waiting for {what}")
        await asyncio.sleep(min(backoff(attempt, 0.01, 0.5), left))
