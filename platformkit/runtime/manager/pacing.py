"""An event loop that, behind a backlog, wakes once for several replies.

Most of what a reply costs is waking up for it, with cold processor caches. While keys are waiting anyway, a short
nap lets replies gather. With no backlog there is no nap, so a lone edit is not delayed.
"""

import asyncio
import selectors
import time
from collections.abc import Callable


class _Selector(selectors.DefaultSelector):
    nap: Callable[[], float] = staticmethod(lambda: 0.0)

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout != 0 and (nap := self.nap()):  # 0 means that the loop has work to do
            time.sleep(nap if timeout is None else min(nap, timeout))
            timeout = 0
        return super().select(timeout)


class PacedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._paced = _Selector()
        super().__init__(self._paced)

    def pace(self, nap: Callable[[], float]) -> None:
        """`nap` says for how many seconds the loop may ignore its sockets, whenever it has nothing else to do."""
        self._paced.nap = nap
