"""Every guard."""

from platformkit.model import Manifest
from tenancy.guards import (
    access,
    events,
    fill_in,
    gpus,
    hosts,
    limits,
    pods,
    pools,
    requests,
    resource_claims,
    resources,
    self_service,
    traffic,
    warnings,
)
from tenancy.guards.refusing import policies_of

GUARDS = (
    access.FENCE_OBJECTS,
    access.MANAGED,
    access.NAMESPACES,
    access.SUSPENSION,
    access.CRDS,
    access.BINDINGS,
    self_service.SUBNAMESPACES,
    self_service.MEMBERS,
    self_service.BUDGET_REQUESTS,
    self_service.BLANK_ROLES,
    pods.HOST,
    pods.PLACEMENT,
    pools.POOLS,
    limits.LIMITS,
    requests.REQUESTS,
    pods.IMAGES,
    traffic.SERVICES,
    traffic.ENDPOINTS,
    hosts.HOSTS,
    hosts.LISTENERS,
    hosts.CERTIFICATES,
    traffic.EGRESS,
    resources.CLAIMS,
    resources.DISKS,
    resources.TOKENS,
    resources.DRAINS,
    events.EVENTS,
    gpus.GPUS,
    gpus.GPU_KEYS,
    gpus.SPARE_DELETION,
    resource_claims.DEVICES,
)
BY_NAME = {guard.name: guard for guard in GUARDS}
REFUSING = policies_of(GUARDS)


def manifests() -> list[Manifest]:
    """The policies and their bindings: the same few objects for any number of tenants."""
    refusing = [manifest for policy in REFUSING for manifest in policy.manifests()]
    return [*refusing, *warnings.manifests([*GUARDS, fill_in.RESTRICTED])]
