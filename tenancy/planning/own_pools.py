"""What a pod that we write for a tenant that is held to its node pools needs. Not every cluster fills it in."""

from collections.abc import Sequence

from platformkit.model import Manifest
from platformkit.nodes.settings import NodePool
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.settings import allowances, node_pools

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def held_to(tenant: Tenant, platform: Platform) -> tuple[NodePool, ...]:
    """The pools outside which the tenant's pods are refused. Empty, if they may run anywhere."""
    return tuple(node_pools(tenant, platform)) if allowances(tenant, platform).only_node_pools else ()


def on_pools(pod_spec: Manifest, pools: Sequence[NodePool]) -> Manifest:
    """The pod spec, with the tolerations for these pools, and kept to their nodes."""
    if not pools:
        return pod_spec
    taints = dict.fromkeys(pool.taint_pair for pool in pools)
    tolerations = [{"key": key, "operator": "Equal", "value": value} for key, value in taints]
    spec: Manifest = pod_spec | {"tolerations": [*pod_spec.get("tolerations", ()), *tolerations]}
    labels = [pool.label_pair for pool in pools]
    if len(labels) == 1:
        return spec | {"nodeSelector": dict(labels) | spec.get("nodeSelector", {})}
    # A selector cannot say "either". Terms are alternatives, so each of the pod's own is repeated for each pool.
    affinity = spec.get("affinity", {})
    of_nodes = affinity.get("nodeAffinity", {})
    choices = [{"key": key, "operator": "In", "values": [value]} for key, value in labels]
    terms = [
        term | {"matchExpressions": [*term.get("matchExpressions", ()), choice]}
        for term in of_nodes.get(_REQUIRED, {}).get("nodeSelectorTerms", [{}])
        for choice in choices
    ]
    return spec | {"affinity": affinity | {"nodeAffinity": of_nodes | {_REQUIRED: {"nodeSelectorTerms": terms}}}}
