"""Usage, from Prometheus, and capacity."""

import re
import time
from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple

from fastapi import Query
from pydantic import Field

from platformkit.api.parameters import Caller, History, Name
from platformkit.api.prometheus import connected
from platformkit.api.schemas import View
from platformkit.client import Forbidden
from platformkit.errors import InputError
from platformkit.gateway import Session
from platformkit.gateway.acting import acting, reporting
from platformkit.gateway.caller import require
from platformkit.gateway.visible import looking
from platformkit.model.kinds import QUOTAS
from tenancy import Tenant
from tenancy.views.capacity import read_capacity
from tenancy.views.history import read_history
from tenancy.views.span import Span
from tenancy.views.usage import read_usage

MOST_HOURS = 366 * 24
_STEP_MINUTES = 5
_POINTS = 120


class Period(View):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    hours: float


class UsageRow(View):
    tenant: str | None = None
    namespace: str | None = None
    label: str | None = None
    resource: str
    unit: Literal["core-hours", "GiB-hours", "hours"]
    budgeted: float
    requested: float
    reported_hours: float


class Usage(Period):
    by: str
    rows: list[UsageRow]
    gap_hours: float
    gaps: list[Period]
    """When Prometheus has no data. Nothing is counted for these."""
    warnings: list[str]


class Series(View):
    """In cores, bytes or a count. There is a value for each of `times`, and null where Prometheus has none."""

    resource: str
    budgeted: list[float | None]
    requested: list[float | None]


class UsageHistory(View):
    times: list[int]
    """The end of each step, in Unix seconds."""
    series: list[Series]


class NodeCounts(View):
    schedulable: int
    unschedulable: dict[str, int]
    """By reason."""


class ResourceCapacity(View):
    """In cores, bytes or a count."""

    resource: str
    offered: float | None
    """Null for what nodes do not provide, such as volumes."""
    budgeted: float
    requested: float


class Capacity(View):
    nodes: NodeCounts
    tenants: int
    resources: list[ResourceCapacity]
    warnings: list[str]


class _Scope(NamedTuple):
    """How much of the history a user may see."""

    since: float = 0
    namespaces: set[str] | None = None


async def get_usage(
    session: Caller,
    prometheus: History,
    tenant: Name | None = None,
    month: Annotated[str | None, Query(pattern="^[0-9]{4}-[0-9]{2}$", description="By default, this one.")] = None,
    start: Annotated[str | None, Query(alias="from", max_length=40, description="Such as 2026-11-01.")] = None,
    end: Annotated[str | None, Query(alias="to", max_length=40, description="By default, now.")] = None,
    by: Annotated[str, Query(pattern="^(tenant|namespace|label:[!-~]+)$", max_length=330)] = "tenant",
) -> Usage:
    """Budgeted and requested hours: one tenant's for its members, or for an admin all."""
    try:
        span = Span.of(month, start, end, _STEP_MINUTES, datetime.now(UTC))
    except InputError as error:
        raise InputError(re.sub(r"--(month|from|to)\b", r"`\1`", str(error))) from None
    if span.hours > MOST_HOURS:
        raise InputError(f"the span is longer than {MOST_HOURS // 24} days, which is the limit; ask for it in parts")
    scope = await _scope(session, tenant, admins_only=by.startswith("label:"))
    with reporting(session):
        async with connected(prometheus) as source:
            match = prometheus.match if prometheus else {}
            report = await read_usage(source, _since(span, scope.since), by, tenant=tenant, match=match)
    usage = Usage.model_validate(report.to_dict())
    if scope.namespaces is not None:
        usage.rows = [row for row in usage.rows if row.namespace is None or row.namespace in scope.namespaces]
    return usage


async def get_history(
    session: Caller,
    prometheus: History,
    tenant: Name | None = None,
    hours: Annotated[int, Query(ge=1, le=MOST_HOURS, description="How far back.")] = 24,
) -> UsageHistory:
    """Budget and requests over time, for a chart: one tenant's for its members, or for an admin the sum of all."""
    scope = await _scope(session, tenant)
    step = max(hours * 3600 // _POINTS, 60)
    end = int(time.time()) // step * step
    span = _since(Span(end - hours * 3600, end, step), scope.since)
    with reporting(session):
        async with connected(prometheus) as source:
            found = (
                await read_history(source, span, tenant, prometheus.match if prometheus else {}) if span.hours else []
            )
    return UsageHistory(times=list(span.step_ends()), series=[Series(**series._asdict()) for series in found])


async def get_capacity(session: Caller) -> Capacity:
    """For an admin: all tenants' budgets and requests, beside what the nodes offer."""
    with acting(session, "report", "Node") as client:
        await require(client, "list", Tenant.resource_kind)
        return Capacity.model_validate((await read_capacity(client)).to_dict())


async def _scope(session: Session, tenant: str | None, *, admins_only: bool = False) -> _Scope:
    """Prometheus knows no users, so the API server is asked whether this one may read the same figures live."""
    with acting(session, "report", Tenant, tenant) as client:
        if await client.may("list", Tenant):
            return _Scope()
        if tenant is None or admins_only:
            raise Forbidden(403, "Forbidden", "only an admin sees all tenants' use, or groups it by label; name yours")
        await require(client, "list", QUOTAS, namespace=tenant)
    async with looking(session, "get", "Tenant", tenant) as visible:
        access = visible.tenant(tenant)
        created = visible.created(access)
    # What lies before is the history of another tenant that had this name.
    since = datetime.fromisoformat(created).timestamp() if created else time.time()
    return _Scope(since, None if access.role == "owner" else {namespace.name for namespace in access.namespaces})


def _since(span: Span, since: float) -> Span:
    first_whole_step = -int(-since // span.step) * span.step
    return Span(min(max(span.start, first_whole_step), span.end), span.end, span.step)
