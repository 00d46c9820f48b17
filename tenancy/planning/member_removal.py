"""Taking access away: from removed and demoted members, and from a suspended, deleted or handed-over tenant.

It needs only the Tenant's members, its namespaces and their RoleBindings, so nothing else that is wrong can hold it
up. In each namespace:

1. Mark the members as removed in the record. From then on a guard keeps them from binding themselves again.
2. Take them out of our RoleBindings, and out of those that the tenant made.
3. Look again once requests that were already admitted have landed. If no binding names them, the record lets them go.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.model.metadata import annotation, key_of, label, terminating
from rbac import Subject
from rbac.roles import ROLES, cluster_role_name
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.planning.actions import (
    Amend,
    Delete,
    DeleteBinding,
    NarrowBinding,
    RecordAccess,
    Removal,
    RemoveFromBinding,
    Revoke,
)
from tenancy.planning.grants import Grants, grants
from tenancy.planning.manifests import role_kind
from tenancy.planning.membership import (
    AccessRecord,
    Members,
    given_roles_annotation,
    owners_annotation,
)
from tenancy.planning.namespace_life import NamespaceRecord, namespace_record
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_kept_binding, is_listed
from tenancy.planning.suspension import plan_suspension

SETTLE_SECONDS = 0.5
_RECORD_KEYS = (names.MEMBERS_ANNOTATION, names.REMOVED_ANNOTATION, names.REMOVAL_ANNOTATION)
_Entitled = dict[tuple[str, str], set[Subject]]
"""Who may stay in each of our bindings, by its name and role."""


@dataclass
class Revocation:
    actions: list[Revoke] = field(default_factory=list)
    records: dict[str, AccessRecord] = field(default_factory=dict)
    """Each namespace's record once the actions are done."""
    pending: dict[str, Removal] = field(default_factory=dict)
    """The namespaces in which a removal is not yet seen through."""
    requeue_after: float | None = None
    next_end: datetime | None = None
    """When the next Membership ends."""
    warnings: list[str] = field(default_factory=list)


def removals(tenant: Manifest | None, observed: ObservedTenant, now: datetime) -> dict[str, Removal]:
    """The namespaces whose RoleBindings must be searched, and for whom."""
    found = {}
    held = [one for one in _records(tenant, observed, now) if one.state != "Releasing"]
    for life in held:
        record = observed.access_record(life.name)
        if life.tie != "held":
            keeps_copies = life.tie == "tenant-deleted" and not life.made_by_us
            namespaces = frozenset(one.name for one in held)
            members = observed.off_boarded.union(record.granted)
            found[life.name] = Removal(observed.tenant, members, life.tie, namespaces, keeps_copies)
        elif (lost := record.lost(observed.members(tenant, life.name).roles())) or record.removal_started:
            found[life.name] = Removal(observed.tenant, observed.off_boarded.union(lost))
    return found


def _records(tenant: Manifest | None, observed: ObservedTenant, now: datetime) -> list[NamespaceRecord]:
    return [namespace_record(tenant, observed, name, now) for name in (*observed.namespaces, *observed.copies)]


