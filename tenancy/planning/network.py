"""The NetworkPolicies of a tenant's namespaces."""

from platformkit.model import Manifest
from tenancy.api.names import OBJECT_NAME, TENANT_LABEL
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.settings import lifted_guards

METADATA_V4 = ("169.254.0.0/16", "100.100.100.200/32")
METADATA_V6 = ("fe80::/10", "fd00:ec2::254/128", "fd20:ce::254/128")
"""Where clouds serve the node's own credentials: link-local, and the addresses of Alibaba, AWS and Google."""


def network_policies(tenant: Tenant, platform: Platform) -> dict[str, Manifest]:
    """Each policy's spec by its name, in the order in which they are written."""
    return {OBJECT_NAME: _network_policy(tenant, platform)}


def _network_policy(tenant: Tenant, platform: Platform) -> Manifest:
    """In: the tenant's own pods and trusted namespaces. Out: anything but the cloud's metadata service."""
    sources: list[Manifest] = [{"namespaceSelector": {"matchLabels": {TENANT_LABEL: tenant.name}}}]
    if trusted := sorted(platform.spec.trusted_namespaces):
        named = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": trusted}
        sources.append({"namespaceSelector": {"matchExpressions": [named]}})
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": sources}]}
    if "traffic" in lifted_guards(tenant, platform):
        return spec
    anywhere = [
        {"namespaceSelector": {}},  # some network plugins never match a pod by its address
        {"ipBlock": {"cidr": "0.0.0.0/0", "except": list(METADATA_V4)}},
        {"ipBlock": {"cidr": "::/0", "except": list(METADATA_V6)}},
    ]
    # Node-local and cloud DNS servers listen on link-local addresses.
    dns = [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]
    return spec | {"policyTypes": ["Ingress", "Egress"], "egress": [{"to": anywhere}, {"ports": dns}]}
