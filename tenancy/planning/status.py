"""What the status of a Tenant and of its Subnamespaces should say once a plan has been carried out."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest
from platformkit.model.internal import State, set_state
from tenancy.api.subnamespace import SubnamespaceStatus
from tenancy.api.tenant import Granted, TenantStatus, Used
from tenancy.planning.ownership import namespace_for
from tenancy.planning.plan import Plan

DELETING = "Deleting"
PROVISIONING = "Provisioning"
_MOST_NAMED = 5


class Readiness(NamedTuple):
    state: State
    reason: str
    message: str = ""


@dataclass
class Result:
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
            return Refused(f"access has not ended: {_some(self.blocked)}")
        return self.plan.error or next(iter(self.errors.values()), None)

    @property
    def is_finished(self) -> bool:
        return not (self.stale or self.waiting) and self.plan.requeue_after is None


def tenant_readiness(result: Result, *, suspended: bool) -> Readiness:
    plan = result.plan
    name = plan.observed.tenant
    if error := result.error:
        if result.blocked:
            return Readiness("Reconciling", "RemovalBlocked", str(error))
        if isinstance(error, Refused) or error is plan.error:
            return Readiness("Stalled", "Refused", str(error))
        return Readiness("Reconciling", "Failed", str(error))
    if plan.revocation.pending:
        return Readiness("Reconciling", "Removing", f"taking access away in {_some([*plan.revocation.pending])}")
    if plan.split is None:
        return Readiness("Reconciling", DELETING, "access has ended; a finalizer holds the Tenant")
    if not result.is_finished:
        what = _some([*result.waiting.values()]) or "the quotas to follow the budget"
        return Readiness("Reconciling", PROVISIONING, f"waiting for {what}")
    if plan.observed.is_terminating(name):
        message = f'namespace "{name}" is being deleted; it can be made again once it is gone'
        return Readiness("Reconciling", "Terminating", message)
    notes = [*plan.not_copied, *result.not_copied]
    if suspended:
        return Readiness("Ready", "Suspended", _some(["read-only, and no new pod starts", *notes]))
    return Readiness("Ready", "Provisioned", _some(notes))


def update_tenant_status(status: TenantStatus, result: Result, readiness: Readiness, *, with_use: bool) -> None:
    plan = result.plan
    if plan.split and result.is_finished and not result.error:
        status.namespaces = sorted({*plan.observed.namespaces, *plan.objects})
        status.budget = Granted.of(plan.split.budget)
        if with_use:
            status.used = Used.of(plan.observed.used() | {"namespaces": Fraction(len(status.namespaces))})
    set_state(status, *readiness)


def subnamespace_status(subnamespace: Manifest, result: Result) -> SubnamespaceStatus | None:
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
        set_state(status, "Ready", "Provisioned", "")
    return status


def _some(notes: list[str]) -> str:
    more = [f"and {len(notes) - _MOST_NAMED} more"] if len(notes) > _MOST_NAMED else []
    return "; ".join(notes[:_MOST_NAMED] + more)
