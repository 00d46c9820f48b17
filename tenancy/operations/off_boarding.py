"""Off-boarding: the stored fact that someone gets no access to any tenant, whatever names them; and its end."""

from collections.abc import Iterable

from platformkit.client import ApiError, Client, DeadlineExceeded, Forbidden, NotFound, Unreadable
from platformkit.errors import some
from platformkit.model import Manifest
from rbac import Bindings, Subject
from tenancy.api.members import parse_member
from tenancy.installation.off_boarding import await_guard, follow_off_boarded
from tenancy.operations.member_lists import without
from tenancy.operations.provisioning import refresh
from tenancy.operations.results import Applied
from tenancy.operations.service_accounts import WHAT_RENEWING_DOES, accounts_that_start_pods, renew, with_tokens
from tenancy.planning.membership import is_named, member_name
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile import rights
from tenancy.reconcile.convergence import TIMEOUT
from tenancy.reconcile.observe import observe
from tenancy.reconcile.off_boarded import OffBoarded, edit_off_boarded, read_off_boarded
from tenancy.reconcile.storage import stored_platform, stored_tenants
from tenancy.reconcile.writer import Writer


async def off_board(
    writer: Writer, member: Subject, tenants: Iterable[ObservedTenant], timeout: float
) -> list[Subject]:
    """Store the fact. Returns the service accounts that the member could use, and that can start a pod."""
    client = writer.client
    bindings = await Bindings.read(client)
    records = {name: one.access_record(name) for one in tenants for name in one.namespaces}
    # By the record too: they may have been removed from a tenant, or it suspended, before they are off-boarded.
    used = with_tokens(bindings, member, records) | {
        name
        for name, record in records.items()
        if any(roles.get(member_name(member), "viewer") != "viewer" for roles in (record.granted, record.removed))
    }
    key = str(member.canonical)

    def add(listed: OffBoarded) -> None:
        listed.members[key] = sorted({*listed.members.get(key, ()), *used})
        listed.readmitted = [one for one in listed.readmitted if one != key]

    listed = await edit_off_boarded(writer, add)
    try:
        await follow_off_boarded(writer, listed.members)
        if not writer.dry_run:
            await await_guard(client, member, timeout, refuses=True)
    except (ApiError, DeadlineExceeded, Unreadable) as error:  # their access must end all the same
        writer.warnings.append(f"owners can still bind {member} by hand, until `platformkit install` succeeds: {error}")
    return await accounts_that_start_pods(client, bindings, listed.members[key], records)


def accounts_warning(member: Subject, accounts: list[Subject]) -> str:
    return (
        f"{member} could use these service accounts, which can start a pod or request a token, and so stay in: "
        f"{', '.join(map(str, accounts))}. {WHAT_RENEWING_DOES}"
    )


async def renew_service_accounts(writer: Writer, member: Subject, accounts: list[Subject]) -> None:
    for account in accounts:
        await renew(writer, account)
    if accounts:
        writer.warnings.append(
            f"a workload that {member} left gets a new token; review what runs as {', '.join(map(str, accounts))}"
        )
    await edit_off_boarded(writer, lambda listed: listed.members.get(str(member.canonical), []).clear())


async def readmit_member(client: Client, subject: str, *, timeout: float = TIMEOUT) -> Applied:
    """End an off-boarding. What it deleted stays deleted; whatever still names the member lets them in again."""
    member = parse_member(subject)
    if not await rights.RECONCILE.held(client):
        raise Forbidden(403, "Forbidden", "only an admin can readmit someone")
    key = str(member.canonical)
    listed = await read_off_boarded(client)
    if key not in (*listed.members, *listed.readmitted):
        raise NotFound(404, "NotFound", f"{subject} is not off-boarded; `platformkit member list` shows who is")

    def remove(listed: OffBoarded) -> None:
        listed.members.pop(key, None)
        listed.readmitted = sorted({*listed.readmitted, key})

    writer = Writer(client)
    await follow_off_boarded(writer, (await edit_off_boarded(writer, remove)).members)
    await await_guard(client, member, timeout, refuses=False)
    is_viewer = any(is_named(member, one) for one in (await stored_platform(client)).spec.viewers)
    observed = await observe(client)

    def names_them(tenant: Manifest) -> bool:
        found = observed.get(name := tenant["metadata"]["name"], ObservedTenant(name))
        specs = [obj.get("spec", {}) for obj in (tenant, *found.subnamespaces)]
        subjects = (obj["spec"]["subject"] for obj in found.memberships or ())
        return any(without(spec, member) != spec for spec in specs) or any(is_named(member, one) for one in subjects)

    concerned = [name for name, tenant in (await stored_tenants(client)).items() if is_viewer or names_them(tenant)]
    writer.warnings += [f"{subject} is still named in {some(concerned)}, and is let in there"] if concerned else []
    tenants = (await refresh(client, concerned, timeout=timeout)).tenants if concerned else []
    return Applied(installed=writer.result, tenants=tenants)
