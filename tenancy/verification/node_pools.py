"""Whether pods stay off other tenants' node pools, and on their own where they are held to them.

The probes show which tolerations and selectors a new pod can have. This reads the rest of what the scheduler goes by,
the nodes' labels and taints, and the pods that were admitted earlier.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from platformkit.client import Client
from platformkit.model import Manifest
from platformkit.model.kinds import NODES, PODS
from platformkit.nodes.settings import NodePool
from tenancy.planning import settings
from tenancy.planning.workloads import UNFINISHED
from tenancy.verification.findings import Finding, Outcome, named
from tenancy.verification.snapshot import Snapshot

_PLACING = ("taints", "tolerations", "nodeName", "nodeSelector", "affinity")
_MOVE = "delete the pod, so that its replacement is judged and scheduled anew"


async def check_node_pools(client: Client, cluster: Snapshot, selected: Sequence[str]) -> list[Finding]:
    if not cluster.platform.spec.node_pools:
        return []
    nodes = await client.list(NODES, transform=_placement)
    pods = defaultdict(list)
    for pod in await client.list(PODS, fields=UNFINISHED, transform=_placement):
        pods[pod["metadata"]["namespace"]].append(pod)
    members = {pool.name: _nodes_of(pool, nodes) for pool in cluster.platform.spec.node_pools}
    return [
        finding
        for name in selected
        if name in cluster.tenants and name not in cluster.unreadable
        for namespace in cluster.namespaces_of(name)
        for finding in _check_namespace(cluster, name, namespace, members, pods[namespace])
    ]


def _placement(obj: Manifest) -> Manifest:
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace", "labels") if key in obj["metadata"]}
    spec = {key: value for key, value in obj.get("spec", {}).items() if key in _PLACING}
    return {"kind": obj["kind"], "metadata": metadata, "spec": spec}


def _nodes_of(pool: NodePool, nodes: list[Manifest]) -> dict[str, Manifest]:
    return {node["metadata"]["name"]: node for node in nodes if pool.has(node["metadata"].get("labels", {}))}


def _check_namespace(
    cluster: Snapshot, name: str, namespace: str, members: dict[str, dict[str, Manifest]], pods: list[Manifest]
) -> Iterator[Finding]:
    platform = cluster.platform
    tenant = cluster.config(name, namespace).tenant
    allow = settings.allowances(tenant, platform)
    own = settings.node_pools(tenant, platform)
    closed = settings.foreign_taints(tenant, platform)
    dedicated = Finding("node-pools/dedicated", Outcome.BREACHED, "", (name,), namespace)
    held = replace(dedicated, check="node-pools/held")
    is_audited = cluster.is_audited(name, namespace)

    for pool in (pool for pool in platform.spec.node_pools if pool not in own):
        if is_audited or "placement" in allow.lift:
            why = "it is in audit mode" if is_audited else "spec.allow lifts guards on placement"
            message = f"pods of {namespace} can reach the node pool {pool.name}, as {why}"
            yield replace(dedicated, outcome=Outcome.LIFTED, message=message, object=f"Tenant/{name}")
            continue
        found = [*_open_nodes(dedicated, pool, members[pool.name], closed)]
        for pod in pods:
            node = pod["spec"].get("nodeName")
            if node in members[pool.name] or (not node and _tolerates(pod, pool)):
                message = f"it {'runs on' if node else 'tolerates the taint of'} the node pool {pool.name}"
                found.append(replace(dedicated, message=message, object=named(pod), fix=_MOVE))
        message = f"no pod of {namespace} is or can be on the {len(members[pool.name])} nodes of pool {pool.name}"
        yield from found or [replace(dedicated, outcome=Outcome.HOLDS, message=message)]

    if allow.only_node_pools and is_audited:
        message = f"pods of {namespace} can leave its node pools, as it is in audit mode"
        yield replace(held, outcome=Outcome.LIFTED, message=message, object=f"Tenant/{name}")
    elif allow.only_node_pools:
        inside = {node for pool in own for node in members[pool.name]}
        strays = [
            replace(held, message="it runs, or could, outside the tenant's node pools", object=named(pod), fix=_MOVE)
            for pod in pods
            if (node not in inside if (node := pod["spec"].get("nodeName")) else not _is_confined(pod, own))
        ]
        yield from strays or [replace(held, outcome=Outcome.HOLDS, message=f"every pod of {namespace} is in its pools")]


def _open_nodes(template: Finding, pool: NodePool, nodes: dict[str, Manifest], closed: list[str]) -> Iterator[Finding]:
    """A pod may tolerate any taint but those that are `closed`, and the scheduler can overrule PreferNoSchedule."""
    for name, node in nodes.items():
        hard = (taint for taint in node["spec"].get("taints") or () if taint["effect"] != "PreferNoSchedule")
        if not any(f"{taint['key']}={taint.get('value', '')}" in closed for taint in hard):
            taint = "=".join(pool.taint_pair)
            fix = f"kubectl taint --overwrite node {name} {taint}:NoSchedule"
            if taint not in closed:
                fix = "give each of the Platform's nodePools a taint of its own"
            message = f"it is in the node pool {pool.name}, and has no taint that keeps other tenants' pods off"
            yield replace(template, message=message, object=named(node), fix=fix)


def _tolerates(pod: Manifest, pool: NodePool) -> bool:
    key, value = pool.taint_pair
    return any(
        toleration.get("key", key) == key
        and toleration.get("effect", "NoSchedule") == "NoSchedule"
        and (toleration.get("operator", "Equal") != "Equal" or toleration.get("value", "") == value)
        for toleration in pod["spec"].get("tolerations") or ()
    )


def _is_confined(pod: Manifest, pools: list[NodePool]) -> bool:
    labels = {pool.label_pair for pool in pools}
    affinity = pod["spec"].get("affinity", {}).get("nodeAffinity", {})
    terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", ())

    def confines(test: Manifest) -> bool:
        return test["operator"] == "In" and all((test["key"], value) in labels for value in test["values"])

    by_affinity = bool(terms) and all(any(map(confines, term.get("matchExpressions", ()))) for term in terms)
    return by_affinity or not labels.isdisjoint(pod["spec"].get("nodeSelector", {}).items())
