"""One pass over one key: finalizer, the author's function, pruning, status, events."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from platformkit.client import ApiError, Client, Conflict, NotFound, Unreachable, Unreadable
from platformkit.client.codec import decode
from platformkit.errors import PlatformkitError
from platformkit.model import Kind, Manifest, Model, Status
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.children import Children
from platformkit.runtime.context import Context, Outcome
from platformkit.runtime.controller import Controller
from platformkit.runtime.errors import LeadershipLost, PermanentError, RetryError
from platformkit.runtime.events import Event, Recorder
from platformkit.runtime.status import Failure, conclude, difference

_STATUS_ATTEMPTS = 5


class TimedOut(RetryError):
    """The author's function ran past the controller's timeout."""


@dataclass(frozen=True, slots=True)
class Wiring:
    """A controller, and what a running manager gives it."""

    controller: Controller[Any]
    client: Client
    recorder: Recorder
    primary: Sequence[Cache]
    owned: Mapping[Kind, Sequence[Cache]]
    readable: Mapping[Kind, Sequence[Cache]]
    status_class: type[Model] | None
    """None if the status is not ours to write."""


class Reconciliation:
    def __init__(self, wiring: Wiring, key: Key, attempt: int) -> None:
        self._attempt = attempt
        self._outcome = Outcome()
        self.written: set[str] = set()
        """The versions that this pass made. Their watch events are no reason for another."""
        self._wiring, self._controller, self._client, self._key = wiring, wiring.controller, wiring.client, key
        self._cache = next((cache for cache in wiring.primary if cache.namespace in (None, key.namespace)), None)
        self.stored = self._cache.get(*key) if self._cache is not None else None

    async def run(self) -> Outcome:
        """Returns what the author asked for. A failure is put in the status, and then raised."""
        await self._run()
        return self._outcome

    async def _run(self) -> None:
        if self.stored is None:
            return await self._gone()
        controller, metadata = self._controller, self.stored["metadata"]
        held = controller.finalizer in metadata.get("finalizers", ())
        if "deletionTimestamp" in metadata:
            if not held:
                if controller.reconcile_deleting:
                    await self._call(self.stored, controller.reconcile, None)
                return None
            # With no finalize=, the finalizer is an earlier release's, and nobody else would remove it.
            if controller.finalize:
                await self._call(self.stored, controller.finalize, None, finalizing=True)
                if self._outcome.requeued:
                    return None
            with contextlib.suppress(NotFound):
                await self._set_finalizers(self.stored, held=False)
            return None
        if controller.finalize and not held:
            self.stored = await self._set_finalizers(self.stored, held=True)
        children = Children(controller.name, self.stored, self._client, self._wiring.owned, self._wrote)
        return await self._call(self.stored, controller.reconcile, children)

    async def _gone(self) -> None:
        kind, key = self._controller.kind.resource_kind, self._key
        if not self._controller.gone or self._cache is None:
            return
        # A watch of another kind can run ahead of ours, and the object may only have left our selector.
        if await self._client.find(kind, key.name, namespace=key.namespace):
            return
        context = self._context(None)
        await self._in_time(self._controller.gone, key, context)

    async def _call(
        self, stored: Manifest, function: Any, children: Children | None, *, finalizing: bool = False
    ) -> None:
        obj, error, garbled = self._read(stored)
        status = self._status_of(obj, stored)
        before = garbled or (status.to_manifest() if status else {})
        conditions = list(status.conditions) if isinstance(status, Status) else []
        context = self._context(children)
        if error is None:
            try:
                await self._in_time(function, obj, context)
                if children:
                    await children.prune()
            except (Conflict, LeadershipLost, Unreachable):
                raise  # the first is routine, and after the others no status can be written
            except Exception as raised:
                error = raised
            status = getattr(obj, "status", None) if status else None
        failure = _failure(error) if error else None
        news = False
        # An object that is about to be let go needs no status.
        if status and (not finalizing or error or self._outcome.requeued):
            if isinstance(status, Status):
                ending = failure or (Failure("Finalizing", "clean-up is under way") if finalizing else None)
                conclude(status, conditions, stored["metadata"].get("generation"), ending)
            if patch := difference(stored.get("status") or {}, before, status.to_manifest()):
                news = await self._write_status(stored, patch, error)
        if failure and (news or not isinstance(status, Status)):
            self._outcome.events.append(Event(failure.reason, failure.message, warning=True))
        for event in self._outcome.events:
            await self._wiring.recorder.record(stored, event)
        if error:
            raise error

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

    async def _in_time(self, function: Any, subject: object, context: Context) -> None:
        try:
            async with asyncio.timeout(self._controller.timeout) as deadline:
                await function(subject, context)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise TimedOut(f"no result in {self._controller.timeout:g}s", reason="TimedOut") from None

    async def _write_status(self, stored: Manifest, patch: Manifest, error: Exception | None) -> bool:
        """False if the object is gone."""
        seen = stored
        for attempt in range(1, _STATUS_ATTEMPTS + 1):
            try:
                await self._patch(seen, {"status": patch}, "status")
                return True
            except (Conflict, NotFound) as refusal:
                fresh = await self._client.find(
                    self._controller.kind.resource_kind, self._key.name, namespace=self._key.namespace
                )
                if fresh is None or fresh["metadata"]["uid"] != stored["metadata"]["uid"]:
                    return False
                if isinstance(refusal, NotFound):
                    raise PlatformkitError(
                        f"the CRD of {stored['kind']} has no status subresource; update it, or pass status=False"
                    ) from error
                # The patch holds for as long as the status is the one it was made from.
                if fresh.get("status") != stored.get("status") or attempt == _STATUS_ATTEMPTS:
                    raise
                seen = fresh
        return False

    async def _set_finalizers(self, stored: Manifest, *, held: bool) -> Manifest:
        ours = self._controller.finalizer
        others = [name for name in stored["metadata"].get("finalizers", ()) if name != ours]
        return await self._patch(stored, {"metadata": {"finalizers": [*others, ours] if held else others}}, None)

    async def _patch(self, seen: Manifest, patch: Manifest, subresource: str | None) -> Manifest:
        assert self._cache is not None
        patch["metadata"] = patch.get("metadata", {}) | {"resourceVersion": seen["metadata"]["resourceVersion"]}
        reply = await self._client.patch(
            self._cache.kind, self._key.name, patch, namespace=self._key.namespace, subresource=subresource
        )
        # After a conflict the reply holds another's change too, which may have taken it out of our selector.
        if seen is self.stored or not self._controller.labels:
            self._wrote(self._cache, reply)
        return reply

    def _wrote(self, cache: Cache, reply: Manifest) -> None:
        self.written.add(reply["metadata"]["resourceVersion"])
        cache.remember(reply)

    def _context(self, children: Children | None) -> Context:
        return Context(
            self._controller.name,
            self._key,
            self._client,
            self._wiring.readable,
            children,
            self._outcome,
            self._attempt,
        )


def _failure(error: Exception) -> Failure:
    if isinstance(error, PermanentError | RetryError):
        return Failure(error.reason, str(error), isinstance(error, PermanentError))
    if isinstance(error, ApiError):
        return Failure(type(error).__name__, str(error))
    return Failure("Error", str(error) if isinstance(error, PlatformkitError) else f"{type(error).__name__}: {error}")
