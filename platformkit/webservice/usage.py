"""Who uses which escape hatch. What many tenants override is what the platform should offer next."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import Field, ValidationError, computed_field
from pydantic.dataclasses import dataclass

from platformkit.client import Client, Forbidden, NotFound
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.results import RESULT, Result
from platformkit.webservice.api import CONTAINER, PodOverrides, WebService, WebServiceSpec
from tenancy.planning.ownership import tenant_of


@dataclass(frozen=True, config=RESULT)
class HatchUse:
    """One WebService, and the fields that it overrides."""

    tenant: str
    namespace: str
    name: str
    fields: tuple[str, ...]


class HatchReport(Result):
    uses: list[HatchUse] = Field(serialization_alias="webServices")

    @computed_field
    def fields(self) -> list[Manifest]:
        return [{"field": field, "tenants": tenants} for field, tenants in self.tenants_by_field.items()]

    @property
    def tenants_by_field(self) -> dict[str, list[str]]:
        """The most wanted first."""
        tenants = defaultdict(set)
        for use in self.uses:
            for field in use.fields:
                tenants[field].add(use.tenant)
        return {field: sorted(tenants[field]) for field in sorted(tenants, key=lambda f: (-len(tenants[f]), f))}


async def hatches(client: Client, namespace: str | None = None) -> HatchReport:
    """Read from the specs, so it needs no controller and no label can hide a use."""
    try:
        services = await client.list(WebService.resource_kind, namespace=namespace)
    except NotFound:
        raise Refused("the cluster does not serve WebServices; run `platformkit install` first") from None
    uses = []
    tenants: dict[str, str] = {}
    for service in services:
        try:
            fields = overridden(WebServiceSpec.from_manifest(service["spec"]))
        except ValidationError:  # one tenant's odd object must not cost the whole report
            fields = ("(unreadable)",)
        if fields:
            home = service["metadata"]["namespace"]
            if home not in tenants:
                tenants[home] = await _tenant_or_name(client, home)
            uses.append(HatchUse(tenants[home], home, service["metadata"]["name"], fields))
    return HatchReport(uses=uses)


async def _tenant_or_name(client: Client, namespace: str) -> str:
    """A namespace counts for itself if it has no tenant, or the caller may not read it."""
    try:
        return tenant_of(await client.get(NAMESPACES, namespace)) or namespace
    except (Forbidden, NotFound):
        return namespace


def overridden(spec: WebServiceSpec) -> tuple[str, ...]:
    """The fields that a spec sets through hatches, spelt so that like uses count together. Never their values."""
    fields = [f"extraEnv.{source}" for entry in spec.extra_env for source in entry.value_from or ["value"]]
    fields += [f"extraVolumes.{kind}" for volume in spec.extra_volumes for kind in volume.model_extra or ["emptyDir"]]
    fields += [f"nodeSelector.{key}" for key in spec.node_selector]
    overrides = spec.pod_overrides or PodOverrides()
    if overrides.metadata:
        fields += [f"podOverrides.metadata.{field}" for field in overrides.metadata.to_manifest()]
    for field, value in (overrides.spec or {}).items():  # not through to_manifest: large overrides take seconds
        fields += [f"podOverrides.spec.{path}" for path in _paths(field, value)]
    return tuple(sorted(set(fields)))


def _paths(field: str, value: Any) -> Iterator[str]:
    if field == "containers" and isinstance(value, list):
        for container in value:
            if isinstance(container, dict) and container.get("name") == CONTAINER:
                yield from (f"containers[{CONTAINER}].{key}" for key in container if key != "name")
            else:
                yield "containers[sidecar]"
    elif field == "securityContext" and isinstance(value, dict):
        yield from (f"{field}.{key}" for key in value)
    else:
        yield field
