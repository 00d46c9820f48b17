"""The NetworkPolicies of a tenant's namespaces.

A network plugin may drop a whole policy for one rule that it does not support. So ingress isolation has a policy to
itself, made of namespace selectors alone, and so do the IPv6 rules.
"""

from collections.abc import Iterable

from platformkit.model import Manifest
from tenancy.api.names import GROUP, OBJECT_NAME, TENANT_LABEL
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.settings import allowances, lifted_guards

EGRESS_POLICY = f"{OBJECT_NAME}-egress"
IPV6_POLICY = f"{OBJECT_NAME}-egress-ipv6"
EXPOSED_POLICY = f"{OBJECT_NAME}-exposed"
EXPOSED_LABEL = f"{GROUP}/exposed"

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


def network_policies(tenant: Tenant, platform: Platform) -> dict[str, Manifest]:
    """Each policy's spec by its name, in the order in which they are written.

    Egress comes first: in a namespace from an earlier release, the ingress policy holds the egress rules until it is
    rewritten.
    """
    policies = {}
    if "traffic" not in lifted_guards(tenant, platform):
        policies[EGRESS_POLICY] = _egress(tenant, platform)
        if platform.has_ipv6:
            policies[IPV6_POLICY] = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [_to("::/0", METADATA_V6)]}
    policies[OBJECT_NAME] = _ingress(tenant, platform)
    if platform.budget_of(tenant).keys() & {"loadBalancers", "nodePorts"}:
        # Such traffic comes from a client, a node or the load balancer, and no address range tells those from pods.
        exposed = {"matchLabels": {EXPOSED_LABEL: "true"}}
        policies[EXPOSED_POLICY] = {"podSelector": exposed, "policyTypes": ["Ingress"], "ingress": [{}]}
    return policies


def _ingress(tenant: Tenant, platform: Platform) -> Manifest:
    """From the tenant's own pods and from trusted namespaces."""
    sources: list[Manifest] = [{"namespaceSelector": {"matchLabels": {TENANT_LABEL: tenant.name}}}]
    if trusted := sorted(platform.spec.trusted_namespaces):
        named = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": trusted}
        sources.append({"namespaceSelector": {"matchExpressions": [named]}})
    return {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": sources}]}


def _egress(tenant: Tenant, platform: Platform) -> Manifest:
    """To any pod, and to any IPv4 address but the cloud's metadata service."""
    dns = {"ports": [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]}
    rules = [
        {"to": [{"namespaceSelector": {}}]},  # some network plugins never match a pod by its address
        _to("0.0.0.0/0", METADATA_V4),
        dns,  # node-local and cloud DNS servers listen on the excepted addresses
        *(_to(cidr) | dns for cidr in _LINK_LOCAL_DNS),  # on EKS, an excepted range beats a rule with only ports
        _to(POD_IDENTITY_V4) | _tcp([80]),
    ]
    if allowances(tenant, platform).workload_identity == "gke":
        rules += [_to(cidr) | _tcp(ports) for cidr, ports in GKE_METADATA.items()]
    return {"podSelector": {}, "policyTypes": ["Egress"], "egress": rules}


def _to(cidr: str, excepted: tuple[str, ...] = ()) -> Manifest:
    """A rule to itself: older versions of Azure's policy manager read an ipBlock only as a rule's first peer."""
    block: Manifest = {"cidr": cidr, "except": list(excepted)} if excepted else {"cidr": cidr}
    return {"to": [{"ipBlock": block}]}


def _tcp(ports: Iterable[int]) -> Manifest:
    return {"ports": [{"protocol": "TCP", "port": port} for port in ports]}
