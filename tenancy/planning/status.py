"""What the status of a Tenant and of what it wrote should say once a plan has been carried out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from platformkit.errors import PlatformkitError, Refused, some
from platformkit.model import Manifest, Status
from platformkit.model.status import State, ready_condition, set_state
from tenancy.api.membership import MembershipStatus
from tenancy.api.subnamespace import SubnamespaceStatus
from tenancy.api.tenant import Granted, TenantStatus, Used
from tenancy.planning.approvals import decision
from tenancy.planning.expiry import expiry_of
from tenancy.planning.ownership import is_audited, namespace_for
from tenancy.planning.plan import Plan

DELETING = "Deleting"
PROVISIONING = "Provisioning"
EXPIRING = "Expiring"
_REQUEST_STATES: dict[str, State] = {"Approved": "Ready", "Pending": "Reconciling"}


class Readiness(NamedTuple):
    state: State
    reason: str
    message: str = ""


@dataclass
class PassResult:
    """What came of carrying out a plan."""

    plan: Plan
    blocked: list[str] = field(default_factory=list)
    """Access that could not be ended, and why."""
    errors: dict[str, PlatformkitError] = field(default_factory=dict)
    """By namespace."""
    waiting: dict[str, str] = field(default_factory=dict)
    """What each namespace waits for."""
    not_copied: list[str] = field(default_factory=list)
    stale: bool = False
    """Whether the cluster changed since it was read, so that a new plan is needed."""

    @property
    def error(self) -> PlatformkitError | None:
        if self.blocked:
            return Refused(f"access has not ended: {_joined(self.blocked)}")
        return self.plan.error or next(iter(self.errors.values()), None)

    @property
    def is_finished(self) -> bool:
        return not (self.stale or self.waiting) and self.plan.requeue_after is None


def tenant_readiness(result: PassResult, *, suspended: bool) -> Readiness:
    plan = result.plan
    name = plan.observed.tenant
    if error := result.error:
        if result.blocked:
            return Readiness("Reconciling", "RemovalBlocked", str(error))
        if isinstance(error, Refused) or error is plan.error:
            return Readiness("Stalled", "Refused", str(error))
        return Readiness("Reconciling", "Failed", str(error))
    if plan.revocation.pending:
        return Readiness("Reconciling", "Removing", f"taking access away in {_joined([*plan.revocation.pending])}")
    if plan.only_revokes and plan.needs_another_pass:
        return Readiness("Reconciling", "Removing", "ending what the earlier owners granted")
    if plan.only_revokes:
        return Readiness("Reconciling", DELETING, "access has ended; a finalizer holds the Tenant")
    if not result.is_finished:
        what = _joined([*result.waiting.values()]) or "the quotas to follow the budget"
        return Readiness("Reconciling", PROVISIONING, f"waiting for {what}")
    if plan.observed.is_terminating(name):
        message = f'namespace "{name}" is being deleted; it can be made again once it is gone'
        return Readiness("Reconciling", "Terminating", message)
    refused, waiting = plan.unmet_entries()
    if refused or waiting:
        return Readiness("Stalled", "Refused" if refused else "Waiting", _joined(refused + waiting))
    notes = [*plan.grants.off_boarded, *plan.not_copied, *result.not_copied]
    if audited := [name for name, objects in plan.objects.items() if is_audited(objects[0])]:
        notes.insert(0, f"not enforced in {some(audited)}")
    if suspended:
        return Readiness("Ready", "Suspended", _joined(["read-only, and no new pod starts", *notes]))
    return Readiness("Ready", "Audit" if audited else "Provisioned", _joined(notes))


def update_tenant_status(status: TenantStatus, result: PassResult, readiness: Readiness, *, with_use: bool) -> None:
    plan = result.plan
    if plan.split and result.is_finished and not result.error:
        status.namespaces = sorted({*plan.observed.namespaces, *plan.objects})
        status.budget = Granted.of(plan.split.budget)
        status.approved = plan.tenant.status.approved if plan.tenant else None
        if with_use:
            status.used = Used.of(plan.observed.used() | {"namespaces": Fraction(len(status.namespaces))})
    set_state(status, *readiness)


def written_statuses(stored: Manifest, result: PassResult) -> Iterator[tuple[Manifest, Status, Status]]:
    """Each object that the tenant wrote, with its status as it is and as it should be."""
    plan = result.plan
    for request in plan.observed.subnamespaces:
        if after := subnamespace_status(request, result):
            yield request, SubnamespaceStatus.from_manifest(request.get("status", {})), after
    if not (plan.now and result.is_finished) or result.errors:
        return
    for membership in plan.observed.memberships or ():
        if state := plan.grants.states.get(membership["metadata"]["name"]):
            before = MembershipStatus.from_manifest(membership.get("status", {}))
            status = before.model_copy(deep=True)
            live = {name: namespace["metadata"]["uid"] for name, namespace in plan.observed.namespaces.items()}
            uids = live | before.opened
            status.opened = {name: uids[name] for name in membership["spec"].get("namespaces", ()) if name in uids}
            set_state(status, *state)
            yield membership, before, status
    for request in plan.observed.budget_requests:
        found = decision(request, stored, plan.now)
        # The rest of its status is the admin's.
        ours = {key: value for key, value in request.get("status", {}).items() if key not in ("approved", "denied")}
        decided = Status.from_manifest(ours)
        set_state(decided, _REQUEST_STATES.get(found.state, "Stalled"), found.state, found.message)
        yield request, Status.from_manifest(ours), decided


def subnamespace_status(subnamespace: Manifest, result: PassResult) -> SubnamespaceStatus | None:
    """None while it is too early to say."""
    plan = result.plan
    name = namespace_for(subnamespace)
    if plan.split is None or not plan.split.allocation.converged or name in result.waiting:
        return None
    if plan.observed.tenant in result.errors or result.stale:
        return None
    status = SubnamespaceStatus.from_manifest(subnamespace.get("status", {}))
    if error := result.errors.get(name):
        set_state(status, "Reconciling", "Failed", str(error))
        return status
    entry = plan.split.allocation.ledger.get(name)
    status.namespace = name if name in plan.observed.namespaces else None
    status.budget = Granted.of(entry.grant) if entry else None
    if name in plan.split.marked_for_deletion:
        set_state(status, "Reconciling", DELETING, f'namespace "{name}" is being deleted')
    elif name in plan.split.refused:
        set_state(status, "Stalled", "Refused", plan.split.refused[name])
    elif name in plan.split.allocation.waiting:
        set_state(status, "Reconciling", "Waiting", plan.split.allocation.waiting[name])
    else:
        expiry = plan.now and expiry_of(subnamespace, plan.observed.namespaces.get(name), plan.now)
        notes = [*([str(expiry)] if expiry else []), *plan.grants.left_out.get(name, ())]
        set_state(status, "Ready", EXPIRING if expiry else "Provisioned", _joined(notes))
    return status


def state_of(obj: Manifest) -> tuple[str, str]:
    """What the status of one of our objects says of its present spec."""
    if ready := ready_condition(obj):
        not_ready = ready.reason if ready.reason in ("Waiting", "Refused", "Ended") else "Pending"
        return "Ready" if ready.status == "True" else not_ready, ready.message
    return "Pending", "no one has acted on it yet; run the controller, or `platformkit install`"


def _joined(notes: list[str]) -> str:
    return some(notes, separator="; ")
