"""When what a tenant wrote starts and stops counting, and when a namespace's end may delete it.

The time is first recorded on the namespace while it is still ahead, with the UIDs of the Subnamespace and of the
namespace. Only that record deletes. So neither a slip in the year nor a restored backup, whose objects get new UIDs,
destroys anything; and a namespace keeps its end when its Subnamespace is pruned.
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


def recorded_end(namespace: Manifest | None) -> datetime | None:
    """None for a copy under another name, which must not go when its original does."""
    if namespace is None or not (record := annotation(namespace, names.EXPIRES_ANNOTATION)):
        return None
    own_name = namespace["metadata"]["name"].partition(names.SEPARATOR)[2]
    is_copy = label(namespace, names.SUBNAMESPACE_LABEL) not in (None, own_name)
    return None if is_copy else time_of({"expires": record.partition(" ")[0]})


def expiry_of(subnamespace: Manifest | None, namespace: Manifest | None, now: datetime) -> Expiry | None:
    """The end that the Subnamespace states or, with none, the end that the namespace has kept."""
    request = None if subnamespace is None or terminating(subnamespace) else subnamespace
    recorded = recorded_end(namespace)
    if (time := time_of(request.get("spec", {})) if request else recorded) is None:
        return None
    uids = [obj["metadata"].get("uid", "") for obj in (request, namespace) if obj]
    record = " ".join([time.isoformat(), *uids])
    if now < time:
        return Expiry(time, "soon" if time - now <= _LAST_NOTICE else "ahead", record)
    # An end that was moved later, to a time that has passed too, is still due: it would else never come.
    if namespace and recorded and recorded <= time:
        is_for_this_object = uids[0] in (annotation(namespace, names.EXPIRES_ANNOTATION) or "").split()
        # Nobody could extend it while it was suspended or abandoned.
        if is_for_this_object and not label(namespace, names.STATE_LABEL):
            return Expiry(time, "due", record)
    return Expiry(time, "passed", None) if request else None
