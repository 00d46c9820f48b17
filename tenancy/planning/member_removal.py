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
from tenancy.planning.actions import DeleteBinding, NarrowBinding, RecordAccess, Removal, RemoveFromBinding, Revoke
from tenancy.planning.delegation import delegate, is_open, just_removed
from tenancy.planning.membership import (
    AccessRecord,
    Members,
    given_roles_annotation,
    last_owners,
    member_name,
    owners_annotation,
    shares_an_owner,
)
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_being_released, origin_of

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


def removals(tenant: Manifest | None, observed: ObservedTenant) -> dict[str, Removal]:
    """The namespaces whose RoleBindings must be searched, and for whom."""
    members = Members.of(tenant)
    found = {}
    held = _held(observed)
    for name, namespace in held.items():
        record = observed.access_record(name)
        if tenant is None or terminating(tenant):
            is_adopted = origin_of(observed.tenant, namespace) != "created"
            found[name] = Removal(
                observed.tenant, frozenset(record.granted), "tenant-deleted", frozenset(held), is_adopted
            )
        elif is_handed_over(namespace, tenant, members):
            found[name] = Removal(observed.tenant, frozenset(record.granted), "handed-over")
        elif (lost := record.lost(observed.members(tenant, name).roles())) or record.removal_started:
            found[name] = Removal(observed.tenant, frozenset(lost))
    return found


def plan_revocation(
    tenant: Manifest | None, observed: ObservedTenant, now: datetime, *, all_passes: bool = False
) -> Revocation:
    """`now` is a time before `observed.tenant_bindings` were read."""
    result = Revocation()
    needed = removals(tenant, observed)
    if tenant and observed.memberships is not None:
        delegation = delegate(tenant, None, observed, observed.namespaces, now)
        delegated = delegation.members
        result.next_end = min(delegation.ends, default=None)
    else:
        delegated = _still_delegated(tenant, observed)
    for name, namespace in _held(observed).items():
        removal = needed.get(name)
        abandoned = removal is not None and removal.reason != "member-removed"
        members = Members() if abandoned else observed.members(tenant, name)
        state = "abandoned" if abandoned else "suspended" if members.suspended else None

        # Step 2: the edits to our bindings, and to those that the tenant made.
        entitled = {} if abandoned else _entitled(tenant, observed, name, members, delegated)
        binding_actions = list(_narrow_our_bindings(observed, name, members, entitled))
        if removal:
            found = observed.tenant_bindings.get(name, ())
            binding_actions += [RemoveFromBinding(binding, removal) for binding in found]
            result.warnings += [_warning(binding, removal) for binding in found]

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
        notes = {} if abandoned else _notes(tenant, observed, name, members)
        patch = _namespace_patch(
            namespace, observed.tenant, notes, record if removal or binding_actions else None, state
        )
        if patch or binding_actions:
            result.actions += [RecordAccess(namespace, patch), *binding_actions]
    return result


def _was_searched(observed: ObservedTenant, name: str, removal: Removal, record: AccessRecord) -> bool:
    """Whether the tenant's own bindings were read while the guards already kept the removed from making more."""
    if removal.reason != "member-removed" and label(observed.namespaces[name], names.STATE_LABEL) != "abandoned":
        return False
    # Namespaces that were abandoned need no new search, unless other owners are about to get them.
    return name in observed.tenant_bindings or (removal.reason == "tenant-deleted" and not record.removal_started)


def _notes(tenant: Manifest | None, observed: ObservedTenant, name: str, members: Members) -> dict[str, str | None]:
    """The annotations by which the next removal or handover is judged."""
    listed = Members.of(tenant)
    owners = owners_annotation(listed) if listed.by_role.get("owner") else {}
    return {**given_roles_annotation(observed.given_roles(name), members), **owners}


def _held(observed: ObservedTenant) -> dict[str, Manifest]:
    """A namespace that is being given back keeps its team's own bindings, whatever becomes of the Tenant."""
    return {name: namespace for name, namespace in observed.namespaces.items() if not is_being_released(namespace)}


def is_handed_over(namespace: Manifest, tenant: Manifest, members: Members) -> bool:
    """Whether the namespace is left from another Tenant of this name, none of whose owners this one has."""
    if not last_owners(namespace) or shares_an_owner(namespace, members):
        return False
    if uid := annotation(namespace, names.TENANT_UID_ANNOTATION):
        return bool(uid != tenant["metadata"].get("uid"))
    return not tenant.get("status", {}).get("namespaces")  # release 0.1.0 recorded no UID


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


def _still_delegated(tenant: Manifest | None, observed: ObservedTenant) -> dict[str, Members]:
    """By namespace. If what owners wrote was not read, whoever is bound stays, unless an admin has removed them."""
    roles = {names.delegated_binding_name(role): role for role in ROLES[1:]}
    bound = [obj for obj in observed.objects.values() if obj["kind"] == ROLE_BINDINGS.kind]
    bound = [binding for binding in bound if binding["metadata"]["name"] in roles]
    bound = [binding for binding in bound if tenant and is_open(tenant, binding["metadata"]["namespace"])]
    if not (tenant and bound) or tenant["spec"].get("allow", {}).get("memberships") is False:
        return {}
    removed = just_removed(tenant, observed)
    found: dict[str, dict[str, list[Subject]]] = {}
    for binding in bound:
        _, namespace, name = key_of(binding)
        subjects = (Subject.from_manifest(subject, namespace) for subject in binding.get("subjects", ()))
        found.setdefault(namespace or "", {})[roles[name]] = [
            one for one in subjects if member_name(one) not in removed
        ]
    return {name: Members(by_role, bool(tenant["spec"].get("suspended"))) for name, by_role in found.items()}


def _entitled(
    tenant: Manifest | None, observed: ObservedTenant, namespace: str, members: Members, delegated: dict[str, Members]
) -> _Entitled:
    """Someone who is promoted keeps their old role here; provisioning moves them once they have the new one."""
    entitled = {}
    for name_of, bound in (
        (names.binding_name, members.bound()),
        (names.delegated_binding_name, delegated.get(namespace, Members()).bound()),
    ):
        stronger: set[Subject] = set()
        for role in ROLES:
            stronger = stronger | {subject.canonical for subject in bound.get(role, ())}
            entitled[name_of(role), cluster_role_name(role)] = stronger
    if namespace == observed.tenant:
        everyone = (one for group in (Members.anywhere(tenant), *delegated.values()) for one in group.everyone())
        entitled[names.SUMMARY_NAME, cluster_role_name(names.SUMMARY_ROLE)] = {one.canonical for one in everyone}
    return entitled


def _narrow_our_bindings(
    observed: ObservedTenant, namespace: str, members: Members, entitled: _Entitled
) -> Iterator[Revoke]:
    bound = members.bound()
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
    namespace: Manifest, tenant: str, notes: Mapping[str, str | None], record: AccessRecord | None, state: str | None
) -> Manifest:
    labels: dict[str, str | None] = {}
    annotations: dict[str, str | None] = {}
    if record or state:
        labels[names.TENANT_LABEL] = tenant  # the guards select by it
    if record:
        # Provisioning may never come to write the notes, and the next removal or handover is judged by them.
        annotations = {**dict.fromkeys(_RECORD_KEYS), **record.annotations(), **notes}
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
        "member-removed": "also bound a member who lost their role",
        "tenant-deleted": "also gave access, which ends with the tenant",
        "handed-over": "was left by the earlier owners, and does not pass to the new ones",
    }
    return f"RoleBinding {namespace}/{name[:253]} {whom[removal.reason]}"
