"""The tenant controller. It plans from its caches, and reads the cluster only if that plan has something to do."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from platformkit.client import Unreadable
from platformkit.client.tracing import continuing
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest, Resource
from platformkit.model.kinds import CRDS, NAMESPACES
from platformkit.model.metadata import label
from platformkit.runtime import Context, Controller, Index, Key, PermanentError, Reader, RetryError, Watch
from tenancy.api import names
from tenancy.api.platform import NO_PLATFORM, Platform, shows_ipv6
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant, TenantStatus
from tenancy.controllers.metrics import Usage
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, ObservedTenant, group_by_tenant, trim_subnamespace
from tenancy.planning.ownership import namespace_for
from tenancy.planning.status import Readiness, Result, tenant_state, update_tenant_status
from tenancy.reconcile.cluster_facts import API_SERVICE, NODES, SERVICES
from tenancy.reconcile.installation import refuse_downgrade
from tenancy.reconcile.tenant import TenantReconciler, same_spec, write_subnamespace_statuses
from tenancy.reconcile.writer import Writer, changed_meanwhile

TENANT_CRD = Watch(CRDS, fields={"metadata.name": str(Tenant.resource_kind)})
_OURS = (*MANAGED_KINDS, *COPIED_KINDS)
_SUBNAMESPACES = Subnamespace.resource_kind
_ORIGINALS = {names.COPY_LABEL: "true"}
_REQUESTS = Index(_SUBNAMESPACES, lambda obj: [namespace_for(obj)])
_NODES_BY_IPV6 = Index(NODES, lambda node: [shows_ipv6(node)])
_SOON = 0.05
_QUIET_ATTEMPTS = 8  # with no progress; some twenty seconds


class StoredTenant(Resource, group=names.GROUP, version=names.VERSION, kind="Tenant", namespaced=False):
    """Its spec is not validated, so that a Tenant that is not valid still loses its removed members."""

    spec: dict[str, Any]
    status: TenantStatus | None = None


def controller(usage: Usage) -> Controller[StoredTenant]:
    async def reconcile(tenant: StoredTenant, ctx: Context) -> None:
        assert tenant.status
        result = await _converge(tenant.to_manifest(), ctx)
        state = _state(tenant, result, ctx.attempt)
        update_tenant_status(tenant.status, result, state, with_use=True)
        if result.plan.split:
            usage.tenants[tenant.name] = result.plan.split.budget, result.plan.observed.used()
        if state.state == "Stalled" and result.is_finished:
            raise PermanentError(state.message, reason=state.reason)  # whatever could mend it is watched
        if result.error:
            raise RetryError(state.message, reason=state.reason, after=result.plan.requeue_after or None)

    async def gone(key: Key, ctx: Context) -> None:
        usage.tenants.pop(key.name, None)
        if error := (await _converge(None, ctx)).error:
            raise error  # there is no status to say it in

    watches = [
        Watch(NAMESPACES, _tenants_concerned),
        Watch(_SUBNAMESPACES, lambda obj, _: [obj["metadata"]["namespace"]], transform=trim_subnamespace),
        *(Watch(kind, _its_tenant, labels=f"{names.TENANT_LABEL},{names.MANAGED_LABEL}") for kind in _OURS),
        *(Watch(kind, _every_tenant, labels=_ORIGINALS, namespace=names.SYSTEM_NAMESPACE) for kind in COPIED_KINDS),
        Watch(Platform, _every_tenant),
        Watch(SERVICES, _every_tenant, namespace="default", fields=API_SERVICE),
        Watch(NODES, _every_tenant_if_ipv6_changed()),
        Watch(CRDS, _every_tenant, labels=TENANT_COUNT),
        TENANT_CRD,
    ]
    return Controller(StoredTenant, reconcile, name="tenant", watches=watches, gone=gone, reconcile_deleting=True)


async def _converge(cached: Manifest | None, ctx: Context) -> Result:
    """One pass. Whatever it leaves to wait for or to retry, it asks for a requeue."""
    name = ctx.key.name
    writer = Writer(ctx.client)
    reconciler = (
        TenantReconciler(ctx.client, _platform(ctx), _originals(ctx)) if cached else TenantReconciler(ctx.client)
    )
    observed = _observe_caches(ctx, name)
    result = Result(reconciler.plan(cached, observed, datetime.now(UTC)))
    stored = cached
    with continuing([*observed.subnamespaces, *filter(None, [cached])]):
        try:
            # Taking access away goes first and alone, as it reads nothing that the tenant can make slow.
            if result.plan.split and (result.plan.revocation.actions or result.plan.revocation.pending):
                revoker = TenantReconciler(ctx.client)
                await revoker.reconcile(writer, *await revoker.read(name))
            if not result.plan.is_idle:
                stored, observed = await reconciler.read(name)
                result = await reconciler.reconcile(writer, stored, observed)
            await write_subnamespace_statuses(writer, result)
        finally:
            _log(ctx, writer)
    if cached and not result.error and (result.stale or not same_spec(stored, cached)):
        raise changed_meanwhile(cached)
    if not result.is_finished and (result.plan.requeue_after or writer.result.changed):
        ctx.requeue(result.plan.requeue_after or _SOON)
    elif not result.is_finished or result.not_copied:
        ctx.requeue()  # no progress was made, so back off
    return result


def _state(tenant: StoredTenant, result: Result, attempt: int) -> Readiness:
    """A Tenant that is Ready stays so through a short wait, such as for a new Subnamespace's quota."""
    state = tenant_state(result, suspended=bool(tenant.spec.get("suspended")))
    status = tenant.status
    ready = status.condition("Ready") if status and status.observed_generation == tenant.metadata.generation else None
    if state.reason == "Provisioning" and ready and ready.status == "True" and attempt <= _QUIET_ATTEMPTS:
        return Readiness("Ready", ready.reason, ready.message)
    return state