def plan_revocation(
    tenant: Manifest | None,
    observed: ObservedTenant,
    now: datetime,
    platform: Platform | None = None,
    *,
    all_passes: bool = False,
) -> Revocation:
    """`now` is a time before `observed.tenant_bindings` were read."""
    result = Revocation()
    needed = removals(tenant, observed, now)
    lives = _records(tenant, observed, now)
    granted = grants(tenant, platform, observed, [life.name for life in lives], now) if tenant else Grants()
    result.next_end = granted.next_end
    for life in lives:
        name, namespace = life.name, life.live
        assert namespace
        if life.state == "Releasing":  # its team's own bindings stay, whatever becomes of the Tenant
            result.actions += map(DeleteBinding, observed.within(name, ROLE_BINDINGS))
            continue
        removal = needed.get(name)
        abandoned = life.tie != "held"
        members = Members() if abandoned else observed.members(tenant, name)
        state = "abandoned" if abandoned else "suspended" if members.suspended else None

        # Step 2: the edits to our bindings, and to those that the tenant made.
        entitled = {} if abandoned else _entitled(tenant, observed, name, granted)
        binding_actions = list(_narrow_our_bindings(observed, name, granted, entitled))
        if tenant and state == "suspended" and life.allows("provision") and name not in observed.copies:
            binding_actions = plan_suspension(tenant, observed, name, granted, binding_actions)
        if removal:
            found = observed.tenant_bindings.get(name, ())
            binding_actions += [RemoveFromBinding(binding, removal) for binding in found]
            result.warnings += [_warning(binding, removal) for binding in found]
            binding_actions += _cut_ties(observed, name, result.warnings)

        # Steps 1 and 3: the record, which starts a removal, and ends it once no binding is left to edit.
        record = observed.access_record(name)
        if removal:
            no_binding_remains = not binding_actions and _was_searched(observed, name, removal, record)
            record = _advance(record, members, now, no_binding_remains=no_binding_remains)
            if record.removal_started and all_passes:
                record = replace(record, granted=members.roles(), removal_started=None)
            elif record.removal_started:
                result.pending[name] = removal
                wait = max(SETTLE_SECONDS - _seconds_between(record.removal_started, now), 0)
                result.requeue_after = max(wait, result.requeue_after or 0)
        result.records[name] = record

        # The record is written first: before a binding goes, it must hold whom that named.
        is_recorded = bool(removal or binding_actions)
        notes = _notes(tenant, observed, name, members) if is_recorded and not abandoned else {}
        if name in observed.earlier_entries:
            notes[names.EARLIER_ENTRIES_ANNOTATION] = ",".join(observed.earlier_entries[name]) or None
        is_provisioned = not terminating(namespace) and name not in observed.copies
        patch = _namespace_patch(
            namespace, observed.tenant, notes, record if is_recorded else None, state, is_provisioned
        )
        if patch or binding_actions:
            result.actions += [RecordAccess(namespace, patch), *binding_actions]
    return result


def _cut_ties(observed: ObservedTenant, name: str, warnings: list[str]) -> Iterator[Revoke]:
    """A namespace from another tenant keeps its fence, under our labels, and leads into that tenant no more."""
    for obj in observed.left_behind.get(name, ()):
        if obj["kind"] == ROLE_BINDINGS.kind:
            _, namespace, binding = key_of(obj)
            warnings.append(f"RoleBinding {namespace}/{binding[:253]} also bound a service account of {name}")
            yield RemoveFromBinding(obj, Removal(observed.tenant, frozenset(), accounts_of=name))
        elif obj["apiVersion"].startswith(f"{names.GROUP}/") or is_kept_binding(obj):
            yield Delete(obj)
        else:
            listed = name if is_listed(observed.tenant, name) else None
            yield Amend(
                obj, {"metadata": {"labels": {names.TENANT_LABEL: observed.tenant, names.LISTED_LABEL: listed}}}
            )


def _was_searched(observed: ObservedTenant, name: str, removal: Removal, record: AccessRecord) -> bool:
    """Whether the tenant's own bindings were read while the guards already kept the removed from making more."""
    if removal.reason != "member-removed" and label(observed.find(name) or {}, names.STATE_LABEL) != "abandoned":
        return False
    # Namespaces that were abandoned need no new search, unless other owners are about to get them.
    return name in observed.tenant_bindings or (removal.reason == "tenant-deleted" and not record.removal_started)


def _notes(tenant: Manifest | None, observed: ObservedTenant, name: str, members: Members) -> dict[str, str | None]:
    """The annotations by which the next removal or handover is judged."""
    listed = Members.of(tenant)
    owners = owners_annotation(listed) if listed.by_role.get("owner") else {}
    return {**given_roles_annotation(observed.given_roles(name), members), **owners}


