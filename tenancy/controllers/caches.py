"""What the tenant and access controllers watch, and a tenant as their caches show it."""

from collections.abc import Iterable, Sequence
from typing import Any

from platformkit.model import Kind, Manifest, Resource
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import label
from platformkit.runtime import Reader, Watch
from tenancy.api import names
from tenancy.api.tenant import TenantStatus
from tenancy.planning.observed import ObservedTenant, group_by_tenant

MANAGED = f"{names.TENANT_LABEL},{names.MANAGED_LABEL}"


class StoredTenant(Resource, group=names.GROUP, version=names.VERSION, kind="Tenant", namespaced=False):
    """Its spec is not validated, so that a Tenant that is not valid still loses its removed members."""

    spec: dict[str, Any]
    status: TenantStatus | None = None


def its_tenant(obj: Manifest, _: Reader) -> Iterable[str]:
    return filter(None, [label(obj, names.TENANT_LABEL)])


def managed_objects(kinds: Sequence[Kind]) -> list[Watch]:
    return [Watch(kind, its_tenant, labels=MANAGED) for kind in kinds]


def observe_caches(
    cached: Reader, name: str, kinds: Sequence[Kind], written: Sequence[Manifest] = (), tenant: Manifest | None = None
) -> ObservedTenant:
    labelled = {names.TENANT_LABEL: name}
    objects = [obj for kind in kinds for obj in cached.list(kind, labels=labelled)]
    namespaces = {obj["metadata"]["name"]: obj for obj in cached.list(NAMESPACES, labels=labelled)}
    unlabelled = {obj["metadata"]["namespace"] for obj in objects} - namespaces.keys()
    found = [*namespaces.values(), *filter(None, (cached.get(NAMESPACES, other) for other in unlabelled))]
    observed = group_by_tenant([name], found, [*objects, *written])[name]
    observed.other_namespaces = {other: cached.get(NAMESPACES, other) for other in observed.missing_namespaces(tenant)}
    return observed
