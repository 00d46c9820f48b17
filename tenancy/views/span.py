"""The time that a report covers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import Field

from platformkit.errors import InputError
from platformkit.model.results import Result

_YEARS = range(2000, 3000)


@dataclass(frozen=True)
class Span:
    """From `start` up to, and not including, `end`, in Unix seconds. Both are multiples of `step`."""

    start: int
    end: int
    step: int

    @classmethod
    def of(cls, month: str | None, start: str | None, end: str | None, step_minutes: int, now: datetime) -> Self:
        """By default, this month so far. Both ends are rounded down, so that reports which meet never overlap."""
        if month is not None and (start is not None or end is not None):
            raise InputError(
                "a month and a start or an end name two spans; drop one", flag="--month, or --from and --to"
            )
        if end is not None and start is None:
            raise InputError("an end needs a start", flag="--from")
        if step_minutes < 1 or 60 % step_minutes:
            raise InputError(
                "a step must divide an hour; choose 1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30 or 60", flag="--step"
            )
        if start is None:
            first, last = _month(f"{now.astimezone(UTC):%Y-%m}" if month is None else month)
        else:
            first = _time("--from", start)
            last = now if end is None else _time("--to", end)
        if first > now:
            raise InputError(f"{spell_time(first.timestamp())} is in the future; choose a time that has passed")
        if last < first:
            raise InputError("the end is before the start; swap them", flag="--from and --to")
        step = step_minutes * 60
        span = cls(int(first.timestamp() // step) * step, int(min(last, now).timestamp() // step) * step, step)
        if not span.hours:
            raise InputError(f"the span holds no whole step of {step_minutes} min; choose a longer one")
        return span

    @property
    def hours(self) -> float:
        return (self.end - self.start) / 3600

    def split(self, steps: int) -> Iterator["Span"]:
        """In parts of at most so many steps."""
        length = steps * self.step
        for start in range(self.start, self.end, length):
            yield Span(start, min(start + length, self.end), self.step)

    def step_ends(self) -> range:
        return range(self.start + self.step, self.end + 1, self.step)

    def gaps(self, covered: set[int]) -> list["Span"]:
        """The runs of steps whose ends are not in `covered`."""
        gaps = []
        start = self.start
        for end in sorted(covered):
            if end - self.step > start:
                gaps.append(Span(start, end - self.step, self.step))
            start = end
        return [*gaps, Span(start, self.end, self.step)] if start < self.end else gaps


class Period(Result):
    start: str = Field(serialization_alias="from")
    end: str = Field(serialization_alias="to")
    hours: float

    @classmethod
    def of(cls, span: Span, **more: Any) -> Self:
        return cls(start=spell_time(span.start), end=spell_time(span.end), hours=round(span.hours, 4), **more)


def spell_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _month(text: str) -> tuple[datetime, datetime]:
    match = re.fullmatch("([0-9]{4})-(0[1-9]|1[0-2])", text)
    if not match or int(match[1]) not in _YEARS:
        raise InputError(f"{text[:40]!r} is not a month; write it like 2026-11", flag="--month")
    year = int(match[1])
    month = int(match[2])
    return datetime(year, month, 1, tzinfo=UTC), datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC)


def _time(flag: str, text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = datetime.min
    if time.year not in _YEARS:
        raise InputError(f"{text[:40]!r} is not a time; write it like 2026-11-01 or 2026-11-01T08:00+01:00", flag=flag)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
