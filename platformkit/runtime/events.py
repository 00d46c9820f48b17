"""Kubernetes Events, merged and rate-limited."""

import hashlib
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import LRUCache

from platformkit import telemetry
from platformkit.client import AlreadyExists, Client, NotFound
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest
from platformkit.model.kinds import EVENTS
from platformkit.model.status import now

log = telemetry.get_logger(__name__)

BURST = 10
REFILL_SECONDS = 300
_OBJECTS = 5000


class Event(NamedTuple):
    reason: str
    message: str
    warning: bool = False


@dataclass(slots=True)
class _History:
    refilled: float
    allowance: float = BURST
    seen: dict[int, tuple[int, float]] = field(default_factory=dict)
    """By the hash of each event: how often it happened, and when it was last sent."""


class Recorder:
    """An object gets a burst of events, then one in five minutes. A repeat only raises a count, as rarely."""

    def __init__(self, client: Client, controller: str) -> None:
        self._client = client
        self._controller = controller
        self._histories = LRUCache[str, _History](_OBJECTS)

    async def record(self, obj: Manifest, event: Event) -> None:
        """Never raises: an event is not worth a failed reconcile."""
        if count := self._admit(obj["metadata"]["uid"], event):
            try:
                await self._send(obj, event, count)
            except PlatformkitError as error:
                log.warning("an event was not recorded", reason=event.reason, cause=str(error))

    def _admit(self, uid: str, event: Event) -> int:
        """The count to send, or 0."""
        moment = time.monotonic()
        history = self._histories.setdefault(uid, _History(moment))
        history.allowance = min(BURST, history.allowance + (moment - history.refilled) / REFILL_SECONDS)
        history.refilled = moment
        count, sent = history.seen.pop(hash(event), (0, float("-inf")))
        due = history.allowance >= 1 and moment - sent >= REFILL_SECONDS
        history.seen[hash(event)] = (count + 1, moment if due else sent)
        if len(history.seen) > 2 * BURST:
            del history.seen[next(iter(history.seen))]
        history.allowance -= due
        return count + 1 if due else 0

    async def _send(self, obj: Manifest, event: Event, count: int) -> None:
        metadata = obj["metadata"]
        moment = now()
        namespace = metadata.get("namespace")
        # Named by its content, so that a restart finds the event again.
        digest = hashlib.blake2b(repr((metadata["uid"], *event)).encode(), digest_size=8).hexdigest()
        name = f"{metadata['name'][:200].rstrip('.-')}.{digest}"
        home = namespace or "default"
        if count > 1:
            try:
                await self._client.patch(EVENTS, name, {"count": count, "lastTimestamp": moment}, namespace=home)
                return
            except NotFound:  # events expire
                pass
        subject = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "name": metadata["name"]}
        try:
            await self._client.create(
                {
                    "apiVersion": "v1",
                    "kind": "Event",
                    "metadata": {"name": name, "namespace": home},
                    "involvedObject": subject | {"namespace": namespace, "uid": metadata["uid"]},
                    "type": "Warning" if event.warning else "Normal",
                    "reason": event.reason[:128],
                    "message": event.message[:1024],
                    "source": {"component": self._controller},
                    "count": count,
                    "firstTimestamp": moment,
                    "lastTimestamp": moment,
                }
            )
        except AlreadyExists:
            await self._client.patch(EVENTS, name, {"lastTimestamp": moment}, namespace=home)
