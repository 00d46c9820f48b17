"""From a WebService to the objects that run it. Pure.

The controller writes these with high rights. So the tenant's text reaches only the pod template, which the API server
judges again, whoever wrote it, as each pod is made. Names, namespaces, selectors and hosts are never the tenant's text.
"""

from collections import Counter
from typing import Any

from platformkit.errors import InputError
from platformkit.model import (
    Kind,
    Manifest,
)
from platformkit.model.kinds import (
    AUTOSCALERS,
    DEPLOYMENTS,
    HTTP_ROUTES,
    INGRESSES,
    NETWORK_POLICIES,
    RESOURCE_CLAIM_TEMPLATES,
    SERVICES,
)
from platformkit.webservice import routes
from platformkit.webservice.api import CONTAINER, GROUP, HATCH_LABEL, SERVICE_LABEL, WebService
from platformkit.webservice.usage import overridden
from platformkit.workloads import Placement, Site
from tenancy.api import names
from tenancy.api.platform import IngressSettings
from tenancy.planning.network_policies import from_ranges, own_peer, trusted_peers

KINDS = (DEPLOYMENTS, SERVICES, NETWORK_POLICIES, AUTOSCALERS, INGRESSES, HTTP_ROUTES, RESOURCE_CLAIM_TEMPLATES)
OPTIONAL_KINDS = (HTTP_ROUTES, RESOURCE_CLAIM_TEMPLATES)
"""A cluster may lack these, and members have them only with a gateway, or a GPU tier with a driver."""
_DRAIN_SECONDS = 5
_RESTRICTED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def base_pod(service: WebService, site: Site) -> Placement:
    """Its pod, placed on its nodes, before volumes and overrides."""
    pod = {
        "automountServiceAccountToken": False,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [_container(service)],
        **({"nodeSelector": service.spec.node_selector} if service.spec.node_selector else {}),
    }
    return site.place(pod, service.spec.gpu, current_tier=service.status.gpu_tier)


def render(service: WebService, site: Site, placement: Placement, live: Manifest | None = None) -> list[Manifest]:
    """The children, in the order to apply them: no pod starts before its NetworkPolicy. `live` is its Deployment."""
    selector = {SERVICE_LABEL: service.name}
    ports = [{"name": "http", "port": routes.PORT, "targetPort": service.spec.port}]
    children = [
        _child(NETWORK_POLICIES, service, _network_policy(service, site)),
        _with_drain(deployment(service, site, placement), service, live),
        _child(SERVICES, service, {"type": "ClusterIP", "selector": selector, "ports": ports}),
    ]
    if template := placement.claim_template:
        children.insert(0, template | {"metadata": template["metadata"] | {"labels": selector}})
    if scaling := service.spec.autoscaling:
        target = {"type": "Utilization", "averageUtilization": scaling.cpu_percent}
        spec = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": service.name},
            "minReplicas": service.spec.replicas,
            "maxReplicas": scaling.max_replicas,
            "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}],
        }
        children.append(_child(AUTOSCALERS, service, spec))
    hosts = routes.hosts_of(service, site) if service.spec.public else []
    if hosts and site.platform.gateway:
        children.append(_child(HTTP_ROUTES, service, routes.route_spec(service, site.platform.gateway, hosts)))
    elif hosts:
        settings = site.platform.ingress or IngressSettings()
        children.append(ingress := _child(INGRESSES, service, routes.ingress_spec(service, settings, hosts)))
        if settings.cluster_issuer:
            ingress["metadata"]["annotations"] = {"cert-manager.io/cluster-issuer": settings.cluster_issuer}
    return children


def _with_drain(wanted: Manifest, service: WebService, live: Manifest | None) -> Manifest:
    """Proxies learn a moment late that a pod is ending, so it goes on serving for some seconds.

    A Deployment of an earlier release gets that with its next image, as adding it restarts the pods.
    """
    pod = wanted["spec"]["template"]["spec"]
    own, grace = _own_container(wanted), pod.get("terminationGracePeriodSeconds", 30)
    if live and (running := _own_container(live)) and "preStop" not in running.get("lifecycle", {}):
        is_edited = service.status.observed_generation != service.metadata.generation
        if not (is_edited and running["image"] != own.get("image")):
            return wanted
    if isinstance(grace, int) and grace > _DRAIN_SECONDS and isinstance(own.setdefault("lifecycle", {}), dict):
        own["lifecycle"].setdefault("preStop", {"sleep": {"seconds": _DRAIN_SECONDS}})
    return wanted


def _own_container(deployment: Manifest) -> Manifest:
    containers = deployment["spec"]["template"]["spec"].get("containers")
    found = (one for one in containers if isinstance(one, dict)) if isinstance(containers, list) else ()
    return next((one for one in found if one.get("name") == CONTAINER), {})


def deployment(service: WebService, site: Site, placement: Placement) -> Manifest:
    return _child(DEPLOYMENTS, service, _deployment(service, site, placement))


def _child(kind: Kind, service: WebService, spec: Manifest) -> Manifest:
    labels = {SERVICE_LABEL: service.name}
    if kind == DEPLOYMENTS and overridden(service.spec):
        labels[HATCH_LABEL] = "true"
    metadata = {"name": service.name, "namespace": service.namespace, "labels": labels}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}


