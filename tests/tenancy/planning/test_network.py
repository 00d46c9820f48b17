import json

import pytest

from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.diff import patch_for
from tenancy.planning.manifests import render
from tenancy.planning.namespace_config import NamespaceConfig
from tenancy.planning.network_policies import network_policies
from tests.support.egress import reaches

IPV4 = Platform.new("default", trusted_namespaces=["monitoring"])
IPV6 = IPV4.with_addresses([{"spec": {"podCIDRs": ["10.244.0.0/24", "fd00:10:244::/64"]}}])
CREDENTIALS = ["169.254.169.254", "169.254.170.2", "100.100.100.200", "168.63.129.16", "fd00:ec2::254", "fd20:ce::254"]


def policies(platform=IPV4, **spec):
    return network_policies(NamespaceConfig(Tenant.new("acme", owners=["alice"], **spec), platform, "acme"))


@pytest.mark.parametrize("platform", [IPV4, IPV6], ids=["IPv4", "IPv6"])
def test_the_metadata_service_is_shut_and_dns_and_pod_identity_are_open(platform):
    specs = policies(platform).values()
    assert not any(reaches(specs, address, port) for address in CREDENTIALS for port in (80, 32526))
    assert not reaches(specs, "169.254.170.23", 2703)
    for target in [("169.254.170.23", 80), ("168.63.129.16", 53), ("169.254.169.254", 53), ("192.0.2.1", 80)]:
        assert reaches(specs, *target)
    assert reaches(specs, "2001:db8::1", 443) == reaches(specs, "fd00:ec2::23", 80) == (platform is IPV6)


def test_node_local_dns_has_a_rule_that_names_its_address():
    spec = policies()["platformkit-egress"]
    assert reaches([spec | {"egress": [rule for rule in spec["egress"] if "to" in rule]}], "169.254.20.10", 53)


def test_ingress_isolation_shares_its_policy_with_nothing_that_a_plugin_may_reject():
    spec = policies(IPV6, budget={"loadBalancers": 1}, allow={"workloadIdentity": "gke"})["platformkit"]
    assert (spec["policyTypes"], "egress" in spec) == (["Ingress"], False)
    assert {key for rule in spec["ingress"] for peer in rule["from"] for key in peer} == {"namespaceSelector"}


def test_ipv6_rules_have_a_policy_to_themselves_and_only_where_there_is_ipv6():
    assert "::" not in json.dumps(policies())
    assert [name for name, spec in policies(IPV6).items() if "::" in json.dumps(spec)] == ["platformkit-egress-ipv6"]


def node(address, *ranges):
    return {"spec": {"podCIDRs": list(ranges)}, "status": {"addresses": [{"type": "InternalIP", "address": address}]}}


@pytest.mark.parametrize(
    ("obj", "expected"),
    [
        ({"spec": {"clusterIPs": ["fd00::1"]}}, True),
        ({"spec": {"clusterIPs": ["10.0.0.1"]}}, False),
        (node("2001:db8::1"), True),
        (node("2001:db8::1", "10.244.0.0/24"), False),
        ({}, False),
    ],
)
def test_ipv6_is_read_from_the_cluster_and_never_stored(obj, expected):
    platform = IPV4.with_addresses([obj]).with_counted([])
    assert (platform.has_ipv6, IPV4.has_ipv6) == (expected, False)
    assert platform.to_manifest() == IPV4.to_manifest()


def test_workload_identity_opens_gkes_server_alone_and_a_tenant_can_be_left_out():
    platform = Platform.new("default", allow={"workloadIdentity": "gke"})
    specs = policies(platform).values()
    assert [address for address in CREDENTIALS if reaches(specs, address, 80)] == ["169.254.169.254"]
    assert reaches(specs, "169.254.169.252", 988)
    assert not reaches(policies(platform, allow={"workloadIdentity": "none"}).values(), "169.254.169.254", 80)


@pytest.mark.parametrize("key", ["loadBalancers", "nodePorts"])
def test_a_budget_for_outside_traffic_opens_only_labelled_pods(key):
    assert "platformkit-exposed" not in policies(budget={key: 0})
    selector = policies(budget={key: 1})["platformkit-exposed"]["podSelector"]
    assert selector == {"matchLabels": {"platformkit.io/exposed": "true"}}


def test_openshifts_audit_labels_are_left_alone_and_enforce_is_not():
    wanted = render(Tenant.new("acme", owners=["alice"]))[0]
    assert wanted["metadata"]["labels"]["security.openshift.io/scc.podSecurityLabelSync"] == "false"
    theirs = {f"pod-security.kubernetes.io/{key}": "privileged" for key in ("audit", "audit-version", "enforce")}
    live = wanted | {"metadata": wanted["metadata"] | {"labels": wanted["metadata"]["labels"] | theirs}}
    assert patch_for(wanted, live) == {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
