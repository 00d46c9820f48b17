"""What all tenants are rendered with, from the controller's caches. A change to any of it reconciles every tenant."""

from collections.abc import Iterable
from dataclasses import replace

from platformkit.client import Unreadable
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest
from platformkit.model.kinds import CRDS, NODES, SERVICES
from platformkit.runtime import Key, Reader, Watch
from tenancy.api import names
from tenancy.api.platform import NO_PLATFORM, Platform, shows_ipv6
from tenancy.api.tenant import Tenant
from tenancy.controllers.caches import StoredTenant, every_tenant
from tenancy.installation.install import refuse_downgrade
from tenancy.planning.observed import COPIED_KINDS
from tenancy.reconcile.observe import API_SERVICE

TENANT_CRD = Watch(CRDS, fields={"metadata.name": str(Tenant.resource_kind)})
_ORIGINALS = {names.COPY_LABEL: "true"}


class CachedSettings:
    def __init__(self) -> None:
        self._ipv6_nodes: set[str] = set()

    def watches(self) -> list[Watch]:
        return [
            Watch(Platform, every_tenant),
            Watch(CRDS, every_tenant, labels=TENANT_COUNT),
            replace(TENANT_CRD, to=every_tenant),
            Watch(SERVICES, every_tenant, namespace="default", fields=API_SERVICE),
            Watch(NODES, self._every_tenant_if_ipv6_changed),
            *(Watch(kind, every_tenant, labels=_ORIGINALS, namespace=names.SYSTEM_NAMESPACE) for kind in COPIED_KINDS),
        ]

    def platform(self, cached: Reader) -> Platform | PlatformkitError:
        """The Platform with what the cluster adds to it, or why there is none."""
        try:
            crds = cached.list(CRDS)
            refuse_downgrade(crds)
            platform = cached.get(Platform, "default")
        except (Refused, Unreadable) as error:
            return error
        if platform is None:
            return Refused(NO_PLATFORM)
        node = cached.get(NODES, next(iter(self._ipv6_nodes), ""))
        service = cached.get(SERVICES, API_SERVICE["metadata.name"], namespace="default")
        return platform.with_counted(crds).with_addresses([*crds, *filter(None, [service, node])])

    def originals(self, cached: Reader) -> list[Manifest]:
        """What the admin has marked to be copied."""
        lists = (cached.list(kind, namespace=names.SYSTEM_NAMESPACE, labels=_ORIGINALS) for kind in COPIED_KINDS)
        return [obj for found in lists for obj in found]

    def _every_tenant_if_ipv6_changed(self, node: Manifest, cached: Reader) -> Iterable[Key]:
        """Nodes change all the time, and only the first and the last with IPv6 concern a tenant."""
        name = node["metadata"]["name"]
        had_ipv6 = bool(self._ipv6_nodes)
        if shows_ipv6(cached.get(NODES, name) or {}):
            self._ipv6_nodes.add(name)
        else:
            self._ipv6_nodes.discard(name)
        return cached.keys(StoredTenant) if had_ipv6 != bool(self._ipv6_nodes) else ()
