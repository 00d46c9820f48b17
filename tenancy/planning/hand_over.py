"""When a tenant may take a namespace that exists, and the write that takes one from another tenant."""

from collections.abc import Iterable
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label, terminating
from tenancy.api import names
from tenancy.planning import ownership
from tenancy.planning.membership import Members, raw_entry
from tenancy.planning.namespace_life import namespace_record
from tenancy.planning.observed import ObservedTenant


def why_taken(tenant: Manifest, observed: ObservedTenant, namespace: Manifest, now: datetime) -> str | None:
    """Why an existing namespace that is not the tenant's cannot become so, if it cannot."""
    name = namespace["metadata"]["name"]
    entry = raw_entry(tenant, name)
    holder = label(namespace, names.TENANT_LABEL)
    adopts = bool(entry and entry.get("adopt"))
    if holder and holder != observed.tenant and (why := _why_kept(holder, observed, namespace, now)):
        return why
    if terminating(namespace):
        return f'namespace "{name}" is being deleted; try again once it is gone'
    if name.endswith("-system") and entry:
        return f'namespace "{name}" is named as a system namespace, and is never adopted; take it off the list'
    whose = f'is labelled for tenant "{holder}"' if holder else "exists and belongs to no tenant"
    if not (name == observed.tenant or entry) or name.endswith("-system"):
        return f'namespace "{name}" {whose}; choose another name'
    way = "add adopt: true to its entry" if entry else "adopt it"
    return None if adopts else f'namespace "{name}" {whose}; {way} to take it over'


def _why_kept(holder: str, observed: ObservedTenant, namespace: Manifest, now: datetime) -> str | None:
    """Why another tenant's namespace does not pass to this one."""
    name = namespace["metadata"]["name"]
    labelled = f'namespace "{name}" is labelled for tenant "{holder}"'
    if ownership.is_copy(namespace):
        return None
    if holder not in observed.other_tenants or ownership.tenant_of(namespace) is None or not ownership.can_list(name):
        return f"{labelled}; choose another name"
    record = namespace_record(observed.other_tenants[holder], ObservedTenant(holder, {name: namespace}), name, now)
    if not record.allows("hand over"):
        return f"{labelled}, and is {record.state}; try again once that is done"
    if record.tie != "tenant-deleted":
        if record.declared_by:
            return f"{labelled}, which still has it; take it off that tenant's list first, or choose another name"
        members = Members.anywhere(observed.other_tenants[holder]).everyone()
        if account := next((one for one in members if one.account_namespace == name), None):
            return f"{labelled}, into which {account} would let this tenant; take that member out there first"
        return None
    # Until it is marked as abandoned, nobody has noted which entries were there before.
    if label(namespace, names.STATE_LABEL) != "abandoned" or observed.tenant in noted_entries(namespace):
        return (
            f"{labelled}, which is gone, and this entry was written before it went; "
            "to take the namespace over, remove the entry, apply that, and add it again"
        )
    return None


def earlier_entries(namespace: Manifest, others: Iterable[Manifest]) -> list[str]:
    """Which of the `others`, or of Tenants that are gone, listed this namespace before it was abandoned."""
    name = namespace["metadata"]["name"]
    lists_it = {one["metadata"]["name"]: raw_entry(one, name) is not None for one in others}
    found = set(noted_entries(namespace))
    if label(namespace, names.STATE_LABEL) != "abandoned":
        found |= lists_it.keys() - {label(namespace, names.TENANT_LABEL)}
    return sorted(tenant for tenant in found if lists_it.get(tenant, True))


def noted_entries(namespace: Manifest) -> list[str]:
    return list(filter(None, (annotation(namespace, names.EARLIER_ENTRIES_ANNOTATION) or "").split(",")))


def hand_over_patch(tenant: str, namespace: Manifest, origin: ownership.Origin) -> Manifest:
    """Makes another tenant's namespace this one's in one write. It is read-only until the old access has ended."""
    name = namespace["metadata"]["name"]
    labels = {
        names.TENANT_LABEL: tenant,
        names.LISTED_LABEL: name if ownership.is_listed(tenant, name) else None,
        names.STATE_LABEL: "abandoned",
    }
    annotations = {
        names.PREVIOUS_TENANT_ANNOTATION: label(namespace, names.TENANT_LABEL),
        names.ORIGIN_ANNOTATION: origin,
        # Its people were never this tenant's members, so they must not count as removed from it.
        names.MEMBERS_ANNOTATION: "",
        **dict.fromkeys((names.REMOVED_ANNOTATION, names.EARLIER_ENTRIES_ANNOTATION, names.ENTRY_ANNOTATION)),
    }
    return {"metadata": {"labels": labels, "annotations": annotations}}
