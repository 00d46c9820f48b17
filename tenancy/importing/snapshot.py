"""All that an import reads, in a number of requests that grows only by pages."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from platformkit.client import Client, NotFound
from platformkit.client.retries import each
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import label, terminating
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking.inventory import FOR_PODS, GUARDED, read_inventories
from tenancy.checking.survey import Survey, survey
from tenancy.planning import limits
from tenancy.planning.ownership import why_reserved
from tenancy.reconcile.storage import load_platform, stored_tenants


@dataclass(frozen=True)
class Snapshot:
    platform: Platform
    namespaces: dict[str, Manifest]
    tenants: Collection[str]
    listed_by: dict[str, str]
    """The Tenant that lists a namespace, or whose home it is, though it may not hold it yet."""

    @classmethod
    async def read(cls, client: Client) -> Self:
        namespaces = {one["metadata"]["name"]: one for one in await client.list(NAMESPACES)}
        tenants = await stored_tenants(client)
        listed_by = {
            entry["name"]: name for name, one in tenants.items() for entry in one["spec"].get("namespaces", ())
        }
        return cls(await load_platform(client), namespaces, set(tenants), listed_by | {name: name for name in tenants})

    def holder(self, name: str) -> str | None:
        return label(self.namespaces[name], names.TENANT_LABEL) or self.listed_by.get(name)

    def why_not_adoptable(self, name: str) -> str | None:
        if name not in self.namespaces:
            return "it does not exist"
        if why_reserved(name, self.platform):
            return "no tenant may have a system namespace, or one of the Platform's trustedNamespaces"
        if holder := self.holder(name):
            return f'it belongs to tenant "{holder}"'
        if name.endswith("-system"):
            return "a name that ends in -system is taken for a system namespace's"
        if names.SEPARATOR in name:
            return "a name with a double hyphen is kept for Subnamespaces"
        return "it is being deleted" if terminating(self.namespaces[name]) else None

    def why_not_a_name(self, name: str, adopted: Collection[str]) -> str | None:
        """Why a new Tenant that adopts these namespaces cannot have this name, which is also its home's."""
        if name in self.tenants:
            return "a tenant of that name exists, and applying the import would replace its spec"
        if why_reserved(name, self.platform):
            return "its home would be a system namespace, or a trusted one"
        if name in self.namespaces and label(self.namespaces[name], names.TENANT_LABEL) == name:
            return f"an earlier tenant's home is still there, until `platformkit tenant delete {name}` destroys it"
        if name not in adopted and (name in self.namespaces or name in self.listed_by):
            return "its home would be the namespace of that name, which is not among those to import"
        return None


async def read_contents(client: Client, platform: Platform, namespaces: Collection[str]) -> dict[str, Survey]:
    inventories = await read_inventories(client, namespaces, (*FOR_PODS, *GUARDED), count_limits(platform))
    return dict(zip(inventories, await each(lambda item: survey(client, *item), inventories.items(), 4), strict=True))


def count_limits(platform: Platform) -> dict[str, int]:
    """How many objects of each kind a namespace may hold with no allowance of its own."""
    counts = limits.counts(Tenant.new("any", owners=["nobody"]), platform)
    return {key: most for key, most in counts.items() if key.startswith("count/") or key.isalpha()}


async def list_if_served(client: Client, kind: Kind) -> list[Manifest]:
    try:
        return await client.list(kind)
    except NotFound:
        return []
