"""The NetworkPolicies of a tenant's namespaces.

A network plugin may drop a whole policy for one rule that it does not support. So ingress isolation has a policy to
itself, made of selectors alone, and so do the IPv6 rules and each published Service.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from ipaddress import ip_network

from platformkit.model import Manifest
from tenancy.api.allow import Allow
from tenancy.api.names import GROUP, MAX_NAME, OBJECT_NAME, TENANT_LABEL
from tenancy.api.platform import Platform, SharedGateway
from tenancy.api.tenant import Tenant
from tenancy.planning.namespace_config import NamespaceConfig
from tenancy.planning.own_objects import both, selected_pods, unselected_pods
from tenancy.planning.published import Published
from tenancy.planning.settings import allowances

EGRESS_POLICY = f"{OBJECT_NAME}-egress"
IPV6_POLICY = f"{OBJECT_NAME}-egress-ipv6"
EXPOSED_POLICY = f"{OBJECT_NAME}-exposed"
EXPOSED_LABEL = f"{GROUP}/exposed"
PUBLISHED_POLICY = f"{OBJECT_NAME}-published"
NAME_LABEL = "kubernetes.io/metadata.name"
_ENVOY_LABEL = "gateway.envoyproxy.io/owning-gateway"

METADATA_V4 = ("169.254.0.0/16", "100.100.100.200/32", "168.63.129.16/32")
"""Where clouds serve the node's own credentials: link-local, Alibaba's address, and Azure's WireServer."""
METADATA_V6 = ("fe80::/10", "fd00:ec2::254/128", "fd20:ce::254/128")
"""Link-local, and the addresses of AWS and Google."""
METADATA_PORTS = (80, 32526)
"""The second is WireServer's."""
POD_IDENTITY_V4 = "169.254.170.23/32"
"""The EKS Pod Identity agent. It answers only to a pod's own token, so it is open to every tenant."""
POD_IDENTITY_V6 = "fd00:ec2::23/128"
GKE_METADATA = {"169.254.169.254/32": (80, 8080), "169.254.169.252/32": (987, 988)}
"""GKE's metadata server, with Dataplane V2 and without. Anywhere else, the first has the node's credentials."""
_LINK_LOCAL_DNS = ("169.254.20.10/32", "169.254.169.253/32")  # NodeLocal DNSCache, and Amazon's resolver


def network_policies(config: NamespaceConfig) -> dict[str, Manifest]:
    """Each policy's spec by its name, in the order of writing. They open nothing that the team's earlier ones close.

    Egress comes first: in a namespace from an earlier release, the ingress policy holds the egress rules until it is
    rewritten.
    """
    tenant, platform = config.tenant, config.platform
    allow = allowances(tenant, platform)
    policies: dict[str, Manifest] = {}
    if "traffic" not in allow.lift and allow.egress != "own":
        policies |= _for_pods(config, EGRESS_POLICY, _egress(allow))
        if platform.has_ipv6 and (rules := _outside(allow, "::/0", METADATA_V6)):
            policies |= _for_pods(config, IPV6_POLICY, {"policyTypes": ["Egress"], "egress": rules})
    peers = [own_peer(tenant.name), *trusted_peers(platform.calling_namespaces, platform.spec.gateway)]
    policies |= _for_pods(config, OBJECT_NAME, {"policyTypes": ["Ingress"], "ingress": [{"from": peers}]})
    if config.is_audited:
        return policies
    if platform.spec.trusted_ranges:
        policies |= _for_load_balancers(config)
    if may_expose(tenant, platform):
        policies |= _for_exposed_pods(config)
    return policies


def may_expose(tenant: Tenant, platform: Platform) -> bool:
    return bool(platform.budget_of(tenant).keys() & {"loadBalancers", "nodePorts"})


def own_peer(tenant: str) -> Manifest:
    return {"namespaceSelector": {"matchLabels": {TENANT_LABEL: tenant}}}


def trusted_peers(namespaces: Sequence[str], gateway: SharedGateway | None) -> list[Manifest]:
    named = {"key": NAME_LABEL, "operator": "In", "values": list(namespaces)}
    peers: list[Manifest] = [{"namespaceSelector": {"matchExpressions": [named]}}] if namespaces else []
    # Envoy Gateway runs a Gateway's pods in its own namespace, and labels them with a name that fits.
    if gateway and len(gateway.name) <= MAX_NAME:
        peers.append(_envoy_peer(gateway.namespace, gateway.name))
    return peers


def _envoy_peer(namespace: str, name: str) -> Manifest:
    labels = {f"{_ENVOY_LABEL}-name": name, f"{_ENVOY_LABEL}-namespace": namespace}
    envoy = {"matchLabels": {NAME_LABEL: "envoy-gateway-system"}}
    return {"namespaceSelector": envoy, "podSelector": {"matchLabels": labels}}


def envoy_gateway_of(peer: Manifest) -> str | None:
    """The Gateway, if this peer is the one that we write for its Envoy pods."""
    labels = peer.get("podSelector", {}).get("matchLabels", {})
    named = [labels.get(f"{_ENVOY_LABEL}-{part}", "") for part in ("namespace", "name")]
    return "/".join(named) if peer == _envoy_peer(*named) else None


def from_ranges(ranges: Iterable[str], ports: list[Manifest]) -> list[Manifest]:
    """A rule for each, as older versions of Azure's policy manager read only a rule's first ipBlock."""
    return [{"from": [{"ipBlock": {"cidr": cidr}}], "ports": ports} for cidr in ranges]


