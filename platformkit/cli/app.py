"""The root command, and the one place where errors become messages and exit codes."""

import sys

import click

from platformkit.cli import (
    controller,
    crd,
    doctor,
    install,
    namespace,
    nodes,
    output,
    sandbox,
    tenant,
    verify,
    webservice,
)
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


for _module in (tenant, namespace, verify, install, controller, nodes, webservice, crd, doctor, sandbox):
    for _command in _module.COMMANDS:
        app.add_command(_command)


def main() -> None:
    try:
        app()
    except PlatformkitError as error:
        output.note(f"error: {explain(error)}")
        sys.exit(exit_code(error))
