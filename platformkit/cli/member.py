"""`platformkit member`."""

from datetime import datetime
from typing import Literal

import click

from platformkit.cli import flags, output, tenant_text
from platformkit.cli.options import command, connect, dry_run_option, group, timeout_option, yes_option


@group("member")
def commands() -> None:
    """Let people into a tenant, see who can reach it, and take access away. For owners and admins.

    A MEMBER is a user's name, group:NAME or serviceaccount:NAMESPACE/NAME.
    """


COMMANDS = [commands]


@command(commands, "add")
@click.argument("member")
@click.option("--tenant", required=True, metavar="NAME", help="The tenant.")
@click.option("--role", required=True, type=click.Choice(["developer", "viewer"]), help="Only an admin names owners.")
@click.option("-n", "--namespace", "namespaces", multiple=True, metavar="NS", help="Only here. Repeatable.")
@flags.expiry_options
@timeout_option
async def add(
    member: str,
    tenant: str,
    role: Literal["developer", "viewer"],
    namespaces: tuple[str, ...],
    expires: datetime | None,
    timeout: float,
) -> None:
    """Make someone a developer or viewer: in all of the tenant's namespaces, present and future, or in some."""
    import tenancy

    async with connect() as client:
        scope = namespaces or None
        tenant_text.changes(
            await tenancy.add_member(client, tenant, member, role, namespaces=scope, expires=expires, timeout=timeout)
        )
    until = f" until {expires:%Y-%m-%d %H:%M} UTC" if expires else ""
    output.note(f"{member} is a {role} in {', '.join(namespaces) or f'tenant {tenant}'}{until}.")


@command(commands, "remove")
@click.argument("member")
@click.option("--tenant", metavar="NAME", help="The tenant.")
@click.option("--all-tenants", is_flag=True, help="Every tenant, after listing what would change. For admins.")
@dry_run_option
@yes_option
@timeout_option
async def remove(member: str, tenant: str | None, all_tenants: bool, dry_run: bool, yes: bool, timeout: float) -> int:
    """Take someone out of Memberships, Subnamespaces and RoleBindings and, for an admin, out of the Tenant."""
    import tenancy

    if bool(tenant) == all_tenants:
        raise click.UsageError("pass either --tenant or --all-tenants")
    async with connect() as client:
        if all_tenants and not (dry_run or yes):
            planned = await tenancy.remove_member(client, member, tenant=None, dry_run=True)
            for change in planned.changes.changed:
                output.note(f"  {change}")
            if planned.changes.changed:
                output.confirm(f"Remove {member} from every tenant?", yes=yes)
        applied = await output.waiting(
            "Removing", tenancy.remove_member(client, member, tenant=tenant, dry_run=dry_run, timeout=timeout)
        )
    if not applied.tenants:
        output.note(f"Nothing in {f'tenant {tenant}' if tenant else 'any tenant'} names {member}; check the spelling.")
    return tenant_text.outcomes(applied, dry_run=dry_run, each_change=True)


@command(commands, "list")
@click.argument("member", required=False)
@click.option("--tenant", metavar="NAME", help="Only this tenant's. Needed unless you are an admin.")
@click.option("--group", "groups", multiple=True, metavar="NAME", help="A group that MEMBER is in. Repeatable.")
async def list_(member: str | None, tenant: str | None, groups: tuple[str, ...]) -> None:
    """List who can reach a tenant or, given a MEMBER, what they can reach. Owners' own RoleBindings are included."""
    import tenancy

    if groups and not member:
        raise click.UsageError("--group needs a MEMBER")
    async with connect() as client:
        views = await tenancy.list_members(client, tenant, subject=member, groups=groups)
    if output.structured({"members": views}):
        return
    rows = [
        (
            one.tenant,
            one.subject,
            one.role,
            ",".join(one.namespaces) or "-",
            one.source,
            one.expires or "-",
            one.message,
        )
        for one in views
    ]
    output.table([("TENANT", "MEMBER", "ROLE", "NAMESPACES", "BY", "EXPIRES", ""), *rows])
    if member and not groups:
        output.note("Kubernetes does not know who is in a group; name theirs with --group.")
