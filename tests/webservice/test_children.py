import pytest
from hypothesis import given
from hypothesis import strategies as st

from platformkit.errors import InputError
from platformkit.webservice import WebService
from platformkit.webservice.children import base_pod, render
from platformkit.webservice.usage import HatchReport, HatchUse, overridden
from platformkit.workloads import Site

SITE = Site("acme", "acme", domain="acme.example.com", trusted_namespaces=("ingress",))


def service(name="shop", namespace="acme", **spec):
    return WebService.new(name, namespace=namespace, image="shop:1", **spec)


def children(site=SITE, **spec):
    made = service(**spec)
    return {child["kind"]: child for child in render(made, site, base_pod(made, site))}


def pod(**spec):
    return children(**spec)["Deployment"]["spec"]["template"]["spec"]


def test_only_a_public_service_admits_the_trusted_namespaces():
    def peers(**spec):
        [rule] = children(**spec)["NetworkPolicy"]["spec"]["ingress"]
        assert rule["ports"] == [{"protocol": "TCP", "port": 8080}]
        return [peer["namespaceSelector"] for peer in rule["from"]]

    own = {"matchLabels": {"platformkit.io/tenant": "acme"}}
    assert peers() == peers(public=True, site=Site("acme", "acme")) == [own]
    assert peers(public=True)[1]["matchExpressions"][0]["values"] == ["ingress"]


def test_hatches_reach_the_container():
    secret = {"secretKeyRef": {"name": "db", "key": "password"}}
    made = pod(
        env={"MODE": "live", "PASSWORD": "none"},
        extraEnv=[{"name": "PASSWORD", "valueFrom": secret}],
        extraVolumes=[{"name": "site", "mountPath": "/srv", "readOnly": True, "configMap": {"name": "site"}}],
        nodeSelector={"nvidia.com/gpu.family": "ampere"},
    )
    [app] = made["containers"]
    assert app["env"] == [{"name": "MODE", "value": "live"}, {"name": "PASSWORD", "valueFrom": secret}]
    assert app["volumeMounts"] == [{"name": "site", "mountPath": "/srv", "readOnly": True}]
    assert made["volumes"] == [{"name": "site", "configMap": {"name": "site"}}]
    assert made["nodeSelector"] == {"nvidia.com/gpu.family": "ampere"}


def test_overrides_merge_into_the_app_and_add_a_restricted_sidecar():
    probe = {"exec": {"command": ["true"]}}
    containers = [{"name": "logs", "image": "logs:1"}, {"name": "app", "args": ["-v"], "readinessProbe": probe}]
    made = pod(podOverrides={"spec": {"containers": containers, "automountServiceAccountToken": None}})
    app, logs = made["containers"]
    assert (app["image"], app["args"], app["readinessProbe"]) == ("shop:1", ["-v"], probe)
    assert logs["securityContext"] == app["securityContext"]
    assert "automountServiceAccountToken" not in made


@pytest.mark.parametrize("field", ["labels", "annotations"])
@pytest.mark.parametrize("key", ["platformkit.io/tenant", "x.platformkit.io/y", "platform.labhub.io/webservice"])
def test_overrides_cannot_set_the_platforms_keys(field, key):
    with pytest.raises(InputError, match="is the platform's"):
        children(podOverrides={"metadata": {field: {key: "other"}}})


WORDS = st.sampled_from(
    ["metadata", "name", "namespace", "labels", "spec", "containers", "app", "env", "ports", "tolerations", "$patch"]
)
JSON = st.recursive(
    st.none() | st.integers(0, 2) | WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner)
)


@given(st.dictionaries(WORDS, JSON))
def test_no_override_of_any_shape_changes_anything_but_the_pod_spec(overrides):
    def outside_the_pod(overrides):
        made = children(public=True, nodeSelector={"a": "b"}, podOverrides={"spec": overrides})
        del made["Deployment"]["spec"]["template"]["spec"]
        return made

    before = pod()
    assert outside_the_pod(overrides) == outside_the_pod({})
    assert pod() == before


def test_overridden_fields_are_named_without_their_values():
    spec = service(
        env={"PLAIN": "no hatch"},
        extraEnv=[{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "db", "key": "k"}}}],
        podOverrides={"spec": {"containers": [{"name": "app", "args": ["hush"]}, {"name": "logs"}]}},
    ).spec
    assert overridden(spec) == (
        "extraEnv.secretKeyRef",
        "podOverrides.spec.containers[app].args",
        "podOverrides.spec.containers[sidecar]",
    )
    assert overridden(service(podOverrides={}).spec) == ()


def test_a_tenant_counts_once_for_a_field_however_often_it_overrides_it():
    uses = [("a", "a", "one", ("x", "y")), ("a", "a--dev", "two", ("x",)), ("b", "b", "one", ("y",))]
    report = HatchReport(uses=[HatchUse(*use) for use in uses])
    assert list(report.tenants_by_field.items()) == [("y", ["a", "b"]), ("x", ["a"])]
