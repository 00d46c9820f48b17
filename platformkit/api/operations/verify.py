"""`platformkit verify`, without the network."""

from typing import Literal

from pydantic import Field

import tenancy
from platformkit.api.parameters import Caller, Name
from platformkit.api.schemas import Body, View
from platformkit.gateway.acting import acting, reporting
from platformkit.gateway.caller import require
from tenancy.verification import Outcome

MOST_FINDINGS = 1000
_Outcome = Literal["breached", "unknown", "opened", "lifted", "holds"]


class Verification(Body):
    tenants: list[Name] = Field(default_factory=list, max_length=1000)
    """By default, all."""


class VerifyFinding(View):
    check: str
    outcome: _Outcome
    message: str
    tenants: list[str]
    """Whom it is about; empty means all."""
    namespace: str | None
    object: str | None
    fix: str | None
    reaches: str | None
    """Where a grant leads: another tenant, (system) or (cluster)."""


class Benchmark(View):
    name: str
    title: str
    outcome: _Outcome


class VerifyReport(View):
    outcome: _Outcome
    summary: str
    tenants: list[str]
    counts: dict[str, int]
    """Of all checks, by outcome."""
    findings: list[VerifyFinding]
    """Those that do not simply hold: worst first, and at most 1,000."""
    matrix: dict[str, dict[str, str]]
    """What each tenant reaches in each place: home, no, shared, -, opened, lifted, unknown or breached."""
    benchmarks: list[Benchmark]
    blind_spots: list[str]


async def verify_isolation(session: Caller, body: Verification) -> VerifyReport:
    """For an admin: check on the live cluster that tenants are isolated. It changes nothing and starts no pod."""
    with acting(session, "verify", tenancy.Tenant) as client, reporting(session):
        await require(client, "list", tenancy.Tenant.resource_kind)
        report = await tenancy.verify(client, *body.tenants)
    shown = [finding.to_dict() for finding in report.findings if finding.outcome is not Outcome.HOLDS][:MOST_FINDINGS]
    extra = {"summary": report.summary, "matrix": report.matrix(), "findings": shown}
    return VerifyReport.model_validate(report.to_dict() | extra)
