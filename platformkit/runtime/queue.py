"""Which key is reconciled next."""

import asyncio
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

from platformkit.client.retries import backoff
from platformkit.runtime.cache import Key

FIRST_DELAY = 0.1
LONGEST_DELAY = 300.0
_BACKLOG_EVERY = 8


class Lane(NamedTuple):
    """Keys that wait in one line."""

    group: str | None
    """Whose they are. None is nobody's, and may take every worker."""
    large: bool = False


_Lanes = OrderedDict[Lane, deque[Key]]


class Turn(NamedTuple):
    key: Key
    waited: float
    trigger: str
    """Why it was added. Of several reasons, the first."""
    is_backlog: bool = False


class Queue:
    """Merges repeats, never hands out one key twice at once, and serves lanes in turn.

    A group has at most `share` keys out at once. Of all large keys, one is out at a time. The backlog holds keys
    that probably need nothing. It goes last, but for one turn in eight: no stream of changes can starve it.
    """

    def __init__(
        self,
        workers: int,
        wake: Callable[[], None],
        lane_of: Callable[[Key], Lane] = lambda key: Lane(key.namespace),
        share: int | None = None,
    ) -> None:
        self.on_add: Callable[[], None] = lambda: None
        self.running: dict[Key, float] = {}
        """Each key that is out, and since when."""
        self._loop = asyncio.get_running_loop()
        self._workers = workers
        self._wake = wake
        self._lane_of = lane_of
        # One group's hung reconciles must leave a worker for the others.
        self._share = share or (workers - 1 if workers > 2 else workers)
        self._lanes: _Lanes = OrderedDict()
        self._backlog_lanes: _Lanes = OrderedDict()
        self._backlog: set[Key] = set()
        self._turns = 0
        self._waiting: dict[Key, tuple[float, str]] = {}
        self._taken_from: dict[Key, Lane] = {}
        self._busy: Counter[str | None] = Counter()
        self._large_is_out = False
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def __contains__(self, key: Key) -> bool:
        return key in self._waiting

    def add(self, key: Key, trigger: str = "start", *, backlog: bool = False) -> None:
        """A key that waits keeps its place, unless this takes it out of the backlog."""
        if key not in self._waiting:
            self.on_add()
        elif backlog or key not in self._backlog:
            return
        self._waiting[key] = (self._loop.time(), trigger)
        if backlog:
            self._backlog.add(key)
        else:
            self._backlog.discard(key)
        if key not in self.running:
            self._line_up(key)

    def add_after(self, key: Key, seconds: float, trigger: str = "requeue") -> None:
        """Add it later, unless it is taken before then."""
        self._cancel_timer(key)
        self._timers[key] = self._loop.call_later(seconds, self.add, key, trigger)

    def back_off(self, key: Key, longest: float = LONGEST_DELAY) -> float:
        """Add it after a delay that doubles with each failure in a row. Returns the delay."""
        failures = self._failures.get(key, 0)
        self._failures[key] = failures + 1
        delay = backoff(failures, FIRST_DELAY, longest)
        self.add_after(key, delay, "retry")
        return delay

    def attempt(self, key: Key) -> int:
        """1, plus the back-offs since the key was last forgotten."""
        return self._failures.get(key, 0) + 1

    def forget(self, key: Key) -> None:
        self._failures.pop(key, None)

    def take(self) -> Turn | None:
        """The next key, if a worker is free. Call `done` after."""
        while found := self._next_lane():
            lanes, lane = found
            keys = lanes[lane]
            key = keys.popleft()
            if keys:
                lanes.move_to_end(lane)
            else:
                del lanes[lane]
            if lanes is self._backlog_lanes and key not in self._backlog:  # it has moved ahead
                continue
            if self._lane_of(key) != lane:  # it has grown, for instance, while it waited
                self._line_up(key)
                continue
            self._backlog.discard(key)
            self._turns += 1
            self._taken_from[key] = lane
            self._busy[lane.group] += 1
            self._large_is_out |= lane.large
            self._cancel_timer(key)
            since, trigger = self._waiting.pop(key)
            now = self.running[key] = self._loop.time()
            return Turn(key, now - since, trigger, lanes is self._backlog_lanes)
        return None

    def done(self, key: Key) -> None:
        del self.running[key]
        lane = self._taken_from.pop(key)
        self._busy[lane.group] -= 1
        if not self._busy[lane.group]:
            del self._busy[lane.group]
        if lane.large:
            self._large_is_out = False
        if key in self._waiting:
            self._line_up(key)
        self._wake()

    def close(self) -> None:
        for key in list(self._timers):
            self._cancel_timer(key)

    def _next_lane(self) -> tuple[_Lanes, Lane] | None:
        if len(self.running) >= self._workers:
            return None
        backlog_first = self._turns % _BACKLOG_EVERY == _BACKLOG_EVERY - 1
        for lanes in (self._backlog_lanes, self._lanes) if backlog_first else (self._lanes, self._backlog_lanes):
            for lane in lanes:
                has_room = lane.group is None or self._busy.get(lane.group, 0) < self._share
                if has_room and not (lane.large and self._large_is_out):
                    return lanes, lane
        return None

    def _line_up(self, key: Key) -> None:
        lanes = self._backlog_lanes if key in self._backlog else self._lanes
        lanes.setdefault(self._lane_of(key), deque()).append(key)
        self._wake()

    def _cancel_timer(self, key: Key) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
