"""Budgeted and requested hours, from the history of the controller's gauges.

Time is cut into steps. A step counts with the mean of the samples that were taken in it, and a step without one is a
gap: Prometheus's own lookback, which would carry a sample five minutes on, is never used. Where two replicas
reported in one step, as in a failover, the larger counts. Prometheus does the sums, a day at a time.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Literal

from pydantic import Field

from platformkit.client.retries import each
from platformkit.errors import InputError
from platformkit.model.results import Result
from tenancy.api import gauges
from tenancy.api.budget import GPUS, QUOTA_KEYS, SIZES
from tenancy.views.prometheus import Labels, Match, Prometheus, own_series, selector
from tenancy.views.span import Period, Span

_STEPS_IN_A_SEARCH = 2016  # far below the 11,000 points that Prometheus allows
_STEPS_IN_A_SUM = 288  # with 20,000 series, a tenth of the samples that Prometheus lets one query hold
_QUERIES_AT_ONCE = 3
_LABEL = "label:"
_Owner = tuple[str, ...]


class UsageRow(Result):
    """Of a tenant; of a tenant's namespace; or of a label's value, which is empty for tenants without it."""

    tenant: str | None = None
    namespace: str | None = None
    label: str | None = None
    resource: str
    unit: Literal["core-hours", "GiB-hours", "hours"]
    budgeted: float
    requested: float
    idle: float | None = None
    """Of a GPU tier: the budgeted hours that were not requested. Spare GPUs have rows of their own."""
    reported_hours: float
    """For how long its owner was reported at all."""


class UsageReport(Period):
    step_seconds: int
    by: str
    columns: tuple[str, ...] = Field(exclude=True)
    """The fields that say whose a row is."""
    rows: list[UsageRow]
    gap_hours: float
    gaps: list[Period]
    """When no tenant was reported. Nothing is counted for these."""
    warnings: list[str]


class _Queries:
    """PromQL for one step, to be evaluated at its end."""

    def __init__(self, by: str, step: int, match: Match, tenant: str | None) -> None:
        self.columns: tuple[str, ...] = ("tenant",)
        self.owner_labels: tuple[str, ...] = ("tenant",)
        self._series = "tenant, resource"
        self._match = match
        self._only = {} if tenant is None else {"tenant": tenant}
        # The offset puts a sample that was taken exactly between two steps into the later one.
        self._window = f"[{step}s] offset 1ms"
        self._key = None
        budget = gauges.TENANT_BUDGET
        used = gauges.TENANT_USED
        if by == "namespace":
            self.columns = ("tenant", "namespace")
            self.owner_labels = ("tenant", gauges.NAMESPACE_LABEL)
            self._series += f", {gauges.NAMESPACE_LABEL}"
            budget = gauges.NAMESPACE_BUDGET
            used = gauges.NAMESPACE_USED
        elif by.startswith(_LABEL) and by != _LABEL:
            self.columns = ("label",)
            self.owner_labels = ("value",)
            self._key = by.removeprefix(_LABEL)
        elif by != "tenant":
            raise InputError(f"{by[:80]!r} is not a grouping; write tenant, namespace or label:KEY", flag="--by")
        self.gauges = [budget, used, *([gauges.TENANT_LABEL] if self._key else [])]
        cpu = {"resource": "cpu"}
        self.anyone_reported = f"count(count_over_time({selector(budget, match, cpu)}{self._window}))"
        self.reported = self._by_owner("group", budget, cpu)
        self.budgeted = self._by_owner("sum", budget, {})
        self.requested = self._by_owner("sum", used, {})

    def _by_owner(self, operator: str, gauge: str, match: Mapping[str, str]) -> str:
        samples = selector(gauge, self._match, self._only, match) + self._window
        amounts = f"max by ({self._series}) (avg_over_time({samples}))"
        if self._key:
            samples = selector(gauges.TENANT_LABEL, self._match, self._only, {"key": self._key}) + self._window
            # In the step in which a label changed, one value gets all of it: the one with the most samples.
            seen = f"sum by (tenant, value) (count_over_time({samples}))"
            value = f"group by (tenant, value) (topk by (tenant) (1, {seen}))"
            amounts = f"({amounts} * on (tenant) group_left (value) {value}) or on ({self._series}) {amounts}"
        return f"{operator} by ({', '.join(self.owner_labels)}, resource) ({amounts})"

    def owner(self, labels: Labels) -> _Owner:
        return tuple(labels.get(name, "") for name in self.owner_labels)


async def read_usage(
    prometheus: Prometheus,
    span: Span,
    by: str = "tenant",
    *,
    tenant: str | None = None,
    match: Mapping[str, str] | None = None,
) -> UsageReport:
    """`by` is tenant, namespace or label:KEY. `match` picks our series by labels that the scrape added."""
    read = _Queries(by, span.step, match or {}, tenant).gauges
    queries = _Queries(by, span.step, await own_series(prometheus, span, read, match or {}), tenant)

    async def search(part: Span) -> set[int]:
        return await prometheus.steps_with_data(queries.anyone_reported, part)

    covered = set[int]().union(*await each(search, span.split(_STEPS_IN_A_SEARCH), _QUERIES_AT_ONCE))
    parts = [part for part in span.split(_STEPS_IN_A_SUM) if not covered.isdisjoint(part.step_ends())]

    async def hours_of(query: str) -> Mapping[tuple[_Owner, str], float]:
        hours: dict[tuple[_Owner, str], float] = defaultdict(float)

        async def add(part: Span) -> None:
            # A second short, or Prometheus 2 would take in the step that ends where this part starts.
            summed = f"sum_over_time(({query})[{part.end - part.start - 1}s:{span.step}s])"
            for labels, value in await prometheus.at(summed, part.end):
                resource = labels.get("resource", "")
                hours[queries.owner(labels), resource] += value * span.step / 3600 / (2**30 if resource in SIZES else 1)

        await each(add, parts, _QUERIES_AT_ONCE)
        return hours

    reported = await hours_of(queries.reported)
    budgeted = await hours_of(queries.budgeted)
    requested = await hours_of(queries.requested)

    def idle(owner: _Owner, resource: str) -> float:
        return round(max(budgeted.get((owner, resource), 0) - requested.get((owner, resource), 0), 0), 4)

    rows = [
        UsageRow(
            **dict(zip(queries.columns, owner, strict=True)),
            resource=resource,
            unit="core-hours" if resource == "cpu" else "GiB-hours" if resource in SIZES else "hours",
            budgeted=round(budgeted.get((owner, resource), 0), 4),
            requested=round(requested.get((owner, resource), 0), 4),
            idle=idle(owner, resource) if resource.startswith(GPUS) else None,
            reported_hours=round(reported.get((owner, "cpu"), 0), 4),
        )
        for owner, resource in sorted({*budgeted, *requested}, key=_order)
    ]
    gaps = span.gaps(covered)
    return UsageReport.of(
        span,
        step_seconds=span.step,
        by=by,
        columns=queries.columns,
        rows=rows,
        gap_hours=round(sum(gap.hours for gap in gaps), 4),
        gaps=list(map(Period.of, gaps)),
        warnings=[*sorted(prometheus.warnings), *_hints(by, rows, gaps)],
    )


def _order(key: tuple[_Owner, str]) -> tuple[_Owner, int, str]:
    owner, resource = key
    known = list(QUOTA_KEYS)
    return owner, known.index(resource) if resource in known else len(known), resource


def _hints(by: str, rows: list[UsageRow], gaps: list[Span]) -> list[str]:
    hints = []
    if rows and by.startswith(_LABEL) and not any(row.label for row in rows):
        hints.append(f"no tenant had the label {by.removeprefix(_LABEL)} in this span; check its spelling")
    # Samples that are further apart than a step leave gaps at even distances.
    distances = Counter(later.start - earlier.start for earlier, later in pairwise(gaps))
    if any(count >= 10 and distance <= 3600 for distance, count in distances.items()):
        hints.append("the gaps recur evenly, so samples may be further apart than a step; choose a longer step")
    return hints


class Series(Result):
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

    def series(resource: str) -> Series:
        budgeted, requested = ([found.get(resource, {}).get(time) for time in span.step_ends()] for found in both)
        return Series(resource=resource, budgeted=budgeted, requested=requested)

    return [
        series(resource)
        for resource in (*(key for key in QUOTA_KEYS if key in present), *sorted(present - QUOTA_KEYS.keys()))
    ]
