"""A thousand tenants, as values: what is asked, found and drawn."""

import pytest

from rbac import Bindings
from rbac.roles import ROLES, rules
from tenancy import Platform, Tenant, render
from tenancy.planning.observed import group_by_tenant
from tenancy.verification import Report
from tenancy.verification.grants import Grants
from tenancy.verification.snapshot import Snapshot
from tenancy.verification.subjects import TenantSubjects

NAMES = [f"t{number:04}" for number in range(1000)]


@pytest.fixture(scope="module")
def report_with():
    platform = Platform.new("default")
    tenants = {name: Tenant.new(name, owners=[f"{name}-owner"], viewers=["group:sre"]) for name in NAMES}
    objects = [obj for tenant in tenants.values() for obj in render(tenant, platform)]
    observed = group_by_tenant(None, [obj for obj in objects if obj["kind"] == "Namespace"], [])
    members = {name: [one for role in tenant.members().values() for one in role] for name, tenant in tenants.items()}
    subjects = TenantSubjects({name: name for name in NAMES}, members)
    roles = [{"metadata": {"name": f"platformkit:{role}"}, "rules": rules(role)} for role in ROLES]

    def report(*strays):
        bound = [obj for obj in objects if obj["kind"] == "RoleBinding"] + [
            {
                "metadata": {"name": "stray", "namespace": namespace},
                "roleRef": {"kind": "ClusterRole", "name": "platformkit:viewer"},
                "subjects": [{"kind": "User", "name": f"{who}-owner"}],
            }
            for who, namespace in strays
        ]
        cluster = Snapshot(platform, tenants, observed, Bindings(roles, bound), subjects)
        return Report.of(NAMES, Grants(cluster).findings(tenants), subjects.by_tenant())

    return report


def test_a_group_in_every_tenant_is_no_breach_and_draws_no_matrix(report_with):
    report = report_with()
    assert (report.exit_code, len(report.findings), report.matrix()) == (0, 1000, {})


def test_a_grant_between_two_distant_tenants_is_found_and_drawn_alone(report_with):
    report = report_with(("t0007", "t0731"))
    assert [finding.object for finding in report.failures] == ["RoleBinding/t0731/stray"]
    assert list(report.matrix()) == ["t0007", "t0731"]
    assert report.matrix()["t0007"]["t0731"] == "breached"


def test_the_matrix_stays_small_when_everything_is_breached(report_with):
    report = report_with(*zip(NAMES, reversed(NAMES), strict=True))
    assert (len(report.failures), len(report.matrix())) == (1000, 8)
