"""The controller that only takes access away.

The tenant controller does that too. This one has a queue of its own and needs few caches, so a removal waits neither
for a tenant's slow pass, nor for a kind that cannot be listed.
"""

from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from platformkit.runtime import Context, Controller, Key, RetryError, Watch
from tenancy.controllers.caches import StoredTenant, its_tenant, managed_objects, observe_caches, run_pass
from tenancy.controllers.metrics import TenantGauges
from tenancy.reconcile.tenant import TenantReconciler

_KINDS = (QUOTAS, ROLE_BINDINGS)  # a namespace that has lost its label is known by its quota


def controller(gauges: TenantGauges) -> Controller[StoredTenant]:
    async def reconcile(tenant: StoredTenant, ctx: Context) -> None:
        await _revoke(tenant.to_manifest(), ctx, gauges)

    async def gone(_: Key, ctx: Context) -> None:
        await _revoke(None, ctx, gauges)

    watches = [Watch(NAMESPACES, its_tenant), *managed_objects(_KINDS)]
    return Controller(
        StoredTenant, reconcile, name="access", watches=watches, gone=gone, reconcile_deleting=True, status=False
    )


async def _revoke(tenant: Manifest | None, ctx: Context, gauges: TenantGauges) -> None:
    is_pending = True  # a pass sends requests, and so can fail, only if there is access to take away
    try:
        result = await run_pass(
            ctx, TenantReconciler.revoke_only(ctx.client), tenant, observe_caches(ctx, ctx.key.name, _KINDS)
        )
        is_pending = bool(result.error) or not result.is_finished
    finally:
        gauges.record_removal(ctx.key.name, is_pending=is_pending)
    if result.error:
        raise RetryError(str(result.error), reason="RemovalBlocked")
