"""Reports, each of which sends many requests: usage, capacity, `check` for pasted manifests, and `verify`."""

import asyncio
import time
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from fastapi import Query
from pydantic import Field

import tenancy
from platformkit.api.parameters import Caller, History, Label, Name
from platformkit.api.prometheus import connected
from platformkit.api.schemas import Body, View
from platformkit.client import Forbidden
from platformkit.errors import InputError
from platformkit.files.documents import documents_of
from platformkit.files.syntax import Source
from platformkit.gateway import Session
from platformkit.gateway.session import as_user, report_slot, visible_to
from platformkit.webservice.room import MAKERS
from tenancy import Tenant
from tenancy.checking.manifests import check_manifests as judge
from tenancy.checking.report import CheckReport
from tenancy.reconcile.rights import SEE_ALL_TENANTS, SEE_BUDGET, VERIFY
from tenancy.verification import Outcome
from tenancy.views.capacity import Capacity, read_capacity
from tenancy.views.span import Span
from tenancy.views.usage import Series, UsageReport, read_history, read_usage

MOST_HOURS = 366 * 24
_STEP_MINUTES = 5
_POINTS = 120


class UsageHistory(View):
    times: list[int]
    """The end of each step, in Unix seconds."""
    series: list[Series]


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
) -> UsageReport:
    """Budgeted and requested hours: one tenant's for its members, or for an admin all."""
    span = Span.of(month, start, end, _STEP_MINUTES, datetime.now(UTC))
    if span.hours > MOST_HOURS:
        raise InputError(f"the span is longer than {MOST_HOURS // 24} days, which is the limit; ask for it in parts")
    scope = await _scope(session, tenant, admins_only=by.startswith("label:"))
    with report_slot(session):
        async with connected(prometheus) as source:
            match = prometheus.match if prometheus else {}
            usage = await read_usage(source, _since(span, scope.since), by, tenant=tenant, match=match)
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
    with report_slot(session):
        async with connected(prometheus) as source:
            found = (
                await read_history(source, span, tenant, prometheus.match if prometheus else {}) if span.hours else []
            )
    return UsageHistory(times=list(span.step_ends()), series=found)


async def get_capacity(session: Caller) -> Capacity:
    """For an admin: all tenants' budgets and requests, beside what the nodes offer."""
    with as_user(session, "report", "Node") as client:
        await SEE_ALL_TENANTS.require(client)
        return await read_capacity(client)


async def _scope(session: Session, tenant: str | None, *, admins_only: bool = False) -> _Scope:
    """Prometheus knows no users, so the API server is asked whether this one may read the same figures live."""
    with as_user(session, "report", Tenant, tenant) as client:
        if await SEE_ALL_TENANTS.held(client):
            return _Scope()
        if tenant is None or admins_only:
            raise Forbidden(403, "Forbidden", "only an admin sees all tenants' use, or groups it by label; name yours")
        await SEE_BUDGET.require(client, namespace=tenant)
    async with visible_to(session, "get", "Tenant", tenant) as visible:
        access = await visible.tenant(tenant)
        created = visible.directory.created(tenant)
    # What lies before is the history of another tenant that had this name.
    since = datetime.fromisoformat(created).timestamp() if created else time.time()
    return _Scope(since, None if access.role == "owner" else {namespace.name for namespace in access.namespaces})


def _since(span: Span, since: float) -> Span:
    first_whole_step = -int(-since // span.step) * span.step
    return Span(min(max(span.start, first_whole_step), span.end), span.end, span.step)


MOST_OBJECTS = 200


class Manifests(Body):
    manifests: str
    """YAML or JSON, as in a file."""


async def check_manifests(session: Caller, namespace: Label, body: Manifests) -> CheckReport:
    """All that the namespace would refuse, with the fixes. It changes nothing."""
    with as_user(session, "check", None, None, namespace) as client, report_slot(session):
        await SEE_BUDGET.require(client, namespace=namespace)
        source = Source("manifests", body.manifests.encode(errors="replace"), repeats=True)
        documents = await asyncio.to_thread(documents_of, [source])
        if len(documents) > MOST_OBJECTS:
            raise InputError(f"these are more than {MOST_OBJECTS} objects, which is the limit; use `platformkit check`")
        return await judge(client, documents, namespace, MAKERS)


MOST_FINDINGS = 1000


class Verification(Body):
    tenants: list[Name] = Field(default_factory=list, max_length=1000)
    """By default, all."""


async def verify_isolation(session: Caller, body: Verification) -> tenancy.Report:
    """For an admin: check on the live cluster that tenants are isolated. It changes nothing and starts no pod.

    `findings` has those that do not simply hold: worst first, and at most 1,000.
    """
    with as_user(session, "verify", tenancy.Tenant) as client, report_slot(session):
        await SEE_ALL_TENANTS.require(client)
        await VERIFY.require(client)
        report = await tenancy.verify(client, *body.tenants)
    report.findings = tuple(one for one in report.findings if one.outcome is not Outcome.HOLDS)[:MOST_FINDINGS]
    return report
