"""The controller that only takes access away.

The tenant controller does that too. This one has a queue of its own and needs few caches, so a removal waits neither
for a tenant's slow pass, nor for a kind that cannot be listed.
"""

from platformkit.model import Manifest
from platformkit.model.internal import NAMESPACES, QUOTAS, ROLE_BINDINGS
from platformkit.runtime import Context, Controller, Key, RetryError, Watch
from tenancy.controllers.caches import StoredTenant, its_tenant, managed_objects, observe_caches
from tenancy.controllers.reconcile_pass import run_pass
from tenancy.reconcile.tenant import TenantReconciler

_KINDS = (QUOTAS, ROLE_BINDINGS)  # a namespace that has lost its label is known by its quota


def controller() -> Controller[StoredTenant]:
    watches = [Watch(NAMESPACES, its_tenant), *managed_objects(_KINDS)]
    return Controller(
        StoredTenant, _reconcile, name="access", watches=watches, gone=_gone, reconcile_deleting=True, status=False
    )


async def _reconcile(tenant: StoredTenant, ctx: Context) -> None:
    await _revoke(tenant.to_manifest(), ctx)


async def _gone(_: Key, ctx: Context) -> None:
    await _revoke(None, ctx)


async def _revoke(tenant: Manifest | None, ctx: Context) -> None:
    result = await run_pass(ctx, TenantReconciler(ctx.client), tenant, observe_caches(ctx, ctx.key.name, _KINDS))
    if result.error:
        raise RetryError(str(result.error), reason="RemovalBlocked")
