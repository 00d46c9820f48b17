"""Keeps tenants as rendered, and meets Subnamespaces. It decides from caches, and changes things from live reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from platformkit.client import Unreadable
from platformkit.client.codec import decode
from platformkit.client.tracing import continuing
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.errors import Refused
from platformkit.model import Manifest, Resource, Status
from platformkit.model.kinds import CLUSTER_ROLES, CRDS, NAMESPACES, PRIORITY_CLASSES
from platformkit.model.metadata import key_of, label
from platformkit.runtime import Context, Controller, Index, Key, Reader, RetryError, Watch
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.platform import NO_PLATFORM, Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, ObservedTenant, gather
from tenancy.planning.plan import plan, set_state, status_patch
from tenancy.reconcile.access import narrow_to_stored
from tenancy.reconcile.converge import Converger
from tenancy.reconcile.installation import KINDS_ROLES, from_settings, refuse_downgrade
from tenancy.reconcile.revoke import abandon, is_abandoned
from tenancy.reconcile.writer import Stale, Writer

_TIMEOUT = 60
_TENANT_CRD = str(Tenant.resource_kind)
_IN_NAMESPACES = (*MANAGED_KINDS, *COPIED_KINDS, Subnamespace.resource_kind)


class _StoredTenant(Resource, group=names.GROUP, version=names.VERSION, kind="Tenant", namespaced=False):
    """Unchecked, so that a Tenant that is not valid can still be told so."""

    spec: dict[str, Any]
    status: dict[str, Any] = {}


def _tenant_of(obj: Manifest) -> list[str]:
    return [names.tenant_of(obj["metadata"].get("namespace") or obj["metadata"]["name"])]


_BY_TENANT = {kind: Index(kind, _tenant_of) for kind in (NAMESPACES, *_IN_NAMESPACES)}


class Usage(Collector):
    """Each tenant's use and budget, as of its last reconcile."""

    def __init__(self) -> None:
        self.tenants: dict[str, tuple[Amounts, Amounts]] = {}

    def collect(self) -> Iterator[Metric]:
        for side, (name, text) in enumerate((("budget", "What it may request"), ("used", "What it requests now"))):
            family = GaugeMetricFamily(
                f"platformkit_tenant_{name}", f"{text}, in cores, bytes or a count", labels=("tenant", "resource")
            )
            for tenant, amounts in list(self.tenants.items()):
                for key in amounts[0] | amounts[1]:
                    family.add_metric((tenant, key), float(amounts[side].get(key, 0)))
            yield family


def controllers(usage: Usage) -> list[Controller[Any]]:
    async def reconcile(stored: _StoredTenant, ctx: Context) -> None:
        if stored.metadata.deletion_timestamp:
            return await gone(ctx.key, ctx)
        observed, writer = _cached(ctx, stored.name), Writer(ctx.client)
        try:
            converger = _converger(ctx)
            tenant: Tenant | None = decode(Tenant, stored.to_manifest())
        except (Refused, Unreadable) as error:
            # Whatever else is wrong, a member who was removed must go.
            await narrow_to_stored(writer, stored.name, _TIMEOUT)
            _log(ctx, writer)
            before = Status.from_manifest(stored.status)
            set_state(status := before.model_copy(), "Stalled", "Refused", str(error))
            if patch := status_patch(before, status, stored.metadata.generation):
                await ctx.client.patch(Tenant.resource_kind, stored.name, {"status": patch}, subresource="status")
            raise RetryError(str(error), reason="Refused") from None
        if not _in_place(converger, tenant, observed):
            tenant, observed = await converger.read(stored.name)
        try:
            with continuing([*observed.subnamespaces, stored.to_manifest()]):
                step = await converger.converge(writer, tenant, observed)
        except Refused as error:  # a namespace in the way may yet go, and nothing would tell us
            raise RetryError(str(error), reason="Refused") from None
        finally:
            _log(ctx, writer)
        if step:
            usage.tenants[stored.name] = step.budget, step.observed.used()
            if step.refused:
                ctx.requeue(300)
        return None

    async def gone(key: Key, ctx: Context) -> None:
        usage.tenants.pop(key.name, None)
        if not is_abandoned(_cached(ctx, key.name)):
            converger, writer = Converger(ctx.client, Platform.new("default"), (), _TIMEOUT), Writer(ctx.client)
            tenant, observed = await converger.read(key.name)
            if tenant is None:
                try:
                    await abandon(writer, observed)
                except Stale:
                    ctx.requeue(0.1)
                _log(ctx, writer)

    def its_tenant(obj: Manifest, _: Reader) -> Iterable[str]:
        return _tenant_of(obj)

    def every_tenant(_: Manifest, cached: Reader) -> Iterable[Key]:
        return cached.keys(_StoredTenant)

    ours = f"{names.TENANT_LABEL},{names.MANAGED_LABEL}"
    our_crd = Watch(CRDS, fields={"metadata.name": _TENANT_CRD})
    watches = [
        Watch(NAMESPACES, its_tenant, labels=names.TENANT_LABEL),
        Watch(Subnamespace.resource_kind, its_tenant),
        *(Watch(kind, its_tenant, labels=ours) for kind in (*MANAGED_KINDS, *COPIED_KINDS)),
        *(
            Watch(kind, every_tenant, labels={names.COPY_LABEL: "true"}, namespace=names.SYSTEM_NAMESPACE)
            for kind in COPIED_KINDS
        ),
        Watch(Platform, every_tenant),
        Watch(CRDS, every_tenant, labels=TENANT_COUNT),
        our_crd,
    ]
    settings = [
        Watch(kind, lambda *_: ["default"], labels=names.COMPONENT_LABEL) for kind in (PRIORITY_CLASSES, CLUSTER_ROLES)
    ]
    return [
        Controller(_StoredTenant, reconcile, name="tenant", watches=watches, gone=gone, timeout=3 * _TIMEOUT),
        Controller(Platform, _follow_settings, watches=[*settings, our_crd]),
    ]


