"""What the caller may do, so that a front end offers nothing else. The guards and the quota can still refuse."""

import asyncio

from platformkit.api.parameters import Caller, Label
from platformkit.api.schemas import View
from platformkit.gateway import Session
from platformkit.gateway.acting import acting
from platformkit.model import Deployment, Node, Pod, Resource
from platformkit.webservice import WebService
from tenancy import BudgetRequest, Membership, Subnamespace, Tenant

_Rights = dict[str, tuple[str, type[Resource], str]]

_IN_THE_CLUSTER: _Rights = {
    "see_all_tenants": ("list", Tenant, ""),
    "create_tenants": ("create", Tenant, ""),
    "suspend_tenants": ("patch", Tenant, ""),
    "decide_budget_requests": ("patch", BudgetRequest, "status"),
    "see_capacity": ("list", Node, ""),
}
_IN_A_NAMESPACE: _Rights = {
    "read": ("list", WebService, ""),
    "read_logs": ("get", Pod, "log"),
    "deploy": ("create", WebService, ""),
    "edit": ("patch", WebService, ""),
    "restart": ("patch", Deployment, ""),
    "delete": ("delete", WebService, ""),
    "create_namespaces": ("create", Subnamespace, ""),
    "change_namespaces": ("patch", Subnamespace, ""),
    "manage_members": ("create", Membership, ""),
    "request_budget": ("create", BudgetRequest, ""),
}


class Me(View):
    user: str
    groups: list[str]
    see_all_tenants: bool
    """Also all tenants' usage, and `verify`."""
    create_tenants: bool
    suspend_tenants: bool
    decide_budget_requests: bool
    see_capacity: bool


class Permissions(View):
    """The first six are about WebServices and their pods. The last four count only in a tenant's home namespace."""

    read: bool
    read_logs: bool
    deploy: bool
    edit: bool
    """Also scale."""
    restart: bool
    delete: bool
    create_namespaces: bool
    change_namespaces: bool
    """Edit and delete them. A developer may only their own."""
    manage_members: bool
    request_budget: bool


async def get_me(session: Caller) -> Me:
    """Who the cluster says the caller is, and what they may do as an admin."""
    return Me(user=session.user, groups=list(session.groups), **await _ask(session, _IN_THE_CLUSTER, None))


async def get_permissions(session: Caller, namespace: Label) -> Permissions:
    """What the caller may do in a namespace."""
    return Permissions(**await _ask(session, _IN_A_NAMESPACE, namespace))


async def _ask(session: Session, rights: _Rights, namespace: str | None) -> dict[str, bool]:
    """One review for each. A review of all rules would miss what a cloud's own authorizer grants."""
    with acting(session, "may", None, None, namespace) as client:
        answers = await asyncio.gather(
            *(client.may(verb, kind, namespace=namespace, subresource=part) for verb, kind, part in rights.values())
        )
    return dict(zip(rights, answers, strict=True))
