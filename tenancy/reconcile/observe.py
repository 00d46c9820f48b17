"""Reads what tenants have in the cluster now."""

import asyncio
from collections.abc import Sequence

from platformkit.client import Client, NotFound
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES, QUOTAS
from platformkit.model.metadata import label
from tenancy.api import names
from tenancy.api.subnamespace import Subnamespace
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, ObservedTenant, gather

FEW = 8  # up to here, asking by name or namespace beats one list of the whole cluster


async def observe(
    client: Client, tenants: Sequence[str] | None = None, *, copies: bool = False
) -> dict[str, ObservedTenant]:
    """The observed of `tenants`, or of every tenant that has a namespace, with or without a Tenant object."""
    few = tenants is not None and len(tenants) <= FEW
    selector = f"{names.TENANT_LABEL} in ({','.join(tenants or ())})" if few and tenants else names.TENANT_LABEL
    managed = f"{selector},{names.MANAGED_LABEL}"
    # The ledger relies on this order: quotas as of one moment, namespaces no older, requests no older than those.
    quotas = await client.list(QUOTAS, labels=managed)
    namespaces = await client.list(NAMESPACES, labels=selector)
    labelled = {namespace["metadata"]["name"] for namespace in namespaces}
    for name in {quota["metadata"]["namespace"] for quota in quotas} - labelled:
        # It holds our quota but has lost its label, and with it the guards. It is still ours to mend.
        if (found := await client.find(NAMESPACES, name)) and not label(found, names.TENANT_LABEL):
            namespaces.append(found)
    observed = gather(tenants, namespaces, quotas)
    places = [name for held in observed.values() for name in held.namespaces]
    scopes: Sequence[str | None] = places if len(places) <= FEW else [None]
    kinds = [*MANAGED_KINDS[1:], *(COPIED_KINDS if copies else ())]
    lists = [client.list(kind, namespace=scope, labels=managed) for kind in kinds for scope in scopes]
    lists += [_subnamespaces(client, scope) for scope in scopes if scope is None or scope in observed]
    rest = [obj for found_objects in await asyncio.gather(*lists) for obj in found_objects]
    return gather(tenants, namespaces, [*quotas, *rest])


async def _subnamespaces(client: Client, namespace: str | None) -> list[Manifest]:
    try:
        return await client.list(Subnamespace.resource_kind, namespace=namespace)
    except NotFound:  # the CRD is gone, and the namespaces are not
        return []