def _advance(record: AccessRecord, members: Members, now: datetime, *, no_binding_remains: bool) -> AccessRecord:
    """The record after this pass: with the removal started, still waiting, or finished."""
    roles = members.roles()
    updated = record.updated(roles)
    if record.removal_started is None:
        return replace(updated, removal_started=now) if record.lost(roles) or not no_binding_remains else updated
    if updated.removed.keys() - record.removed.keys():
        return replace(updated, removal_started=now)
    if no_binding_remains and _seconds_between(record.removal_started, now) >= SETTLE_SECONDS:
        return replace(updated, granted=roles, removal_started=None)
    return updated


def _seconds_between(started: datetime, now: datetime) -> float:
    """Another machine may have written the time. If its clock is ahead, we must not wait for ours to catch up."""
    return abs((now - started).total_seconds())


def _entitled(tenant: Manifest | None, observed: ObservedTenant, namespace: str, granted: Grants) -> _Entitled:
    """Someone who is promoted keeps their old role here; provisioning moves them once they have the new one."""
    entitled: _Entitled = {}
    for grant in granted.by_namespace[namespace]:
        for role in ROLES[ROLES.index(granted.role_now(grant)) :]:
            entitled.setdefault((grant.binding(role), cluster_role_name(role)), set()).add(grant.subject.canonical)
    for binding, (role, subjects) in granted.kinds_bindings(namespace).items():
        entitled[binding, cluster_role_name(role)] = {one.canonical for one in subjects}
    if namespace == observed.tenant:
        listed = Members.anywhere(tenant).without(observed.off_boarded).everyone()
        everyone = (*listed, *(one for name in granted.by_namespace for one in granted.subjects(name, by_owners=True)))
        entitled[names.SUMMARY_NAME, cluster_role_name(names.SUMMARY_ROLE)] = {one.canonical for one in everyone}
    return entitled


def _narrow_our_bindings(
    observed: ObservedTenant, namespace: str, granted: Grants, entitled: _Entitled
) -> Iterator[Revoke]:
    for live in observed.within(namespace, ROLE_BINDINGS):
        allowed = entitled.get((live["metadata"]["name"], live["roleRef"]["name"]))
        subjects = live.get("subjects", [])
        kept = [subject for subject in subjects if Subject.from_manifest(subject, namespace) in (allowed or ())]
        if not allowed or live["roleRef"]["kind"] != role_kind(live["metadata"]["name"]):
            yield DeleteBinding(live)
        elif kept != subjects:
            is_wanted = live["metadata"]["name"] in granted.bindings(namespace)
            yield NarrowBinding(live, kept) if kept or is_wanted else DeleteBinding(live)


def _namespace_patch(
    namespace: Manifest,
    tenant: str,
    notes: Mapping[str, str | None],
    record: AccessRecord | None,
    state: str | None,
    is_provisioned: bool,
) -> Manifest:
    labels: dict[str, str | None] = {}
    annotations = dict(notes)
    if record or state:
        labels[names.TENANT_LABEL] = tenant  # the guards select by it
    if record:
        # Provisioning may never come to write the notes, and the next removal or handover is judged by them.
        annotations = {**dict.fromkeys(_RECORD_KEYS), **record.annotations(), **notes}
    # Provisioning takes the label off once the limits are back, in the namespaces that it looks after.
    if state or not (is_provisioned or (record and record.removal_started)):
        labels[names.STATE_LABEL] = state
    changes = {
        "labels": {key: value for key, value in labels.items() if label(namespace, key) != value},
        "annotations": {key: value for key, value in annotations.items() if annotation(namespace, key) != value},
    }
    return {"metadata": {part: new for part, new in changes.items() if new}} if any(changes.values()) else {}


def _warning(binding: Manifest, removal: Removal) -> str:
    _, namespace, name = key_of(binding)
    whom = {
        "member-removed": "also bound a member who lost their role",
        "tenant-deleted": "also gave access, which ends with the tenant",
        "handed-over": "was left by the earlier owners, and does not pass to the new ones",
    }
    return f"RoleBinding {namespace}/{name[:253]} {whom[removal.reason]}"
