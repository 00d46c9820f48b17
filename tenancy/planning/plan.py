"""The whole plan for one tenant. The CLI, its dry runs and the controller all carry out what this returns.

The order is safe to stop at any action: access is taken away first; the ledger is written before any quota that it
decides; and in each namespace the limits hold before anyone is bound.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.model.metadata import annotation, key_of, label, terminating
from tenancy.api import names
from tenancy.api.budget import excess, spell
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import actions as act
from tenancy.planning import steps
from tenancy.planning.approvals import decision, with_approvals
from tenancy.planning.budget_split import BudgetSplit, split_budget
from tenancy.planning.expiry import spell_time, time_of
from tenancy.planning.grants import Grants, ended_annotation, just_removed
from tenancy.planning.hand_over import hand_over_patch, why_taken
from tenancy.planning.manifests import render_copies, why_not_copied
from tenancy.planning.member_removal import Revocation, plan_revocation
from tenancy.planning.membership import AccessRecord, given_roles
from tenancy.planning.namespace_life import (
    NamespaceRecord,
    is_marked_for_deletion,
    may_destroy,
    namespace_record,
    namespace_records,
    origin_in,
)
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import (
    is_audited,
    is_being_released,
    is_kept_binding,
    namespace_for,
    why_not_made,
    why_reserved,
)
from tenancy.planning.quotas import AT_HOME
from tenancy.planning.rendering import Rendering
from tenancy.planning.summary import render_summary

_TOGETHER = timedelta(minutes=1)
_LONGEST_WARNING = 1024  # one can quote what a tenant wrote


@dataclass
class Plan:
    observed: ObservedTenant
    revocation: Revocation
    """Comes first. One action that fails stops no other."""
    split: BudgetSplit | None = None
    """None if the plan only takes access away."""
    first_actions: list[act.Action] = field(default_factory=list)
    """Memberships that have ended, then the home namespace and its quota, which holds the ledger.

    If one fails, nothing after it is done.
    """
    namespace_actions: dict[str, list[act.Action]] = field(default_factory=dict)
    """If one fails, only the rest of its namespace is left undone."""
    objects: dict[str, list[Manifest]] = field(default_factory=dict)
    """What is wanted, by namespace: the Namespace, its main quota, and then the rest."""
    not_copied: list[str] = field(default_factory=list)
    tenant: Tenant | None = None
    """With its approvals as of now."""
    now: datetime | None = None
    grants: Grants = field(default_factory=Grants)
    notices: list[str] = field(default_factory=list)
    """What an admin should hear once."""
    needs_another_pass: bool = False
    ends: list[datetime] = field(default_factory=list)
    """Of approvals and of namespaces."""
    error: PlatformkitError | None = None
    """Why no more than taking access away could be planned."""

    @property
    def only_revokes(self) -> bool:
        """As when the Tenant is deleted, or cannot be provisioned."""
        return self.split is None

    @property
    def actions(self) -> list[act.Action]:
        by_namespace = (action for actions in self.namespace_actions.values() for action in actions)
        return [*self.revocation.actions, *self.first_actions, *by_namespace]

    @property
    def requeue_after(self) -> float | None:
        """Seconds until the next look. None if carrying this plan out leaves nothing to do."""
        if self.needs_another_pass or (self.split and not self.split.allocation.converged):
            return 0
        return self.revocation.requeue_after

    @property
    def next_change(self) -> datetime | None:
        """When something expires, so that the plan changes though the cluster does not."""
        return min(filter(None, [*self.ends, self.revocation.next_end]), default=None)

    @property
    def is_idle(self) -> bool:
        """Whether the cluster is already as planned."""
        return self.requeue_after is None and all(isinstance(action, act.Keep) for action in self.actions)

    def unmet_entries(self) -> tuple[list[str], list[str]]:
        """Why entries of `spec.namespaces` are refused, and why others wait."""
        if self.split is None:
            return [], []
        is_entry = [
            name for name in (*self.split.refused, *self.split.allocation.waiting) if names.SEPARATOR not in name
        ]
        refused = [self.split.refused[name] for name in is_entry if name in self.split.refused]
        waiting = self.split.allocation.waiting
        return refused, [f"{name} waits: {waiting[name]}" for name in is_entry if name not in self.split.refused]

    def warnings(self) -> list[str]:
        """What stays amiss once the plan is carried out."""
        if self.split is None:
            return []
        over = [
            f"{key} by {spell(key, amount)}"
            for key, amount in excess(self.observed.used(), self.split.budget).items()
            if "/" not in key  # GPUs of no tier, which only `lift: [gpu]` admits
        ]
        notes = [f"{self.observed.tenant} is over its budget in {', '.join(over)}; nothing is evicted"] if over else []
        notes += [f"{name} waits: {why}" for name, why in self.split.allocation.waiting.items()]
        notes += [f"{name} is refused: {why}" for name, why in self.split.refused.items()]
        notes += [f"{name}: {why}" for name, reasons in self.grants.left_out.items() for why in reasons]
        notes += [f"{self.observed.tenant}: {note}" for note in self.grants.off_boarded]
        notes += [
            f"{entry.name} is enforced all the same: audit mode is only for a namespace that was there before"
            for entry in (self.tenant.spec.namespaces if self.tenant else ())
            if entry.enforcement == "audit"
            and entry.name in self.objects
            and not is_audited(self.objects[entry.name][0])
        ]
        return [note[:_LONGEST_WARNING] for note in notes + self.not_copied]


def plan(
    tenant: Tenant,
    platform: Platform,
    observed: ObservedTenant,
    now: datetime,
    *,
    originals: Sequence[Manifest] = (),
    keeps_time: bool = False,
    all_passes: bool = False,
) -> Plan:
    """`originals` are copied to each namespace. Only a run that `keeps_time`, which is the controller's, deletes a
    namespace whose end has come, or gives access that has an end. `all_passes` plans all passes as one, for a dry run.

    Raises Refused if the tenant cannot be provisioned; `plan_revocation` alone still applies then.
    """
    if why := why_no_home(tenant, platform, observed, now):
        raise Refused(why)
    stored = tenant.to_manifest()
    revocation = plan_revocation(stored, observed, now, platform, all_passes=all_passes)
    handover = _end_what_earlier_owners_wrote(stored, observed, now)
    if not all_passes:
        handover += [*_hand_over(observed, tenant.name), *_take_back_unjudged(observed)]
    if any(removal.reason == "handed-over" for removal in revocation.pending.values()) or (handover and not all_passes):
        # New owners wait until the old are out, and the rest is planned from what these actions leave.
        return Plan(observed, revocation, first_actions=handover, needs_another_pass=bool(handover))
    tenant = with_approvals(tenant, observed.budget_requests, now)
    split = split_budget(tenant, platform, observed, now, all_passes=all_passes)
    result = Plan(observed, revocation, split, first_actions=handover, tenant=tenant, now=now)
    result.not_copied = [*filter(None, map(why_not_copied, originals))]
    records = _plan_namespaces(result, platform, originals, keeps_time=keeps_time, all_passes=all_passes)
    _plan_deletions(result, records, expire=keeps_time and not tenant.spec.suspended)
    result.first_actions += map(act.Delete, _oldest_ended(result, stored))
    ends = [decision(request, stored, now).ends for request in observed.budget_requests]
    ends += [record.expiry.next_change for record in records if record.expiry]
    result.ends = list(filter(None, ends))
    return result


def why_no_home(tenant: Tenant, platform: Platform, observed: ObservedTenant, now: datetime) -> str | None:
    """Why the tenant cannot have the namespace of its name, if it cannot."""
    stored = tenant.to_manifest()
    for name, record in namespace_records(stored, observed, now).items():
        if name == tenant.name and record.state == "Releasing":
            return f"its release has begun; finish it with `platformkit tenant release {tenant.name}`"
        if record.tie == "tenant-deleted" and record.state != "Releasing":
            return (
                f'namespace "{name}" is left from a tenant with other owners; adopt it to hand it over, '
                f"with {{name: {tenant.name}, adopt: true}} in spec.namespaces"
            )
    other = observed.other_namespaces.get(tenant.name)
    taken = why_taken(stored, observed, other, now) if other else None
    unwise = why_not_made(tenant.name, tenant, exists=observed.exists(tenant.name))
    return why_reserved(tenant.name, platform) or unwise or taken


def _plan_namespaces(
    result: Plan, platform: Platform, originals: Sequence[Manifest], *, keeps_time: bool, all_passes: bool
) -> list[NamespaceRecord]:
    tenant = result.tenant
    split = result.split
    assert tenant and split and result.now
    observed = result.observed
    revocation = result.revocation
    leaving = {name for name, namespace in observed.namespaces.items() if is_being_released(namespace)}
    namespaces = [name for name in dict.fromkeys([*split.slices, *observed.namespaces]) if name not in leaving]
    held = namespaces if all_passes else [name for name in namespaces if name in observed.namespaces]
    rendering = Rendering(
        tenant, platform, observed, result.now, namespaces, held, keeps_time=keeps_time, watches_services=keeps_time
    )
    records = list(rendering.records.values())
    result.grants = rendering.grants
    result.first_actions += map(act.Delete, result.grants.ended)
    result.needs_another_pass = bool(result.grants.ended)
    ended_note = _note_ended_memberships(result, tenant.to_manifest(), all_passes=all_passes)
    home_annotations = {names.MEMBERSHIPS_ENDED_ANNOTATION: ended_note}
    unbound = {key_of(action.binding) for action in revocation.actions if isinstance(action, act.DeleteBinding)}
    reported = {namespace_for(obj): obj.get("status", {}).get("namespace") for obj in observed.subnamespaces}
    is_ready = tenant.status.ready and tenant.status.observed_generation == tenant.metadata.generation
    # New namespaces inherit the list of removed members, so that a workload they left cannot bind them there.
    inherited = AccessRecord(removed=revocation.records.get(tenant.name, AccessRecord()).removed)
    for name, share in split.slices.items():
        if name in leaving or (name in observed.namespaces and not rendering.records[name].allows("provision")):
            continue
        if not all_passes and (taking := _hand_over(observed, name)):
            result.namespace_actions[name] = taking
            result.needs_another_pass = True
            continue
        record = revocation.records.get(name, inherited)
        if observed.other_namespaces.get(name) and observed.off_boarded and not all_passes:
            record = replace(record, removal_started=result.now)  # its team's own bindings may name them
            result.needs_another_pass = True
        objects = rendering.objects(name, share, record, split.allocation.ledger, home_annotations)
        if name in revocation.pending and (state := label(observed.namespaces[name], names.STATE_LABEL)):
            objects[0]["metadata"]["labels"].setdefault(names.STATE_LABEL, state)  # read-only until they are out
        if name == tenant.name:
            ends = {one.name: spell_time(one.expiry.time) for one in records if one.expiry and not one.request}
            objects.append(render_summary(tenant, platform, namespaces, ends))
        result.objects[name] = objects = objects + render_copies(tenant.name, name, originals)
        actions = result.namespace_actions[name] = []
        (result.first_actions if name == tenant.name else actions).extend(steps.claim(observed, objects))
        actions += steps.provision(observed, objects, unbound, confirm=not (is_ready and reported.get(name, True)))
    if rendering.has_unbound_members and any(isinstance(action, act.Bind) for action in result.actions):
        result.needs_another_pass = True  # to let them read their Tenant
    return records


def _hand_over(observed: ObservedTenant, name: str) -> list[act.Action]:
    """The first step, if the tenant may have this namespace and it is another tenant's. Removal does the rest."""
    other = observed.other_namespaces.get(name)
    holder = other and label(other, names.TENANT_LABEL)
    if not (other and holder) or holder == observed.tenant:
        return []
    patch = hand_over_patch(observed.tenant, other, origin_in(observed, name, adopts=True))
    return [act.HandOver(other, patch, observed.other_tenants.get(holder))]


