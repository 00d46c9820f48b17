"""Which key is reconciled next."""

import asyncio
import random
from collections import Counter, OrderedDict, deque
from collections.abc import Callable

from platformkit.runtime.cache import Key

FIRST_DELAY = 0.1
LONGEST_DELAY = 300.0


class Queue:
    """Merges repeats, never hands out one key twice at once, and serves namespaces in turn."""

    def __init__(self, workers: int, wake: Callable[[], None]) -> None:
        self.on_add: Callable[[], None] = lambda: None
        self.running: dict[Key, float] = {}
        """Each key that is out, and since when."""
        self._loop = asyncio.get_running_loop()
        self._workers, self._wake = workers, wake
        # One namespace's hung reconciles must leave a worker for the others.
        self._share = workers - 1 if workers > 2 else workers
        self._lanes: OrderedDict[str | None, deque[Key]] = OrderedDict()
        self._waiting: dict[Key, float] = {}
        self._busy: Counter[str | None] = Counter()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, key: Key) -> None:
        if key not in self._waiting:
            self.on_add()
            self._waiting[key] = self._loop.time()
            if key not in self.running:
                self._line_up(key)

    def add_after(self, key: Key, seconds: float) -> None:
        """Add it later, unless it is taken before then."""
        self._cancel_timer(key)
        self._timers[key] = self._loop.call_later(seconds, self.add, key)

    def back_off(self, key: Key, longest: float = LONGEST_DELAY) -> float:
        """Add it after a delay that doubles with each failure in a row. Returns the delay."""
        failures = self._failures[key] = self._failures.get(key, 0) + 1
        delay = min(FIRST_DELAY * 2.0 ** min(failures - 1, 30), longest) * random.uniform(0.75, 1)
        self.add_after(key, delay)
        return delay

    def attempt(self, key: Key) -> int:
        """1, plus the back-offs since the key was last forgotten."""
        return self._failures.get(key, 0) + 1

    def forget(self, key: Key) -> None:
        self._failures.pop(key, None)

    def take(self) -> tuple[Key, float] | None:
        """The next key and how long it waited, if a worker is free. Call `done` after."""
        if len(self.running) >= self._workers:
            return None
        for namespace in self._lanes:
            if namespace is None or self._busy[namespace] < self._share:
                break
        else:
            return None
        lane = self._lanes[namespace]
        key = lane.popleft()
        if lane:
            self._lanes.move_to_end(namespace)
        else:
            del self._lanes[namespace]
        self._busy[namespace] += 1
        self._cancel_timer(key)
        now = self.running[key] = self._loop.time()
        return key, now - self._waiting.pop(key)

    def done(self, key: Key) -> None:
        del self.running[key]
        self._busy[key.namespace] -= 1
        if not self._busy[key.namespace]:
            del self._busy[key.namespace]
        if key in self._waiting:
            self._line_up(key)
        self._wake()

    def close(self) -> None:
        for key in list(self._timers):
            self._cancel_timer(key)

    def _line_up(self, key: Key) -> None:
        self._lanes.setdefault(key.namespace, deque()).append(key)
        self._wake()

    def _cancel_timer(self, key: Key) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
