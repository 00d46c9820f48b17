"""The ConfigMap in which members read their Tenant. A right to the Tenant itself would take a cluster-wide binding."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS
from platformkit.model.metadata import annotation
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.ownership import managed_object


@dataclass(frozen=True)
class Summary:
    tenant: Tenant
    platform: Platform
    """Only what is on offer to this tenant."""
    namespaces: list[str]
    is_stalled: bool
    ends: dict[str, str]
    """When each namespace that has lost its Subnamespace is deleted."""


def render_summary(
    tenant: Tenant, platform: Platform, namespaces: Iterable[str], ends: Mapping[str, str] | None = None
) -> Manifest:
    status = {"approved": tenant.status.approved.to_manifest()} if tenant.status.approved else {}
    offered = platform.spec.to_manifest()
    del offered["acceptedGrants"]  # they name other tenants' namespaces
    offered.pop("viewers", None)
    allowed = (
        one for one in (tenant.spec.allow, platform.spec.allow, *(e.allow for e in tenant.spec.namespaces)) if one
    )
    pools = {name for allow in allowed for name in allow.node_pools}
    offered["nodePools"] = [pool for pool in offered.get("nodePools", ()) if pool["name"] in pools]
    parts = {
        "tenant": {"spec": tenant.spec.to_manifest(), "status": status},
        "platform": {"spec": offered, "canFillIn": platform.can_fill_in},
        "namespaces": sorted(namespaces),
        **({"ends": ends} if ends else {}),
    }
    data = {f"{name}.json": json.dumps(part, sort_keys=True, ensure_ascii=False) for name, part in parts.items()}
    return managed_object(CONFIG_MAPS, tenant.name, tenant.name, names.SUMMARY_NAME, data=data)


def parse_summary(config_map: Manifest) -> Summary:
    name = config_map["metadata"]["namespace"]
    try:
        parts = {key.removesuffix(".json"): json.loads(text) for key, text in config_map["data"].items()}
        tenant = Tenant.from_manifest(parts["tenant"] | {"metadata": {"name": name}})
        platform = Platform.from_manifest({"metadata": {"name": "default"}, "spec": parts["platform"]["spec"]})
        platform = platform.with_fill_in(parts["platform"]["canFillIn"])
        is_stalled = bool(annotation(config_map, names.STALLED_ANNOTATION))
        return Summary(tenant, platform, list(parts["namespaces"]), is_stalled, dict(parts.get("ends", {})))
    except (KeyError, TypeError, ValueError, ValidationError):
        raise Refused(
            f"ConfigMap {name}/{names.SUMMARY_NAME} cannot be read; ask an admin to run `platformkit install`"
        ) from None