def _take_back_unjudged(observed: ObservedTenant) -> Iterator[act.Action]:
    """A mark or an end that the guard admitted before it knew of the namespace, which a tool had made."""
    home = observed.namespaces.get(observed.tenant)
    known = ((home and annotation(home, names.SUBNAMESPACES_ANNOTATION)) or "").split(",")
    ledger = observed.ledger if observed.subnamespaces else {}
    for request in observed.subnamespaces if ledger else ():
        live = observed.namespaces.get(name := namespace_for(request))
        if live is None or name in ledger or request["metadata"]["name"] in known:
            continue
        made, asked = (time_of(obj["metadata"], "creationTimestamp") for obj in (live, request))
        if is_marked_for_deletion(request):
            yield act.Amend(request, {"metadata": {"annotations": {names.DELETE_MARK: None}}})
        # One that was made together with its Subnamespace, as by Argo CD, is no lasting namespace.
        elif made and asked and asked - made > _TOGETHER and "expires" in request.get("spec", {}):
            yield act.Amend(request, {"spec": {"expires": None}})


def _oldest_ended(result: Plan, tenant: Manifest) -> Iterator[Manifest]:
    """Memberships and requests that count no more are kept to be read, until they are about to fill their quota."""
    assert result.now
    memberships, requests = result.observed.memberships or [], result.observed.budget_requests
    states = result.grants.states
    ended = {
        "memberships": [one for one in memberships if states.get(key_of(one)[2], ("", ""))[1] == "Ended"],
        "budgetrequests": [one for one in requests if decision(one, tenant, result.now).state in ("Ended", "Denied")],
    }
    for (plural, found), everything in zip(ended.items(), (memberships, requests), strict=True):
        found = sorted(
            (one for one in found if not terminating(one)), key=lambda one: one["metadata"]["creationTimestamp"]
        )
        yield from found[: max(len(everything) - AT_HOME[plural] * 3 // 4, 0)]


def _note_ended_memberships(result: Plan, tenant: Manifest, *, all_passes: bool) -> str | None:
    """The home namespace's note that removed members' Memberships are deleted. An admin hears of those that remain."""
    observed = result.observed
    ended = result.grants.ended
    is_done = all_passes or not (ended or result.revocation.pending)
    note = ended_annotation(tenant, observed, is_done=is_done)
    others = [obj for obj in observed.memberships or () if obj not in ended]
    home = observed.namespaces.get(observed.tenant)
    if (
        is_done
        and others
        and home
        and just_removed(tenant, observed)
        and note != annotation(home, names.MEMBERSHIPS_ENDED_ANNOTATION)
    ):
        listed = ", ".join(f"{obj['spec']['subject']} ({obj['spec']['role']})" for obj in others)
        result.notices.append(f"a member was removed or demoted; review the Memberships that remain: {listed}")
    return note


def _end_what_earlier_owners_wrote(tenant: Manifest, observed: ObservedTenant, now: datetime) -> list[act.Action]:
    """Neither their Memberships nor their approvals pass to another team of the same name."""
    if namespace_record(tenant, observed, observed.tenant, now).tie != "handed-over":
        return []
    written = [
        *(observed.memberships or ()),
        *observed.budget_requests,
        *filter(is_kept_binding, observed.objects.values()),
    ]
    actions: list[act.Action] = [act.Delete(obj) for obj in written if not terminating(obj)]
    for request in observed.subnamespaces:
        if emptied := {f"{role}s": list[str]() for role, texts in given_roles(request, None).items() if texts}:
            actions.append(act.Amend(request, {"spec": emptied}))
    return actions


def _plan_deletions(result: Plan, records: list[NamespaceRecord], *, expire: bool) -> None:
    assert result.split
    actions = result.namespace_actions
    for name, subnamespace in result.split.marked_for_deletion.items():
        if not (name in result.observed.namespaces or name in result.split.slices or terminating(subnamespace)):
            actions[name] = [act.Delete(subnamespace)]
    for record in (one for one in records if one.live):
        assert record.live
        if may_destroy(record, "mark"):
            if not terminating(record.live) or result.observed.within(record.name, ROLE_BINDINGS):
                actions[record.name] = [act.DeleteNamespace(record.live, record.request)]
        elif expire and may_destroy(record, "expiry"):
            result.needs_another_pass = True
            if record.request:  # under its resourceVersion, so that an extension at the last moment wins
                mark = {"metadata": {"annotations": {names.DELETE_MARK: record.name}}}
                actions[record.name] = [act.Amend(record.request, mark)]
            else:
                actions[record.name] = [act.DeleteNamespace(record.live, None)]
