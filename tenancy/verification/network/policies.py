"""What a namespace's NetworkPolicies admit, by reading them. Pure."""

from collections.abc import Collection, Mapping
from ipaddress import ip_address, ip_network

from platformkit.model import Manifest
from platformkit.model.kinds import NETWORK_POLICIES
from platformkit.model.metadata import matches, requirements
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.planning.network_policies import (
    EXPOSED_LABEL,
    EXPOSED_POLICY,
    NAME_LABEL,
    PUBLISHED_POLICY,
    opens_whole_pods,
    trusted_peers,
)
from tenancy.verification.network.pods import PORT
from tenancy.verification.snapshot import Snapshot


def open_policies(cluster: Snapshot, tenant: str, namespace: str) -> list[Manifest]:
    """The tenant's own policies that admit traffic from outside it. Policies add up, so ours cannot prevent that."""
    platform = cluster.platform
    inside = {
        names.TENANT_LABEL: {tenant},
        NAME_LABEL: {*cluster.observed[tenant].namespaces, *platform.calling_namespaces},
    }

    def stays_inside(rule: Manifest) -> bool:
        trusted = trusted_peers((), platform.spec.gateway) + (_trusted_blocks(platform) if _names_ports(rule) else [])
        return bool(rule.get("from")) and all(peer in trusted or _is_inside(peer, inside) for peer in rule["from"])

    return [
        policy
        for policy in cluster.network_policies.get(namespace, ())
        if not cluster.is_platform_policy(tenant, policy) and not all(map(stays_inside, _rules(policy)))
    ]


def follows_a_service(obj: Manifest, platform: Platform) -> bool:
    """Whether it is one of our policies for published Services, and opens no more than some Service could call for."""
    name = obj["metadata"]["name"]
    if obj["kind"] != NETWORK_POLICIES.kind or obj["spec"]["policyTypes"] != ["Ingress"]:
        return False
    labels = obj["spec"]["podSelector"].get("matchLabels", {})
    has_ports = all(map(_names_ports, _rules(obj)))
    if name.startswith(EXPOSED_POLICY):
        return labels.get(EXPOSED_LABEL) == "true" and (has_ports or opens_whole_pods(name))
    peers = (peer for rule in _rules(obj) for peer in rule.get("from") or [{}])
    is_trusted = all(peer in _trusted_blocks(platform) for peer in peers)
    return bool(name.startswith(PUBLISHED_POLICY) and labels and has_ports and is_trusted)


def _names_ports(rule: Manifest) -> bool:
    return bool(rule.get("ports")) and all("port" in one and "endPort" not in one for one in rule["ports"])


def _trusted_blocks(platform: Platform) -> list[Manifest]:
    return [{"ipBlock": {"cidr": cidr}} for cidr in platform.spec.trusted_ranges]


def admits_namespace(policy: Manifest, namespace: Manifest, addresses: Collection[str]) -> bool:
    """Whether it admits some pod of another namespace to some port. A tenant chooses its pods' labels."""
    pod = {"status": {"podIPs": [{"ip": address} for address in addresses]}, "metadata": {}}
    return any(
        not rule.get("from") or any(_covers_peer(peer | {"podSelector": {}}, pod, namespace) for peer in rule["from"])
        for rule in _rules(policy)
    )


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
