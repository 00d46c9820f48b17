import asyncio
import json
from xml.etree import ElementTree

import pytest

import tenancy
from platformkit import Client
from platformkit.errors import InputError
from platformkit.model import Namespace, NetworkPolicy
from platformkit.model.kinds import NAMESPACES, QUOTAS
from tenancy import Subnamespace, Tenant
from tenancy.api import names
from tenancy.verification import Outcome, verify
from tests.support.grants import granted, rule
from tests.support.proxy import reset, status
from tests.support.tenants import binding, changed, new_tenant, pod
from tests.support.waiting import unique
from tests.tenancy.verification.reports import blamed, found, verified

A, B, SHARED = unique("va"), unique("vb"), unique("o'brien $HOME")


@pytest.fixture(scope="module", autouse=True)
def tenants(sandbox):
    async def set_up():
        members = {"developers": [f"group:{A}-devs", f"serviceaccount:{A}-ci/bot"], "viewers": [SHARED]}
        objects = [Tenant.new(A, owners=[f"{A}-owner"], **members), Tenant.new(B, owners=[SHARED])]
        async with Client.connect(sandbox.kubeconfig) as client:
            await client.create(Namespace.new(f"{A}-ci"))
            (await tenancy.apply(client, objects)).or_raise()
            await verified(client, A, B)

    asyncio.run(set_up())


async def test_new_tenants_hold_and_nothing_is_written(proxied, proxy):
    report = await verify(proxied, A, B)
    assert {finding.outcome for finding in report.findings if finding.tenants} == {Outcome.HOLDS}
    assert report.exit_code == 0
    assert report.matrix()[A] == {A: "home", B: "shared", "(system)": "no-api", "(cluster)": "no"}
    assert [score.name for score in report.benchmarks if score.outcome is not Outcome.HOLDS] == ["always-pull"]
    assert [seen.path for seen in proxy.writes if b'"dryRun":["All"]' not in seen.body] == []


async def test_all_18_benchmarks_hold_with_always_pull(client):
    tenant = await new_tenant(client, allow={"alwaysPull": True})
    assert [score.outcome for score in (await verified(client, tenant.name)).benchmarks] == [Outcome.HOLDS] * 18


STRAYS = {
    "an odd verb on a subresource": (f"{A}-owner", rule("patch", "deployments/scale", "apps"), B, B),
    "one named object": (f"group:{A}-devs", rule("get", "configmaps", names=["one"]), B, B),
    "an account that does not exist yet": (f"serviceaccount:{A}/later", rule("watch", "pods"), B, B),
    "an account spelt as a user": (f"system:serviceaccount:{A}:default", rule("watch", "pods"), B, B),
    "a namespace's accounts": (f"group:system:serviceaccounts:{A}", rule("get", "nodes/proxy"), None, "(cluster)"),
    "the group of a member account": (f"group:system:serviceaccounts:{A}-ci", rule("watch", "pods"), B, B),
    "all who can log in": ("group:system:authenticated", rule("watch", "secrets"), B, B),
    "all accounts": ("group:system:serviceaccounts", rule("get", "pods/log"), "kube-public", "(system)"),
    "a path": (f"{A}-owner", {"verbs": ["get"], "nonResourceURLs": ["/metrics"]}, None, "(cluster)"),
    "more than an owner at home": (f"serviceaccount:{A}/default", rule("update", "resourcequotas/status"), A, None),
}


@pytest.mark.parametrize(("member", "granting", "namespace", "reaches"), STRAYS.values(), ids=STRAYS)
async def test_a_stray_grant_that_no_question_hits_is_named(client, member, granting, namespace, reaches):
    async with granted(client, [member], [granting], namespace) as name:
        report = await verify(client, A)
    assert [(f.outcome, f.object, f.reaches) for f in report.failures] == [(Outcome.BREACHED, name, reaches)]


async def test_a_way_in_is_found_from_the_tenant_that_it_leads_into(client):
    async with granted(client, [f"{A}-owner"], [rule("get", "secrets")], B) as name:
        report = await verify(client, B)
    assert blamed(report) == {name}
    assert report.matrix()[A] == {A: "home", B: "breached", "(system)": "-", "(cluster)": "-"}
    assert report.matrix()[B][A] == "shared"


