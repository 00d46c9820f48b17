"""An owner asks for more budget, and an admin decides."""

from typing import Annotated

from pydantic import Field, field_validator

from platformkit.api.parameters import PAGE_SIZE, After, Caller, Limit, Name
from platformkit.api.schemas import Body, Page, cut
from platformkit.api.versions import Version
from platformkit.client import Conflict, NotFound
from platformkit.errors import InputError
from platformkit.gateway import Session
from platformkit.model import ChangeSet
from tenancy import BudgetRequest, BudgetRequestView
from tenancy.api.budget_request import BudgetRequestSpec
from tenancy.operations.budget_requests import RequestState


class BudgetRequestPage(Page[BudgetRequestView]): ...


class NewBudgetRequest(Body):
    name: Name
    spec: BudgetRequestSpec

    @field_validator("spec")
    @classmethod
    def _asks_for_something(cls, spec: BudgetRequestSpec) -> BudgetRequestSpec:
        if not any(spec.budget.amounts().values()):
            raise InputError("the request asks for nothing; name an increase, such as 4 for cpu")
        return spec


class BudgetApproval(Body):
    version: Version
    """Of the request that the admin was shown."""


class BudgetDenial(BudgetApproval):
    reason: Annotated[str, Field(max_length=1000)] = ""


async def list_budget_requests(
    session: Caller,
    tenant: Name | None = None,
    state: RequestState | None = None,
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> BudgetRequestPage:
    """One tenant's, or for an admin all. Those that wait for an answer come first."""
    found = [one for one in await session.list_budget_requests(tenant) if state in (None, one.state)]
    items, cursor = cut(found, lambda one: (str(one.state != "Pending"), one.tenant, one.name), limit, after)
    return BudgetRequestPage(items=items, next=cursor)


async def request_budget(session: Caller, tenant: Name, body: NewBudgetRequest) -> ChangeSet:
    """For an owner. It does not wait for an admin's answer."""
    return await session.request_budget(BudgetRequest.new(body.name, namespace=tenant, spec=body.spec))


async def approve_budget(session: Caller, tenant: Name, name: Name, body: BudgetApproval) -> ChangeSet:
    """For an admin. It answers once the quotas have risen."""
    request = await _shown(session, tenant, name, body.version)
    if request.state == "Denied" and request.version != body.version:
        raise Conflict(409, "Conflict", f'"{name}" was denied since you were shown it; look at it again')
    return await session.approve_budget(request)


async def deny_budget(session: Caller, tenant: Name, name: Name, body: BudgetDenial) -> ChangeSet:
    """For an admin. It also takes an approval back."""
    return await session.deny_budget(await _shown(session, tenant, name, body.version), reason=body.reason)


async def _shown(session: Session, tenant: str, name: str, version: str) -> BudgetRequestView:
    """A request's spec cannot be changed, so its UID stands for all that was asked."""
    for request in await session.list_budget_requests(tenant):
        if request.name == name and version.startswith(request.uid):
            return request
        if request.name == name:
            raise Conflict(409, "Conflict", f'"{name}" is not the request that you were shown; look at it again')
    raise NotFound(404, "NotFound", f'tenant "{tenant}" has no budget request "{name}"; list them again')
