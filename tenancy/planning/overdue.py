"""What has expired and is still there. Only the controller acts on the time, so this shows one that is not running."""

from collections.abc import Iterator
from datetime import datetime

from platformkit.model.status import ready_condition
from tenancy.planning.expiry import expiry_of, spell_time, time_of
from tenancy.planning.observed import ObservedTenant


def overdue(observed: ObservedTenant, now: datetime) -> Iterator[str]:
    for name, namespace in observed.namespaces.items():
        expiry = expiry_of(observed.subnamespace_of(name), namespace, now)
        if expiry and expiry.time <= now and not observed.is_terminating(name):
            yield f"namespace {name} is overdue: {expiry}"
    for obj in (*(observed.memberships or ()), *observed.budget_requests):
        end = min(filter(None, map(time_of, (obj["spec"], obj.get("status", {}).get("approved", {})))), default=None)
        ready = ready_condition(obj)
        if end and end <= now and ready and ready.status == "True":
            name = f"{obj['kind']} {observed.tenant}/{obj['metadata']['name']}"
            yield f"{name} is overdue: it ended at {spell_time(end)}, and is still in force"
