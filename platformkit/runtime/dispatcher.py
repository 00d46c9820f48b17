"""Runs one controller: changes become keys, and keys become passes."""

import asyncio
import contextvars
import functools
import time
from collections.abc import Callable, Iterable, Sequence

from opentelemetry import trace

from platformkit import telemetry
from platformkit.client import Conflict
from platformkit.client.tracing import continuing, links
from platformkit.client.watch import PASSING
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.children import controller_of
from platformkit.runtime.controller import Watch
from platformkit.runtime.errors import LeadershipLost, PermanentError, RetryError
from platformkit.runtime.metrics import Metrics
from platformkit.runtime.queue import LONGEST_DELAY, Queue
from platformkit.runtime.reader import Reader
from platformkit.runtime.reconciliation import Reconciliation, TimedOut, Wiring

log = telemetry.get_logger(__name__)

Mapper = Callable[[Manifest], Iterable[Key]]
# An outage is no fault of the object's, and work must resume within seconds of its end.
_LONGEST_DELAY_IN_OUTAGE = 2.0
_CROWD = 8
_LONGEST_NAP = 0.02


class Dispatcher:
    def __init__(self, wiring: Wiring, watched: Sequence[tuple[Watch, Cache]], metrics: Metrics) -> None:
        self._wiring, self._name, self._kind = wiring, wiring.controller.name, wiring.controller.kind.resource_kind
        self._wake = asyncio.Event()
        self._queue = Queue(wiring.controller.workers, self._wake.set)
        self._metrics = metrics.of(self._name, wiring.controller.workers, self._queue)
        self._reader = Reader(wiring.readable)
        self._usual_seconds = 0.0
        self._tasks: set[asyncio.Task[None]] = set()
        self._arrived: dict[Key, set[str | None]] = {}  # versions that came while the key was being reconciled
        self._sources: list[tuple[Cache, Mapper]] = [
            *((cache, lambda obj: (Key.of(obj),)) for cache in wiring.primary),
            *((cache, self._owner) for caches in wiring.owned.values() for cache in caches),
            *((cache, functools.partial(self._mapped, watch)) for watch, cache in watched if watch.to),
        ]

    async def run(self) -> None:
        """Start passes until cancelled. Those under way go on: see `drain`."""
        for caches in self._wiring.readable.values():
            for cache in caches:
                await cache.synced.wait()
        for cache, mapper in self._sources:
            cache.subscribe(functools.partial(self._changed, mapper))
            for key in cache:
                for woken in mapper(cache.get(*key) or {}):
                    self._queue.add(woken)
        log.info("controller started", controller=self._name, queued=len(self._queue))
        while True:
            self._wake.clear()
            while taken := self._queue.take():
                self._metrics.waited.observe(taken[1])
                # An empty context: a pass is a trace of its own, whatever span the manager was started under.
                task = asyncio.create_task(self._work(taken[0]), context=contextvars.Context())
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            await self._wake.wait()

    def nap(self) -> float:
        """How long replies may be left to gather: behind a backlog, a small part of what a pass takes anyway."""
        crowded = len(self._queue) >= len(self._queue.running) >= _CROWD
        return min(self._usual_seconds / 5, _LONGEST_NAP) if crowded else 0

    async def drain(self, seconds: float) -> None:
        """Give running passes this long to end, and cancel the rest."""
        try:
            if self._tasks and seconds:
                await asyncio.wait(self._tasks, timeout=seconds)
        finally:
            for task in self._tasks:
                task.cancel()
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=1)
            self._queue.close()

    def _changed(self, mapper: Mapper, old: Manifest | None, new: Manifest | None) -> None:
        version = new["metadata"].get("resourceVersion") if new else None
        for key in {key for obj in (old, new) if obj for key in mapper(obj)}:
            if key in self._arrived:
                self._arrived[key].add(version)
            else:
                self._queue.add(key)

    def _owner(self, child: Manifest) -> Iterable[Key]:
        owner = controller_of(child)
        if owner and owner["kind"] == self._kind.kind and owner["apiVersion"].rpartition("/")[0] == self._kind.group:
            return (Key(owner["name"], child["metadata"].get("namespace") if self._kind.namespaced else None),)
        return ()

    def _mapped(self, watch: Watch, obj: Manifest) -> Iterable[Key]:
        assert watch.to
        here = obj["metadata"].get("namespace")
        try:
            found = watch.to(obj, self._reader) or ()
            named = (found,) if isinstance(found, str | Key) else found
            keys = [Key(key, here) if isinstance(key, str) else Key(*key) for key in named]
        except Exception:  # one odd object must not stop the rest
            log.exception("a watch's mapper failed", controller=self._name, object=str(Key.of(obj)))
            return ()
        return keys if self._kind.namespaced else [Key(key.name) for key in keys]

    async def _work(self, key: Key) -> None:
        began, arrived = time.monotonic(), self._arrived.setdefault(key, set())
        reconciliation = Reconciliation(self._wiring, key, self._queue.attempt(key))
        try:
            if not telemetry.tracing():
                result = await self._settle(key, reconciliation)
            else:
                result = await self._traced(key, reconciliation)
            seconds = time.monotonic() - began
            self._usual_seconds += (seconds - self._usual_seconds) / 16
            self._metrics.finished(result, seconds)
        finally:
            del self._arrived[key]
            if arrived - reconciliation.written:
                self._queue.add(key)
            self._queue.done(key)

    async def _traced(self, key: Key, reconciliation: Reconciliation) -> str:
        attributes = {"platformkit.controller": self._name, "k8s.kind": self._kind.kind, "k8s.object.name": key.name}
        if key.namespace:
            attributes["k8s.namespace.name"] = key.namespace
        stored = reconciliation.stored
        with (
            continuing([stored] if stored and self._wiring.controller.status else []),
            telemetry.span(f"reconcile {self._kind.kind}", attributes, links=links(stored)) as span,
        ):
            result = await self._settle(key, reconciliation)
            span.set_attribute("platformkit.result", result)
            return result

    async def _settle(self, key: Key, reconciliation: Reconciliation) -> str:
        """Run the pass and plan the next. Returns the result, in controller-runtime's words."""
        try:
            outcome = await reconciliation.run()
        except Conflict as error:
            if self._queue.back_off(key, _LONGEST_DELAY_IN_OUTAGE) > 1:  # one is routine; several in a row are not
                log.warning("reconcile keeps conflicting", controller=self._name, object=str(key), cause=str(error))
            self._metrics.retries.inc()
            return "requeue"
        except LeadershipLost:
            return "requeue"
        except (Exception, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if task and task.cancelling():  # else it leaked from something that the author awaited
                raise
            self._failed(key, error)
            return "error"
        if outcome.back_off:
            delay = self._queue.back_off(key)
            if outcome.requeue_after is not None and outcome.requeue_after < delay:
                self._queue.add_after(key, outcome.requeue_after)
            return "requeue"
        self._queue.forget(key)
        if outcome.requeue_after is None:
            return "success"
        self._queue.add_after(key, outcome.requeue_after)
        return "requeue_after"

    def _failed(self, key: Key, error: BaseException) -> None:
        self._metrics.errors.inc()
        trace.get_current_span().set_status(trace.StatusCode.ERROR, f"{type(error).__name__}: {error}")
        about = {"controller": self._name, "object": str(key), "cause": str(error)}
        if isinstance(error, PermanentError):
            self._queue.forget(key)
            self._metrics.terminal.inc()
            log.error("reconcile failed for good", **about)
            return
        self._metrics.retries.inc()
        if isinstance(error, TimedOut):
            self._metrics.timeouts.inc()
        delay = self._queue.back_off(key, _LONGEST_DELAY_IN_OUTAGE if isinstance(error, PASSING) else LONGEST_DELAY)
        if isinstance(error, RetryError) and error.after is not None:
            delay = error.after
            self._queue.add_after(key, delay)
        if isinstance(error, PlatformkitError):
            log.warning("reconcile failed", **about, retry_in=round(delay, 1))
        else:
            log.error("reconcile failed", **about, retry_in=round(delay, 1), exc_info=error)
