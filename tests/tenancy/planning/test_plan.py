"""The planner alone: values in, actions out."""

import copy
from datetime import UTC, datetime, timedelta

import pytest

from platformkit import Refused
from platformkit.model.metadata import key_of
from tenancy import Platform, Subnamespace, Tenant, render
from tenancy.planning import actions as act
from tenancy.planning.member_removal import SETTLE_SECONDS, plan_revocation
from tenancy.planning.membership import AccessRecord, Members
from tenancy.planning.observed import ObservedTenant, group_by_tenant, trim_written
from tenancy.planning.ownership import tenant_of
from tenancy.planning.plan import plan

NOW = datetime(2030, 1, 1, tzinfo=UTC)
LATER = NOW + timedelta(seconds=SETTLE_SECONDS)
ADOPT_HOME = [{"name": "acme", "adopt": True}]
PLATFORM = Platform.new("default")


def tenant(uid="u1", **spec):
    """As stored, and Ready."""
    manifest = Tenant.new("acme", **{"owners": ["alice", "carol"]} | spec).to_manifest()
    manifest["metadata"] |= {"uid": uid, "generation": 1}
    manifest["status"] = {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}
    return Tenant.from_manifest(manifest)


def provisioned(of):
    observed = ObservedTenant("acme")
    for obj in render(of):
        if obj["kind"] == "ResourceQuota":
            obj["status"] = {"hard": obj["spec"]["hard"], "used": dict.fromkeys(obj["spec"]["hard"], "0")}
        observed.add(obj)
    return observed


def carried_out(observed, revocation):
    after = ObservedTenant("acme", copy.deepcopy(observed.namespaces), tenant_bindings={"acme": []})
    objects = copy.deepcopy(observed.objects)
    for action in revocation.actions:
        match action:
            case act.RecordAccess(_, patch):
                metadata = after.namespaces["acme"]["metadata"]
                for part, new in patch.get("metadata", {}).items():
                    metadata[part] = {key: value for key, value in (metadata[part] | new).items() if value is not None}
            case act.NarrowBinding(binding, subjects):
                objects[key_of(binding)]["subjects"] = subjects
            case act.DeleteBinding(binding):
                del objects[key_of(binding)]
    for obj in objects.values():
        after.add(obj)
    return after


def steps(planned):
    """Each action that does something, with the kind that it writes."""
    return [
        " ".join(filter(None, [type(action).__name__, getattr(action, "wanted", {}).get("kind")]))
        for action in planned.actions
        if not isinstance(action, act.Keep)
    ]


def namespace(name, **labels):
    return {"kind": "Namespace", "metadata": {"name": name, "labels": labels}}


def test_a_new_tenant_gets_its_limits_and_the_guards_before_anyone_is_bound():
    order = list(dict.fromkeys(steps(plan(tenant(), PLATFORM, ObservedTenant("acme"), NOW))))
    assert order == [
        "Put Namespace",
        "CreateDefaultServiceAccount",
        "Put LimitRange",
        "Put NetworkPolicy",
        "Copy ConfigMap",
        "Put ResourceQuota",
        "AwaitQuota",
        "AwaitGuards",
        "Bind RoleBinding",
        "AwaitAccess",
    ]


def test_a_provisioned_tenant_needs_nothing_and_planning_changes_no_input():
    observed = provisioned(tenant())
    before = copy.deepcopy((observed.namespaces, observed.objects))
    assert plan(tenant(), PLATFORM, observed, NOW).is_idle
    assert not plan(tenant(owners=["bob"], suspended=True), PLATFORM, observed, NOW).is_idle
    assert (observed.namespaces, observed.objects) == before


def test_access_is_taken_away_first_and_a_member_is_recorded_before_being_bound():
    order = steps(plan(tenant(owners=["carol", "bob"], budget={"cpu": 1}), PLATFORM, provisioned(tenant()), NOW))
    assert order[:2] == ["RecordAccess", "NarrowBinding"]
    assert order.index("Put Namespace") < order.index("Bind RoleBinding")


