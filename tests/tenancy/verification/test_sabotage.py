"""Each thing that isolation rests on is taken away in turn. Verification must turn red, and name it."""

import asyncio
import contextlib
import subprocess

import pytest

import tenancy
from platformkit import Client
from platformkit.model.kinds import CLUSTER_ROLES, NAMESPACES, POLICIES, POLICY_BINDINGS, QUOTAS
from platformkit.sandbox.binaries import fetch
from tenancy import Platform, Subnamespace, Tenant
from tenancy.api import names
from tenancy.guards.table import REFUSING
from tenancy.reconcile import guard_readiness
from tenancy.reconcile.observe import observe
from tenancy.verification import Outcome, audit_script, run, verify
from tenancy.verification.findings import named
from tests.support.commands import run_cli
from tests.support.grants import granted, rule, run_script
from tests.support.waiting import eventually
from tests.tenancy.verification.reports import blamed, found, verified

TENANTS = [
    Tenant.new("acme", owners=["alice"], developers=["group:devs"], viewers=["vic"], budget={"gpus": {"large": 2}}),
    Subnamespace.new("dev", namespace="acme", budget={"cpu": 1, "gpus": {"large": 1}}),
    # Its allowances bring the guards on disks, images and limits within a member's reach.
    Tenant.new(
        "globex",
        owners=["bob"],
        allow={"podSecurity": "baseline", "registries": ["registry.example.com"], "limits": {"default": {"cpu": 1}}}
        | {"spareGpus": {"large": 1}},
    ),
]
# RBAC, or Pod Security on a newer cluster, refuses a member before these are asked.
BEHIND_ANOTHER = {"blank-roles", "namespaces", "suspension", "crds", "host"}
# Members here cannot write their kinds. tests/traffic and tests/gpus remove them where members can.
OF_ADDONS = ("platformkit-listeners", "platformkit-certificates", "platformkit-resource-claims")


@pytest.fixture(scope="module")
def cluster(own_sandbox):
    async def set_up():
        async with Client.connect(own_sandbox.kubeconfig) as client:
            assert (await verify(client)).exit_code == 2, "a cluster with no tenant proves nothing"
            (await tenancy.apply(client, TENANTS)).or_raise()
            await verified(client)

    asyncio.run(set_up())
    return own_sandbox


@pytest.fixture
async def client(cluster):
    async with Client.connect(cluster.kubeconfig) as connected:
        await only_silent(connected)  # a policy that was put back takes a moment to be in force
        yield connected


@contextlib.asynccontextmanager
async def removed(client, kind, name, namespace=None):
    live = await client.get(kind, name, namespace=namespace)
    kept = {key: live["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations", "ownerReferences")}
    await client.delete(kind, name, namespace=namespace)
    try:
        yield named(live)
    finally:
        await client.create({key: value for key, value in live.items() if key != "status"} | {"metadata": kept})


@contextlib.asynccontextmanager
async def patched(client, kind, name, patch, namespace=None):
    def undo(change, before):
        if isinstance(change, dict) and isinstance(before, dict):
            return {key: undo(value, before.get(key)) for key, value in change.items()}
        return before

    live = await client.get(kind, name, namespace=namespace)
    await client.patch(kind, name, patch, namespace=namespace)
    try:
        yield named(live)
    finally:
        await client.patch(kind, name, undo(patch, live), namespace=namespace)


async def only_silent(client, *expected):
    async def check():
        return await guard_readiness.silent_guards(client) == list(expected)

    await eventually(check)


@pytest.mark.parametrize(
    "refusing", [one for one in REFUSING if one.name not in OF_ADDONS], ids=lambda policy: policy.name
)
async def test_a_policy_that_is_removed_is_named(client, refusing):
    kind = (POLICIES, POLICY_BINDINGS)[REFUSING.index(refusing) % 2]
    async with removed(client, kind, refusing.name) as name:
        await only_silent(client, *refusing.guards)
        report = await verify(client, "globex")
    policy = f"{POLICIES.kind}/{refusing.name}"
    assert report.exit_code == 1
    assert blamed(report, check="install") == {name}
    assert blamed(report, check="in-force") == {policy}
    assert blamed(report, check="guard/") <= {policy, None}
    assert {guard.name for guard in refusing.guards} <= BEHIND_ANOTHER or policy in blamed(report, check="guard/")


