"""Use over time, as the paths of an SVG drawing that is 100 wide and 100 high."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from platformkit.api.operations import reports
from platformkit.console.pages import amounts
from tenancy.api.budget import GPUS, SPARE_GPUS
from tenancy.views.usage import Series

_Run = list[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    key: str
    summary: str
    """The chart in words."""
    budget: str
    used: str
    area: str
    levels: list[str]
    """Top first."""
    times: list[str]


def charts(history: reports.UsageHistory) -> list[Chart]:
    by_key = {series.resource: series for series in history.series if _is_worth_drawing(series)}
    return [_chart(by_key[key], history.times) for key in amounts.in_order(by_key)]


def _is_worth_drawing(series: Series) -> bool:
    main = series.resource in ("cpu", "memory", "storage") or series.resource.startswith((GPUS, SPARE_GPUS))
    return main and any([*series.budgeted, *series.requested])


def _chart(series: Series, times: Sequence[int]) -> Chart:
    key = series.resource
    highest = max(filter(None, [*series.budgeted, *series.requested]))
    name, size = amounts.unit(key, highest)
    top = _round_up(highest / size) * size
    used = _runs(series.requested, top)
    known = [value for value in series.requested if value is not None] or [0]
    pattern = "%-d %b" if times[-1] - times[0] > 2 * 86400 else "%H:%M"
    return Chart(
        key=key,
        summary=f"{amounts.amount(key, known[-1])} reserved at the end, and {amounts.amount(key, max(known))} at most",
        budget="".join(map(_line, _runs(series.budgeted, top))),
        used="".join(map(_line, used)),
        area="".join(f"{_line(run)}V100H{run[0][0]:.2f}Z" for run in used),
        levels=[f"{amounts.number(top / size)} {name}".rstrip(), amounts.number(top / size / 2), "0"],
        times=[f"{datetime.fromtimestamp(at, UTC):{pattern}}" for at in (times[0], times[len(times) // 2], times[-1])],
    )


def _round_up(value: float) -> float:
    """To a number whose half is round too."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (2, 4, 6, 8, 10, 20) if step * power >= value)


def _runs(values: Sequence[float | None], top: float) -> list[_Run]:
    """A gap in the data is a gap in the line. Each value holds for its whole step."""
    width = 100 / len(values)
    runs = []
    for known, group in itertools.groupby(enumerate(values), key=lambda pair: pair[1] is not None):
        if known:
            runs.append([((n + end) * width, 100 - 100 * (value or 0) / top) for n, value in group for end in (0, 1)])
    return runs


def _line(run: _Run) -> str:
    return "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in run)
