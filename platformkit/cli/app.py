"""The root command, and the one place where errors become messages and exit codes."""

import sys
from importlib import import_module
from importlib.util import find_spec

import click

from platformkit.cli import output
from platformkit.cli.exits import exit_code, explain
from platformkit.cli.options import group
from platformkit.errors import PlatformkitError
from platformkit.version import __version__


@group("platformkit")
@click.version_option(__version__, prog_name="platformkit")
def app() -> None:
    """Turn one Kubernetes cluster into a safe self-service platform.

    \b
    Try it with no cluster:
      platformkit tenant create acme --owner alice --sandbox

    Exit codes: 0 done or holds; 1 refused, differs or breached; 2 bad usage or could not tell.
    """


for _name in (
    "tenant",
    "namespace",
    "verify",
    "install",
    "controller",
    "nodes",
    "webservice",
    "crd",
    "doctor",
    "sandbox",
):
    if find_spec(f"platformkit.cli.{_name}"):
        for _command in import_module(f"platformkit.cli.{_name}").COMMANDS:
            app.add_command(_command)


def main() -> None:
    try:
        app()
    except PlatformkitError as error:
        output.note(f"error: {explain(error)}")
        sys.exit(exit_code(error))
