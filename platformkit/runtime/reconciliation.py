"""One pass over one key: finalizer, the author's function, pruning, status, events."""

import contextlib
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from platformkit import telemetry
from platformkit.client import BadRequest, Client, Conflict, Invalid, NotFound, Unreachable, Unreadable
from platformkit.client.codec import decode, kind_of
from platformkit.client.retries import retry_on_conflict
from platformkit.errors import PlatformkitError
from platformkit.model import Condition, Kind, Manifest, Model, Status
from platformkit.model.metadata import terminating
from platformkit.model.patch import at_version
from platformkit.model.status import difference
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.children import ChildHistory, Children, Overlooked
from platformkit.runtime.context import Context, Outcome
from platformkit.runtime.controller import Controller
from platformkit.runtime.errors import LeadershipLost, PermanentError
from platformkit.runtime.events import Event, Recorder
from platformkit.runtime.failures import OutdatedCrd, call, failure_of
from platformkit.runtime.owned import Owned
from platformkit.runtime.status import Failure, conclude

_STATUS_SECONDS = 1
_ROUTINE_CONFLICTS = 6
_UNKNOWN_FIELD = re.compile(r'unknown field \\?"([^"\\]+)')  # the API server's words


@dataclass(frozen=True, slots=True)
class Wiring:
    """A controller, and what a running manager gives it."""

    controller: Controller[Any]
    client: Client
    recorder: Recorder
    primary: Sequence[Cache]
    unselected: Sequence[Cache]
    """The names of all objects of the kind, if one that left the selector could still have our finalizer."""
    owned: Mapping[Kind, Sequence[Cache]]
    treatment: Mapping[Kind, Owned]
    readable: Mapping[Kind, Sequence[Cache]]
    status_class: type[Model] | None
    """None if the status is not ours to write."""
    history: ChildHistory = field(default_factory=ChildHistory)

    def cache_of(self, key: Key) -> Cache | None:
        return next((cache for cache in self.primary if cache.namespace in (None, key.namespace)), None)


