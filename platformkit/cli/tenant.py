"""`platformkit tenant`."""

from typing import TYPE_CHECKING, Any

import click

from platformkit.cli import budgets, output, tenant_text
from platformkit.cli.options import command, connect, dry_run_option, group, timeout_option, yes_option
from platformkit.errors import InputError

if TYPE_CHECKING:
    from tenancy import Applied

_files = click.option(
    "-f", "--filename", "files", multiple=True, required=True, type=click.Path(), metavar="FILE|DIR|-",
    help="Tenants and Subnamespaces, in YAML or JSON.",
)  # fmt: skip
_adopt = click.option("--adopt", is_flag=True, help="Take over an existing namespace of that name, with its contents.")


@group("tenant")
def commands() -> None:
    """Provision tenants: namespaces with a budget and members, isolated from each other."""


COMMANDS = [commands]


@command(commands, "create")
@click.argument("name")
@click.option("--owner", "owners", multiple=True, required=True, metavar="MEMBER", help="Runs the tenant. Repeatable.")
@click.option("--developer", "developers", multiple=True, metavar="MEMBER", help="Deploys. Repeatable.")
@click.option("--viewer", "viewers", multiple=True, metavar="MEMBER", help="Reads all but Secrets. Repeatable.")
@click.option("--profile", default="small", show_default=True, help="small, medium, large, or the Platform's own.")
@budgets.options
@_adopt
@dry_run_option
async def create(name: str, adopt: bool, dry_run: bool, budget: dict[str, Any], **spec: Any) -> None:
    """Create a tenant. When this returns, its owners can deploy and its limits hold.

    A MEMBER is a user's name, group:NAME or serviceaccount:NAMESPACE/NAME. As a file for `tenant apply`:

    \b
      apiVersion: platformkit.io/v1alpha1
      kind: Tenant
      metadata: {name: acme}
      spec: {owners: [alice], budget: {cpu: 8}}
    """
    import tenancy

    tenant = tenancy.Tenant.new(name, budget=budget or None, **spec)
    async with connect() as client:
        tenant_text.changes(await tenancy.create(client, tenant, adopt=adopt, dry_run=dry_run), dry_run=dry_run)
    if not dry_run:
        output.note(f'Tenant "{name}" is ready. `platformkit verify {name}` checks its isolation.')


@command(commands, "apply")
@_files
@_adopt
@dry_run_option
async def apply(files: tuple[str, ...], adopt: bool, dry_run: bool) -> int:
    """Create or update the tenants in files. What left a spec leaves the cluster."""
    return tenant_text.outcomes(await _apply(files, adopt, dry_run), dry_run=dry_run)


@command(commands, "diff")
@_files
@_adopt
async def diff(files: tuple[str, ...], adopt: bool) -> int:
    """Show what `apply` would change. Exits 1 if anything would."""
    return tenant_text.differences(await _apply(files, adopt, dry_run=True))


async def _apply(sources: tuple[str, ...], adopt: bool, dry_run: bool) -> "Applied":
    import tenancy
    from tenancy.internal import read_files, stored_platform

    files = read_files(sources)
    async with connect() as client:
        total = len({obj.namespace if obj.resource_kind.namespaced else obj.name for obj in files.objects})
        try:
            with output.progress("tenants", total) as advance:
                return await tenancy.apply(
                    client, files.objects, adopt=adopt, dry_run=dry_run, on_result=lambda _: advance()
                )
        except InputError:
            files.check(await stored_platform(client))  # the same mistake, with its file and line
            raise


@command(commands, "render")
@_files
def render(files: tuple[str, ...]) -> None:
    """Print the objects that tenants would get, with no cluster.

    A Platform object among the files gives the settings; without one, the defaults do.
    """
    from tenancy.internal import read_files

    output.manifests(read_files(files, with_platform=True).render())


@command(commands, "list")
async def list_() -> None:
    """List tenants, with use against budget."""
    import tenancy

    async with connect() as client:
        tenant_text.tenants(await tenancy.list_tenants(client))


@command(commands, "show")
@click.argument("name")
async def show(name: str) -> None:
    """Show a tenant's members, namespaces, and use against budget."""
    import tenancy

    async with connect() as client:
        tenant_text.tenant(await tenancy.show(client, name))


@command(commands, "suspend")
@click.argument("name")
async def suspend(name: str) -> None:
    """Make a tenant read-only and admit no new pods. Running pods stay."""
    import tenancy

    async with connect() as client:
        tenant_text.changes(await tenancy.suspend(client, name))


@command(commands, "resume")
@click.argument("name")
async def resume(name: str) -> None:
    """Undo `suspend`."""
    import tenancy

    async with connect() as client:
        tenant_text.changes(await tenancy.resume(client, name))


@command(commands, "delete")
@click.argument("name")
@click.option("--keep-namespaces", is_flag=True, help="End access, and keep the namespaces with all that is in them.")
@yes_option
@timeout_option
async def delete(name: str, keep_namespaces: bool, yes: bool, timeout: float) -> None:
    """Delete a tenant and its namespaces, after listing what would go."""
    import tenancy
    from tenancy.internal import contents

    async with connect() as client:
        found = await contents(client, name)
        fate = "ends the access of its members and guests, and keeps" if keep_namespaces else "destroys"
        output.note(f'Deleting tenant "{name}" {fate}:')
        tenant_text.contents(found)
        output.confirm(f'Delete tenant "{name}"?', yes=yes)
        tenant_text.changes(await tenancy.delete(client, name, keep_namespaces=keep_namespaces, timeout=timeout))
