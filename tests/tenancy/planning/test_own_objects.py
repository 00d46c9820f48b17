"""Our NetworkPolicies beside those of an adopted namespace's team."""

from hypothesis import given
from hypothesis import strategies as st

from platformkit.model.metadata import matches
from tenancy import Platform, Tenant
from tenancy.planning.namespace_config import NamespaceConfig
from tenancy.planning.network_policies import deletion_order, network_policies
from tenancy.planning.own_objects import trim_own, unselected_pods
from tests.support.old_namespaces import own_policy

KEYS, VALUES = st.sampled_from("abc"), st.sampled_from("xy")
LABELS = st.dictionaries(KEYS, VALUES)
EXPRESSIONS = st.fixed_dictionaries(
    {"key": KEYS, "operator": st.sampled_from(["In", "NotIn"]), "values": st.lists(VALUES, min_size=1, max_size=2)}
) | st.fixed_dictionaries({"key": KEYS, "operator": st.sampled_from(["Exists", "DoesNotExist"])})
SELECTORS = st.fixed_dictionaries({"matchLabels": LABELS, "matchExpressions": st.lists(EXPRESSIONS, max_size=1)})
TENANT, PLATFORM = Tenant.new("acme", owners=["alice"]), Platform.new("default")


def rendered(tenant, platform, own=()):
    return network_policies(NamespaceConfig(tenant, platform, "acme", team_objects=own))


def policies(selectors, direction="Ingress"):
    return [own_policy("acme", "own", selector, direction) for selector in selectors]


@given(st.lists(SELECTORS, max_size=6), LABELS, st.sampled_from(["Ingress", "Egress"]))
def test_ours_allow_nothing_for_a_pod_that_theirs_select_and_isolate_every_pod(selectors, pod, direction):
    ours = rendered(TENANT, PLATFORM, policies(selectors, direction)).values()
    applying = [spec for spec in ours if direction in spec["policyTypes"] and matches(spec["podSelector"], pod)]
    assert applying
    if any(matches(selector, pod) for selector in selectors):
        assert not any(direction.lower() in spec for spec in applying)


@given(st.lists(LABELS, max_size=2), LABELS)
def test_a_pod_that_none_of_a_few_select_keeps_our_rules(label_sets, pod):
    selectors = [{"matchLabels": labels} for labels in label_sets]
    covered = any(matches(one, pod) for one in unselected_pods(policies(selectors), "Ingress"))
    assert covered != any(matches(selector, pod) for selector in selectors)


def test_a_tenant_cannot_make_us_write_or_hold_much():
    many = [{"matchLabels": {f"k{n}-{part}": "v" for part in "abc"}} for n in range(100)]
    assert len(unselected_pods(policies(many), "Ingress")) == 12
    (huge,) = policies([{"matchLabels": {f"key-{n}": "v" for n in range(5000)}}])
    assert unselected_pods([trim_own(huge)], "Ingress") == []


def test_the_policy_that_denies_is_written_last_and_deleted_first():
    ours = rendered(TENANT, PLATFORM, policies([{"matchLabels": {"app": "db"}}]))
    assert list(ours)[-1] == "platformkit" and "ingress" not in ours["platformkit"]
    objects = [{"metadata": {"name": name}, "spec": spec} for name, spec in ours.items()]
    assert min(objects, key=deletion_order)["metadata"]["name"] == "platformkit"


def test_listed_egress_leaves_no_rule_for_any_address_and_never_opens_the_metadata_service():
    allow = {"egress": "listed", "egressRanges": ["203.0.113.0/24", "169.0.0.0/8", "169.254.169.254/32"]}
    rules = rendered(Tenant.new("acme", owners=["a"], allow=allow), PLATFORM)["platformkit-egress"]["egress"]
    assert all(rule.get("to") for rule in rules)
    assert [peer["ipBlock"] for rule in rules if "ports" not in rule for peer in rule["to"] if "ipBlock" in peer] == [
        {"cidr": "169.0.0.0/8", "except": ["169.254.0.0/16"]},
        {"cidr": "203.0.113.0/24"},
    ]
    own = Tenant.new("acme", owners=["a"], allow={"egress": "own"})
    assert list(rendered(own, PLATFORM)) == ["platformkit"]