def _converger(ctx: Context) -> Converger:
    refuse_downgrade(crds := ctx.list(CRDS))
    if (platform := ctx.get(Platform, "default")) is None:
        raise Refused(NO_PLATFORM)
    marked = {names.COPY_LABEL: "true"}
    originals = [
        obj for kind in COPIED_KINDS for obj in ctx.list(kind, namespace=names.SYSTEM_NAMESPACE, labels=marked)
    ]
    return Converger(ctx.client, platform.with_counted(crds), originals, _TIMEOUT, with_use=True)


def _cached(ctx: Context, name: str) -> ObservedTenant:
    objects = [obj for kind in _IN_NAMESPACES for obj in ctx.lookup(_BY_TENANT[kind], name)]
    return gather([name], ctx.lookup(_BY_TENANT[NAMESPACES], name), objects)[name]


def _in_place(converger: Converger, tenant: Tenant | None, observed: ObservedTenant) -> bool:
    try:
        return tenant is not None and plan(tenant, converger.platform, observed, converger.originals).in_place
    except Refused:
        return False


def _log(ctx: Context, writer: Writer) -> None:
    for change in writer.result.changed:
        ctx.log.info(str(change))


async def _follow_settings(platform: Platform, ctx: Context) -> None:
    refuse_downgrade(ctx.list(CRDS))
    live = {key_of(obj): obj for kind in (PRIORITY_CLASSES, CLUSTER_ROLES) for obj in ctx.list(kind)}
    writer = Writer(ctx.client)
    try:
        for wanted in from_settings(platform):
            await writer.put(wanted, live.pop(key_of(wanted), None))
        for leftover in live.values():
            if leftover["kind"] == PRIORITY_CLASSES.kind and label(leftover, names.MANAGED_LABEL):
                await writer.remove(leftover)
    except Stale:
        ctx.requeue(0.1)
    _log(ctx, writer)


def _rule(group: str, resources: list[str], verbs: list[str], only: Iterable[str] = ()) -> Manifest:
    rule: Manifest = {"apiGroups": [group], "resources": resources, "verbs": verbs}
    return rule | ({"resourceNames": list(only)} if only else {})


_WRITE = ["get", "create", "patch", "delete"]
RULES = [
    *(
        _rule(kind.group, [kind.plural], _WRITE)
        for kind in (NAMESPACES, *MANAGED_KINDS, *COPIED_KINDS, PRIORITY_CLASSES)
    ),
    _rule("", ["resourcequotas/status"], ["patch"]),
    _rule("", ["serviceaccounts"], ["create"]),
    _rule(names.GROUP, ["tenants/status", "subnamespaces/status"], ["patch"]),
    _rule(names.GROUP, ["subnamespaces"], ["get", "delete"]),
    _rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
    _rule(CLUSTER_ROLES.group, [CLUSTER_ROLES.plural], ["bind"], [f"platformkit:{role}" for role in ROLES]),
    _rule(CLUSTER_ROLES.group, [CLUSTER_ROLES.plural], ["patch", "escalate"], KINDS_ROLES),
]
"""What the controllers write. What they watch, the manager works out."""
