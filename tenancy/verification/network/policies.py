"""What a namespace's NetworkPolicies admit, by reading them. Pure."""

from collections.abc import Mapping
from ipaddress import ip_address, ip_network

from platformkit.model import Manifest
from platformkit.model.metadata import matches, requirements
from tenancy.api import names
from tenancy.verification.network.pods import PORT
from tenancy.verification.snapshot import Snapshot

_NAME_LABEL = "kubernetes.io/metadata.name"


def open_policies(cluster: Snapshot, tenant: str, namespace: str) -> list[Manifest]:
    """The tenant's own policies that admit traffic from outside it. Policies add up, so ours cannot prevent that."""
    inside = {
        names.TENANT_LABEL: {tenant},
        _NAME_LABEL: {*cluster.observed[tenant].namespaces, *cluster.platform.spec.trusted_namespaces},
    }
    return [
        policy
        for policy in cluster.network_policies.get(namespace, ())
        if not cluster.is_platform_policy(tenant, policy)
        and not all(rule.get("from") and all(_is_inside(p, inside) for p in rule["from"]) for rule in _rules(policy))
    ]


def isolates(policy: Manifest, server: Manifest) -> bool:
    """Whether the policy limits what reaches this pod."""
    spec = policy["spec"]
    return "Ingress" in spec["policyTypes"] and _selects(spec.get("podSelector", {}), server)


def admits(policy: Manifest, server: Manifest, client: Manifest, client_namespace: Manifest) -> bool:
    """Whether the policy lets this pod of another namespace reach the server's port."""
    return isolates(policy, server) and any(
        (not rule.get("ports") or any(map(_covers_port, rule["ports"])))
        and (not rule.get("from") or any(_covers_peer(peer, client, client_namespace) for peer in rule["from"]))
        for rule in _rules(policy)
    )


def _rules(policy: Manifest) -> list[Manifest]:
    return list(policy["spec"].get("ingress", ())) if "Ingress" in policy["spec"]["policyTypes"] else []


def _is_inside(peer: Manifest, inside: Mapping[str, set[str]]) -> bool:
    if (selector := peer.get("namespaceSelector")) is None:
        return "ipBlock" not in peer
    terms = (term for term in requirements(selector) if term["operator"] == "In")
    return any(inside.get(term["key"], set()).issuperset(term["values"]) for term in terms)


def _covers_port(entry: Manifest) -> bool:
    if entry.get("protocol", "TCP") != "TCP":
        return False
    port = entry.get("port", PORT)
    return isinstance(port, int) and port <= PORT <= entry.get("endPort", port)  # the server's port has no name


def _covers_peer(peer: Manifest, pod: Manifest, namespace: Manifest) -> bool:
    if block := peer.get("ipBlock"):
        return any(
            _in_range(entry["ip"], block["cidr"])
            and not any(_in_range(entry["ip"], c) for c in block.get("except", ()))
            for entry in pod["status"].get("podIPs", ())
        )
    selector = peer.get("namespaceSelector")
    return selector is not None and _selects(selector, namespace) and _selects(peer.get("podSelector", {}), pod)


def _in_range(address: str, cidr: str) -> bool:
    try:
        return ip_address(address) in ip_network(cidr, strict=False)
    except ValueError:  # older servers store spellings such as 010.0.0.0/8
        return False


def _selects(selector: Manifest, obj: Manifest) -> bool:
    return matches(selector, obj["metadata"].get("labels", {}))
