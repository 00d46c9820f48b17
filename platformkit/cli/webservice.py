"""`platformkit webservice`."""

import click

from platformkit.cli import output
from platformkit.cli.options import command, connect, group


@group("webservice")
def commands() -> None:
    """Take over a WebService's objects, or list who uses its escape hatches."""


COMMANDS = [commands]


@command(commands, "eject")
@click.argument("name")
@click.option("-n", "--namespace", metavar="NAMESPACE", help="The WebService's.  [default: the context's]")
@click.option("--dry-run", is_flag=True, help="Print the manifests, and keep the WebService.")
async def eject(name: str, namespace: str | None, dry_run: bool) -> None:
    """Print a WebService's objects and hand them over to you. The WebService goes; no pod restarts."""
    from platformkit import webservice

    async with connect() as client:
        objects = await webservice.eject(client, name, namespace=namespace, dry_run=dry_run)
    output.manifests(objects)
    if not dry_run:
        kinds = ", ".join(obj["kind"] for obj in objects)
        output.note(f'The WebService "{name}" is deleted. These keep running, and are now yours: {kinds}.')


@command(commands, "hatches")
@click.option("-n", "--namespace", metavar="NAMESPACE", help="Look only here.  [default: everywhere]")
async def hatches(namespace: str | None) -> None:
    """List who uses which escape hatch, and count the tenants that override each field."""
    from platformkit import webservice

    async with connect() as client:
        report = await webservice.hatches(client, namespace)
    if output.structured(report):
        return
    if not report.uses:
        output.line("no WebService uses an escape hatch")
        return
    uses = [(use.namespace, use.name, ", ".join(use.fields)) for use in report.uses]
    output.table([("NAMESPACE", "NAME", "FIELDS"), *uses])
    output.line()
    output.table([("FIELD", "TENANTS"), *((field, len(who)) for field, who in report.tenants_by_field.items())])
