"""The wordings are those of Kubernetes 1.34. The tests of the guards and of `verify` meet them on a real server."""

import pytest

from platformkit.client.refusals import Excess, Refusal, parse_refusal

POLICY = "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: "
QUOTA = (
    "exceeded quota: q, requested: pods=1,requests.cpu=2, used: pods=3,requests.cpu=1, limited: pods=3,requests.cpu=2"
)


@pytest.mark.parametrize(
    "opening",
    [
        'pods "a" is forbidden: ',
        "pods is forbidden: ",
        'Error creating: pods "a-x7" is forbidden: ',
        'create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden: ',
    ],
)
def test_a_refusal_is_the_same_in_an_error_and_in_an_event(opening):
    assert parse_refusal(f"{opening}{POLICY}[gpu] name a tier") == Refusal("policy", "name a tier", "p", "gpu")
    exceeded = Excess("pods", "1", "3", "3"), Excess("requests.cpu", "2", "1", "2")
    assert parse_refusal(opening + QUOTA) == Refusal("quota", QUOTA, "q", exceeded=exceeded)


@pytest.mark.parametrize(
    ("message", "cause", "by"),
    [
        ('forbidden: User "a" cannot get path "/metrics"', "rbac", ""),
        ('roles.rbac "r" is forbidden: user "a" (groups=["g"]) is attempting to grant RBAC', "escalation", ""),
        ('admission webhook "w.example.com" denied the request: no', "webhook", "w.example.com"),
        ('Internal error occurred: failed calling webhook "w": timeout', "failed-webhook", "w"),
        ('pods "a" is forbidden: failed quota: q: must specify requests.cpu', "quota", "q"),
        ('pods "a" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot', "pod-security", ""),
        ('pods "a" is forbidden: [maximum cpu usage per Container is 1, but limit is 2]', "limit-range", ""),
        ('pods "a" is forbidden: error looking up service account x/default', "not-ready", ""),
        ('pods "a" is forbidden: no PriorityClass with name x was found', "plugin", ""),
        ('Pod "a" is invalid: spec.containers: Required value', "other", ""),
        ('pods "a" not found', "other", ""),
    ],
)
def test_each_cause(message, cause, by):
    refusal = parse_refusal(message)
    assert (refusal.cause, refusal.by, refusal.exceeded) == (cause, by, ())


@pytest.mark.parametrize(("scope", "namespace"), [('in the namespace "shop"', "shop"), ("at the cluster scope", "")])
def test_rbac_names_the_missing_right(scope, namespace):
    found = parse_refusal(f'pods "a" is forbidden: User "o" cannot get resource "pods/log" in API group "" {scope}')
    assert (found.verb, found.resource, found.namespace) == ("get", "pods/log", namespace)


@pytest.mark.parametrize("quoted", [QUOTA, f'pods "b" is forbidden: {QUOTA}', 'User "a" cannot get resource "pods"'])
def test_text_that_a_rule_quotes_is_not_taken_for_the_cause(quoted):
    assert parse_refusal(f'pods "a" is forbidden: {POLICY}{quoted}') == Refusal("policy", quoted, "p")
    assert parse_refusal(f'admission webhook "w" denied the request: {quoted}').cause == "webhook"
