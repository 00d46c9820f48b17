"""Print results to stdout and everything else to stderr, with control characters escaped."""

import contextlib
import signal
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from platformkit.errors import InputError, PlatformkitError, Refused

if TYPE_CHECKING:
    from platformkit.model import ChangeSet

T = TypeVar("T")


def _format() -> str | None:
    """The value of -o, which `options` keeps in the context."""
    return click.get_current_context().meta.get("platformkit.output")


def printable(text: str, keep: str = "\n") -> str:
    return "".join(c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text)


def line(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Columns as kubectl prints them: aligned, and never wrapped or cut."""
    from rich.cells import cell_len, set_cell_size

    cells = [[printable(str(cell), keep="") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo(indent + "   ".join(map(set_cell_size, row, widths)).rstrip())


def structured(value: object) -> bool:
    """Print a result, or plain data, if -o asked for JSON or YAML, and say whether it did."""
    if _format() not in ("json", "yaml"):
        return False
    import json

    from pydantic_core import to_jsonable_python

    data = to_jsonable_python(value, by_alias=True)
    click.echo(json.dumps(data, indent=2) + "\n" if _format() == "json" else to_yaml([data]), nl=False)
    return True


def manifests(objects: Sequence[dict[str, Any]]) -> None:
    """Objects as `kubectl apply -f -` takes them: YAML documents, or with `-o json` one List."""
    if _format() == "json":
        structured({"apiVersion": "v1", "kind": "List", "items": objects})
    else:
        click.echo(to_yaml(objects), nl=False)


def to_yaml(documents: Iterable[object]) -> str:
    from platformkit.files.writing import dump_yaml

    return dump_yaml(documents)


def changes(change_set: "ChangeSet", *, dry_run: bool = False) -> None:
    """Print one line for each changed object, or with -o the whole change set."""
    for warning in change_set.warnings:
        note(f"warning: {warning}")
    if not structured(change_set):
        for change in change_set.changed:
            line(f"{change}{' (dry run)' if dry_run else ''}")
        if not change_set.changed:
            line("nothing to change")


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not ask(question):
        raise Refused("nothing was changed")


def ask(question: str, *, default: bool = False) -> bool:
    if not sys.stdin.isatty():
        raise InputError("there is no terminal to ask on; pass --yes to go ahead")
    # asyncio's own handler would only cancel the task, which cannot notice while it waits for the answer.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return click.confirm(printable(question), default, err=True)
    finally:
        signal.signal(signal.SIGINT, before)


@contextlib.contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A bar on stderr if that is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    counted = [] if total == 0 else [MofNCompleteColumn()]
    columns = (TextColumn("{task.description}"), BarColumn(), *counted, TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total or None)
        yield lambda: bar.advance(task)


async def waiting(description: str, work: Awaitable[T]) -> T:
    """The result of work that has no steps to count. If it takes more than a second, a bar shows that it goes on."""
    import asyncio

    async def show() -> None:
        await asyncio.sleep(1)
        with progress(description, 0):
            await asyncio.Event().wait()

    showing = asyncio.create_task(show())
    try:
        return await work
    finally:
        showing.cancel()
        await asyncio.wait([showing])


_REFUSALS = (400, 403, 404, 409, 422)


def explain(error: PlatformkitError) -> str:
    from platformkit.client import Forbidden

    if isinstance(error, Forbidden) and error.refusal.cause == "rbac":
        return f"{error}; ask a cluster admin for that right, or choose another user with --context"
    return f"{error} ({error.flag})" if error.flag else str(error)


def exit_code(error: PlatformkitError) -> int:
    """1 for a refusal; 2 for bad input, and when there was no answer."""
    from platformkit.client import ApiError

    return 1 if isinstance(error, Refused) or (isinstance(error, ApiError) and error.status in _REFUSALS) else 2
