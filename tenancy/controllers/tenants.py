"""The tenant controller: it keeps each tenant's namespaces as planned, and reports in the Tenant's status."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

from cachetools import TTLCache

from platformkit.client import Conflict
from platformkit.client.tracing import continuing
from platformkit.model import Manifest
from platformkit.model.kinds import GATEWAY_ROUTES, NAMESPACES
from platformkit.model.metadata import annotation, label
from platformkit.model.status import ready_condition
from platformkit.runtime import Context, Controller, Index, Key, PermanentError, Reader, RetryError, Watch
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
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
from tenancy.controllers.refusals import Refusals
from tenancy.controllers.settings import CachedSettings
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, TENANT_WRITTEN_KINDS, ObservedTenant, trim_written
from tenancy.planning.own_objects import OWN_KINDS, trim_own
from tenancy.planning.ownership import is_audited, namespace_for, origin_of, tenant_of
from tenancy.planning.published import PUBLISHING_KINDS, trim_publishing
from tenancy.planning.status import PROVISIONING, PassResult, Readiness, tenant_readiness, update_tenant_status
from tenancy.reconcile.statuses import tell_members
from tenancy.reconcile.tenant import TenantReconciler
from tenancy.views.reading import measure_audited

_KINDS = (*MANAGED_KINDS, *COPIED_KINDS)
_SUBNAMESPACES = Subnamespace.resource_kind
_REQUESTS_FOR = Index(_SUBNAMESPACES, lambda obj: [namespace_for(obj)])
_FAILED = Readiness("Reconciling", "Failed")
_SHORTEST_WAIT = 0.05
_RETRY_WAIT = 10
_MEASURE_SECONDS = 60
_LONGEST_WAIT = 3600  # a timer does not follow the clock through a correction or a suspended machine
_QUIET_ATTEMPTS = 8  # with no progress; some twenty seconds


def controller(gauges: TenantGauges) -> Controller[StoredTenant]:
    settings = CachedSettings()
    refusals = Refusals()
    measured: TTLCache[str, Amounts] = TTLCache(math.inf, _MEASURE_SECONDS)

    async def reconcile(tenant: StoredTenant, ctx: Context) -> None:
        assert tenant.status
        cached = tenant.to_manifest()
        observed = _observe(ctx, cached)
        reconciler = TenantReconciler(ctx.client, settings.platform(ctx), settings.originals(ctx), keeps_time=True)
        gauges.record_overdue(observed)  # whatever the pass ends, its write brings another pass
        try:
            with continuing([*observed.subnamespaces, cached]):
                result = await run_pass(ctx, reconciler, cached, observed)
        except BaseException as error:  # a pass that runs out of time is cancelled
            if not isinstance(error, Conflict) or ctx.attempt > _QUIET_ATTEMPTS:
                gauges.record_state(tenant.name, _FAILED)
            raise
        readiness = _readiness(cached, result, ctx.attempt)
        gauges.record_state(tenant.name, readiness)
        update_tenant_status(tenant.status, result, readiness, with_use=True)
        await refusals.report(ctx, tenant.status, reconciler.platform, result)
        await tell_members(ctx.client, result.plan.observed, readiness)
        if result.plan.split and isinstance(reconciler.platform, Platform):
            if any(map(is_audited, result.plan.observed.namespaces.values())):
                await measure_audited(ctx.client, [result.plan.observed], reconciler.platform, measured)
                ctx.requeue(_MEASURE_SECONDS)  # no watch tells of that use
            gauges.record_usage(cached, result.plan.split.budget, result.plan.observed)
        _come_back(ctx, result, readiness)

    async def gone(key: Key, _: Context) -> None:
        gauges.forget(key.name)
        refusals.forget(key.name)

    watches = [
        Watch(NAMESPACES, _tenants_concerned),
        Watch(StoredTenant, _waiting_for_its_namespaces, when=differ_in_spec),
        OFF_BOARDED,
        *(Watch(kind, _its_home, transform=trim_written) for kind in TENANT_WRITTEN_KINDS),
        *(Watch(kind, _its_adopter, labels=f"!{names.MANAGED_LABEL}", transform=trim_own) for kind in OWN_KINDS),
        *managed_objects(_KINDS),
        *settings.watches(),  # first, so that the API server's own Service is read untrimmed
        *(
            Watch(kind, _its_publisher, transform=trim_publishing, when=_spec_differs, optional=kind in GATEWAY_ROUTES)
            for kind in PUBLISHING_KINDS
        ),
    ]
    return Controller(StoredTenant, reconcile, name="tenant", watches=watches, gone=gone, reconcile_deleting=True)


def _come_back(ctx: Context, result: PassResult, readiness: Readiness) -> None:
    """After a failure, and when something expires. A Membership must end even while its Tenant is stalled."""
    due = result.plan.next_change
    wait = min(max((due - datetime.now(UTC)).total_seconds(), _SHORTEST_WAIT), _LONGEST_WAIT) if due else None
    if result.error and not (readiness.state == "Stalled" and result.is_finished):
        after = result.plan.requeue_after or (wait and min(wait, _RETRY_WAIT))
        raise RetryError(readiness.message, reason=readiness.reason, after=after)
    if wait:
        ctx.requeue(wait)
    elif result.error:
        raise PermanentError(readiness.message, reason=readiness.reason)  # whatever could mend it is watched


def _observe(cached: Reader, tenant: Manifest) -> ObservedTenant:
    name = tenant["metadata"]["name"]
    written = [obj for kind in TENANT_WRITTEN_KINDS for obj in cached.list(kind, namespace=name)]
    observed = observe_caches(cached, name, _KINDS, written, tenant)
    observed.memberships = observed.memberships or []
    for namespace in observed.adopted_namespaces():
        found = (obj for kind in OWN_KINDS for obj in cached.list(kind, namespace=namespace))
        observed.team_objects[namespace] = [obj for obj in found if not label(obj, names.MANAGED_LABEL)]
    for namespace in {*observed.namespaces, *observed.adopted_namespaces()}:
        found = (obj for kind in PUBLISHING_KINDS for obj in cached.list(kind, namespace=namespace))
        observed.publishing[namespace] = list(found)
    return observed


def _its_home(obj: Manifest, _: Reader) -> Iterable[str]:
    return [obj["metadata"]["namespace"]]


def _its_adopter(obj: Manifest, cached: Reader) -> Iterable[str]:
    namespace = cached.get(NAMESPACES, obj["metadata"]["namespace"])
    tenant = namespace and tenant_of(namespace)
    return [tenant] if namespace and tenant and origin_of(tenant, namespace) == "adopted" else []


def _its_publisher(obj: Manifest, cached: Reader) -> Iterable[str]:
    """Only a tenant whose NetworkPolicies follow its Services."""
    namespace = cached.get(NAMESPACES, obj["metadata"]["namespace"])
    if not namespace:
        return []
    has_ranges = (cached.get(Platform.resource_kind, "default") or {}).get("spec", {}).get("trustedRanges")
    return (
        its_tenant(namespace, cached) if has_ranges or annotation(namespace, names.SERVICES_WATCHED_ANNOTATION) else []
    )


def _spec_differs(before: Manifest, after: Manifest) -> bool:
    return bool(before["spec"] != after["spec"])


def _readiness(tenant: Manifest, result: PassResult, attempt: int) -> Readiness:
    """A Tenant that is Ready stays so through a short wait, such as for a new Subnamespace's quota."""
    readiness = tenant_readiness(result, suspended=bool(tenant["spec"].get("suspended")))
    before = ready_condition(tenant)
    if readiness.reason == PROVISIONING and before and before.status == "True" and attempt <= _QUIET_ATTEMPTS:
        return Readiness("Ready", before.reason, before.message)
    return readiness


def _tenants_concerned(namespace: Manifest, cached: Reader) -> Iterable[str]:
    """Its own, and any that waits for its name to come free."""
    name = namespace["metadata"]["name"]
    asking = [request["metadata"]["namespace"] for request in cached.lookup(_REQUESTS_FOR, name)]
    namesake = [name] if cached.get(StoredTenant.resource_kind, name) else []
    listing = [tenant["metadata"]["name"] for tenant in cached.lookup(TENANTS_LISTING, name)]
    return [*its_tenant(namespace, cached), *asking, *namesake, *listing]


def _waiting_for_its_namespaces(tenant: Manifest, cached: Reader) -> Iterable[str]:
    held = cached.list(NAMESPACES, labels={names.TENANT_LABEL: tenant["metadata"]["name"]})
    listed = [namespace["metadata"]["name"] for namespace in held]
    listing = [other["metadata"]["name"] for name in listed for other in cached.lookup(TENANTS_LISTING, name)]
    namesakes = [name for name in listed if cached.get(StoredTenant.resource_kind, name)]
    return {*listing, *namesakes} - {tenant["metadata"]["name"]}
