"""Budgets and requests over time, for a chart."""

from collections.abc import Mapping
from typing import NamedTuple

from tenancy.api import gauges
from tenancy.api.budget import QUOTA_KEYS
from tenancy.views.prometheus import Prometheus, own_series, selector
from tenancy.views.span import Span


class Series(NamedTuple):
    """In cores, bytes or a count: the mean of each of the span's steps, or None where it has no sample."""

    resource: str
    budgeted: list[float | None]
    requested: list[float | None]


async def read_history(
    prometheus: Prometheus, span: Span, tenant: str | None, match: Mapping[str, str]
) -> list[Series]:
    """One tenant's, or the sum of all. A resource that is zero throughout is left out."""
    own = await own_series(prometheus, span, (gauges.TENANT_BUDGET, gauges.TENANT_USED), match)

    async def read(gauge: str) -> dict[str, dict[int, float]]:
        samples = selector(gauge, own, {} if tenant is None else {"tenant": tenant})
        # Where two replicas reported in one step, as in a failover, the larger counts.
        query = f"sum by (resource) (max by (tenant, resource) (avg_over_time({samples}[{span.step}s])))"
        return {labels.get("resource", ""): values for labels, values in await prometheus.over(query, span)}

    both = await read(gauges.TENANT_BUDGET), await read(gauges.TENANT_USED)
    present = {resource for found in both for resource, values in found.items() if any(values.values())}
    return [
        Series(resource, *([found.get(resource, {}).get(time) for time in span.step_ends()] for found in both))
        for resource in (*(key for key in QUOTA_KEYS if key in present), *sorted(present - QUOTA_KEYS.keys()))
    ]
