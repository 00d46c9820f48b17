"""What tenants need from the network plugin, the cloud and the node autoscaler."""

import contextlib
from collections.abc import AsyncIterator

from platformkit.client import ApiError, NotFound
from platformkit.doctor.checks import cilium
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.errors import some
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import DAEMON_SETS, NAMESPACES, NETWORK_POLICIES, NODES, PODS, SERVICES
from platformkit.model.metadata import annotation, label, matches
from tenancy.api import names
from tenancy.guards import samples
from tenancy.guards.traffic import EGRESS
from tenancy.planning.network_policies import EXPOSED_LABEL
from tenancy.planning.published import OUTSIDE_TYPES, published, trim_publishing
from tenancy.verification.network.plugins import NOT_ENFORCED, plugins_without_policies

_NODE_POOLS = Kind("karpenter.sh/v1", "NodePool", "nodepools", False)
_GKE_METADATA_LABEL = "iam.gke.io/gke-metadata-server-enabled"


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    namespaces = {ns["metadata"]["name"]: ns for ns in await cluster.all(NAMESPACES) if label(ns, names.TENANT_LABEL)}
    if not namespaces:
        return
    for part in (_network_plugin, cilium.check, _workload_identity, _node_pools, _exposed_services, _own_egress):
        async for finding in part(cluster, namespaces):
            yield finding


def _setting(namespace: Manifest, name: str) -> str:
    return annotation(namespace, f"{names.GROUP}/{name}") or ""


def _name(obj: Manifest) -> str:
    return f"{obj['metadata']['namespace']}/{obj['metadata']['name']}"


async def _network_plugin(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    """Goes by the plugins' usual names, so it can only warn."""
    for plugin, step in plugins_without_policies(await cluster.all(DAEMON_SETS), namespaces):
        yield Finding("warning", "policies-not-enforced", f"DaemonSet {_name(plugin)}", NOT_ENFORCED, step)


async def _workload_identity(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    allowed = [name for name, namespace in namespaces.items() if _setting(namespace, "workload-identity") == "gke"]
    nodes = await cluster.all(NODES) if allowed else []
    if bare := [node["metadata"]["name"] for node in nodes if label(node, _GKE_METADATA_LABEL) != "true"]:
        yield Finding(
            "fault",
            "metadata-open",
            "allow.workloadIdentity",
            f"GKE's metadata server does not run on {some(bare)}, "
            f"so pods in {some(allowed)} can get the node's credentials there",
            "give those node pools --workload-metadata=GKE_METADATA, or remove the allowance",
        )


async def _node_pools(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    tiers = {
        (_setting(namespace, "gpu-tier-label"), pair.partition("=")[0])
        for namespace in namespaces.values()
        for pair in _setting(namespace, "gpu-tiers").split(",")
        if pair
    }
    pools = []
    with contextlib.suppress(NotFound):  # no Karpenter
        pools = await cluster.all(_NODE_POOLS) if tiers else []
    for key, tier in sorted(tiers):
        if pools and not any(_declares(pool, key, tier) for pool in pools):
            cause = f"no NodePool declares the label {key}={tier}, so Karpenter adds no node for this tier's pods"
            step = "add the label to spec.template.metadata.labels of a NodePool with such GPUs"
            yield Finding("warning", "tier-not-declared", f"GPU tier {tier}", cause, step)


def _declares(pool: Manifest, key: str, value: str) -> bool:
    template = pool["spec"]["template"]
    requirements = [each for each in template.get("spec", {}).get("requirements", ()) if each["key"] == key]
    if requirements:
        return matches({"matchExpressions": requirements}, {key: value})
    return bool(template.get("metadata", {}).get("labels", {}).get(key) == value)


async def _exposed_services(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    for service in await cluster.all(SERVICES):
        namespace = service["metadata"]["namespace"]
        selector = service["spec"].get("selector")
        if namespace not in namespaces or not selector or service["spec"]["type"] not in OUTSIDE_TYPES:
            continue
        policies = [
            policy["spec"]
            for policy in await cluster.all(NETWORK_POLICIES)
            if policy["metadata"]["namespace"] == namespace and "Ingress" in policy["spec"]["policyTypes"]
        ]
        ports = [port for one in published([trim_publishing(service)]) for port in one.ports]
        shut = [
            pod["metadata"]["name"]
            for pod in await cluster.client.list(PODS, namespace=namespace, labels=selector)
            if not all(_is_open(pod, port, policies) for port in ports)
        ]
        if shut:
            yield Finding(
                "warning",
                "service-blocked",
                f"Service {_name(service)}",
                f"no NetworkPolicy lets traffic from outside the cluster reach its pods: {some(shut)}",
                f'with load balancers or node ports in the budget, label the pods {EXPOSED_LABEL}: "true"; '
                "with no controller, run `platformkit tenant apply` after a Service changes; "
                "or write a NetworkPolicy that opens their port",
            )


def _is_open(pod: Manifest, port: Manifest, policies: list[Manifest]) -> bool:
    """Whether traffic from some address outside the cluster reaches this port."""
    declared = (one for container in pod["spec"]["containers"] for one in container.get("ports", ()))
    numbers = {one.get("name"): one["containerPort"] for one in declared}
    number = numbers.get(port["port"], port["port"])

    def covers(entry: Manifest) -> bool:
        first = numbers.get(entry.get("port", number), entry.get("port", number))
        is_in_range = "endPort" in entry and isinstance(number, int) and entry["port"] <= number <= entry["endPort"]
        return bool(entry.get("protocol", "TCP") == port["protocol"] and (first == number or is_in_range))

    selecting = [spec for spec in policies if matches(spec.get("podSelector", {}), pod["metadata"]["labels"])]
    return not selecting or any(
        (not rule.get("from") or any("ipBlock" in peer for peer in rule["from"]))
        and (not rule.get("ports") or any(map(covers, rule["ports"])))
        for spec in selecting
        for rule in spec.get("ingress", ())
    )


async def _own_egress(cluster: Cluster, namespaces: dict[str, Manifest]) -> AsyncIterator[Finding]:
    """Finds policies that predate a rule of the guard, by a dry run that creates a copy of each."""
    for policy in await cluster.all(NETWORK_POLICIES):
        namespace = policy["metadata"]["namespace"]
        spec = policy["spec"]
        has_egress = "Egress" in spec["policyTypes"] and spec.get("egress")
        if namespace not in namespaces or label(policy, names.MANAGED_LABEL) or not has_egress:
            continue
        try:
            copy = samples.with_metadata(samples.network_policy(**spec), namespace=namespace)
            await cluster.client.create(copy, dry_run=True)
        except ApiError as error:
            subject = f"NetworkPolicy {_name(policy)}"
            if error.refusal.by == EGRESS.policy_name:
                cause = "it opens the cloud's metadata service, and the egress guard would refuse it today"
                step = "remove its egress rules; the platform's policy allows all other egress"
                yield Finding("fault", "metadata-open", subject, cause, step)
            else:
                yield Finding("skipped", "forbidden", subject, str(error), "run it as a user who may create one there")
