"""Budgeted and requested hours, from the history of the controller's gauges.

Time is cut into steps. A step counts with the mean of the samples that were taken in it, and a step without one is a
gap: Prometheus's own lookback, which would carry a sample five minutes on, is never used. Where two replicas
reported in one step, as in a failover, the larger counts. Prometheus does the sums, a day at a time.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from platformkit.client.batch import each
from platformkit.errors import InputError
from platformkit.model import Manifest
from tenancy.api import gauges
from tenancy.api.budget import QUOTA_KEYS, SIZES
from tenancy.views.prometheus import Labels, Match, Prometheus, own_series, selector
from tenancy.views.span import Span

_STEPS_IN_A_SEARCH = 2016  # far below the 11,000 points that Prometheus allows
_STEPS_IN_A_SUM = 288  # with 20,000 series, a tenth of the samples that Prometheus lets one query hold
_QUERIES_AT_ONCE = 3
_LABEL = "label:"
_Owner = tuple[str, ...]


@dataclass(frozen=True)
class UsageRow:
    owner: _Owner
    """A value for each of the report's `columns`."""
    resource: str
    budgeted: float
    requested: float
    hours: float
    """For how long the owner was reported at all."""

    @property
    def unit(self) -> str:
        return "core-hours" if self.resource == "cpu" else "GiB-hours" if self.resource in SIZES else "hours"

    def to_dict(self) -> Manifest:
        amounts = {"budgeted": self.budgeted, "requested": self.requested, "reportedHours": self.hours}
        return {"resource": self.resource, "unit": self.unit} | {key: round(n, 4) for key, n in amounts.items()}


@dataclass(frozen=True)
class UsageReport:
    span: Span
    by: str
    columns: tuple[str, ...]
    """What a row's `owner` holds: tenant; tenant and namespace; or label, which is empty for tenants without it."""
    rows: list[UsageRow]
    gaps: list[Span]
    """When no tenant was reported. Nothing is counted for these."""
    warnings: list[str]

    @property
    def gap_hours(self) -> float:
        return sum(gap.hours for gap in self.gaps)

    def records(self) -> list[Manifest]:
        return [dict(zip(self.columns, row.owner, strict=True)) | row.to_dict() for row in self.rows]

    def to_dict(self) -> Manifest:
        return self.span.to_dict() | {
            "stepSeconds": self.span.step,
            "by": self.by,
            "rows": self.records(),
            "gapHours": round(self.gap_hours, 4),
            "gaps": [gap.to_dict() for gap in self.gaps],
            "warnings": self.warnings,
        }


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
            raise InputError(f"--by: {by[:80]!r} is not a grouping; write tenant, namespace or label:KEY")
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
    rows = [
        UsageRow(*key, budgeted.get(key, 0), requested.get(key, 0), reported.get((key[0], "cpu"), 0))
        for key in sorted({*budgeted, *requested}, key=_order)
    ]
    gaps = span.gaps(covered)
    return UsageReport(span, by, queries.columns, rows, gaps, [*sorted(prometheus.warnings), *_hints(by, rows, gaps)])


def _order(key: tuple[_Owner, str]) -> tuple[_Owner, int, str]:
    owner, resource = key
    known = list(QUOTA_KEYS)
    return owner, known.index(resource) if resource in known else len(known), resource


def _hints(by: str, rows: list[UsageRow], gaps: list[Span]) -> list[str]:
    hints = []
    if rows and by.startswith(_LABEL) and not any(row.owner[0] for row in rows):
        hints.append(f"no tenant had the label {by.removeprefix(_LABEL)} in this span; check its spelling")
    # Samples that are further apart than a step leave gaps at even distances.
    distances = Counter(later.start - earlier.start for earlier, later in pairwise(gaps))
    if any(count >= 10 and distance <= 3600 for distance, count in distances.items()):
        hints.append("the gaps recur evenly, so samples may be further apart than a step; raise --step")
    return hints
