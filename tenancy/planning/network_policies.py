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
from tenancy.api.platform import SharedGateway
from tenancy.planning.namespace_config import NamespaceConfig
from tenancy.planning.own_objects import both, none_of, selected_pods, unselected_pods
from tenancy.planning.settings import allowances, may_expose

EGRESS_POLICY = f"{OBJECT_NAME}-egress"
IPV6_POLICY = f"{OBJECT_NAME}-egress-ipv6"
EXPOSED_POLICY = f"{OBJECT_NAME}-exposed"
EXPOSED_LABEL = f"{GROUP}/exposed"
_WHOLE_PODS = f"{EXPOSED_POLICY}-"
"""Before a digest. No Service's name starts with a hyphen."""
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
    if platform.spec.trusted_ranges:
        policies |= _for_load_balancers(config)
    if may_expose(tenant, platform):
        policies |= _for_exposed_pods(config)
    return policies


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


def _reach(config: NamespaceConfig, direction: str, *, step_around: bool = True) -> list[Manifest]:
    """Selectors for the pods that get our rules: those that no earlier policy selects.

    In audit mode we isolate nothing. The rules are then only for pods that a later policy of the team's has isolated,
    so that it means what it will mean when the namespace is enforced.
    """
    selectors = unselected_pods(config.team_policies(earlier=True), direction) if step_around else [{}]
    if config.is_audited:
        return both(selected_pods(config.team_policies(earlier=False), direction), selectors)
    return selectors


def _for_pods(config: NamespaceConfig, name: str, spec: Manifest) -> dict[str, Manifest]:
    """The rules for each selector, and then a policy with none, which keeps every pod isolated."""
    [direction] = spec["policyTypes"]
    selectors = _reach(config, direction)
    if selectors == [{}] and not config.is_audited:
        return {name: {"podSelector": {}} | spec}
    parts = {f"{name}-{_digest(selector)}": {"podSelector": selector} | spec for selector in selectors}
    return parts if config.is_audited else parts | {name: {"podSelector": {}, "policyTypes": [direction]}}


def _for_load_balancers(config: NamespaceConfig) -> dict[str, Manifest]:
    reach = _reach(config, "Ingress")
    policies: dict[str, Manifest] = {}
    for one in (one for one in config.published if one.selector):
        rules = from_ranges(config.platform.spec.trusted_ranges, one.ports)
        policies |= _within(reach, f"{PUBLISHED_POLICY}-{one.service}", one.selector, rules)
    return policies


def _for_exposed_pods(config: NamespaceConfig) -> dict[str, Manifest]:
    """Such traffic comes from a client, a node or the load balancer, and no address range tells those from pods."""
    exposed = {EXPOSED_LABEL: "true"}
    reach = _reach(config, "Ingress", step_around=False)  # the label is the team's own word
    services = [one for one in config.published if one.selector.get(EXPOSED_LABEL, "true") == "true"]
    policies: dict[str, Manifest] = {}
    for one in services:
        policies |= _within(reach, f"{EXPOSED_POLICY}-{one.service}", one.selector | exposed, [{"ports": one.ports}])
    if not config.are_services_watched:
        # With no controller, nothing would open the ports of a future Service, so its pods are open as a whole.
        served = ({"matchLabels": dict(one.selector.items() - exposed.items())} for one in services)
        rest = both(reach, none_of(served))
        policies |= _within(rest, EXPOSED_POLICY if rest == [{}] else _WHOLE_PODS, exposed, [{}])
    return policies


def opens_whole_pods(name: str) -> bool:
    """Whether a policy of this name is for exposed pods that are behind no published Service."""
    return name == EXPOSED_POLICY or name.startswith(f"{_WHOLE_PODS}-")


def is_for_one_service(name: str) -> bool:
    return name.startswith((f"{PUBLISHED_POLICY}-", f"{EXPOSED_POLICY}-")) and not opens_whole_pods(name)


def _within(reach: list[Manifest], name: str, labels: dict[str, str], rules: list[Manifest]) -> dict[str, Manifest]:
    """Policies for the pods that have these labels, and match one of `reach`."""
    selectors = both([{"matchLabels": labels}], reach)
    return {name if reach == [{}] else f"{name}-{_digest(one)}": _ingress(one, rules) for one in selectors}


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
