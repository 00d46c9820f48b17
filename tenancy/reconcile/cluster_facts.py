"""What rendering needs to know about the cluster itself: whether it has IPv6, and whether it fills pods in."""

import asyncio

from platformkit.client import Client
from platformkit.model import Manifest, Node, Service
from platformkit.model.kinds import CRDS
from tenancy.api.platform import shows_ipv6
from tenancy.api.tenant import Tenant

NODES = Node.resource_kind
SERVICES = Service.resource_kind
API_SERVICE = {"metadata.name": "kubernetes"}
"""Selects the API server's own Service, in `default`. It shows only the first IP family; Nodes show a second."""


async def telling_objects(client: Client) -> list[Manifest]:
    """For `Platform.with_addresses`. Other Nodes are dropped page by page, as a cluster may have thousands."""
    crd, services, nodes = await asyncio.gather(
        client.find(CRDS, str(Tenant.resource_kind)),
        client.list(SERVICES, namespace="default", fields=API_SERVICE),
        client.list(NODES, transform=lambda node: node if shows_ipv6(node) else None),
    )
    return [*filter(None, [crd]), *services, *nodes]
