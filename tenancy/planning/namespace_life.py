"""A namespace's life: what asks for it, who made it, which state it is in, and what may happen to it next."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label, terminating
from tenancy.api import names
from tenancy.planning import ownership
from tenancy.planning.expiry import Expiry, expiry_of
from tenancy.planning.membership import Members, last_owners, raw_entry, shares_an_owner
from tenancy.planning.observed import ObservedTenant

State = Literal["Pending", "Ready", "Audit", "Suspended", "Orphaned", "Abandoned", "Releasing", "Terminating"]
Event = Literal["provision", "expire", "hand over", "release", "delete with its tenant"]
Tie = Literal["held", "tenant-deleted", "handed-over"]
"""Whether the namespace is its Tenant's, has lost it, or is passing to other owners."""

TAKES_EFFECT: dict[Event, tuple[State, ...]] = {
    "provision": ("Pending", "Ready", "Audit", "Suspended", "Orphaned"),
    "expire": ("Ready", "Orphaned"),
    "hand over": ("Pending", "Ready", "Audit", "Suspended", "Orphaned", "Abandoned"),
    "release": ("Pending", "Ready", "Audit", "Suspended", "Orphaned", "Abandoned", "Releasing"),
    "delete with its tenant": ("Pending", "Ready", "Suspended", "Orphaned", "Abandoned", "Terminating"),
}
"""The states in which each event takes effect. Access is taken away in every state."""


@dataclass(frozen=True)
class NamespaceRecord:
    name: str
    live: Manifest | None
    declared_by: Literal["Tenant", "entry", "Subnamespace"] | None
    request: Manifest | None
    """Its Subnamespace."""
    origin: ownership.Origin
    tie: Tie
    expiry: Expiry | None
    state: State

    @property
    def made_by_us(self) -> bool:
        return self.origin != "adopted"

    def allows(self, event: Event) -> bool:
        return self.state in TAKES_EFFECT[event]


def namespace_record(tenant: Manifest | None, observed: ObservedTenant, name: str, now: datetime) -> NamespaceRecord:
    """`tenant` is the Tenant as it is stored, which may not be valid, or None if it is gone."""
    live = observed.find(name)
    request = observed.subnamespace_of(name)
    entry = raw_entry(tenant, name) if tenant else None
    declared_by: Literal["Tenant", "entry", "Subnamespace"] | None = None
    if tenant and (name == observed.tenant or entry is not None):
        declared_by = "Tenant" if name == observed.tenant else "entry"
    elif tenant and request and not terminating(request):
        declared_by = "Subnamespace"
    tie = _tie(tenant, live)
    # Where the Subnamespaces were not read, none is known to be gone.
    is_orphaned = declared_by is None and (names.SEPARATOR not in name or observed.memberships is not None)
    state = _state(live, request, tie, is_orphaned=is_orphaned)
    origin = origin_in(observed, name, adopts=bool(entry and entry.get("adopt")))
    return NamespaceRecord(name, live, declared_by, request, origin, tie, expiry_of(request, live, now), state)


def namespace_records(tenant: Manifest | None, observed: ObservedTenant, now: datetime) -> dict[str, NamespaceRecord]:
    """Of the namespaces that the tenant has."""
    return {name: namespace_record(tenant, observed, name, now) for name in observed.namespaces}


def origin_in(observed: ObservedTenant, name: str, *, adopts: bool) -> ownership.Origin:
    """Who made a namespace that the tenant has, or is about to get."""
    if other := observed.other_namespaces.get(name):
        holder = ownership.tenant_of(other)
        return "inherited" if holder and ownership.origin_of(holder, other) != "adopted" else "adopted"
    if (live := observed.namespaces.get(name)) is None:
        return "created"
    return "adopted" if adopts and ownership.has_lost_its_marks(live) else ownership.origin_of(observed.tenant, live)


def _state(live: Manifest | None, request: Manifest | None, tie: Tie, *, is_orphaned: bool) -> State:
    if (live and terminating(live)) or (request and is_marked_for_deletion(request)):
        return "Terminating"
    if live is None:
        return "Pending"
    if ownership.is_being_released(live):
        return "Releasing"
    if tie == "tenant-deleted":
        return "Abandoned"
    if tie == "handed-over" or label(live, names.STATE_LABEL) == "abandoned":
        return "Pending"
    if label(live, names.STATE_LABEL) == "suspended":
        return "Suspended"
    if ownership.is_audited(live):
        return "Audit"
    return "Orphaned" if is_orphaned else "Ready"


def _tie(tenant: Manifest | None, live: Manifest | None) -> Tie:
    if tenant is None or terminating(tenant):
        return "tenant-deleted"
    if live is None:
        return "held"
    if annotation(live, names.PREVIOUS_TENANT_ANNOTATION):
        return "handed-over"
    if not _is_left_by_other_owners(live, tenant):
        return "held"
    entries = (raw_entry(tenant, obj["metadata"]["name"]) for obj in (tenant, live))
    return "handed-over" if any(entry and entry.get("adopt") for entry in entries) else "tenant-deleted"


def _is_left_by_other_owners(namespace: Manifest, tenant: Manifest) -> bool:
    """Whether it was another Tenant's of this name, none of whose owners this one has."""
    if not last_owners(namespace) or shares_an_owner(namespace, Members.of(tenant)):
        return False
    if uid := annotation(namespace, names.TENANT_UID_ANNOTATION):
        return bool(uid != tenant["metadata"].get("uid"))
    return not tenant.get("status", {}).get("namespaces")  # release 0.1.0 recorded no UID


def is_marked_for_deletion(obj: Manifest) -> bool:
    """The mark is the namespace's full name, so that a copy of the object under another name deletes nothing."""
    return obj["kind"] == "Subnamespace" and annotation(obj, names.DELETE_MARK) == ownership.namespace_for(obj)


def may_destroy(record: NamespaceRecord, request: Literal["mark", "expiry", "tenant delete"]) -> bool:
    """Whether a request may destroy the namespace. Short of these, only an admin who names it does.

    Who may set a mark or an end is for the guard on Subnamespaces to say.
    """
    if record.live is None:
        return False
    match request:
        case "mark":
            is_marked = bool(record.request and is_marked_for_deletion(record.request))
            return is_marked and not ownership.is_being_released(record.live)
        case "expiry":
            return record.allows("expire") and record.expiry is not None and record.expiry.state == "due"
        case "tenant delete":
            # A home namespace whose annotations were replaced no longer says whether it was adopted.
            is_unknown = record.name == ownership.tenant_of(record.live) and ownership.has_lost_its_marks(record.live)
            return record.allows("delete with its tenant") and record.origin == "created" and not is_unknown
