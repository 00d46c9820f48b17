"""`platformkit backup` and `restore`."""

from collections import Counter

import click

from platformkit.cli import output, tenant_text
from platformkit.cli.options import command, connect, dry_run_option, option


@command(None, "backup")
async def backup() -> None:
    """Print the Platform and every object of our kinds, with approvals and suspension.

    Namespaces and what runs in them are not in it.
    """
    from platformkit.webservice import WebService
    from tenancy.operations.backup import back_up

    async with connect() as client:
        objects, warnings = await output.waiting("Reading", back_up(client, [WebService]))
    output.manifests(objects)
    for warning in warnings:
        output.note(f"warning: {warning}")
    output.note(f"Saved {tenant_text.counted(Counter(obj['kind'] for obj in objects)) or 'nothing'}.")


@command(None, "restore")
@click.option(
    "-f", "--filename", "files", multiple=True, required=True, type=click.Path(), metavar="FILE|-",
    help="What `backup` printed.",
)  # fmt: skip
@click.option("--overwrite", is_flag=True, help="Also give a Platform or Tenant that exists the backup's spec.")
@click.option("--adopt", is_flag=True, help="Take over an existing namespace of a tenant's name, with its contents.")
@click.option("--force", is_flag=True, help="Begin to enforce even where pods would be refused.")
@dry_run_option
async def restore(files: tuple[str, ...], overwrite: bool, adopt: bool, force: bool, dry_run: bool) -> int:
    """Make what a backup has and the cluster lacks, and install what that needs. It deletes no namespace.

    It is safe to repeat, and to interrupt.
    """
    from platformkit import distribution
    from platformkit.webservice import WebService
    from tenancy.operations.backup import read_backup
    from tenancy.operations.restore import Restore

    objects = read_backup(files, [WebService])
    async with connect() as client:
        with output.progress("Tenants", sum(obj["kind"] == "Tenant" for obj in objects)) as advance:
            run = Restore(client, dry_run, overwrite, adopt, force, advance, [WebService])
            applied = await run.run(objects, distribution.addons())
    if not option("output"):
        tenant_text.restored(applied, dry_run=dry_run)
    return tenant_text.outcomes(applied, dry_run=dry_run, announce=False, kinds={obj["kind"] for obj in objects})


COMMANDS = [backup, restore]