def test_a_removal_ends_only_after_a_later_search_has_found_nothing():
    stored = tenant(owners=["carol"]).to_manifest()
    first = plan_revocation(stored, observed := provisioned(tenant()), NOW)
    assert first.requeue_after == SETTLE_SECONDS
    observed = carried_out(observed, first)
    assert AccessRecord.of(observed.namespaces["acme"]).lost(observed.members(stored, "acme").roles()).keys() == {
        "alice"
    }
    assert plan_revocation(stored, observed, NOW).pending
    unsearched = ObservedTenant("acme", observed.namespaces)
    assert plan_revocation(stored, unsearched, LATER).pending
    unsearched.tenant_bindings["acme"] = [{"kind": "RoleBinding", "metadata": {"name": "late", "namespace": "acme"}}]
    assert [type(action) for action in plan_revocation(stored, unsearched, LATER).actions] == [
        act.RecordAccess,
        act.RemoveFromBinding,
    ]

    last = plan_revocation(stored, observed, LATER)
    assert not last.pending and last.requeue_after is None
    assert carried_out(observed, last).access_record("acme") == AccessRecord({"carol": "owner"}, {"alice": "owner"})


def test_someone_who_is_promoted_keeps_the_old_role_until_they_have_the_new():
    planned = plan(tenant(owners=["alice", "carol", "bob"]), PLATFORM, provisioned(tenant(developers=["bob"])), NOW)
    assert planned.revocation.actions == []
    assert steps(planned)[-3:] == ["Bind RoleBinding", "AwaitAccess", "DeleteBinding"]


def test_a_new_namespace_knows_who_was_removed():
    observed = provisioned(tenant())
    observed.namespaces["acme"]["metadata"]["annotations"]["platformkit.io/removed-members"] = "owner=eve"
    observed.subnamespaces.append(Subnamespace.new("dev", namespace="acme").to_manifest())
    made = plan(tenant(), PLATFORM, observed, NOW, all_passes=True).objects["acme--dev"][0]
    assert AccessRecord.of(made).removed == {"eve": "owner"}


def test_owners_who_changed_while_provisioning_was_refused_are_the_ones_a_handover_is_judged_by():
    observed = provisioned(tenant(owners=["al"]))
    observed = carried_out(observed, plan_revocation(tenant(owners=["bob"]).to_manifest(), observed, NOW))
    for owner, scope in (("bob", "member-removed"), ("al", "tenant-deleted")):
        assert (
            plan_revocation(tenant("u2", owners=[owner]).to_manifest(), observed, NOW).pending["acme"].reason == scope
        )


def test_a_suspension_records_the_members_of_a_namespace_that_had_no_record():
    observed = provisioned(tenant(developers=["dev"]))
    del observed.namespaces["acme"]["metadata"]["annotations"]["platformkit.io/members"]
    stored = tenant(developers=["dev"], suspended=True).to_manifest()
    assert carried_out(observed, plan_revocation(stored, observed, NOW)).access_record("acme").granted["dev"]


def test_a_further_network_policy_holds_up_no_member_but_a_lost_ingress_policy_does():
    for lost, is_last in (("platformkit-egress", True), ("platformkit", False)):
        whole = provisioned(tenant())
        observed = ObservedTenant("acme", whole.namespaces)
        for key, obj in whole.objects.items():
            if key != ("NetworkPolicy", "acme", lost):
                observed.add(obj)
        order = steps(plan(tenant(viewers=["v"]), PLATFORM, observed, NOW))
        assert (order.index("Put NetworkPolicy") > order.index("Bind RoleBinding")) == is_last


def test_a_clock_that_runs_behind_does_not_hold_a_removal_up():
    stored = tenant(owners=["carol"]).to_manifest()
    observed = carried_out(before := provisioned(tenant()), plan_revocation(stored, before, NOW))
    assert not plan_revocation(stored, observed, NOW - timedelta(hours=1)).pending


def test_a_namespace_of_the_first_release_has_its_members_read_from_our_bindings_and_its_last_owners():
    observed = provisioned(tenant(developers=["dev"]))
    del observed.namespaces["acme"]["metadata"]["annotations"]["platformkit.io/members"]
    assert observed.access_record("acme").granted == {"alice": "owner", "carol": "owner", "dev": "developer"}
    suspended = ObservedTenant("acme", observed.namespaces)
    assert suspended.access_record("acme").granted == {"alice": "owner", "carol": "owner"}


def test_a_member_stays_marked_as_removed_until_they_have_that_role_again():
    record = AccessRecord(removed={"alice": "owner"})
    assert record.updated({"alice": "developer"}).removed == {"alice": "owner"}
    assert record.updated({"alice": "owner"}).removed == {}


