"""The root command, and the one place where errors become messages and exit codes."""

import atexit
import contextlib
import gc
import io
import os
import sys
from pathlib import Path
from typing import NoReturn

import click

from platformkit.cli import (
    backup,
    budget,
    check,
    controller,
    crd,
    doctor,
    install,
    member,
    namespace,
    nodes,
    output,
    sandbox,
    serve,
    tenant,
    usage,
    verify,
    webservice,
)
from platformkit.cli.options import group
from platformkit.cli.output import exit_code, explain
from platformkit.errors import PlatformkitError
from platformkit.version import __version__


@group("platformkit")
@click.version_option(__version__, prog_name="platformkit")
def app() -> None:
    """Turn one Kubernetes cluster into a safe self-service platform.

    \b
    Try it with no cluster:
      platformkit tenant create acme --owner alice --sandbox

    Exit codes: 0 success; 1 refused, a difference found, or a check failed; 2 bad input, or no answer.
    """


_MODULES = (
    tenant,
    namespace,
    member,
    budget,
    check,
    verify,
    usage,
    install,
    backup,
    controller,
    serve,
    nodes,
    webservice,
    crd,
    doctor,
    sandbox,
)
for _module in _MODULES:
    for _command in _module.COMMANDS:
        app.add_command(_command)


def main() -> None:
    _prepare_process()
    _prepare_streams()
    try:
        app()
    except PlatformkitError as error:
        _fail(explain(error), exit_code(error))
    except BrokenPipeError:
        _fail(None, 1)  # As click does, for the little that is printed outside its own handler.
    except OSError as error:
        _fail(f"{error}; the output may be incomplete", 2)


def _prepare_process() -> None:
    """A command is mostly imports, which make many objects and no garbage."""
    gc.set_threshold(50_000, 3, 3)
    atexit.register(gc.freeze)
    # pydantic would read the entry points of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # The caller closed it.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _fail(message: str | None, code: int) -> NoReturn:
    if message:
        with contextlib.suppress(OSError):
            output.note(f"error: {message}")
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would flush again at exit, and report that too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
