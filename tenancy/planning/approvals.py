"""What approved BudgetRequests add to a tenant's budget, now."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import ValidationError

from platformkit.model import Manifest
from platformkit.model.metadata import terminating
from platformkit.model.resource import describe
from tenancy.api.budget import Amounts, Budget, excess, nonzero, total
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant, Totals
from tenancy.planning.expiry import EARLIER_TENANT, predates, spell_time, time_of


@dataclass(frozen=True)
class Decision:
    state: Literal["Pending", "Approved", "Denied", "Ended", "Refused"]
    message: str = ""
    amounts: Amounts = field(default_factory=dict)
    """What it adds now."""
    ends: datetime | None = None


def decision(request: Manifest, tenant: Manifest, now: datetime) -> Decision:
    status = request.get("status", {})
    approved = status.get("approved")
    end = min(filter(None, (time_of(request["spec"]), time_of(approved or {}))), default=None)
    if terminating(request):
        return Decision("Ended", "it is being deleted")
    if predates(request, tenant):
        return Decision("Ended", EARLIER_TENANT)
    if "denied" in status:
        return Decision("Denied", status["denied"].get("reason", ""))
    if end and end <= now:
        return Decision("Ended", f"it ended at {spell_time(end)}")
    try:
        amounts = nonzero(Budget.from_manifest((approved or request["spec"])["budget"]).amounts())
    except ValidationError as error:
        return Decision("Refused", describe(error))
    if not approved:
        return Decision("Pending", "it waits for an admin", ends=end)
    return Decision("Approved", f"until {spell_time(end)}" if end else "", amounts, end)


def with_approvals(tenant: Tenant, requests: list[Manifest], now: datetime) -> Tenant:
    """With `status.approved` as the requests have it, which `Platform.budget_of` adds to the budget."""
    if not (requests or tenant.status.approved):
        return tenant
    stored = tenant.to_manifest()
    added = total(decision(request, stored, now).amounts for request in requests)
    status = tenant.status.model_copy(update={"approved": Totals.of(added) if added else None})
    return tenant.model_copy(update={"status": status})


def increases(tenant: Tenant, platform: Platform, requests: list[Manifest], now: datetime) -> dict[str, Amounts]:
    """What approvals add to the budget for each namespace that they name."""
    stored = tenant.to_manifest() if requests else {}
    named: dict[str, list[Manifest]] = {}
    for request in requests:
        if (name := request["spec"].get("namespace")) and decision(request, stored, now).amounts:
            named.setdefault(name, []).append(request)
    found = {}
    for name, approved in named.items():
        more, less = (platform.budget_of(with_approvals(tenant, some, now)) for some in (approved, []))
        found[name] = {key: amount for key, amount in excess(more, less).items() if key != "namespaces"}
    return found