class Reconciliation:
    def __init__(self, wiring: Wiring, key: Key, attempt: int) -> None:
        self._wiring = wiring
        self._controller = wiring.controller
        self._kind = kind_of(wiring.controller.kind)
        self._client = wiring.client
        self._key = key
        self._attempt = attempt
        self._outcome = Outcome()
        self._cache = wiring.cache_of(key)
        self.cached = self._cache.get(*key) if self._cache is not None else None
        self.written: set[str] = set()
        """The versions that this pass made. Their watch events are no reason for another."""

    async def run(self) -> Outcome:
        """Returns what the author asked for. A failure is put in the status, and then raised."""
        stored = await self._load()
        if stored is None:
            await self._gone()
        elif not terminating(stored):
            await self._reconcile(stored)
        elif self._has_finalizer(stored):
            await self._finalize(stored)
        elif self._controller.reconcile_deleting and self.cached:
            await self._call(stored, self._controller.reconcile, None)
        return self._outcome

    async def _load(self) -> Manifest | None:
        if self._cache is None:
            return None
        if self.cached is None:
            # An object that has left the selector is still cleaned up when it is deleted.
            seen = [cache.get(*self._key) for cache in self._wiring.unselected]
            live = await self._find() if any(obj and terminating(obj) for obj in seen) else None
            return live if live and terminating(live) else None
        stored = await self._cache.fetch(*self._key)
        # The transform may have dropped finalizers, and the list is written whole.
        trimmed = self._controller.transform and self._controller.finalize
        if stored and trimmed and (terminating(stored) or not self._has_finalizer(stored)):
            live = await self._find()
            if live is None or live["metadata"]["resourceVersion"] != stored["metadata"]["resourceVersion"]:
                raise Conflict(409, "Conflict", f'{self._kind.kind} "{self._key}" has changed meanwhile')
            stored["metadata"]["finalizers"] = live["metadata"].get("finalizers", [])
        return stored

    async def _reconcile(self, stored: Manifest) -> None:
        wiring = self._wiring
        if self._controller.finalize and not self._has_finalizer(stored):
            stored = await self._set_finalizer(stored, present=True)
        children = Children(
            self._controller.name, stored, self._client, wiring.owned, wiring.treatment, wiring.history, self._wrote
        )
        try:
            await self._call(stored, self._controller.reconcile, children)
        except Overlooked:
            self._outcome = Outcome(requeue_after=0)

    async def _finalize(self, stored: Manifest) -> None:
        # With no finalize=, the finalizer is an earlier release's, and nobody else would remove it.
        if self._controller.finalize:
            await self._call(stored, self._controller.finalize, None, finalizing=True)
        if not self._outcome.requeued:
            with contextlib.suppress(NotFound):
                await self._set_finalizer(stored, present=False)

    async def _gone(self) -> None:
        # A watch of another kind can run ahead of ours, and the object may only have left our selector.
        if self._controller.gone and self._cache is not None and not await self._find():
            await call(self._controller.timeout, self._controller.gone, self._key, self._context(None))

    async def _call(
        self, stored: Manifest, function: Any, children: Children | None, *, finalizing: bool = False
    ) -> None:
        obj, error, garbled = self._read(stored)
        status = self._status_of(obj, stored)
        before = garbled or (status.to_manifest() if status else {})
        conditions = list(status.conditions) if isinstance(status, Status) else []
        if error is None:
            try:
                await call(self._controller.timeout, function, obj, self._context(children))
                if children:
                    await children.finish(prune=self._outcome.prune)
            except Exception as raised:
                if self._is_silent(raised):
                    raise
                error = raised
            status = getattr(obj, "status", None) if status else None
        failure = failure_of(error) if error else None
        changed = False
        # An object that is about to be let go needs no status.
        if status and (not finalizing or error or self._outcome.requeued):
            ending = failure or (Failure("Finalizing", "clean-up is under way") if finalizing else None)
            async with self._showing_failure(stored):
                changed = await self._store_status(stored, before, conditions, status, ending)
        if failure and (changed or not isinstance(status, Status)):
            self._outcome.events.append(Event(failure.reason, failure.message, warning=True))
        for event in self._outcome.events:
            await self._wiring.recorder.record(stored, event)
        if error:
            raise error

    def _is_silent(self, error: Exception) -> bool:
        """A few conflicts are routine, and after the other two no status can be written."""
        if isinstance(error, Conflict):
            return isinstance(error, Overlooked) or self._attempt <= _ROUTINE_CONFLICTS
        return isinstance(error, LeadershipLost | Unreachable)

    @contextlib.asynccontextmanager
    async def _showing_failure(self, stored: Manifest) -> AsyncIterator[None]:
        """If one of our own writes fails, say so in an Event and, where that is possible, in the conditions."""
        try:
            yield
        except Exception as error:
            if isinstance(error, NotFound) or self._is_silent(error):
                raise
            failure = failure_of(error)
            await self._wiring.recorder.record(stored, Event(failure.reason, failure.message, warning=True))
            if (status := self._status_of(None, stored)) is not None:
                with contextlib.suppress(PlatformkitError):
                    await self._store_status(stored, status.to_manifest(), status.conditions, status, failure)
            raise

    def _read(self, stored: Manifest) -> tuple[Any, Exception | None, Manifest | None]:
        """The object, or why there is none; and the stored status, if that alone does not fit the class."""
        try:
            return decode(self._controller.kind, stored), None, None
        except Unreadable as error:
            problem = PermanentError(str(error), reason="Unreadable")
        if self._controller.status:  # the status is ours to write, so a forged one must not lock us out
            with contextlib.suppress(Unreadable):
                rest = {key: value for key, value in stored.items() if key != "status"}
                return decode(self._controller.kind, rest), None, stored.get("status")
        return None, problem, None

    def _status_of(self, obj: Any, stored: Manifest) -> Any:
        """The object's status. With no object, only the standard fields of the stored one."""
        cls = self._wiring.status_class
        if cls is None:
            return None
        if obj is None:
            with contextlib.suppress(ValidationError):
                return Status.from_manifest(stored.get("status") or {}) if issubclass(cls, Status) else None
            return Status()
        if obj.status is None:
            obj.status = cls.model_construct()
        return obj.status

    async def _store_status(
        self, stored: Manifest, before: Manifest, conditions: list[Condition], status: Model, failure: Failure | None
    ) -> bool:
        """Whether anything was written."""
        if isinstance(status, Status):
            conclude(status, conditions, stored["metadata"].get("generation"), failure)
            _trace_readiness(status)
        patch = difference(stored.get("status") or {}, before, status.to_manifest())
        try:
            return bool(patch) and await self._write_status(stored, patch)
        except (BadRequest, Invalid) as error:
            if unknown := _UNKNOWN_FIELD.findall(error.message):
                advice = "update it with `platformkit crd apply`"
                message = f"the CRD {self._kind} lacks {', '.join(unknown)}; {advice}"
                raise OutdatedCrd(message, reason="OutdatedCRD") from None
            raise

    async def _write_status(self, stored: Manifest, patch: Manifest) -> bool:
        """False if the object is gone."""

        async def write(again: bool) -> bool | None:
            seen = await self._find() if again else stored
            if not _is_same_object(seen, stored):
                return False
            if seen is None or seen.get("status") != stored.get("status"):
                return None  # the patch holds only for the status that it was made from
            await self._patch(seen, {"status": patch}, "status")
            return True

        try:
            written = await retry_on_conflict(write, _STATUS_SECONDS)
        except NotFound:
            if not _is_same_object(await self._find(), stored):
                return False
            message = f"the CRD of {stored['kind']} has no status subresource; update it, or pass status=False"
            raise OutdatedCrd(message, reason="OutdatedCRD") from None
        if written is None:
            raise Conflict(409, "Conflict", f'the status of {self._kind.kind} "{self._key}" has changed meanwhile')
        return written

    def _has_finalizer(self, stored: Manifest) -> bool:
        return self._controller.finalizer in stored["metadata"].get("finalizers", ())

    async def _set_finalizer(self, stored: Manifest, *, present: bool) -> Manifest:
        """Returns `stored` as it is afterwards."""
        ours = self._controller.finalizer
        others = [name for name in stored["metadata"].get("finalizers", ()) if name != ours]
        finalizers = [*others, ours] if present else others
        async with self._showing_failure(stored):
            reply = await self._patch(stored, {"metadata": {"finalizers": finalizers}}, None)
        stored["metadata"] |= {"finalizers": finalizers, "resourceVersion": reply["metadata"]["resourceVersion"]}
        return stored

    async def _patch(self, seen: Manifest, patch: Manifest, subresource: str | None) -> Manifest:
        assert self._cache is not None
        patch = at_version(seen, patch)
        # What was read live may hold another's change, which may have taken it out of our selector.
        selected = not self._controller.labels or self._is_cached(seen)
        reply = await self._client.patch(
            self._kind, self._key.name, patch, namespace=self._key.namespace, subresource=subresource
        )
        if selected:
            self._wrote(self._cache, reply)
        return reply

    def _is_cached(self, obj: Manifest) -> bool:
        cached = self._cache.get(*self._key) if self._cache is not None else None
        return bool(cached and cached["metadata"]["resourceVersion"] == obj["metadata"]["resourceVersion"])

    async def _find(self) -> Manifest | None:
        return await self._client.find(self._kind, self._key.name, namespace=self._key.namespace)

    def _wrote(self, cache: Cache, reply: Manifest) -> None:
        self.written.add(reply["metadata"]["resourceVersion"])
        cache.remember(reply)

    def _context(self, children: Children | None) -> Context:
        name = self._controller.name
        return Context(name, self._key, self._client, self._wiring.readable, children, self._outcome, self._attempt)


def _trace_readiness(status: Status) -> None:
    for condition in status.conditions if telemetry.tracing() else ():
        if condition.type == "Ready":
            telemetry.describe(
                {
                    "platformkit.ready.status": condition.status,
                    "platformkit.ready.reason": condition.reason,
                    "platformkit.ready.message": condition.message,
                }
            )


def _is_same_object(live: Manifest | None, stored: Manifest) -> bool:
    return live is not None and bool(live["metadata"]["uid"] == stored["metadata"]["uid"])