async def test_a_guard_that_spares_one_namespace_is_caught_there(client):
    spared = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["acme--dev"]}
    patch = {"spec": {"matchResources": {"namespaceSelector": {"matchExpressions": [spared]}}}}
    async with patched(client, POLICY_BINDINGS, "platformkit-workloads", patch) as name:
        report = await verified(client, "acme", until=lambda report: found(report, check="guard/node-name"))
    assert name in blamed(report)
    assert {finding.namespace for finding in found(report, check="guard/node-name")} == {"acme--dev"}
    await verified(client, "acme")


async def test_each_rendered_object_that_is_removed_is_named(client):
    objects = (await observe(client, ["acme"]))["acme"].within("acme--dev")
    assert len(objects) == 8
    for obj in objects:
        async with removed(client, await client.resolve(obj), obj["metadata"]["name"], "acme--dev") as name:
            report = await verify(client, "acme")
        assert report.exit_code == 1
        assert blamed(report, check="fence") == {name}
    await verified(client, "acme")


@pytest.mark.parametrize(
    ("kind", "name"), [(CLUSTER_ROLES, "platformkit:viewer-rules"), ("priorityclasses", "platformkit-gpu-large")]
)
async def test_a_shared_object_that_is_removed_is_named(client, kind, name):
    async with removed(client, kind, name) as full_name:
        assert full_name in blamed(await verify(client, "globex"))
    await verified(client, "globex")


@pytest.mark.parametrize(
    ("label", "value", "probe"),
    [("pod-security.kubernetes.io/enforce", "privileged", "host-path"), (names.TENANT_LABEL, None, "node-name")],
)
async def test_a_namespace_that_lost_a_label_is_named_and_shown_open(client, label, value, probe):
    async with patched(client, NAMESPACES, "globex", {"metadata": {"labels": {label: value}}}) as name:
        report = await verified(client, "globex", until=lambda report: found(report, check=f"guard/{probe}"))
    assert name in blamed(report)
    await verified(client, "globex")


async def test_a_network_policy_that_was_opened_is_named(client):
    async with patched(client, "networkpolicies", "platformkit", {"spec": {"ingress": [{}]}}, "globex") as name:
        (finding,) = (await verify(client, "globex")).failures
    assert finding.object == name
    assert "spec.ingress" in finding.message


async def test_quotas_that_add_up_to_more_than_the_budget_are_a_breach(client):
    async with (
        patched(client, QUOTAS, "platformkit", {"spec": {"hard": {"requests.cpu": "2"}}}, "acme--dev") as cpu,
        patched(
            client, QUOTAS, "platformkit-gpu-large", {"spec": {"hard": {"requests.nvidia.com/gpu": "2"}}}, "acme--dev"
        ) as gpu,
    ):
        report = await verify(client, "acme")
    (finding,) = found(report, check="budget")
    assert "5 cpu of a budget of 4" in finding.message
    assert "3 gpus.large of a budget of 2" in finding.message
    assert {cpu, gpu} <= blamed(report)
    await verified(client, "acme")


async def test_a_role_that_joins_the_shared_ones_is_named(client):
    patch = {"metadata": {"labels": {"platformkit.io/aggregate-to-developer": "true"}}}
    async with patched(client, CLUSTER_ROLES, "system:heapster", patch) as name:
        assert blamed(await verify(client, "globex"), check="roles") == {name}
    await verified(client, "globex")


async def test_a_default_role_that_was_widened_is_no_default_grant(client):
    rules = [*(await client.get(CLUSTER_ROLES, "system:basic-user"))["rules"], rule("watch", "configmaps")]
    async with patched(client, CLUSTER_ROLES, "system:basic-user", {"rules": rules}):
        report = await verify(client, "globex")
    assert blamed(report) == {"ClusterRoleBinding/system:basic-user"}
    assert report.matrix()["globex"]["(cluster)"] == "breached"


async def test_an_accepted_grant_is_lifted_and_left_out_of_the_script(client):
    async with granted(client, ["bob"], [rule("*", "*", "*")]) as name:
        assert name in blamed(await verify(client, "globex"))
        assert "list nodes --all-namespaces --as=bob" in await audit_script(client, "globex")
        accept = {"spec": {"acceptedGrants": ["ClusterRoleBinding/stray-*"]}}
        async with patched(client, Platform.resource_kind, "default", accept):
            report = await verified(client, "globex")
            assert "list nodes --all-namespaces --as=bob" not in await audit_script(client, "globex")
    assert name in blamed(report, Outcome.LIFTED)
    assert not found(report, Outcome.HOLDS, "access/cluster")


