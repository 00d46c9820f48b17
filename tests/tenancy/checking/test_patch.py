"""The patch adds to what the Tenant has, in the narrowest place, and leaves room for every slice."""

from fractions import Fraction

from tenancy import Platform, Tenant
from tenancy.api.budget import Slice, slice_of
from tenancy.checking.findings import CheckFinding
from tenancy.checking.patch import Split, granted, tenant_patch

PLATFORM = Platform.new("default")
GI = 2**30
PROD = {"cpu": Fraction(1), "memory": Fraction(2 * GI), "ephemeralStorage": Fraction(GI), "storage": Fraction(GI)}
ENTRY = {"name": "prod", "budget": {"cpu": "1", "memory": "2Gi", "ephemeralStorage": "1Gi", "storage": "1Gi"}}


def shop(**spec):
    return Tenant.new("shop", owners=["alice"], **spec)


def needs(namespace, rule="rule", **grant):
    return CheckFinding(rule, "Kind/name", namespace, "", grant=grant)


def test_no_grant_is_no_patch():
    assert tenant_patch(shop(namespaces=[ENTRY]), PLATFORM, [needs("prod"), needs("")], Split()) is None


def test_a_listed_namespace_gets_the_grant_in_its_entry_and_the_other_entries_stay():
    other = {"name": "old", "adopt": True, "developers": []}
    tenant = shop(namespaces=[other, {"name": "prod", "allow": {"domains": ["a.org"]}}])
    patch = tenant_patch(tenant, PLATFORM, [needs("prod", allow={"domains": ["b.org"]})], Split())
    assert patch == {"spec": {"namespaces": [other, {"name": "prod", "allow": {"domains": ["a.org", "b.org"]}}]}}


def test_a_slice_grows_out_of_the_homes_room_before_the_budget_does():
    def budgets(cpu, home_used):
        findings = [needs("prod", budget={"cpu": cpu})]
        spec = tenant_patch(shop(namespaces=[ENTRY]), PLATFORM, findings, Split({"prod": PROD}, {}, home_used))["spec"]
        assert spec["namespaces"] == [ENTRY | {"budget": ENTRY["budget"] | {"cpu": cpu}}]
        return spec.get("budget")

    assert budgets("3", {"cpu": Fraction(1)}) is None
    assert budgets("5", {"cpu": Fraction(1)}) == {"cpu": "6"}
    assert budgets("3", None) == {"cpu": "6"}, "no room is counted on in a home that cannot be read"


def test_a_rise_allows_for_the_share_that_other_slices_take_of_it():
    half = Slice(cpu="2")
    split = Split({}, {"shop--dev": half}, {})
    budget = PLATFORM.budget_of(granted(shop(), PLATFORM, [needs("shop", budget={"memory": "10Gi"})], split))
    assert 10 * GI <= budget["memory"] - slice_of(half, budget, {})["memory"] < 10.01 * GI


def test_what_approvals_add_is_not_granted_for_good():
    tenant = Tenant.from_manifest(shop().to_manifest() | {"status": {"approved": {"cpu": "2"}}})
    patch = tenant_patch(tenant, PLATFORM, [needs("shop", budget={"cpu": "7"})], Split(home_used={}))
    assert patch == {"spec": {"budget": {"cpu": "5"}}}


def test_node_ports_are_stated_only_for_a_node_port_service_and_never_fewer_than_there_were():
    balancer = needs("shop", budget={"loadBalancers": 1, "nodePorts": 2})
    port = needs("shop", "services/node-port", budget={"nodePorts": 1})
    budgets = [
        tenant_patch(shop(), PLATFORM, f, Split(home_used={}))["spec"]["budget"] for f in ([balancer], [balancer, port])
    ]
    assert budgets == [{"loadBalancers": 1}, {"loadBalancers": 1, "nodePorts": 10}]
