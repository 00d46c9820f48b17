"""How a public WebService is reached: its hosts, its HTTPRoute or Ingress, and whether anything serves them. Pure."""

from collections.abc import Mapping
from typing import NamedTuple

from platformkit.model import Manifest
from platformkit.model.kinds import GATEWAYS
from platformkit.webservice.api import WebService
from platformkit.workloads import Obstacle, Site
from tenancy.api.platform import IngressSettings, SharedGateway
from tenancy.planning.hosts import in_domains, one_label_host
from tenancy.planning.listeners import answer_of, covers, failure, is_accepted, listeners_for, url_at

PORT = 80
"""Of its Service."""
_MOST_HOSTS = 8
_ASK = "an admin can run `platformkit doctor gateway`"


class Reach(NamedTuple):
    url: str | None = None
    obstacle: Obstacle | None = None


NO_DOMAIN = Obstacle(
    "NoDomain",
    "public needs a domain, and this tenant has none; ask an admin for the Platform's baseDomain or for allow.domains",
)


def hosts_of(service: WebService, site: Site) -> list[str]:
    """The one for today's settings, and then those that it had, as long as they are the tenant's."""
    ingress = site.platform.ingress or IngressSettings()
    has_wildcard = site.host_suffix and (site.platform.gateway or (ingress.tls and not ingress.cluster_issuer))
    first = one_label_host(service.name, site.host_suffix) if has_wildcard else site.host(service.name)
    had = service.status.hosts
    kept = (
        host for host in had if in_domains(host, site.domains) or (site.host_suffix and host.endswith(site.host_suffix))
    )
    return list(dict.fromkeys(filter(None, [first, *kept])))[:_MOST_HOSTS]


def hosts_in(child: Manifest) -> list[str]:
    """Of an Ingress or an HTTPRoute."""
    spec = child["spec"]
    hosts = spec.get("hostnames") or [rule["host"] for rule in spec.get("rules", ()) if "host" in rule]
    return list(hosts[:_MOST_HOSTS])


def route_spec(service: WebService, gateway: SharedGateway, hosts: list[str]) -> Manifest:
    """With all that the CRD would fill in: in a list that is held whole, a default would look like an edit."""
    parent = {"group": GATEWAYS.group, "kind": GATEWAYS.kind, "name": gateway.name, "namespace": gateway.namespace}
    backend = {"group": "", "kind": "Service", "name": service.name, "port": PORT, "weight": 1}
    rule = {"matches": [{"path": {"type": "PathPrefix", "value": "/"}}], "backendRefs": [backend]}
    return {"parentRefs": [parent], "hostnames": hosts, "rules": [rule]}


def ingress_spec(service: WebService, settings: IngressSettings, hosts: list[str]) -> Manifest:
    backend = {"service": {"name": service.name, "port": {"name": "http"}}}
    paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
    spec: Manifest = {"rules": [{"host": host, "http": {"paths": paths}} for host in hosts]}
    if settings.class_name:
        spec["ingressClassName"] = settings.class_name
    if settings.cluster_issuer:
        spec["tls"] = [{"hosts": hosts, "secretName": f"{service.name}-webservice-tls"}]
    elif settings.tls:  # the wildcard does not cover an earlier host, which so stays on HTTP
        spec["tls"] = [{"hosts": hosts[:1]}]
    return spec


def reach_by_ingress(ingress: Manifest) -> Reach:
    """An address is the only sign that Kubernetes has of a controller having taken an Ingress."""
    spec = ingress["spec"]
    if ingress.get("status", {}).get("loadBalancer", {}).get("ingress"):
        return Reach(f"{'https' if spec.get('tls') else 'http'}://{spec['rules'][0]['host']}")
    if name := spec.get("ingressClassName"):
        message = f'no ingress controller of class "{name}" has given its Ingress an address yet'
    else:
        message = "nothing serves its Ingress, which has no class; ask an admin for the Platform's gateway or ingress"
    return Reach(obstacle=Obstacle("NotServed", message, stalled=False))


def reach_by_route(
    route: Manifest | None, gateway: Manifest | None, named: SharedGateway, namespace_labels: Mapping[str, str]
) -> Reach:
    if not (route and gateway):
        return Reach(obstacle=Obstacle("NoGateway", f"the platform's Gateway {named} does not exist; {_ASK}"))
    if why := failure(gateway):
        return Reach(obstacle=Obstacle("NotServed", f"the Gateway {named} does not work ({why}); {_ASK}"))
    answer = answer_of(named, route)
    if why := failure(answer):
        return Reach(obstacle=Obstacle("RouteRefused", f"the Gateway {named} refused its route ({why}); {_ASK}"))
    if not is_accepted(route, named):
        return Reach(
            obstacle=Obstacle("NotServed", f"the Gateway {named} has not accepted its route yet", stalled=False)
        )
    listeners = listeners_for(gateway, namespace_labels)
    urls = (
        url_at(one, host, named.port) for host in route["spec"]["hostnames"] for one in listeners if covers(one, host)
    )
    if not (url := next(urls, None)):
        return Reach(obstacle=Obstacle("NotServed", f"the Gateway {named} has no working listener for it; {_ASK}"))
    if why := failure(answer, ("ResolvedRefs",)):
        return Reach(url, Obstacle("NotServed", f"the Gateway {named} cannot use its Service ({why})", stalled=False))
    return Reach(url)
