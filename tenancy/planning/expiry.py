"""When what a tenant wrote starts and stops counting, and when a Subnamespace's `expires` may delete its namespace.

That time is first recorded on the namespace, with the Subnamespace's UID, while it is still ahead. Only that record
deletes. So neither a slip in the year nor a restored backup, whose objects get new UIDs, destroys anything.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label, terminating
from tenancy.api import names


def time_of(part: Manifest, key: str = "expires") -> datetime | None:
    """A time in a spec or a status. One that cannot be read has long passed."""
    if key not in part:
        return None
    try:
        return datetime.fromisoformat(part[key].upper()).astimezone(UTC)
    except (ValueError, OverflowError):
        return datetime.min.replace(tzinfo=UTC)


def spell_time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def predates(obj: Manifest, tenant: Manifest) -> bool:
    """Whether it was made under an earlier Tenant of this name. Both times are the API server's."""
    made = obj["metadata"].get("creationTimestamp")
    return made is not None and bool(made < tenant["metadata"].get("creationTimestamp", "~"))


EARLIER_TENANT = "it was made under an earlier Tenant of this name, and ended with it; delete it, and make it anew"


_LAST_NOTICE = timedelta(hours=1)  # as long as an Event is kept


@dataclass(frozen=True)
class Expiry:
    time: datetime
    state: Literal["ahead", "soon", "due", "passed"]
    """Passed is a time that was never recorded while it was ahead."""
    record: str | None
    """For the namespace's annotation."""

    @property
    def next_change(self) -> datetime | None:
        return {"ahead": self.time - _LAST_NOTICE, "soon": self.time}.get(self.state) if self.record else None

    def __str__(self) -> str:
        time = spell_time(self.time)
        return {
            "ahead": f"it will be deleted at {time}, with all that is in it; a later spec.expires extends it",
            "soon": f"it will be deleted within the hour, at {time}; a later spec.expires extends it",
            "due": f"it expired at {time}, but only the controller deletes it",
            "passed": f"spec.expires, {time}, had passed when it was first seen, or came in a suspension, "
            "so it makes and deletes nothing; "
            "set a later time, or delete the namespace",
        }[self.state]


def expiry_of(subnamespace: Manifest, namespace: Manifest | None, now: datetime) -> Expiry | None:
    time = time_of(subnamespace.get("spec", {}))
    if time is None or terminating(subnamespace):
        return None
    record = f"{time.isoformat()} {subnamespace['metadata'].get('uid', '')}"
    if now < time:
        return Expiry(time, "soon" if time - now <= _LAST_NOTICE else "ahead", record)
    # Nobody could extend it while it was suspended or abandoned.
    if (
        namespace
        and annotation(namespace, names.EXPIRES_ANNOTATION) == record
        and not label(namespace, names.STATE_LABEL)
    ):
        return Expiry(time, "due", record)
    return Expiry(time, "passed", None)
