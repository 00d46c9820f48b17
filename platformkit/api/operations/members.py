"""Who can reach a tenant."""

from typing import Annotated

from fastapi import Query

from platformkit.api.operations.results import Done
from platformkit.api.parameters import PAGE_SIZE, After, Caller, DryRun, Limit, Name
from platformkit.api.schemas import Body, Page, View, cut
from tenancy.api.membership import MembershipSpec


class Member(View):
    subject: str
    """A user, group:NAME or serviceaccount:NAMESPACE/NAME."""
    role: str
    """owner, developer or viewer; or another role, as Role/NAME or ClusterRole/NAME."""
    namespaces: list[str]
    """Empty for a Membership that is not in force."""
    source: str
    """Tenant, or the KIND/NAME of the Membership, Subnamespace or binding."""
    expires: str | None
    message: str


class MemberPage(Page[Member]): ...


class NewMember(MembershipSpec, Body):
    """Whom to let in."""


async def list_members(session: Caller, tenant: Name, limit: Limit = PAGE_SIZE, after: After = None) -> MemberPage:
    """The access that is in force, by subject. Someone who has it in two ways is listed twice."""
    found = await session.list_members(tenant)
    items, cursor = cut(found, lambda one: (one.subject[:512], one.role, one.source, one.expires or ""), limit, after)
    return MemberPage(items=[Member(**member.to_dict()) for member in items], next=cursor)


async def add_member(session: Caller, tenant: Name, body: NewMember) -> Done:
    """For an owner. It answers once the member can get in. For the same subject and namespaces it replaces the last."""
    return Done.of(await session.add_member(tenant, **dict(body)))


async def remove_member(
    session: Caller,
    tenant: Name,
    subject: Annotated[str, Query(min_length=1, max_length=512)],
    dry_run: DryRun = False,
) -> Done:
    """For an owner. It answers once the member is out."""
    return Done.of(await session.remove_member(subject, tenant=tenant, dry_run=dry_run))
