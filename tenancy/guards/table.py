"""Every guard."""

from platformkit.model import Manifest
from tenancy.guards import gpus, holdings, ownership, pods, traffic

GUARDS = (
    ownership.FENCE_OBJECTS,
    ownership.MANAGED,
    ownership.NAMESPACES,
    ownership.SUSPENSION,
    ownership.CRDS,
    ownership.BINDINGS,
    ownership.SUBNAMESPACES,
    pods.HOST,
    pods.PLACEMENT,
    pods.IMAGES,
    traffic.SERVICES,
    traffic.ENDPOINTS,
    traffic.HOSTS,
    traffic.EGRESS,
    holdings.CLAIMS,
    holdings.DISKS,
    holdings.TOKENS,
    holdings.DRAINS,
    gpus.GPUS,
    gpus.GPU_KEYS,
)


def manifests() -> list[Manifest]:
    """Each guard's policy and binding: the same few objects for any number of tenants."""
    return [manifest for guard in GUARDS for manifest in guard.manifests()]
