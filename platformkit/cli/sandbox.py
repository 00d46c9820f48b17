"""`platformkit sandbox`."""

import os
import shlex
from typing import TYPE_CHECKING

import click

from platformkit.cli import output
from platformkit.cli.options import command, group

if TYPE_CHECKING:
    from platformkit.sandbox import Sandbox


@group("sandbox")
def commands() -> None:
    """Run a real, throwaway control plane on this machine.

    Its state is in $PLATFORMKIT_SANDBOX_DIR, or else in your user's state folder.
    """


COMMANDS = [commands]


def start(sandbox: "Sandbox") -> "Sandbox":
    if not sandbox.running:
        left = os.access(sandbox.kubeconfig, os.F_OK)
        stale = " The last one had stopped, and its data is discarded." if left else ""
        output.note(f"Starting the sandbox; `platformkit sandbox down` stops it.{stale}")
    sandbox.up()
    return sandbox


@command(commands, "up")
@click.option("--kubernetes", metavar="VERSION", help="Such as 1.30 or 1.34.3.  [default: 1.34]")
@click.option("--binaries", metavar="FOLDER", help="Take etcd and Kubernetes from here, and fetch nothing.")
def up(kubernetes: str | None, binaries: str | None) -> None:
    """Start the sandbox, fetching its programs on first use."""
    from platformkit.sandbox import Sandbox

    _report(start(Sandbox(kubernetes=kubernetes, binaries=binaries)))
    output.note('Add --sandbox to any command, or aim this shell at it: eval "$(platformkit sandbox env)"')


@command(commands, "down")
def down() -> None:
    """Stop the sandbox and delete its data."""
    from platformkit.sandbox import Sandbox

    existed = Sandbox().down()
    if not output.structured({"running": False}):
        output.line("sandbox stopped, and its data deleted" if existed else "no sandbox was running")


@command(commands, "status")
def status() -> int:
    """Say whether the sandbox runs. Exits 1 if it does not."""
    from platformkit.sandbox import Sandbox

    sandbox = Sandbox()
    if sandbox.running:
        _report(sandbox)
        return 0
    if not output.structured({"running": False}):
        output.line("the sandbox is not running; start it with `platformkit sandbox up`")
    return 1


@command(commands, "env")
def env() -> None:
    """Print shell exports that aim kubectl at the sandbox."""
    from platformkit.sandbox import Sandbox, SandboxError

    sandbox = Sandbox()
    if not sandbox.running:
        raise SandboxError("the sandbox is not running; start it with `platformkit sandbox up`")
    if not output.structured(sandbox.environment()):
        for name, value in sandbox.environment().items():
            click.echo(f"export {name}={shlex.quote(value)}")


def _report(sandbox: "Sandbox") -> None:
    facts = {"running": True, "kubernetes": sandbox.version, "server": sandbox.server}
    if not output.structured(facts | {"kubeconfig": str(sandbox.kubeconfig)}):
        output.line(f"sandbox running: Kubernetes {sandbox.version} at {sandbox.server}")