def test_the_record_of_the_largest_tenant_fits_a_namespace_and_is_stable():
    people = {
        role: [f"{role}{n}".ljust(512 if n % 2 else 160, "x") for n in range(200)] for role in ("owners", "viewers")
    }
    full = tenant(developers=[f"d{n}".ljust(160, "x") for n in range(200)], **people)
    record = AccessRecord(Members.of(full).roles()).updated({"bob": "owner"})
    assert record.updated({"bob": "owner"}) == record
    annotations = render(full)[0]["metadata"]["annotations"] | record.annotations()
    assert sum(len(key) + len(value) for key, value in annotations.items()) < 256 * 1024


def test_members_are_read_from_a_spec_that_is_not_valid():
    stored = {"metadata": {}, "spec": {"owners": ["carol", "group:system:authenticated", " x"], "budget": 7}}
    assert Members.of(stored).roles() == {"carol": "owner"}


def test_new_owners_of_a_lost_tenants_name_wait_until_the_old_team_is_out():
    with pytest.raises(Refused, match="other owners"):
        plan(tenant(uid="u2", owners=["bob"]), PLATFORM, provisioned(tenant()), NOW)
    planned = plan(tenant(uid="u2", owners=["bob"], namespaces=ADOPT_HOME), PLATFORM, provisioned(tenant()), NOW)
    assert steps(planned) == ["RecordAccess", "DeleteBinding"]
    assert planned.revocation.pending["acme"].reason == "handed-over"


def test_only_a_subnamespace_with_the_exact_mark_deletes_a_namespace():
    for mark, expected in (("acme--dev", 1), ("true", 0), ("acme--other", 0)):
        observed = provisioned(tenant())
        observed.add(namespace("acme--dev"))
        observed.namespaces["acme"]["metadata"]["annotations"]["platformkit.io/subnamespaces"] = "dev"
        request = Subnamespace.new("dev", namespace="acme").to_manifest()
        request["metadata"]["annotations"] = {"platformkit.io/delete": mark}
        observed.subnamespaces.append(request)
        assert steps(plan(tenant(), PLATFORM, observed, NOW)).count("DeleteNamespace") == expected


def test_a_namespace_that_exists_is_taken_only_by_adoption():
    observed = ObservedTenant("acme", other_namespaces={"acme": namespace("acme")})
    with pytest.raises(Refused, match="adopt it"):
        plan(tenant(), PLATFORM, observed, NOW)
    assert steps(plan(tenant(namespaces=ADOPT_HOME), PLATFORM, observed, NOW))[0] == "AdoptNamespace Namespace"


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("acme", "acme", "acme"),
        ("acme--dev", "acme", "acme"),
        ("acme--dev", None, None),
        ("acme-dev", "acme", None),
        ("acme--dev", "acme--dev", None),
        ("kube-system", "kube-system", None),
    ],
)
def test_a_namespace_is_a_tenants_by_its_label_and_neither_by_a_name_nor_by_a_label_alone(name, label, expected):
    found = namespace(name, **({"platformkit.io/tenant": label} if label else {}))
    assert tenant_of(found) == expected
    assert list(group_by_tenant(None, [found], [])) == ([expected] if expected else [])


def test_an_oversized_subnamespace_is_kept_small_and_still_says_what_it_asked_for():
    request = Subnamespace.new("dev", namespace="acme", budget={"cpu": 1, "gpus": {"g" * 700_000: 1}}).to_manifest()
    request["metadata"] |= {"finalizers": ["a/b"] * 50_000, "annotations": {"platformkit.io/delete": "acme--dev"}}
    trimmed = trim_written(request)
    assert len(str(trimmed)) < 1000
    assert trimmed["spec"]["budget"]["cpu"] == "1"
    assert trimmed["metadata"]["annotations"] == request["metadata"]["annotations"]


def test_a_token_secret_is_named_and_not_copied():
    token = {"kind": "Secret", "type": "kubernetes.io/service-account-token", "metadata": {"name": "robot"}}
    planned = plan(tenant(), PLATFORM, provisioned(tenant()), NOW, originals=[token])
    assert planned.is_idle and "platformkit-system/robot is not copied" in planned.warnings()[0]