async def test_what_an_owner_lets_in_is_shown_and_is_no_breach(client):
    tenant = await new_tenant(client, viewers=["curious"])
    name, owner = tenant.name, client.impersonate(tenant.spec.owners[0])
    peers = {
        "any": {"namespaceSelector": {}},
        "range": {"ipBlock": {"cidr": "10.0.0.0/8"}},
        "own-pods": {"podSelector": {}},
        "own-namespaces": {"namespaceSelector": {"matchLabels": {names.TENANT_LABEL: name}}},
    }
    for policy, peer in peers.items():
        await owner.create(NetworkPolicy.new(policy, namespace=name, podSelector={}, ingress=[{"from": [peer]}]))
    async with (
        granted(client, [unique("outsider")], [rule("get", "pods")], name) as outsider,
        granted(client, ["curious"], [rule("get", "secrets")], name) as promoted,
        granted(client, [f"serviceaccount:{name}/default"], [rule("get", "secrets")], name),
    ):
        report = await verified(client, name)
    opened = {outsider, promoted, f"NetworkPolicy/{name}/any", f"NetworkPolicy/{name}/range"}
    assert blamed(report, Outcome.OPENED) == opened


async def test_the_policy_for_load_balancers_is_shown_once_a_pod_uses_it(client):
    name = (await new_tenant(client, budget={"loadBalancers": 1})).name
    assert blamed(await verified(client, name), Outcome.OPENED) == set()
    exposed = pod("web", name)
    exposed.metadata.labels = {"platformkit.io/exposed": "true"}
    await client.create(exposed)
    assert blamed(await verified(client, name), Outcome.OPENED) == {f"NetworkPolicy/{name}/platformkit-exposed"}


async def test_a_member_account_may_have_rights_in_its_own_namespace(client):
    async with granted(client, [f"serviceaccount:{A}-ci/bot"], [rule("get", "secrets")], f"{A}-ci"):
        assert (await verify(client, A)).failures == []


async def test_a_lifted_guard_never_shows_as_passed(client):
    tenant = await new_tenant(client, allow={"lift": ["host", "traffic", "fairness", "gpu", "fence", "rights"]})
    report = await verified(client, tenant.name)
    lifted = {finding.check for finding in found(report, Outcome.LIFTED)}
    assert {"guard/host-path", "guard/node-port", "quota/object-quota"} <= lifted
    assert "guard/node-name" not in lifted
    assert {score.name: score.outcome for score in report.benchmarks}["host-path"] is Outcome.LIFTED


async def test_a_tenant_at_its_quota_is_still_proved(client):
    tenant = await new_tenant(client, budget={"cpu": 1})
    await client.create(pod("big", tenant.name, cpu="1"))
    assert found(await verified(client, tenant.name), Outcome.HOLDS, "guard/host-path")


async def test_a_suspended_tenant_is_proved_read_only(client):
    name = (await new_tenant(client)).name
    await client.patch(Tenant.resource_kind, name, {"spec": {"suspended": True}})
    report = await verify(client, name)
    assert f"RoleBinding/{name}/platformkit-owner" in blamed(report, check="fence")
    assert found(report, check="guard/suspended")
    await tenancy.suspend(client, name)
    assert found(await verified(client, name), Outcome.HOLDS, "guard/suspended")


async def test_namespaces_are_checked_after_their_subnamespace_or_tenant_is_gone(client):
    name = (await new_tenant(client)).name
    (await tenancy.apply(client, [Subnamespace.new("dev", namespace=name, budget={"cpu": 1})])).or_raise()
    await client.delete(Subnamespace, "dev", namespace=name)
    report = await verified(client, name)
    assert blamed(report, Outcome.HOLDS, "left-behind") == {f"Namespace/{name}--dev"}
    assert {f.namespace for f in found(report, Outcome.HOLDS, "guard/host-path")} == {name, f"{name}--dev"}

    await client.delete(Tenant, name)
    assert blamed(await verify(client, name)) == {f"Namespace/{name}", f"Namespace/{name}--dev"}
    await tenancy.delete(client, name, keep_namespaces=True)
    await verified(client, name)
    await client.delete(QUOTAS, names.OBJECT_NAME, namespace=name)
    assert blamed(await verify(client, name)) == {f"Namespace/{name}"}


async def test_a_namespace_that_borrows_a_tenants_label_is_a_breach(client):
    def labelled(value):
        return client.patch(NAMESPACES, f"{A}-ci", {"metadata": {"labels": {names.TENANT_LABEL: value}}})

    await labelled(B)
    try:
        assert blamed(await verify(client, B)) == {f"Namespace/{A}-ci"}
    finally:
        await labelled(None)


async def test_a_tenant_that_was_never_provisioned_does_not_hold(client):
    tenant = await client.create(Tenant.new(unique("bare"), owners=["nobody"]))
    try:
        report = await verify(client, tenant.name)
    finally:
        await client.delete(Tenant, tenant.name)
    assert blamed(report, check="fence") == {f"Namespace/{tenant.name}"}
    assert found(report, check="access/role")


