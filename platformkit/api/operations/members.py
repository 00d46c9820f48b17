"""Who can reach a tenant."""

from typing import Annotated

from fastapi import Query

from platformkit.api.parameters import PAGE_SIZE, After, Caller, DryRun, Limit, Name
from platformkit.api.schemas import Body, Page, cut
from platformkit.model import ChangeSet
from tenancy import MemberView
from tenancy.api.membership import MembershipSpec


class MemberPage(Page[MemberView]): ...


class NewMember(MembershipSpec, Body):
    """Whom to let in."""


async def list_members(session: Caller, tenant: Name, limit: Limit = PAGE_SIZE, after: After = None) -> MemberPage:
    """The access that is in force, by subject. Someone who has it in two ways is listed twice."""
    found = await session.list_members(tenant)
    items, cursor = cut(found, lambda one: (one.subject[:512], one.role, one.source, one.expires or ""), limit, after)
    return MemberPage(items=items, next=cursor)


async def add_member(session: Caller, tenant: Name, body: NewMember) -> ChangeSet:
    """For an owner. It answers once the member can get in. Access with an end needs a running controller."""
    return await session.add_member(tenant, **dict(body))


async def remove_member(
    session: Caller,
    tenant: Name,
    subject: Annotated[str, Query(min_length=1, max_length=512)],
    dry_run: DryRun = False,
    source: Annotated[str | None, Query(max_length=300)] = None,
) -> ChangeSet:
    """For an owner. It answers once the member is out. With `source`, as it is listed, only that grant ends."""
    return await session.remove_member(subject, tenant=tenant, source=source, dry_run=dry_run)
