"""An event loop that, behind a backlog, wakes once for several of the API server's replies.

Much of what a reply costs is waking up for it, with cold processor caches. While keys wait for a worker, and the
workers wait for the server, a short pause lets replies gather.
That saves about a seventh of a busy controller's CPU.
"""

import asyncio
import selectors
import time
from collections.abc import Callable

_FEWEST_WORKERS = 8
_LONGEST_PAUSE = 0.1


def pause_for(*, queued: int, running: int, requests: int, round_trip: float) -> float:
    """Seconds. None for a lone change, nor for passes that mostly wait for something else, which may be quicker."""
    if queued >= running >= _FEWEST_WORKERS and requests >= running * 0.75:
        return min(round_trip / 3, _LONGEST_PAUSE)
    return 0


class _Selector(selectors.DefaultSelector):
    pause: Callable[[], float] | None = None

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        has_work = timeout == 0
        if not has_work and self.pause and (seconds := self.pause()):
            time.sleep(seconds if timeout is None else min(seconds, timeout))
            timeout = 0
        return super().select(timeout)


class PacedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._paced = _Selector()
        super().__init__(self._paced)

    def pace(self, pause: Callable[[], float]) -> None:
        """`pause` says for how long the loop may ignore its sockets, whenever it has nothing else to do."""
        self._paced.pause = pause
