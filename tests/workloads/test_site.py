import copy

import pytest

from platformkit import InputError, PermanentError
from platformkit.nodes import GpuSettings
from platformkit.workloads import GpuRequest, Site
from platformkit.workloads.gpus import Supply

SETTINGS = GpuSettings()
SUPPLY = Supply(SETTINGS, {"small": 1, "xlarge": 2}, [{SETTINGS.tier_label: "xlarge", SETTINGS.vram_label: "48"}])
SITE = Site("acme", "acme", always_pull=True, _supply=lambda: SUPPLY)
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def host(name, namespace):
    return Site("acme", namespace, domain="acme.example.com").host(name)


def test_no_two_namespaces_of_a_tenant_share_a_host():
    places = [("shop", "acme"), ("shop", "acme--dev"), ("dev", "acme"), ("shop-dev", "acme"), ("shop", "dev")]
    assert [host(*place) for place in places] == [
        "shop.acme.example.com",
        "shop.dev.acme.example.com",
        "dev.acme.example.com",
        "shop-dev.acme.example.com",
        "shop.dev.ns.acme.example.com",  # a listed namespace, called as the Subnamespace is
    ]
    with pytest.raises(PermanentError, match="cannot be part of a host"):
        host("shop.dev", "acme")
    assert SITE.host("shop") is None


def test_a_placed_pod_keeps_all_that_its_author_wrote():
    zones = [{"matchExpressions": [{"key": "zone", "operator": "In", "values": [zone]}]} for zone in "ab"]
    pod = {
        "containers": [{"name": "main", "resources": {"limits": {"memory": "1Gi"}}}, {"name": "logs"}],
        "initContainers": [{"name": "fetch"}],
        "tolerations": [{"key": "spot"}],
        "affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": zones}}},
    }
    given = copy.deepcopy(pod)
    placed, tier, no_node, claim_template = SITE.place(pod, GpuRequest(min_vram="47Gi", count=2))
    assert (pod, tier, no_node, claim_template) == (given, "xlarge", None, None)
    main, logs = placed["containers"]
    assert main["resources"]["limits"] == {"memory": "1Gi", "nvidia.com/gpu": "2"}
    assert (logs, placed["initContainers"][0]["imagePullPolicy"]) == (
        {"name": "logs", "imagePullPolicy": "Always"},
        "Always",
    )
    assert {"key": "spot"} in placed["tolerations"]
    terms = placed["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]
    assert [[each["values"] for each in term["matchExpressions"]] for term in terms] == [
        [["a"], ["46"]],
        [["b"], ["46"]],
    ]


def test_a_request_that_names_nothing_gets_the_smallest_tier_with_a_node_and_a_budget():
    assert SITE.place({"containers": [{}]}, GpuRequest()).tier == "xlarge"


def test_an_authors_mistake_is_named():
    with pytest.raises(InputError, match="a pod's spec"):
        SITE.place({"spec": {"containers": [{}]}})
    with pytest.raises(InputError, match="gpu_field"):
        Site("acme", "acme").place({"containers": [{}]}, GpuRequest(tier="small"))
