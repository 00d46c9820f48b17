"""Every guard."""

from platformkit.model import Manifest
from tenancy.guards import ownership

GUARDS = (
    ownership.FENCE_OBJECTS,
    ownership.MANAGED,
    ownership.NAMESPACES,
    ownership.SUSPENSION,
    ownership.CRDS,
    ownership.BINDINGS,
)


def manifests() -> list[Manifest]:
    """Each guard's policy and binding: the same few objects for any number of tenants."""
    return [manifest for guard in GUARDS for manifest in guard.manifests()]
