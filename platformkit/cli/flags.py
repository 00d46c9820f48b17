"""Flags that several commands share: a budget or a slice of one, and when something ends."""

import functools
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import click

_AMOUNTS = {"cpu": "Cores, such as 2 or 500m.", "memory": "Such as 16Gi.", "storage": "Volume claims, such as 100Gi."}


def _gpus(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, int]:
    gpus: dict[str, int] = {}
    for tier, _, count in (text.partition("=") for text in given):
        if not (tier and count.isascii() and count.isdigit() and len(count) < 7) or tier in gpus:
            raise click.BadParameter("write TIER=COUNT, such as large=2, once for each tier")
        gpus[tier] = int(count)
    return gpus


def budget_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command one `budget` argument."""

    @functools.wraps(function)
    def run(**arguments: Any) -> Any:
        given = {key: arguments.pop(key) for key in (*_AMOUNTS, "gpus")}
        return function(budget={key: value for key, value in given.items() if value not in (None, {})}, **arguments)

    click.option("--gpu", "gpus", multiple=True, metavar="TIER=N", callback=_gpus, help="Such as large=2.")(run)
    for key, text in reversed(_AMOUNTS.items()):
        click.option(f"--{key}", metavar="QUANTITY", help=text)(run)
    return run


_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def _ttl(_context: click.Context, _parameter: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    if not re.fullmatch("([0-9]{1,5}[dhms]){1,4}", text) or not re.search("[1-9]", text):
        raise click.BadParameter("write a length of time such as 90m, 72h or 14d")
    seconds = sum(int(count) * _SECONDS[unit] for count, unit in re.findall("([0-9]+)(.)", text))
    return datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=seconds)


def _time(_context: click.Context, _parameter: click.Parameter, text: str | None) -> datetime | None:
    try:
        time = None if text is None else datetime.fromisoformat(text)
        if time is None or time.tzinfo:
            return time and time.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise click.BadParameter("write a time with its zone, such as 2030-01-08T12:00:00Z")


def expiry_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command one `expires` argument."""

    @functools.wraps(function)
    def run(ttl: datetime | None, expires: datetime | None, **arguments: Any) -> Any:
        if ttl and expires:
            raise click.UsageError("--ttl and --expires say the same thing; drop one")
        return function(expires=ttl or expires, **arguments)

    click.option("--expires", metavar="TIME", callback=_time, help="End at this time, such as 2030-01-08T12:00Z.")(run)
    click.option("--ttl", metavar="DURATION", callback=_ttl, help="End this long from now, such as 72h or 14d.")(run)
    return run