FAULTS = {
    "bindings cannot be read": (status(403), lambda seen: seen.path.endswith("/clusterrolebindings")),
    "reviews are refused": (status(403), lambda seen: seen.path.endswith("reviews")),
    "a refusal has another reason": (status(403), lambda seen: b"hostPath" in seen.body),
    "a control is refused": (status(403), lambda seen: b'"maxUnavailable":1' in seen.body),
    "the connection breaks": (reset, lambda seen: seen.path.endswith("reviews")),
}


@pytest.mark.parametrize(("fault", "when"), FAULTS.values(), ids=FAULTS)
async def test_an_error_is_never_a_pass(proxy, fault, when):
    proxy.inject(fault, when, times=None)
    async with Client.connect(proxy.kubeconfig, timeout=3 if fault is reset else 30) as client:
        report = await verify(client, B)
    assert (report.exit_code, bool(report)) == (2, False)


async def test_a_tenant_that_does_not_exist_is_an_error(client):
    with pytest.raises(InputError, match="no tenant"):
        await verify(client, A, "no-such-tenant")


def test_a_caller_without_rights_is_told_so_and_not_of_a_breach(cli):
    assert "COULD NOT TELL" in cli("verify", A, "--as", f"{A}-owner", code=2).stdout
    assert "forbidden" in cli("verify", A, "--script", "--as", f"{A}-owner", code=2).stderr


async def test_json_and_junit_name_the_binding_whatever_its_subjects(client, cli):
    async with granted(client, [f"{A}-owner"], [rule("get", "secrets", names=["<a>\x1b[2J\x00é"])], B) as name:
        report, xml = (cli("verify", B, "-o", form, code=1).stdout for form in ("json", "junit"))
    assert (json.loads(report)["outcome"], json.loads(report)["findings"][0]["object"]) == ("breached", name)
    root = ElementTree.fromstring(xml)
    assert (root.get("failures"), root.get("tests")) == ("1", str(len(json.loads(report)["findings"])))
    assert root.find(".//testcase[failure]").get("name") == f"bindings {name}"


def test_the_benchmarks_view_counts_17_by_default(cli):
    assert "17 of 18 hold" in cli("verify", B, "--benchmarks").stdout


def test_without_network_the_last_line_says_that_the_network_was_not_tested(cli):
    assert "the network was not tested" in cli("verify", B).stdout.splitlines()[-1]


@pytest.mark.parametrize("flags", [["--image", "busybox"], ["--network", "--image", "a b"], ["--network", "--script"]])
def test_flags_that_do_not_fit_are_refused(cli, flags):
    assert "error: " in cli("verify", B, *flags, code=2).stderr


async def test_a_tenant_that_can_run_no_pod_gets_none_and_is_told_why(client, proxied, proxy):
    suspended = await new_tenant(client, suspended=True)
    private = await new_tenant(client, allow={"registries": ["registry.example.com"]})
    nearly_full = await new_tenant(client, allow={"counts": {"pods": 1}})
    report = await verify(proxied, suspended.name, private.name, nearly_full.name, network=True)
    why = {finding.tenants[0]: finding.message for finding in found(report, Outcome.UNKNOWN, "network/")}
    assert "suspended" in why[suspended.name]
    assert "registry.example.com" in why[private.name]
    assert "no room for two pods" in why[nearly_full.name]
    assert [seen.path for seen in proxy.writes if b'"dryRun":["All"]' not in seen.body] == []


async def test_a_binding_that_names_a_member_whose_removal_is_pending_is_a_breach(client):
    tenant = await new_tenant(client, developers=["leaving", "demoted"])
    name = tenant.name
    for kept in (
        binding("kept", name, "developer", "leaving"),
        binding("dangling", name, "absent", "leaving"),
        binding("higher", name, "developer", "demoted"),
        binding("guest", name, "viewer", "visitor"),
    ):
        await client.create(kept)
    await client.patch(Tenant.resource_kind, name, {"spec": {"developers": [], "viewers": ["demoted"]}})
    report = await verify(client, name)
    still_bound = {f"RoleBinding/{name}/{one}" for one in ("kept", "dangling", "higher", "platformkit-developer")}
    assert blamed(report, check="bindings") == still_bound
    assert blamed(report, Outcome.OPENED) == {f"RoleBinding/{name}/guest"}
    await tenancy.provision(client, changed(tenant, developers=[], viewers=["demoted"]))
    await verified(client, name)