def _network_policy(service: WebService, site: Site) -> Manifest:
    # Policies add up, so this one must admit nobody whom the tenant's own does not.
    ports = [{"protocol": "TCP", "port": service.spec.port}]
    rules = [{"from": [own_peer(site.tenant)], "ports": ports}]
    if service.spec.public:
        rules[0]["from"] += trusted_peers(site.trusted_namespaces, site.platform.gateway)
        rules += from_ranges(site.platform.trusted_ranges, ports)
    return {"podSelector": {"matchLabels": {SERVICE_LABEL: service.name}}, "policyTypes": ["Ingress"], "ingress": rules}


def _deployment(service: WebService, site: Site, placement: Placement) -> Manifest:
    # At its GPU quota there is no room for one more pod, and a rollout that began with one would never start.
    pace = {"maxSurge": 0, "maxUnavailable": 1} if placement.tier else {"maxSurge": "25%", "maxUnavailable": "25%"}
    return {
        "replicas": service.spec.replicas,
        "selector": {"matchLabels": {SERVICE_LABEL: service.name}},
        "strategy": {"type": "RollingUpdate", "rollingUpdate": pace},
        "template": {"metadata": _pod_metadata(service), "spec": _pod(service, site, placement)},
    }


def _pod_metadata(service: WebService) -> Manifest:
    overrides = service.spec.pod_overrides
    theirs = overrides.metadata.to_manifest() if overrides and overrides.metadata else {}
    for field, entries in theirs.items():
        for key in entries:
            if "/" in key and f".{key.partition('/')[0]}".endswith((f".{names.GROUP}", f".{GROUP}")):
                raise InputError(f"podOverrides.metadata.{field}: {key} is the platform's; use a key of your own")
    return merge({"labels": {"app.kubernetes.io/name": service.name, SERVICE_LABEL: service.name}}, theirs)


def _pod(service: WebService, site: Site, placement: Placement) -> Manifest:
    spec = service.spec
    pod = dict(placement.pod)
    if spec.extra_volumes:
        pod["volumes"] = [{"name": volume.name, **(volume.model_extra or {})} for volume in spec.extra_volumes]
    if spec.pod_overrides:
        pod = merge(pod, spec.pod_overrides.spec or {})
    # Sidecars get the same defaults, so that the plainest one meets restricted Pod Security.
    defaults = {"securityContext": _RESTRICTED, "imagePullPolicy": "Always" if site.always_pull else None}
    for field in ("containers", "initContainers"):
        if isinstance(pod.get(field), list):
            pod[field] = [merge(defaults, each) if isinstance(each, dict) else each for each in pod[field]]
    return pod


def _container(service: WebService) -> Manifest:
    spec = service.spec
    limits = {"memory": spec.resources.memory}
    # Sorted, so that the same map always gives the same pods.
    env = {name: {"name": name, "value": value} for name, value in sorted(spec.env.items())}
    env |= {entry.name: entry.to_manifest() for entry in spec.extra_env}
    mounts = [
        volume.model_dump(include={"name", "mount_path", "sub_path", "read_only"}, exclude_none=True)
        for volume in spec.extra_volumes
        if volume.mount_path
    ]
    port = {"port": spec.port}
    return {
        "name": CONTAINER,
        "image": spec.image,
        "ports": [{"name": "http", "containerPort": spec.port, "protocol": "TCP"}],
        **({"env": list(env.values())} if env else {}),
        **({"volumeMounts": mounts} if mounts else {}),
        "resources": {"requests": {"cpu": spec.resources.cpu, **limits}, "limits": limits},
        "readinessProbe": {"httpGet": {"path": spec.health_path, **port}} if spec.health_path else {"tcpSocket": port},
    }


_KEYS = {
    "containers": "name",
    "initContainers": "name",
    "volumes": "name",
    "env": "name",
    "volumeMounts": "mountPath",
    "ports": "containerPort",
}
# Each of these holds one of several alternatives, and a merge would leave two.
_WHOLE = frozenset({"volumes", "env", "readinessProbe", "livenessProbe", "startupProbe", "seccompProfile"})
# Each merge copies the item, so repeats without end would take quadratic time. The API server refuses the rest.
_MOST_MERGES = 4


def merge(under: Manifest, over: Manifest) -> Manifest:
    """Maps merge, null removes, tolerations add up, lists with a key merge by it, and all else is replaced.

    The overrides can have any shape. What is not a pod is left for the API server to refuse, in its own words.
    """
    merged = under | {field: _value(field, under.get(field), value) for field, value in over.items()}
    return {field: value for field, value in merged.items() if value is not None}


def _value(field: str, under: Any, over: Any) -> Any:
    if isinstance(under, list) and isinstance(over, list):
        if field in _KEYS:
            return _by_key(field, under, over)
        return under + over if field == "tolerations" else over
    if isinstance(over, dict):
        return merge(under if isinstance(under, dict) and field not in _WHOLE else {}, over)
    return over


def _by_key(field: str, under: list[Manifest], over: list[Any]) -> list[Any]:
    key = _KEYS[field]
    merged = list(under)
    merges: Counter[int] = Counter()
    places = {str(item.get(key)): place for place, item in enumerate(under)}
    for item in over:
        place = places.get(str(item.get(key))) if isinstance(item, dict) else None
        if place is None or merges[place] >= _MOST_MERGES:
            merged.append(item)
        else:
            merges[place] += 1
            merged[place] = _value(field, merged[place], item)
    return merged
