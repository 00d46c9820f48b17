"""The right that each action needs. There is no admin role: an admin is whoever has the right for what they do."""

from typing import Literal, NamedTuple

from platformkit.client import Client, Forbidden, Unreachable
from platformkit.model import Kind
from platformkit.model.kinds import NAMESPACES, NODES, QUOTAS, SERVICE_ACCOUNTS
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.tenant import Tenant


class Right(NamedTuple):
    verb: str
    kind: Kind
    subresource: str = ""

    async def held(self, client: Client, name: str = "", *, namespace: str | None = None) -> bool:
        try:
            return await client.may(self.verb, self.kind, name, namespace=namespace, subresource=self.subresource)
        except Forbidden:  # everyone may ask, so this is no answer about the user
            raise Unreachable("the API server is not ready to review access; try again") from None

    async def require(self, client: Client, name: str = "", *, namespace: str | None = None) -> None:
        if not await self.held(client, name, namespace=namespace):
            resource = "/".join(filter(None, (self.kind.plural, self.subresource)))
            raise Forbidden(403, "Forbidden", you_may_not(self.verb, resource, self.kind.namespaced and namespace))


SEE_ALL_TENANTS = Right("list", Tenant.resource_kind)
CREATE_TENANTS = Right("create", Tenant.resource_kind)
EDIT_TENANTS = Right("patch", Tenant.resource_kind)
RECONCILE = Right("patch", Tenant.resource_kind, "status")
"""Who has it does the controller's work, and need not wait for one."""
DECIDE_BUDGET_REQUESTS = Right("patch", BudgetRequest.resource_kind, "status")
PASS_GUARDS = Right("patch", NAMESPACES)
"""The guards that protect the platform's own objects exempt whoever has it."""
VERIFY = Right("list", SERVICE_ACCOUNTS)
"""The first that `verify` needs, and that the Platform's viewers lack."""
SEE_CAPACITY = Right("list", NODES)
SEE_BUDGET = Right("list", QUOTAS)
"""Every member of a namespace has it there."""


async def see_all_tenants(client: Client, *, required_for: str | None) -> bool:
    """`required_for` is what the caller wants of every tenant, if they have named none."""
    held = await SEE_ALL_TENANTS.held(client)
    if required_for and not held:
        message = f"only an admin can list every tenant's {required_for}; name a tenant"
        raise Forbidden(403, "Forbidden", message, flag="--tenant")
    return held


def you_may_not(verb: str, resource: str, namespace: str | Literal[False] | None) -> str:
    where = f'in namespace "{namespace}"' if namespace else "cluster-wide"
    return f"you may not {verb} {resource} {where}; check the name, or ask for access"
