"""How much one user may ask of the gateway."""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator

from cachetools import TLRUCache

from platformkit.client import TooManyRequests
from platformkit.errors import InputError

REPORTS = 2
"""How many checks, verifications and usage reports one user may run at once. Each sends many requests."""
ACCOUNTS_REPORTS = 6
"""The same for all service accounts together."""
# A tenant can make any number of these users, and must not take every place from people.
_SERVICE_ACCOUNT = "system:serviceaccount:"
TenantOf = Callable[[str], str | None]
"""The tenant that a namespace belongs to."""


class Buckets:
    """A token bucket for each key."""

    def __init__(self, rate: float, burst: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._interval = 1 / rate
        self._slack = (burst - 1) / rate
        self._clock = clock
        # A full bucket is the same as none, so memory follows the keys that are active now.
        self.full_at = TLRUCache[str, float](math.inf, lambda _key, full_at, _now: full_at, clock)

    def refuse_if_empty(self, key: str, what: str) -> None:
        if (wait := self.full_at.get(key, -math.inf) - self._clock() - self._slack) > 1e-6:
            raise _too_many(f"too many {what}; try again in {math.ceil(wait)}s", wait)

    def take(self, key: str) -> None:
        now = self._clock()
        self.full_at[key] = max(self.full_at.get(key, now), now) + self._interval


class Limits:
    """A token bucket and counts of what is open, for each user over all of that user's sessions."""

    def __init__(
        self, rate: float, burst: int, watches: int, clock: Callable[[], float] = time.monotonic, *, streams: int = 0
    ) -> None:
        if not (rate > 0 and burst >= 1 and watches >= 0 and streams >= 0):
            raise InputError("rate must be above 0, burst at least 1, and watches and streams at least 0")
        self._calls = Buckets(rate, burst, clock)
        self._watches = watches
        self._streams = streams
        self._open: Counter[tuple[str, str]] = Counter()

    def spend(self, user: str) -> None:
        self._calls.refuse_if_empty(user, "requests")
        self._calls.take(user)

    def watching(self, user: str) -> contextlib.AbstractContextManager[None]:
        message = f"you have {self._watches} watches, waits and logs open, which is the limit; close one"
        return self._holding(("watches", user), self._watches, message)

    @contextlib.contextmanager
    def reporting(self, user: str, tenant_of: TenantOf) -> Iterator[None]:
        message = f"you have {REPORTS} checks and reports running, which is the limit; wait for one to end"
        busy = "service accounts have as many checks and reports running as they may; try again shortly"
        team = _team_of(user, tenant_of)
        with (
            self._holding(("reports", team or user), REPORTS, message),
            self._sharing("reports", team, ACCOUNTS_REPORTS, busy),
        ):
            yield

    @contextlib.contextmanager
    def streaming(self, user: str, tenant_of: TenantOf) -> Iterator[None]:
        message = "the service holds as many streams as it can; try again shortly"
        with (
            self.watching(user),
            self._holding(("streams", "all"), self._streams, message),
            self._sharing("streams", _team_of(user, tenant_of), self._streams // 2, message),
        ):
            yield

    @contextlib.contextmanager
    def _sharing(self, what: str, team: str | None, places: int, message: str) -> Iterator[None]:
        """One of the service accounts' places. A tenant holds no more than are left free, so it leaves others some."""
        with contextlib.ExitStack() as stack:
            if team:
                pool = (f"accounts' {what}", "")
                stack.enter_context(self._holding((pool[0], team), places - self._open[pool], message))
                stack.enter_context(self._holding(pool, places, message))
            yield

    @contextlib.contextmanager
    def _holding(self, key: tuple[str, str], most: int, message: str) -> Iterator[None]:
        if self._open[key] >= most:
            raise _too_many(message, 1)
        self._open[key] += 1
        try:
            yield
        finally:
            self._open[key] -= 1
            if not self._open[key]:
                del self._open[key]


def _team_of(user: str, tenant_of: TenantOf) -> str | None:
    """The one name under which a tenant's service accounts count. None for a person."""
    if not user.startswith(_SERVICE_ACCOUNT):
        return None
    namespace = user.removeprefix(_SERVICE_ACCOUNT).partition(":")[0]
    return _SERVICE_ACCOUNT + (tenant_of(namespace) or namespace)


def _too_many(message: str, wait: float) -> TooManyRequests:
    return TooManyRequests(429, "TooManyRequests", message, retry_after=wait)
