"""Taking access away: from removed and demoted members, and from a suspended, deleted or handed-over tenant.

It needs only the Tenant's members, its namespaces and their RoleBindings, so nothing else that is wrong can hold it
up. In each namespace:

1. Mark the members as removed in the record. From then on a guard keeps them from binding themselves again.
2. Take them out of our RoleBindings, and out of those that the tenant made.
3. Look again once requests that were already admitted have landed. If no binding names them, the record lets them go.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.internal import ROLE_BINDINGS, annotation, key_of, label, terminating
from rbac import Subject
from rbac.internal import ROLES, cluster_role_name
from tenancy.api import names
from tenancy.planning.actions import DeleteBinding, NarrowBinding, RecordAccess, Removal, RemoveFromBinding, Revoke
from tenancy.planning.membership import AccessRecord, Members, last_owners, owners_annotation, shares_an_owner
from tenancy.planning.observed import ObservedTenant

SETTLE_SECONDS = 0.5
_RECORD_KEYS = (names.MEMBERS_ANNOTATION, names.REMOVED_ANNOTATION, names.REMOVAL_ANNOTATION)


@dataclass
class Revocation:
    actions: list[Revoke] = field(default_factory=list)
    records: dict[str, AccessRecord] = field(default_factory=dict)
    """Each namespace's record once the actions are done."""
    pending: dict[str, Removal] = field(default_factory=dict)
    """The namespaces in which a removal is not yet seen through."""
    requeue_after: float | None = None
    warnings: list[str] = field(default_factory=list)


def removals(tenant: Manifest | None, observed: ObservedTenant) -> dict[str, Removal]:
    """The namespaces whose RoleBindings must be searched, and for whom."""
    members = Members.of(tenant)
    roles = members.roles()
    found = {}
    for name, namespace in observed.namespaces.items():
        record = observed.access_record(name)
        if tenant is None or terminating(tenant):
            found[name] = Removal(observed.tenant, frozenset(record.granted), "guests")
        elif _is_handed_over(namespace, tenant, members):
            found[name] = Removal(observed.tenant, frozenset(record.granted), "everyone")
        elif (lost := record.lost(roles)) or record.removal_started:
            found[name] = Removal(observed.tenant, frozenset(lost))
    return found


def plan_revocation(
    tenant: Manifest | None, observed: ObservedTenant, now: datetime, *, to_the_end: bool = False
) -> Revocation:
    """`now` is a time before `observed.tenant_bindings` were read."""
    result = Revocation()
    listed = Members.of(tenant)
    needed = removals(tenant, observed)
    for name, namespace in observed.namespaces.items():
        removal = needed.get(name)
        abandoned = removal is not None and removal.also != "nobody"
        members = Members() if abandoned else listed
        state = "abandoned" if abandoned else "suspended" if members.suspended else None
        unbind = list(_narrow_our_bindings(observed, name, members))
        record = observed.access_record(name)
        if removal:
            found = observed.tenant_bindings.get(name)
            unbind += [RemoveFromBinding(binding, removal) for binding in found or ()]
            result.warnings += [_warning(binding, removal) for binding in found or ()]
            is_labelled = not abandoned or label(namespace, names.STATE_LABEL) == state
            # Namespaces that were abandoned need no new search, unless other owners are about to get them.
            is_searched = found is not None or (removal.also == "guests" and not record.removal_started)
            record = _advance(record, members, now, is_clear=is_labelled and is_searched and not unbind)
            if record.removal_started and to_the_end:
                record = replace(record, granted=members.roles(), removal_started=None)
            elif record.removal_started:
                result.pending[name] = removal
                wait = max(SETTLE_SECONDS - _seconds_between(record.removal_started, now), 0)
                result.requeue_after = max(wait, result.requeue_after or 0)
        # Before a binding goes, the record must hold whom it named, and the namespace must be as we saw it.
        patch = _namespace_patch(namespace, observed.tenant, members, record if removal or unbind else None, state)
        if patch or unbind:
            result.actions.append(RecordAccess(namespace, patch))
        result.actions += unbind
        result.records[name] = record
    return result


