"""From the caches to a Site: whose namespace it is, whether we may act there, and which GPUs it has."""

import functools
import math
from collections.abc import Callable

from platformkit.model import parse_quantity
from platformkit.model.kinds import NAMESPACES, NODES, QUOTAS
from platformkit.model.metadata import label, terminating
from platformkit.runtime import PermanentError, Reader
from platformkit.workloads.gpus import Supply
from platformkit.workloads.site import Site
from tenancy import Platform, Tenant
from tenancy.api import names
from tenancy.api.gpus import quota_key
from tenancy.planning.hosts import host_suffix
from tenancy.planning.own_pools import held_to
from tenancy.planning.ownership import tenant_of
from tenancy.planning.settings import allowances, allowed_domains, in_namespace, lifted_guards


def read_site(reader: Reader, namespace: str, name: str, *, allow_suspended: bool, gpus: bool) -> Site:
    """Raises PermanentError where no member could deploy: the controller's own rights would let it."""
    live = reader.get(NAMESPACES, namespace)
    owner = tenant_of(live) if live else None
    if live is None or owner is None:
        raise PermanentError(
            f'the namespace "{namespace}" belongs to no tenant, so no guard holds there; use a tenant\'s namespace',
            reason="NotATenant",
        )
    tenant = reader.get(Tenant, owner)
    state = label(live, names.STATE_LABEL)
    if tenant is None or state == "abandoned" or terminating(live):
        raise PermanentError(f'the tenant "{owner}" no longer holds this namespace', reason="TenantGone")
    # The guard on suspension passes whoever has cluster-wide rights, as we do. Either sign is enough.
    suspended = bool(tenant.spec.suspended or state)
    if suspended and not allow_suspended:
        raise PermanentError(
            f'the tenant "{owner}" is suspended; nothing changes until an admin resumes it', reason="Suspended"
        )
    if (platform := reader.get(Platform, "default")) is None:
        raise PermanentError("there is no Platform object; ask an admin to restore it", reason="NoPlatform")
    tenant = in_namespace(tenant, tenant.entry(namespace))
    supply = functools.partial(_supply, reader, namespace, tenant, platform) if gpus else None
    return site_of(tenant, platform, namespace, name, supply, suspended=suspended)


def site_of(
    tenant: Tenant,
    platform: Platform,
    namespace: str,
    name: str,
    supply: Callable[[], Supply] | None,
    *,
    suspended: bool = False,
) -> Site:
    """`tenant` has the namespace's own allowances. `name` is that of the object whose pods are placed."""
    return Site(
        tenant.name,
        namespace,
        suspended=suspended,
        domain=_domain(tenant, platform),
        trusted_namespaces=tuple(platform.calling_namespaces),
        always_pull=bool(allowances(tenant, platform).always_pull),
        domains=tuple(allowed_domains(tenant, platform)),
        host_suffix=host_suffix(namespace, platform),
        platform=platform.spec,
        _workload=name,
        _pools=held_to(tenant, platform),
        _supply=supply,
    )


def _domain(tenant: Tenant, platform: Platform) -> str | None:
    spec = platform.spec
    # A domain that every tenant is allowed gets the tenant's name in front, so that two shops do not meet.
    domains = [f"{tenant.name}.{spec.base_domain}"] if spec.base_domain else []
    domains += [*tenant.spec.allow.domains, *(f"{tenant.name}.{shared}" for shared in spec.allow.domains)]
    return next(iter(domains), None)


def _supply(reader: Reader, namespace: str, tenant: Tenant, platform: Platform) -> Supply:
    settings = platform.spec.gpu
    unlimited = "gpu" in lifted_guards(tenant, platform)
    budget = {}
    for tier in settings.tiers:
        # The quota, not the Tenant: a Subnamespace has only its slice.
        quota = reader.get(QUOTAS, names.gpu_class(tier.name), namespace=namespace) or {}
        hard = quota.get("spec", {}).get("hard", {}).get(quota_key(tier), 0)
        budget[tier.name] = math.inf if unlimited else float(parse_quantity(hard))
    # A node with DRA cards of several tiers has no tier label to find it by.
    selectors = [{}] if settings.driver_tiers else [{settings.tier_label: tier.name} for tier in settings.tiers]
    nodes = [node["metadata"]["labels"] for labels in selectors for node in reader.list(NODES, labels=labels)]
    return Supply(settings, budget, nodes)