def deletion_order(policy: Manifest) -> tuple[bool, bool]:
    """A policy that allows less goes first: left alone for a moment, it would cut off what the others allow."""
    return bool(policy["spec"].keys() & {"ingress", "egress"}), not policy["metadata"]["name"].startswith(IPV6_POLICY)


def _for_pods(config: NamespaceConfig, name: str, spec: Manifest) -> dict[str, Manifest]:
    """The rules, for the pods that no earlier policy selects; then a policy with none, which isolates every pod.

    In audit mode we isolate nothing. The rules are then only for pods that a later policy of the team's has isolated,
    so that it means what it will mean when the namespace is enforced.
    """
    [direction] = spec["policyTypes"]
    selectors = unselected_pods(config.team_policies(earlier=True), direction)
    if config.is_audited:
        selectors = both(selected_pods(config.team_policies(earlier=False), direction), selectors)
    elif selectors == [{}]:
        return {name: {"podSelector": {}} | spec}
    parts = {f"{name}-{_digest(selector)}": {"podSelector": selector} | spec for selector in selectors}
    return parts if config.is_audited else parts | {name: {"podSelector": {}, "policyTypes": [direction]}}


def _for_load_balancers(config: NamespaceConfig) -> dict[str, Manifest]:
    unselected = unselected_pods(config.team_policies(earlier=True), "Ingress")
    return {
        "-".join([PUBLISHED_POLICY, one.service, *([_digest(selector)] if unselected != [{}] else [])]): _ingress(
            selector, from_ranges(config.platform.spec.trusted_ranges, one.ports)
        )
        for one in config.published
        if one.selector
        for selector in both([{"matchLabels": one.selector}], unselected)
    }


def _for_exposed_pods(config: NamespaceConfig) -> dict[str, Manifest]:
    """Such traffic comes from a client, a node or the load balancer, and no address range tells those from pods."""
    exposed = {EXPOSED_LABEL: "true"}
    services = [one for one in config.published if one.selector.get(EXPOSED_LABEL, "true") == "true"]
    policies = {
        f"{EXPOSED_POLICY}-{one.service}": _ingress({"matchLabels": one.selector | exposed}, [{"ports": one.ports}])
        for one in services
    }
    # With no controller, nothing would open the ports of a future Service, so its pods are open as a whole.
    if not config.are_services_watched and all(one.selector.keys() - exposed.keys() for one in services):
        policies[EXPOSED_POLICY] = _ingress({"matchLabels": exposed} | _behind_none_of(services), [{}])
    return policies


def _behind_none_of(services: Sequence[Published]) -> Manifest:
    """One selector cannot say "or", so each Service is ruled out by one of its labels."""
    pairs = sorted({min(pair for pair in one.selector.items() if pair[0] != EXPOSED_LABEL) for one in services})
    expressions = [{"key": key, "operator": "NotIn", "values": [value]} for key, value in pairs]
    return {"matchExpressions": expressions} if expressions else {}


def _ingress(selector: Manifest, rules: list[Manifest]) -> Manifest:
    return {"podSelector": selector, "policyTypes": ["Ingress"], "ingress": rules}


def _digest(selector: Manifest) -> str:
    return hashlib.sha256(json.dumps(selector).encode()).hexdigest()[:8]


def _egress(allow: Allow) -> Manifest:
    """To any pod, and to the IPv4 addresses outside."""
    dns = {"ports": [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]}
    rules = [
        {"to": [{"namespaceSelector": {}}]},  # some network plugins never match a pod by its address
        *_outside(allow, "0.0.0.0/0", METADATA_V4),
        # Node-local and cloud DNS servers listen on the excepted addresses. To any address, it would undo a list.
        *([] if allow.egress == "listed" else [dns]),
        *(_to(cidr) | dns for cidr in _LINK_LOCAL_DNS),  # on EKS, an excepted range beats a rule with only ports
        _to(POD_IDENTITY_V4) | _tcp([80]),
    ]
    if allow.workload_identity == "gke":
        rules += [_to(cidr) | _tcp(ports) for cidr, ports in GKE_METADATA.items()]
    return {"policyTypes": ["Egress"], "egress": rules}


def _outside(allow: Allow, everything: str, metadata: tuple[str, ...]) -> list[Manifest]:
    """Rules for every address of one IP family, or for the listed ones, but for the cloud's metadata service."""
    rules = []
    for cidr in allow.egress_ranges if allow.egress == "listed" else [everything]:
        block = ip_network(cidr)
        shut = [
            other for other in map(ip_network, metadata) if other.version == block.version and other.overlaps(block)
        ]
        if block.version == ip_network(everything).version and all(o.prefixlen > block.prefixlen for o in shut):
            rules.append(_to(cidr, tuple(map(str, shut))))
    return rules


def _to(cidr: str, excepted: tuple[str, ...] = ()) -> Manifest:
    """A rule to itself: older versions of Azure's policy manager read an ipBlock only as a rule's first peer."""
    block: Manifest = {"cidr": cidr, "except": list(excepted)} if excepted else {"cidr": cidr}
    return {"to": [{"ipBlock": block}]}


def _tcp(ports: Iterable[int]) -> Manifest:
    return {"ports": [{"protocol": "TCP", "port": port} for port in ports]}
