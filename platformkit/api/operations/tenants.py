"""Tenants. They are read from the gateway's cache."""

from typing import Annotated, Self

from fastapi import Query

from platformkit.api.operations.results import Done
from platformkit.api.parameters import PAGE_SIZE, After, Caller, DryRun, Limit, Name
from platformkit.api.schemas import Body, Page, View, cut
from platformkit.gateway import TenantAccess
from platformkit.gateway.visible import looking
from tenancy import Tenant
from tenancy.api.tenant import TenantSpec


class TenantView(TenantAccess, View):
    """One tenant, as the caller has it."""

    state: str
    """active, suspended, abandoned or terminating; pending until it has a namespace."""

    @classmethod
    def of(cls, tenant: TenantAccess) -> Self:
        homes_first = sorted(tenant.namespaces, key=lambda one: (one.name != tenant.name, one.state == "terminating"))
        return cls(**dict(tenant), state=homes_first[0].state if homes_first else "pending")


class TenantPage(Page[TenantView]):
    total: int
    """How many match, over all pages."""


class NewTenant(Body):
    name: Name
    spec: TenantSpec


async def list_tenants(
    session: Caller,
    search: Annotated[str, Query(max_length=63, description="Part of the name.")] = "",
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> TenantPage:
    """The caller's tenants, or for an admin all, by name."""
    async with looking(session, "list", "Tenant") as visible:
        matches = [name for name in visible.names() if search.strip().lower() in name]
        names, cursor = cut(matches, lambda name: (name,), limit, after)
        return TenantPage(items=list(map(TenantView.of, visible.tenants(names))), next=cursor, total=len(matches))


async def get_tenant(session: Caller, tenant: Name) -> TenantView:
    """Someone else's tenant is a 404, like one that does not exist."""
    async with looking(session, "get", "Tenant", tenant) as visible:
        return TenantView.of(visible.tenant(tenant))


async def create_tenant(session: Caller, body: NewTenant, dry_run: DryRun = False) -> Done:
    """For an admin. It answers once the members can deploy."""
    return Done.of(await session.create_tenant(Tenant.new(body.name, **dict(body.spec)), dry_run=dry_run))


async def suspend_tenant(session: Caller, tenant: Name) -> Done:
    """For an admin. The members can then only read, and no new pod starts."""
    return Done.of(await session.suspend_tenant(tenant))


async def resume_tenant(session: Caller, tenant: Name) -> Done:
    """For an admin. It undoes a suspension."""
    return Done.of(await session.resume_tenant(tenant))
