"""What the pods that run show: whether a trusted range holds any, and which outside any tenant a tenant can reach."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from ipaddress import ip_network

from platformkit.client import Client
from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import NODES, PODS
from tenancy.planning.workloads import UNFINISHED
from tenancy.verification.findings import NETWORK, Finding, Outcome
from tenancy.verification.network.policies import admits_namespace, isolates
from tenancy.verification.snapshot import Snapshot

REACHABLE = "reachable"
ByNamespace = dict[str, list[Manifest]]


async def check_reach(client: Client, cluster: Snapshot, selected: Sequence[str]) -> list[Finding]:
    pods: ByNamespace = defaultdict(list)
    for pod in await client.list(PODS, fields=UNFINISHED, transform=_trim):
        pods[pod["metadata"]["namespace"]].append(pod)
    nodes = await client.list(NODES, transform=_ranges_of) if cluster.platform.spec.trusted_ranges else []
    return [*_check_ranges(cluster, pods, nodes), *_reachable(cluster, selected, pods)]


def _trim(pod: Manifest) -> Manifest | None:
    """No policy applies to a pod on the host's network, and its address is the node's."""
    metadata = {key: pod["metadata"].get(key, {}) for key in ("name", "namespace", "labels")}
    addresses = [one["ip"] for one in pod["status"].get("podIPs", ())]
    return None if pod["spec"].get("hostNetwork") else {"metadata": metadata, "addresses": addresses}


def _ranges_of(node: Manifest) -> Manifest:
    return {"name": node["metadata"]["name"], "addresses": node["spec"].get("podCIDRs", [])}


def _check_ranges(cluster: Snapshot, pods: ByNamespace, nodes: list[Manifest]) -> Iterator[Finding]:
    """On EKS pods take their addresses from the VPC, as load balancers do."""
    holders = [(f"the pods of node {node['name']}", node) for node in nodes]
    holders += [(f"pod {place}/{pod['metadata']['name']}", pod) for place, found in pods.items() for pod in found]
    for block in map(ip_network, cluster.platform.spec.trusted_ranges):
        held = [name for name, one in holders if any(block.overlaps(ip_network(at)) for at in one["addresses"])]
        if held:
            message = f"the trusted range {block} holds {some(held, 2)}, which can so reach every published Service"
            fix = "list only ranges that no pod can be in; on EKS, give the load balancers subnets of their own"
            yield Finding(
                "trusted-ranges", Outcome.BREACHED, message, object="Platform/default", fix=fix, reaches=NETWORK
            )
        else:
            yield Finding("trusted-ranges", Outcome.HOLDS, f"no pod has an address in {block}")


def _reachable(cluster: Snapshot, selected: Sequence[str], pods: ByNamespace) -> Iterator[Finding]:
    """Tenants may send to any pod, so it is for each other namespace to shut them out."""
    callers = [
        (namespace, [address for pod in pods.get(name, ()) for address in pod["addresses"]])
        for tenant in selected
        for name, namespace in cluster.observed[tenant].namespaces.items()
    ]
    for name in sorted(pods.keys() - cluster.subjects.tenant_by_namespace.keys()):
        policies = cluster.network_policies.get(name, [])
        admitting = [one for one in policies if any(admits_namespace(one, *caller) for caller in callers)]
        reached = [
            pod["metadata"]["name"]
            for pod in pods[name]
            if any(isolates(one, pod) for one in admitting) or not any(isolates(one, pod) for one in policies)
        ]
        if reached:
            message = f"it belongs to no tenant, and no NetworkPolicy keeps tenants' pods from {some(reached, 2)}"
            fix = "if that is not meant, give it a NetworkPolicy that admits only its callers"
            yield Finding(REACHABLE, Outcome.HOLDS, message, namespace=name, object=f"Namespace/{name}", fix=fix)
