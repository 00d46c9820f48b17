"""What counts when: expiry, approvals, and what is overdue."""

from datetime import UTC, datetime, timedelta

import pytest

from tenancy import Platform, Slice, Tenant
from tenancy.api.budget import slice_of
from tenancy.api.tenant import Totals
from tenancy.planning import actions as act
from tenancy.planning.approvals import decision
from tenancy.planning.budget_split import quotas_seen
from tenancy.planning.expiry import expiry_of
from tenancy.planning.overdue import overdue
from tenancy.planning.plan import plan
from tests.tenancy.planning.test_plan import PLATFORM, provisioned, tenant

NOW = datetime(2030, 1, 1, tzinfo=UTC)
END = NOW + timedelta(days=1)
TENANT = {"metadata": {"creationTimestamp": "2029-06-01T00:00:00Z"}}


def written(kind, uid="u", made="2029-07-01T00:00:00Z", status=None, **spec):
    metadata = {"name": "pr", "namespace": "acme", "uid": uid, "creationTimestamp": made}
    return {
        "apiVersion": "platformkit.io/v1alpha1",
        "kind": kind,
        "metadata": metadata,
        "spec": spec,
        "status": status or {},
    }


def recorded(request):
    annotations = {"platformkit.io/expires": expiry_of(request, None, NOW).record}
    return {"kind": "Namespace", "metadata": {"name": "acme--pr", "annotations": annotations}}


def test_a_restored_or_changed_subnamespace_does_not_match_the_record():
    request = written("Subnamespace", expires=END.isoformat())
    namespace = recorded(request)
    states = [expiry_of(request, namespace, END - timedelta(hours=hours)).state for hours in (2, 1, 0)]
    assert states == ["ahead", "soon", "due"]
    assert expiry_of(written("Subnamespace", expires="2030-01-02T01:00:00+01:00"), namespace, END).state == "due"
    suspended = {"metadata": namespace["metadata"] | {"labels": {"platformkit.io/state": "suspended"}}}
    assert expiry_of(request, suspended, END).state == "passed"
    for other in (
        written("Subnamespace", "new", expires=END.isoformat()),
        written("Subnamespace", expires=NOW.isoformat()),
    ):
        assert expiry_of(other, namespace, END).state == "passed"


@pytest.mark.parametrize(
    ("expire", "suspended", "marks"), [(True, None, True), (False, None, False), (True, True, False)]
)
def test_only_the_controller_expires_a_namespace_and_not_in_a_suspended_tenant(expire, suspended, marks):
    observed = provisioned(tenant())
    observed.add_written(request := written("Subnamespace", expires=END.isoformat()))
    observed.add(recorded(request))
    planned = plan(tenant(suspended=suspended), PLATFORM, observed, END, keeps_time=expire)
    assert any(isinstance(action, act.Amend) for action in planned.actions) == marks
    assert ["acme--pr is overdue" in line for line in overdue(observed, END)] == [True]


@pytest.mark.parametrize(
    ("more", "state", "cores"),
    [
        ({}, "Pending", 0),
        ({"status": {"approved": {"budget": {"cpu": 2}}}}, "Approved", 2),
        ({"status": {"approved": {"budget": {"cpu": 8}}, "denied": {}}}, "Denied", 0),
        ({"status": {"approved": {"budget": {"cpu": 8}}}, "expires": NOW.isoformat()}, "Ended", 0),
        ({"status": {"approved": {"budget": {"cpu": 8}}}, "made": "2029-01-01T00:00:00Z"}, "Ended", 0),
    ],
)
def test_only_what_an_admin_wrote_counts_and_only_for_this_tenant(more, state, cores):
    found = decision(written("BudgetRequest", budget={"cpu": 8}, reason="r", **more), TENANT, NOW)
    assert (found.state, found.amounts.get("cpu", 0)) == (state, cores)


def test_a_gpu_whose_pod_names_no_class_is_charged_to_the_budget():
    with_gpus = Tenant.new("acme", owners=["alice"], budget={"gpus": {"large": 2}})
    observed = provisioned(with_gpus)
    observed.objects["ResourceQuota", "acme", "platformkit"]["status"]["used"]["requests.nvidia.com/gpu"] = "2"
    assert quotas_seen(with_gpus, Platform.new("default"), observed)["acme"].used == {"gpus.large": 2}


def test_a_guest_reads_their_tenant_only_once_bound_and_a_name_that_cannot_be_bound_is_left_out():
    observed = provisioned(tenant())
    metadata = {"name": "acme--pr", "deletionTimestamp": NOW.isoformat()}
    observed.add({"kind": "Namespace", "metadata": metadata})
    observed.add_written(written("Membership", made="~", subject="guest", role="viewer", namespaces=["acme--pr"]))
    observed.add_written(written("Membership", made="~", subject="serviceaccount:acme/a..b", role="viewer"))
    assert not [action for action in plan(tenant(), PLATFORM, observed, NOW).actions if isinstance(action, act.Bind)]


def test_an_approval_only_adds_node_ports_and_a_slice_keeps_those_of_its_load_balancer():
    tenant = Tenant.new("acme", owners=["alice"], budget={"loadBalancers": 2})
    tenant.status.approved = Totals(node_ports=1)
    budget = Platform.new("default").budget_of(tenant)
    assert budget["nodePorts"] == 21
    for held in ({}, {"loadBalancers": 1, "nodePorts": 10}):
        assert slice_of(Slice(load_balancers=1), budget, held)["nodePorts"] == 10


def recording(request, **labels):
    namespace = {"metadata": {"name": "acme--dev", "uid": "n1", "labels": labels}}
    namespace["metadata"]["annotations"] = {"platformkit.io/expires": expiry_of(request, namespace, NOW).record}
    return namespace


def test_an_end_that_is_moved_a_moment_later_too_late_to_be_recorded_still_comes():
    namespace = recording(written("Subnamespace", expires=END.isoformat()))
    moved = written("Subnamespace", expires=(END + timedelta(milliseconds=1)).isoformat())
    assert expiry_of(moved, namespace, END + timedelta(seconds=1)).state == "due"


def test_a_namespace_keeps_its_end_without_its_subnamespace_and_no_copy_of_it_does():
    namespace = recording(written("Subnamespace", expires=END.isoformat()), **{"platformkit.io/subnamespace": "dev"})
    assert expiry_of(None, namespace, END).state == "due"
    restored = {"metadata": namespace["metadata"] | {"uid": "n2"}}
    renamed = {"metadata": restored["metadata"] | {"name": "acme--copy"}}
    assert expiry_of(None, restored, END) is expiry_of(None, renamed, NOW) is None