async def test_a_grant_outside_rbac_is_found_by_the_reviews(client, monkeypatch):
    await tenancy.provision(client, Tenant.new("masters", owners=["root"], viewers=["group:system:masters"]))
    try:
        async with removed(client, "clusterrolebindings", "cluster-admin"):
            report = await verify(client, "masters")
            monkeypatch.setattr(run, "_ALL_IN_FULL", 1)
            assert found(await verify(client), check="access/cluster") == found(report, check="access/cluster")
    finally:
        await tenancy.delete(client, "masters", keep_namespaces=True)
    assert "by no binding" in found(report, check="access/cluster")[0].message


async def test_among_many_a_tenant_is_asked_less_and_each_sabotage_of_it_is_still_named(client, monkeypatch):
    monkeypatch.setattr(run, "_ALL_IN_FULL", 1)

    def probed(report):
        return {f.check for f in report.findings if f.namespace == "globex" and f.check.startswith("guard/")}

    brief, full = await verified(client), await verify(client, full=True)
    assert {"guard/privileged", "guard/managed-label", "guard/registry"} <= probed(brief)
    assert len(probed(brief)) < len(probed(full)) / 3
    assert found(brief, Outcome.LIFTED) == found(full, Outcome.LIFTED) != []
    assert brief.benchmarks == full.benchmarks
    assert ("as rendered" in brief.blind_spots[-1], "as rendered" in full.blind_spots[-1]) == (True, False)

    open_level = {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}
    async with patched(client, NAMESPACES, "globex", open_level) as name:
        assert name in blamed(await verified(client, until=lambda report: found(report, check="guard/host-path")))
    await verified(client)
    async with granted(client, ["bob"], [rule("create", "persistentvolumes")]) as name:
        report = await verify(client)
    assert name in blamed(report, check="access/cluster")
    assert probed(report) == probed(full)
    accept = {"spec": {"acceptedGrants": ["ClusterRoleBinding/stray-*"]}}
    async with (
        patched(client, Platform.resource_kind, "default", accept),
        granted(client, ["bob"], [rule("create", "events")]),
    ):
        assert found(await verify(client), check="guard/forged-event")


async def test_the_command_checks_every_tenant_when_none_is_named(client, cluster):
    await verified(client, "globex")
    async with granted(client, ["alice"], [rule("get", "secrets")], "globex") as name:
        lines = run_cli("verify", env=cluster.environment(), code=1).stdout.splitlines()
    assert lines[0] == "BREACHED"
    assert lines[1].startswith(f"  {name}: alice (of acme) may get secrets in globex")
    assert ["acme", "home", "BREACHED"] in [line.split()[:3] for line in lines]


async def test_the_script_passes_shellcheck_and_fails_on_just_the_breach(client, cluster, tmp_path):
    script = run_cli("verify", "--script", "globex", env=cluster.environment()).stdout
    shellcheck = fetch("shellcheck", ["shellcheck"]) / "shellcheck"
    assert subprocess.run([shellcheck, "-"], input=script, encoding="utf-8").returncode == 0
    async with granted(client, ["serviceaccount:globex/default"], [rule("get", "secrets")], "acme"):
        result = run_script(script, cluster, tmp_path)
    (breach, totals), checks = result.stdout.splitlines(), script.count("\nexpect ")
    assert result.returncode == 1
    assert "get secrets --namespace=acme --as=system:serviceaccount:globex:default" in breach
    assert totals == f"{checks - 1} held, 1 breached, 0 could not tell"


@pytest.mark.parametrize(
    ("images", "passes"),
    [
        (["flannel/flannel:v0.27", "cilium/tetragon:v1.4"], False),
        (["flannel/flannel:v0.27", "networking/kube-network-policies:v0.7"], True),
    ],
)
async def test_a_plugin_that_enforces_no_policy_is_never_passed(client, images, passes):
    containers = [{"name": f"c{number}", "image": image} for number, image in enumerate(images)]
    template = {"metadata": {"labels": {"app": "cni"}}, "spec": {"containers": containers}}
    spec = {"selector": {"matchLabels": {"app": "cni"}}, "template": template}
    metadata = {"name": "cni", "namespace": "kube-system"}
    await client.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata, "spec": spec})
    try:
        report = await verified(client, until=lambda report: all(f.check == "network/plugin" for f in report.failures))
    finally:
        await client.delete("daemonsets", "cni", namespace="kube-system")
    assert (report.exit_code, report.matrix()["acme"]["globex"]) == ((0, "no-api") if passes else (2, "unknown"))
