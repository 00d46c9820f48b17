"""Ways to ask what a report found."""

from tenancy.verification import Outcome, verify
from tests.support.waiting import eventually


def found(report, outcome=Outcome.BREACHED, check=""):
    return [f for f in report.findings if f.outcome is outcome and f.check.startswith(check)]


def blamed(report, outcome=Outcome.BREACHED, check=""):
    return {finding.object for finding in found(report, outcome, check)}


async def verified(client, *tenants, until=bool):
    """The first report that `until` is true of: the server's authorizer and admission lag behind its writes."""
    reports = []

    async def check():
        reports.append(await verify(client, *tenants))
        return until(reports[-1])

    try:
        await eventually(check, timeout=30)
    except TimeoutError:
        raise AssertionError("\n".join(map(str, [reports[-1], *reports[-1].failures[:10]]))) from None
    return reports[-1]