def _is_handed_over(namespace: Manifest, tenant: Manifest, members: Members) -> bool:
    """Whether the namespace is left from another Tenant of this name, none of whose owners this one has."""
    if not last_owners(namespace) or shares_an_owner(namespace, members):
        return False
    if uid := annotation(namespace, names.TENANT_UID_ANNOTATION):
        return bool(uid != tenant["metadata"].get("uid"))
    return not tenant.get("status", {}).get("namespaces")  # release 0.1.0 recorded no UID


def _advance(record: AccessRecord, members: Members, now: datetime, *, is_clear: bool) -> AccessRecord:
    """The record after this pass: with the removal started, still waiting, or finished."""
    roles = members.roles()
    updated = record.updated(roles)
    if record.removal_started is None:
        return replace(updated, removal_started=now) if record.lost(roles) or not is_clear else updated
    if updated.removed.keys() - record.removed.keys():
        return replace(updated, removal_started=now)
    if is_clear and _seconds_between(record.removal_started, now) >= SETTLE_SECONDS:
        return replace(updated, granted=roles, removal_started=None)
    return updated


def _seconds_between(started: datetime, now: datetime) -> float:
    """Another machine may have written the time. If its clock is ahead, we must not wait for ours to catch up."""
    return abs((now - started).total_seconds())


def _narrow_our_bindings(observed: ObservedTenant, namespace: str, members: Members) -> Iterator[Revoke]:
    """Someone who is promoted keeps their old role here; provisioning moves them once they have the new one."""
    entitled: dict[tuple[str, str], set[Subject]] = {}
    stronger: set[Subject] = set()
    bound = members.bound()
    for role in ROLES:
        stronger = stronger | {subject.canonical for subject in bound.get(role, ())}
        entitled[names.binding_name(role), cluster_role_name(role)] = stronger
    for live in observed.within(namespace, ROLE_BINDINGS):
        allowed = entitled.get((live["metadata"]["name"], live["roleRef"]["name"]))
        subjects = live.get("subjects", [])
        kept = [subject for subject in subjects if Subject.from_manifest(subject, namespace) in (allowed or ())]
        if not allowed or live["roleRef"]["kind"] != "ClusterRole":
            yield DeleteBinding(live)
        elif kept != subjects:
            is_wanted = any(live["metadata"]["name"] == names.binding_name(role) for role in bound)
            yield NarrowBinding(live, kept) if kept or is_wanted else DeleteBinding(live)


def _namespace_patch(
    namespace: Manifest, tenant: str, members: Members, record: AccessRecord | None, state: str | None
) -> Manifest:
    labels: dict[str, str | None] = {}
    annotations: dict[str, str | None] = {}
    if record or state:
        labels[names.TENANT_LABEL] = tenant  # the guards select by it
    if record:
        annotations = dict.fromkeys(_RECORD_KEYS) | record.annotations()
        if members.by_role.get("owner"):  # provisioning may never come to it, and a handover is judged by this
            annotations |= owners_annotation(members)
    # Provisioning takes the label off once the limits are back, but it leaves Terminating namespaces alone.
    if state or (terminating(namespace) and not (record and record.removal_started)):
        labels[names.STATE_LABEL] = state
    changes = {
        "labels": {key: value for key, value in labels.items() if label(namespace, key) != value},
        "annotations": {key: value for key, value in annotations.items() if annotation(namespace, key) != value},
    }
    return {"metadata": {part: new for part, new in changes.items() if new}} if any(changes.values()) else {}


def _warning(binding: Manifest, removal: Removal) -> str:
    _, namespace, name = key_of(binding)
    whom = {
        "nobody": "also bound a member who lost their role",
        "guests": "also gave access, which ends with the tenant",
        "everyone": "was left by the earlier owners, and does not pass to the new ones",
    }
    return f"RoleBinding {namespace}/{name[:253]} {whom[removal.also]}"
