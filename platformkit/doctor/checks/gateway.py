"""Whether the Platform's Gateway would accept tenants' routes, and serve them over HTTPS."""

import contextlib
from collections.abc import AsyncIterator, Iterator

from platformkit.client import NotFound
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import CLUSTER_ROLES, GATEWAY_ROUTES, GATEWAYS, INGRESSES, NAMESPACES, ROLES
from platformkit.model.metadata import key_of, label
from platformkit.model.status import condition_of
from platformkit.runtime.children import LABEL
from rbac import Access
from rbac.access import allows
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.planning.hosts import host_suffix
from tenancy.planning.listeners import covers, failure, is_accepted, listeners_for
from tenancy.planning.network_policies import NAME_LABEL
from tenancy.planning.published import backends
from tenancy.reconcile.storage import stored_platform

_ALLOW = (
    "give a listener allowedRoutes.namespaces: "
    f"{{from: Selector, selector: {{matchExpressions: [{{key: {names.TENANT_LABEL}, operator: Exists}}]}}}}"
)
# Stands in while there is no tenant.
_ANY_TENANTS = {NAME_LABEL: "any", names.TENANT_LABEL: "any", names.MANAGED_LABEL: "true"}


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    platform = await stored_platform(cluster.client)
    async for finding in _routes(cluster, platform):
        yield finding
    if not (named := platform.spec.gateway):
        return
    subject = f"Gateway {named}"
    try:
        gateway = await cluster.client.get(GATEWAYS, named.name, namespace=named.namespace)
    except NotFound:
        step = "create it, with the Gateway API's CRDs, or correct the Platform's spec.gateway"
        yield Finding("fault", "gateway-missing", subject, "the Platform names it, and it does not exist", step)
        return
    if (why := failure(gateway)) or condition_of(gateway, "Programmed").get("status") != "True":
        cause = f"it does not work ({why})" if why else "no controller has taken it up"
        step = f"see that the controller of the class {gateway['spec'].get('gatewayClassName')} runs, and read its log"
        yield Finding("fault", "gateway-not-ready", subject, cause, step)
    for listener in gateway.get("status", {}).get("listeners") or ():
        if why := failure({"status": listener}, ("Accepted", "ResolvedRefs", "Programmed")):
            cause = f"its listener {listener['name']} does not work ({why})"
            yield Finding("warning", "gateway-not-ready", subject, cause, "mend that listener, or its certificate")
    tenants = [one["metadata"]["labels"] for one in await cluster.all(NAMESPACES) if label(one, names.TENANT_LABEL)]
    for finding in _listeners(subject, gateway, platform, tenants or [_ANY_TENANTS]):
        yield finding


async def _routes(cluster: Cluster, platform: Platform) -> AsyncIterator[Finding]:
    """Tenants' routes that nothing serves or that they cannot change, and services that have only their Ingress."""
    named = platform.spec.gateway
    tenants = {one["metadata"]["name"] for one in await cluster.all(NAMESPACES) if label(one, names.TENANT_LABEL)}
    routes: list[Manifest] = []
    for kind in GATEWAY_ROUTES:
        with contextlib.suppress(NotFound):
            routes += await cluster.all(kind)
    theirs = [route for route in routes if route["metadata"]["namespace"] in tenants]
    if named is None:
        if shut := [route for route in theirs if not await _is_writable(cluster, route)]:
            cause = f"tenants cannot see or delete {some(list(map(_title, shut)))}"
            yield Finding("warning", "routes-stranded", "Routes", cause, "delete them, or offer their kind in kinds")
        return
    # A mesh's routes, whose parents are Services, get no status from some meshes.
    idle = (route for route in theirs if any(backends(route)) and not _has_accepting_parent(route))
    if unserved := list(map(_title, idle)):
        step = f"give each parentRefs: [{{name: {named.name}, namespace: {named.namespace}}}], or read its status"
        yield Finding("warning", "routes-unserved", "Routes", f"no Gateway has accepted {some(unserved)}", step)
    accepted = {key_of(route)[1:] for route in routes if is_accepted(route, named)}
    made = await cluster.client.list(INGRESSES, labels={LABEL: "webservice"})
    if only := [_title(ingress) for ingress in made if key_of(ingress)[1:] not in accepted]:
        cause = f"{some(only)}: its WebService has no accepted route, so this is still its only way in"
        yield Finding("warning", "ingress-needed", "Ingresses", cause, "keep it until that WebService is Ready")


async def _is_writable(cluster: Cluster, route: Manifest) -> bool:
    """By the roles that every tenant has, or by the Role of its own `allow.kinds`."""
    roles = [
        await cluster.client.find(CLUSTER_ROLES, cluster_role_name("owner")),
        await cluster.client.find(ROLES, cluster_role_name("kinds-write"), namespace=route["metadata"]["namespace"]),
    ]
    access = Access("delete", f"{route['kind'].lower()}s", GATEWAYS.group)
    return any(allows(role.get("rules") or [], access) for role in roles if role)


def _has_accepting_parent(route: Manifest) -> bool:
    parents = route.get("status", {}).get("parents") or ()
    return any(condition_of({"status": parent}, "Accepted").get("status") == "True" for parent in parents)


def _title(obj: Manifest) -> str:
    return "{} {}/{}".format(*key_of(obj))


def _listeners(subject: str, gateway: Manifest, platform: Platform, tenants: list[Manifest]) -> Iterator[Finding]:
    for kind in GATEWAY_ROUTES:
        if shut := [labels[NAME_LABEL] for labels in tenants if not listeners_for(gateway, labels, kind.kind)]:
            whose = "tenants' namespaces" if len(shut) == len(tenants) else some(shut)
            cause = f"no working listener takes {kind.kind}s from {whose}"
            if kind == GATEWAY_ROUTES[0]:
                yield Finding("fault", "routes-refused", subject, cause, _ALLOW)
            else:
                yield Finding("warning", "routes-refused", subject, cause, f"add {kind.kind} to allowedRoutes.kinds")
            break
    if not (base := platform.spec.base_domain):
        cause = "the Platform has no baseDomain, so only a tenant with allow.domains has a host"
        yield Finding("warning", "no-wildcard", subject, cause, "set spec.baseDomain to the wildcard's domain")
        return
    step = f"give it an HTTPS listener with the hostname *.{base}, and a certificate for that"
    protocols = [
        {one["protocol"] for one in listeners if covers(one, "web" + host_suffix(labels[NAME_LABEL], platform))}
        for labels in tenants
        if (listeners := listeners_for(gateway, labels))
    ]
    if not all(protocols):
        yield Finding("fault", "no-wildcard", subject, f"no listener for tenants covers the hosts under {base}", step)
    elif not all("HTTPS" in found for found in protocols):
        yield Finding("warning", "no-wildcard", subject, f"it serves the hosts under {base} without TLS", step)
