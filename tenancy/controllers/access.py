"""The controller that only takes access away.

The tenant controller does that too. This one has a queue of its own and needs few caches, so a removal waits neither
for a tenant's slow pass, nor for a kind that cannot be listed.
"""

from collections.abc import Iterable

from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import label, terminating
from platformkit.runtime import Context, Controller, Key, Reader, RetryError, Watch
from tenancy.api import names
from tenancy.controllers.caches import (
    OFF_BOARDED,
    TENANTS_LISTING,
    StoredTenant,
    differ_in_spec,
    its_tenant,
    managed_objects,
    observe_caches,
    run_pass,
)
from tenancy.controllers.metrics import TenantGauges
from tenancy.planning.hand_over import earlier_entries, noted_entries
from tenancy.reconcile.tenant import TenantReconciler

_KINDS = (QUOTAS, ROLE_BINDINGS)  # a namespace that has lost its label is known by its quota


def controller(gauges: TenantGauges) -> Controller[StoredTenant]:
    # By deleted tenant: who listed its namespaces at that moment. A pass comes too late to tell what was written since.
    at_deletion: dict[str, dict[str, list[str]]] = {}

    def holders(tenant: Manifest, cached: Reader) -> Iterable[str]:
        """The tenants whose namespaces this one lists."""
        name = tenant["metadata"]["name"]
        if (live := cached.get(StoredTenant.resource_kind, name)) and not terminating(live):
            at_deletion.pop(name, None)
        elif name not in at_deletion:
            at_deletion[name] = _earlier_entries(cached, cached.list(NAMESPACES, labels={names.TENANT_LABEL: name}))
        listed = (cached.get(NAMESPACES, entry["name"]) for entry in tenant["spec"].get("namespaces", ()))
        return {holder for one in listed if one for holder in its_tenant(one, cached)} - {name}

    async def revoke(tenant: Manifest | None, ctx: Context) -> None:
        name = ctx.key.name
        is_pending = True  # a pass sends requests, and so can fail, only if there is access to take away
        try:
            observed = observe_caches(ctx, name, _KINDS)
            observed.earlier_entries = _earlier_entries(ctx, observed.namespaces.values())
            for place, namespace in observed.namespaces.items():
                if place in at_deletion.get(name, ()) and label(namespace, names.STATE_LABEL) != "abandoned":
                    observed.earlier_entries[place] = at_deletion[name][place]
            reconciler = TenantReconciler(ctx.client, None, access_only=True, earlier_entries=observed.earlier_entries)
            result = await run_pass(ctx, reconciler, tenant, observed)
            is_pending = bool(result.error) or not result.is_finished
        finally:
            gauges.record_removal(name, is_pending=is_pending)
        if result.error:
            raise RetryError(str(result.error), reason="RemovalBlocked")
        if not is_pending and tenant is None:
            at_deletion.pop(name, None)

    async def reconcile(tenant: StoredTenant, ctx: Context) -> None:
        await revoke(tenant.to_manifest(), ctx)

    async def gone(_: Key, ctx: Context) -> None:
        await revoke(None, ctx)

    watches = [
        Watch(NAMESPACES, its_tenant),
        Watch(StoredTenant, holders, when=differ_in_spec),
        OFF_BOARDED,
        *managed_objects(_KINDS),
    ]
    return Controller(
        StoredTenant, reconcile, name="access", watches=watches, gone=gone, reconcile_deleting=True, status=False
    )


def _earlier_entries(cached: Reader, namespaces: Iterable[Manifest]) -> dict[str, list[str]]:
    found = {}
    for namespace in namespaces:
        name = namespace["metadata"]["name"]
        others = filter(None, (cached.get(StoredTenant.resource_kind, other) for other in noted_entries(namespace)))
        found[name] = earlier_entries(namespace, [*others, *cached.lookup(TENANTS_LISTING, name)])
    return found
