"""Runs one controller: changes become keys, and keys become passes."""

import asyncio
import contextvars
import functools
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from platformkit import telemetry
from platformkit.client import Conflict
from platformkit.client.codec import kind_of
from platformkit.client.tracing import continuing, links, reconciling
from platformkit.client.watch import PASSING
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest
from platformkit.model.metadata import terminating
from platformkit.model.status import LONGEST_MESSAGE
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.children import owner_key, owner_uid
from platformkit.runtime.controller import Watch
from platformkit.runtime.errors import LeadershipLost, PermanentError, RetryError
from platformkit.runtime.failures import OutdatedCrd, TimedOut
from platformkit.runtime.metrics import Metrics
from platformkit.runtime.queue import LONGEST_DELAY, Lane, Queue, Turn
from platformkit.runtime.reader import Reader
from platformkit.runtime.reconciliation import Reconciliation, Wiring

log = telemetry.get_logger(__name__)

Mapper = Callable[[Manifest], Iterable[Key]]
# An outage is no fault of the object's, and work must resume within seconds of its end.
_LONGEST_DELAY_IN_OUTAGE = 2.0
_LONGEST_DELAY_WHILE_UNREADY = 15.0


class _Source(NamedTuple):
    """A cache, and the keys that a change in it wakes."""

    cache: Cache
    mapper: Mapper
    when: Callable[[Manifest, Manifest], bool] | None = None

    def matters(self, old: Manifest | None, new: Manifest | None) -> bool:
        # The cache gives one object as both if it cannot say what changed.
        if not (self.when and old and new) or old is new or old["metadata"].get("uid") != new["metadata"].get("uid"):
            return True
        try:
            return self.when(old, new)
        except Exception:  # a pass too many is harmless, and one too few is not
            log.exception("a watch's when= failed", kind=str(self.cache.kind), object=str(Key.of(new)))
            return True