def _platform(cached: Reader) -> Platform | PlatformkitError:
    try:
        crds = cached.list(CRDS)
        refuse_downgrade(crds)
        platform = cached.get(Platform, "default")
    except (Refused, Unreadable) as error:
        return error
    addressed = [*cached.list(SERVICES), *cached.lookup(_NODES_BY_IPV6, True)]
    return platform.with_counted(crds).with_addresses(addressed) if platform else Refused(NO_PLATFORM)


def _originals(cached: Reader) -> list[Manifest]:
    return [
        obj for kind in COPIED_KINDS for obj in cached.list(kind, namespace=names.SYSTEM_NAMESPACE, labels=_ORIGINALS)
    ]


def _observe_caches(cached: Reader, name: str) -> ObservedTenant:
    labelled = {names.TENANT_LABEL: name}
    objects = [obj for kind in _OURS for obj in cached.list(kind, labels=labelled)]
    namespaces = {obj["metadata"]["name"]: obj for obj in cached.list(NAMESPACES, labels=labelled)}
    unlabelled = {obj["metadata"]["namespace"] for obj in objects} - namespaces.keys()
    found = [*namespaces.values(), *filter(None, (cached.get(NAMESPACES, other) for other in unlabelled))]
    observed = group_by_tenant([name], found, [*objects, *cached.list(_SUBNAMESPACES, namespace=name)])[name]
    observed.other_namespaces = {other: cached.get(NAMESPACES, other) for other in observed.missing_namespaces()}
    return observed


def _its_tenant(obj: Manifest, _: Reader) -> Iterable[str]:
    return filter(None, [label(obj, names.TENANT_LABEL)])


def _tenants_concerned(namespace: Manifest, cached: Reader) -> Iterable[str]:
    """Its own, and any that waits for its name to come free."""
    name = namespace["metadata"]["name"]
    asking = [request["metadata"]["namespace"] for request in cached.lookup(_REQUESTS, name)]
    namesake = [name] if cached.get(StoredTenant.resource_kind, name) else []
    return [*_its_tenant(namespace, cached), *asking, *namesake]


def _every_tenant(_: Manifest, cached: Reader) -> Iterable[Key]:
    return cached.keys(StoredTenant)


def _every_tenant_if_ipv6_changed() -> Callable[[Manifest, Reader], Iterable[Key]]:
    """Nodes change all the time, and only the first and the last with IPv6 concern a tenant."""
    had_ipv6 = False

    def mapper(node: Manifest, cached: Reader) -> Iterable[Key]:
        nonlocal had_ipv6
        before = had_ipv6
        current = cached.get(NODES, node["metadata"]["name"]) or {}
        had_ipv6 = shows_ipv6(current) or bool(cached.lookup(_NODES_BY_IPV6, True))
        return cached.keys(StoredTenant) if had_ipv6 != before else ()

    return mapper


def _log(ctx: Context, writer: Writer) -> None:
    changes = writer.result
    for change in changes.changed:
        ctx.log.info(str(change))
    for warning in changes.warnings:
        ctx.log.warning(warning)
        ctx.event("ChangedOrSkipped", warning, warning=True)
