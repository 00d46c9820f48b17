"""A right that no owner holds is traced to the Platform only where the Platform could safely give it."""

import pytest

from rbac import roles
from tenancy.checking.rights import Rights

ROLE = {"kind": "Role", "metadata": {"name": "app", "namespace": "shop"}}


def findings(group, resource, verb):
    rights = Rights(roles.rules("owner"), {"clusterissuers.cert-manager.io", "nodes", "namespaces"})
    rules = [{"apiGroups": [group], "resources": [resource], "verbs": [verb]}]
    return list(rights.rule_findings(ROLE, rules))


@pytest.mark.parametrize(
    "right",
    [
        ("", "pods", "*"),
        ("*", "pods", "get"),
        ("", "pods/status", "update"),
        ("", "resourcequotas", "update"),
        ("", "serviceaccounts", "impersonate"),
        ("rbac.authorization.k8s.io", "roles", "escalate"),
        ("platformkit.io", "budgetrequests/status", "update"),
        ("cert-manager.io", "clusterissuers", "update"),
        ("", "services/status", "update"),
        ("", "nodes/proxy", "get"),
        ("", "namespaces", "patch"),
    ],
)
def test_a_right_that_would_undo_a_guard_has_no_admins_fix(right):
    assert [(one.admin_fix, one.grant or None) for one in findings(*right)] == [(None, None)]


def test_another_projects_status_needs_its_kind_and_a_cluster_role():
    (finding,) = findings("argoproj.io", "workflows/status", "update")
    assert finding.grant == {"allow": {"kinds": [{"group": "argoproj.io", "resource": "workflows", "count": 50}]}}
    fix = finding.admin_fix
    assert 'aggregate-to-developer=true: [{"apiGroups": ["argoproj.io"], "resources": ["workflows/status"]' in fix