class Dispatcher:
    def __init__(self, wiring: Wiring, watched: Sequence[tuple[Watch, Cache]], metrics: Metrics) -> None:
        self.problems: dict[Key, str] = {}
        """Failures that only a change to the CRD can cure, by the object that met them."""
        self._wiring = wiring
        self._name = wiring.controller.name
        self._kind = kind_of(wiring.controller.kind)
        self._wake = asyncio.Event()
        workers = wiring.controller.workers
        share = max(1, workers // 4) if wiring.controller.group_by else None
        self.queue = Queue(workers, self._wake.set, self._lane, share)
        self._metrics = metrics.of(self._name, workers, self.queue)
        self._reader = Reader(wiring.readable)
        self._tasks: set[asyncio.Task[None]] = set()
        # The versions that came while a key was being reconciled, each with its trigger.
        self._arrived: dict[Key, dict[str | None, str]] = {}
        self._sources: list[_Source] = [
            *(_Source(cache, lambda obj: (Key.of(obj),)) for cache in wiring.primary),
            *(_Source(cache, lambda obj: (Key.of(obj),) if terminating(obj) else ()) for cache in wiring.unselected),
            *(_Source(cache, self._owner) for caches in wiring.owned.values() for cache in caches),
            *(
                _Source(cache, functools.partial(self._mapped, watch), watch.when)
                for watch, cache in watched
                if watch.to
            ),
        ]

    async def run(self) -> None:
        """Start passes until cancelled. Those under way go on: see `drain`."""
        for caches in (*self._wiring.readable.values(), self._wiring.unselected):
            for cache in caches:
                await cache.synced.wait()
        for source in self._sources:
            source.cache.subscribe(functools.partial(self._changed, source))
            await self._queue_all(source)
        log.info("controller started", controller=self._name, queued=len(self.queue))
        loop = asyncio.get_running_loop()

        def enqueue(key: Key) -> None:
            loop.call_soon_threadsafe(self.queue.add, key, "enqueue")

        self._wiring.controller._running.append(enqueue)
        try:
            await self._dispatch()
        finally:
            self._wiring.controller._running.remove(enqueue)

    async def _queue_all(self, source: _Source) -> None:
        """The reconciled kind is the first source, so a key that only a later one gives has no object."""
        is_primary = source.cache in self._wiring.primary
        for count, key in enumerate(source.cache, 1):
            if obj := source.cache.get(*key):
                for woken in source.mapper(obj):
                    if woken not in self.queue:
                        self.queue.add(woken, backlog=is_primary and woken == key and _is_answered(obj))
            if count % 200 == 0:  # let probes be answered
                await asyncio.sleep(0)

    async def _dispatch(self) -> None:
        while True:
            self._wake.clear()
            while turn := self.queue.take():
                self._metrics.waited.observe(turn.waited)
                # An empty context: a pass is a trace of its own, whatever span the manager was started under.
                task = asyncio.create_task(self._work(turn), context=contextvars.Context())
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
                if turn.is_backlog:
                    # Such a pass seldom waits. A row of them would hold up each reply to a pass that has work to do.
                    await asyncio.sleep(0)
            await self._wake.wait()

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
            self.queue.close()

    def _lane(self, key: Key) -> Lane:
        group = key.namespace
        if group_by := self._wiring.controller.group_by:
            try:
                group = group_by(key, self._reader)
            except Exception:  # one odd object must not stop the rest
                log.exception("group_by failed", controller=self._name, object=str(key))
        return Lane(group, self._is_large(key))

    def _is_large(self, key: Key) -> bool:
        """Whether the pass will have to read a large object: its own, or a child."""
        primary = self._wiring.cache_of(key)
        if primary is None:
            return False
        if key in primary.large:
            return True
        suspects = [cache for caches in self._wiring.owned.values() for cache in caches if cache.large]
        if not suspects or not (owner := primary.get(*key)):
            return False
        uid = owner["metadata"]["uid"]
        return any(not cache.large.isdisjoint(cache.keys_by(owner_uid, uid)) for cache in suspects)

    def _changed(self, source: _Source, old: Manifest | None, new: Manifest | None) -> None:
        if not source.matters(old, new):
            return
        version = new["metadata"].get("resourceVersion") if new else None
        change = "deleted" if new is None else "updated" if old else "created"
        trigger = f"{source.cache.kind.kind} {Key.of(new or old or {})} {change}"
        for key in {key for obj in (old, new) if obj for key in source.mapper(obj)}:
            if key in self._arrived:
                self._arrived[key].setdefault(version, trigger)
            else:
                self.queue.add(key, trigger)

    def _owner(self, child: Manifest) -> Iterable[Key]:
        owner = owner_key(child, self._kind)
        return (owner,) if owner else ()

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

    async def _work(self, turn: Turn) -> None:
        key = turn.key
        began = time.monotonic()
        arrived = self._arrived.setdefault(key, {})
        reconciliation = Reconciliation(self._wiring, key, self.queue.attempt(key))
        try:
            if not telemetry.tracing():
                result = await self._run_pass(key, reconciliation)
            else:
                result = await self._traced(turn, reconciliation)
            self._metrics.finished(result, time.monotonic() - began)
        finally:
            del self._arrived[key]
            for version, trigger in arrived.items():
                if version not in reconciliation.written:
                    self.queue.add(key, trigger)
            self.queue.done(key)

    async def _traced(self, turn: Turn, reconciliation: Reconciliation) -> str:
        key = turn.key
        stored = reconciliation.cached
        attributes = {"platformkit.controller": self._name, "k8s.kind": self._kind.kind, "k8s.object.name": key.name}
        reconciling.set(True)
        with (
            continuing([stored] if stored and self._wiring.controller.status else []),
            telemetry.span(f"reconcile {self._kind.kind}", attributes, links=links(stored)) as span,
        ):
            telemetry.describe(
                {
                    "k8s.namespace.name": key.namespace,
                    "k8s.object.generation": stored["metadata"].get("generation") if stored else None,
                    "platformkit.trigger": turn.trigger,
                    "platformkit.queue.seconds": round(turn.waited, 6),
                    "platformkit.attempt": self.queue.attempt(key),
                }
            )
            result = await self._run_pass(key, reconciliation)
            span.set_attribute("platformkit.result", result)
            return result

    async def _run_pass(self, key: Key, reconciliation: Reconciliation) -> str:
        """Run the pass and plan the next. Returns the result, in controller-runtime's words."""
        try:
            with telemetry.expecting(Conflict):  # the pass is tried again
                outcome = await reconciliation.run()
        except Conflict as error:
            if self.queue.back_off(key, _LONGEST_DELAY_IN_OUTAGE) > 1:  # one is routine; several in a row are not
                log.warning("reconcile keeps conflicting", controller=self._name, object=str(key), cause=str(error))
            self._metrics.retries.inc()
            return "requeue"
        except LeadershipLost:
            return "requeue"
        except Exception as error:
            self._failed(key, error)
            error.__traceback__ = None  # or the pass's objects stay until the garbage collector runs
            return "error"
        self.problems.pop(key, None)
        if outcome.back_off:
            delay = self.queue.back_off(key)
            if outcome.requeue_after is not None and outcome.requeue_after < delay:
                self.queue.add_after(key, outcome.requeue_after)
            return "requeue"
        self.queue.forget(key)
        if outcome.requeue_after is None:
            return "success"
        self.queue.add_after(key, outcome.requeue_after)
        return "requeue_after"

    def _failed(self, key: Key, error: Exception) -> None:
        cause = str(error)[:LONGEST_MESSAGE]
        if isinstance(error, OutdatedCrd):
            self.problems[key] = cause
        else:
            self.problems.pop(key, None)
        self._metrics.errors.inc()
        telemetry.fail(f"{type(error).__name__}: {cause}")
        about = {"controller": self._name, "object": str(key), "cause": cause}
        if isinstance(error, PermanentError):
            self.queue.forget(key)
            self._metrics.terminal.inc()
            log.error("reconcile failed for good", **about)
            return
        self._metrics.retries.inc()
        if isinstance(error, TimedOut):
            self._metrics.timeouts.inc()
        longest = _LONGEST_DELAY_IN_OUTAGE if isinstance(error, PASSING) else LONGEST_DELAY
        delay = self.queue.back_off(key, _LONGEST_DELAY_WHILE_UNREADY if key in self.problems else longest)
        if isinstance(error, RetryError) and error.after is not None:
            delay = error.after
            self.queue.add_after(key, delay, "retry")
        if isinstance(error, PlatformkitError):
            log.warning("reconcile failed", **about, retry_in=round(delay, 1))
        else:
            log.error("reconcile failed", **about, retry_in=round(delay, 1), exc_info=error)


def _is_answered(obj: Manifest) -> bool:
    """Whether some controller has seen the object's present spec."""
    status = obj.get("status")
    observed = status.get("observedGeneration") if isinstance(status, dict) else None
    return observed == obj["metadata"].get("generation") and not terminating(obj)
