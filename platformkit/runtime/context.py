"""What one reconcile can do."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from structlog.stdlib import BoundLogger

from platformkit import telemetry
from platformkit.client import Client
from platformkit.client.codec import decode, encode
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest, Resource
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.children import Children
from platformkit.runtime.events import Event
from platformkit.runtime.reader import Reader

T = TypeVar("T", bound=Resource | Manifest)
_log = telemetry.get_logger("platformkit.reconcile")


class Context(Reader):
    """Cached reads (`get`, `list`, `lookup`), children, events and requeues, for one pass over one object."""

    def __init__(
        self,
        controller: str,
        key: Key,
        client: Client,
        caches: Mapping[Kind, Sequence[Cache]],
        children: Children | None,
    ) -> None:
        super().__init__(caches, key.namespace)
        self.key = key
        self.client = client
        """For live reads, and writes to what the object does not own. It stops writing when leadership is lost."""
        self._controller, self._children = controller, children
        self._events: list[Event] = []
        self._requeue: float | None = None

    @cached_property
    def log(self) -> BoundLogger:
        """A logger whose lines name the controller and the object."""
        return _log.bind(controller=self._controller, object=str(self.key))

    async def apply(self, child: T, *, field_manager: str | None = None, force: bool = True) -> T:
        """Make `child` exist as given, owned by the reconciled object, and return it as the cluster has it.

        Nothing is sent if it is already so. A pass that succeeds deletes the children that it did not apply.
        A second `field_manager` holds some fields apart from the rest; without `force`, a field that another
        manager has changed raises FieldConflict.
        """
        if self._children is None:
            raise InputError("an object that is gone, or being deleted, can have no new children; use ctx.client")
        live = await self._children.apply(encode(child), type(child), field_manager, force)
        result: T = live if isinstance(child, dict) else decode(type(child), live)  # type: ignore[assignment]
        return result

    def requeue(self, after: float) -> None:
        """Reconcile again in `after` seconds, even if nothing changes. Of several calls, the soonest counts."""
        self._requeue = after if self._requeue is None else min(after, self._requeue)

    def event(self, reason: str, message: str, *, warning: bool = False) -> None:
        """Record a Kubernetes Event on the object when the pass ends. Repeats are merged, and floods dropped."""
        self._events.append(Event(reason, message, warning))
