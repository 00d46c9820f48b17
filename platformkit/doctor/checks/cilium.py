"""What tenants need on Cilium, where a NetworkPolicy can name neither its own proxy nor a node."""

import contextlib
from collections.abc import AsyncIterator

from platformkit.client import NotFound
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import CONFIG_MAPS, DAEMON_SETS

_POLICIES = Kind("cilium.io/v2", "CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies", False)
_STEP = "add a CiliumClusterwideNetworkPolicy for tenants' pods with {}, as in the manual's page on clouds"


async def check(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    """It sees only that some policy names the entity, not for which pods."""
    found = [one["metadata"] for one in await cluster.all(DAEMON_SETS)]
    agent = next((one for one in found if one["name"] == "cilium" and one["namespace"] not in namespaces), None)
    if agent is None:
        return
    config = await cluster.client.find(CONFIG_MAPS, "cilium-config", namespace=agent["namespace"])
    settings = config.get("data", {}) if config else {}
    policies = []
    with contextlib.suppress(NotFound):
        policies = await cluster.all(_POLICIES)
    specs = [spec for one in policies for spec in (one.get("spec", {}), *one.get("specs", ()))]

    def allowed(direction: str, field: str) -> set[str]:
        return {entity for spec in specs for rule in spec.get(direction, ()) for entity in rule.get(field, ())}

    subject = f"DaemonSet {agent['namespace']}/cilium"
    is_proxy = "true" in (settings.get("enable-ingress-controller"), settings.get("enable-gateway-api"))
    if is_proxy and not allowed("ingress", "fromEntities") & {"ingress", "cluster", "all"}:
        cause = "its Ingress and Gateway traffic comes from no pod and no range, so tenants' policies drop it"
        yield Finding("warning", "cilium-ingress", subject, cause, _STEP.format("fromEntities: [ingress]"))
    matches_nodes = "nodes" in settings.get("policy-cidr-match-mode", "")
    if not (matches_nodes or allowed("egress", "toEntities") & {"kube-apiserver", "cluster", "all"}):
        cause = "an ipBlock matches no node there, so tenants' pods cannot reach an API server that runs on nodes"
        yield Finding("warning", "cilium-api-server", subject, cause, _STEP.format("toEntities: [kube-apiserver]"))
