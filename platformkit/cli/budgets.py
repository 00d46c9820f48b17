"""The flags that give a budget, or a slice of one."""

import functools
from collections.abc import Callable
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


def options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command one `budget` argument."""

    @functools.wraps(function)
    def run(**arguments: Any) -> Any:
        given = {key: arguments.pop(key) for key in (*_AMOUNTS, "gpus")}
        return function(budget={key: value for key, value in given.items() if value not in (None, {})}, **arguments)

    click.option("--gpu", "gpus", multiple=True, metavar="TIER=N", callback=_gpus, help="Such as large=2.")(run)
    for key, text in reversed(_AMOUNTS.items()):
        click.option(f"--{key}", metavar="QUANTITY", help=text)(run)
    return run
