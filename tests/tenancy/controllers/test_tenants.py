"""The controller, with the rights that `install --controller` gives it, in a cluster of its own."""

import asyncio
import os
import subprocess

import pytest

import tenancy
from platformkit import ConfigMap, Refused, distribution
from platformkit.client import Client, Forbidden
from platformkit.gateway import Gateway
from platformkit.model import Deployment, Namespace, Secret
from platformkit.model.kinds import CRDS, NETWORK_POLICIES, POLICIES, PRIORITY_CLASSES, QUOTAS, ROLE_BINDINGS
from platformkit.nodes import GpuSettings
from tenancy import Platform, Subnamespace, Tenant
from tenancy.api import names
from tests.support import proxy as faults
from tests.support.commands import PLATFORMKIT
from tests.support.controller import controller, ready
from tests.support.spans import Spans
from tests.support.tenants import binding, budget_never_passed, changed, hard, may, new_tenant, pod, subnamespace
from tests.support.waiting import eventually, unique


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


async def access_is(client, allowed, user, namespace):
    async def matches():
        return await may(client, user, "list", "pods", namespace) == allowed

    await eventually(matches)


async def absent(client, kind, name, namespace=None):
    async def gone():
        return await client.find(kind, name, namespace=namespace) is None

    await eventually(gone)


async def test_install_gives_two_replicas_whose_account_cannot_touch_the_guards_and_a_second_writes_nothing(
    client, cli
):
    deployment = await client.get(Deployment, "platformkit", namespace="platformkit-system")
    assert deployment.spec.replicas == 2
    assert {"liveness_probe", "readiness_probe"} <= deployment.spec.template.spec.containers[0].model_fields_set
    account = client.impersonate("system:serviceaccount:platformkit-system:platformkit")
    with pytest.raises(Forbidden):
        await account.delete(POLICIES, (await client.list(POLICIES))[0]["metadata"]["name"], dry_run=True)
    assert cli("install", "--controller", "--image", "platformkit:test").stdout.startswith("nothing to change")


async def test_a_tenant_from_kubectl_becomes_ready_drift_is_repaired_and_use_is_reported(client, sandbox):
    name = unique("gitops")
    async with controller(client) as running:
        await client.apply(Tenant.new(name, owners=["alice"]))
        await client.wait(Tenant, name, ready)
        await client.impersonate("alice").create(pod("app", name, cpu="1500m"))
        await client.wait(Tenant, name, lambda tenant: tenant.status.used.cpu == "1500m")
        await eventually(
            lambda: f'platformkit_tenant_used{{resource="cpu",tenant="{name}"}} 1.5' in str(running.metrics())
        )
        assert "1500m" in sandbox.kubectl("get", "tenant", name).stdout

        await client.delete(NETWORK_POLICIES, "platformkit", namespace=name)
        await client.patch(QUOTAS, "platformkit", {"spec": {"hard": {"requests.cpu": "99"}}}, namespace=name)
        await client.patch(Namespace, name, {"metadata": {"labels": {"platformkit.io/tenant": None}}})
        await client.wait(NETWORK_POLICIES, "platformkit", bool, namespace=name)
        await client.wait(
            QUOTAS, "platformkit", lambda quota: quota["spec"]["hard"]["requests.cpu"] == "4", namespace=name
        )
        await client.wait(Namespace, name, lambda namespace: "platformkit.io/tenant" in namespace.metadata.labels)


async def test_a_tenant_that_cannot_be_met_is_stalled_and_says_why(client):
    await client.create(Namespace.new(foreign := unique("foreign")))
    cases = {
        foreign: ({"owners": ["alice"]}, "belongs to no tenant"),
        "kube-public": ({"owners": ["alice"]}, "system namespace"),
        unique("odd"): ({"owners": ["alice"], "profile": "huge"}, 'no profile "huge"'),
        unique("open"): ({"owners": ["group:system:authenticated"]}, "would let other tenants in"),
    }
    async with controller(client):
        for name, (spec, reason) in cases.items():
            await client.create(
                {"apiVersion": "platformkit.io/v1alpha1", "kind": "Tenant", "metadata": {"name": name}, "spec": spec}
            )
            stored = await client.wait("tenants", name, lambda tenant: tenant.get("status", {}).get("conditions"))
            assert reason in {c["type"]: c["message"] for c in stored["status"]["conditions"]}["Stalled"]
            assert await client.list(ROLE_BINDINGS, namespace=name, labels="platformkit.io/tenant") == []
            await client.delete("tenants", name)


async def test_an_owner_serves_themselves(client, sandbox):
    async with controller(client):
        tenant = await new_tenant(client, budget={"cpu": 4, "namespaces": 30})
        owner = client.impersonate(tenant.spec.owners[0])
        async with budget_never_passed(client, tenant.name, 4):
            await asyncio.gather(*(owner.create(subnamespace(tenant, f"s{n}", cpu=2)) for n in range(20)))

            async def states():
                found = [view.state for view in await tenancy.list_namespaces(owner, tenant.name)]
                return "Pending" not in found and found

            assert sorted(await eventually(states)) == ["Ready"] * 3 + ["Waiting"] * 18
            winner = next(sub.name for sub in await owner.list(Subnamespace, namespace=tenant.name) if sub.status.ready)
            await owner.create(pod("app", f"{tenant.name}--{winner}"))
            with pytest.raises(Refused, match="cpu is short by 1"):
                await tenancy.create_namespace(owner, subnamespace(tenant, "late", cpu=1))
            await tenancy.delete_namespace(owner, tenant.name, winner)
            assert await client.find(Namespace, f"{tenant.name}--{winner}") is None

            async def passed_on():
                return sum(sub.status.ready for sub in await owner.list(Subnamespace, namespace=tenant.name)) == 2

            await eventually(passed_on)


async def test_one_trace_runs_from_a_gateways_request_to_the_writes_that_meet_it(
    client, sandbox, proxy, proxied, tracer
):
    spans = Spans()
    tenant = await new_tenant(client)
    assert spans.failed() == []
    async with controller(proxied), Gateway.connect(sandbox.kubeconfig) as gateway:
        with tracer.start_as_current_span("POST /namespaces") as request:
            async with gateway.session(user=tenant.spec.owners[0]) as owner:
                await owner.create_namespace(tenant.name, "dev", {"cpu": 1})
                await owner.wait(Subnamespace, "dev", namespace=tenant.name)
                await owner.apply(ConfigMap.new("first"), namespace=f"{tenant.name}--dev")
    [made] = [seen for seen in proxy.writes if seen.path == "/api/v1/namespaces"]
    assert int(made.headers["traceparent"].split("-")[1], 16) == request.get_span_context().trace_id


async def test_marked_secrets_are_copied_kept_current_and_withdrawn_and_a_tenants_own_is_left(client):
    tenant, other = await new_tenant(client), await new_tenant(client)
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    await client.create(Secret.new("pull", namespace=other.name, data={"k": "b3du"}))
    original = Secret.new("pull", namespace="platformkit-system", data={"k": "b25l"})
    original.metadata.labels["platformkit.io/copy"] = "true"
    async with controller(client):
        await client.create(original)
        await client.wait(Secret, "pull", bool, namespace=tenant.name)
        await client.patch(Secret, "pull", {"data": {"k": "dHdv"}}, namespace="platformkit-system")
        await client.wait(Secret, "pull", lambda copy: copy.data == {"k": "dHdv"}, namespace=f"{tenant.name}--dev")
        changes = await tenancy.provision(client, Tenant.new(unique("late"), owners=["alice"]), dry_run=True)
        assert [(change.before, change.after) for change in changes if change.kind == "Secret"] == [(None, None)]
        await client.delete(Secret, "pull", namespace="platformkit-system")
        await absent(client, Secret, "pull", tenant.name)
    assert (await client.get(Secret, "pull", namespace=other.name)).data == {"k": "b3du"}


async def test_changes_to_the_platform_are_followed(client):
    tenant = await new_tenant(client)
    spec = {
        "profiles": {"small": {"cpu": 6}},
        "gpu": {"tiers": [{"name": "only", "minGib": 0}]},
        "kinds": [{"group": "cert-manager.io", "resource": "certificates", "count": 3}],
    }
    async with controller(client):
        await client.patch(Platform, "default", {"spec": spec})
        await client.wait(Tenant, tenant.name, lambda stored: stored.status.budget.cpu == "6")
        assert await hard(client, tenant.name, "count/certificates.cert-manager.io") == "3"
        await client.wait(PRIORITY_CLASSES, "platformkit-gpu-only", bool)
        await absent(client, PRIORITY_CLASSES, "platformkit-gpu-large")
        await client.wait("clusterroles", "platformkit:owner", lambda role: "certificates" in str(role["rules"]))
        await client.patch(Platform, "default", {"spec": dict.fromkeys(spec)})
        await client.wait(Tenant, tenant.name, lambda stored: stored.status.budget.cpu == "4")


async def test_a_renamed_tier_keeps_its_priority_class_until_no_tenant_has_a_quota_for_it(client):
    tenant = await new_tenant(client, budget={"gpus": {"large": 1}})
    await client.patch(Platform, "default", {"spec": {"gpu": {"tiers": [{"name": "big", "minGib": 0}]}}})
    try:
        assert tenant.name in (await tenancy.install(client)).installed.warnings[0]
        async with controller(client):
            await client.wait(Tenant, tenant.name, lambda stored: stored.status.condition("Stalled"))
            await client.get(PRIORITY_CLASSES, "platformkit-gpu-large")
            await client.patch(Tenant, tenant.name, {"spec": {"budget": {"gpus": {"large": None, "big": 1}}}})
            await absent(client, PRIORITY_CLASSES, "platformkit-gpu-large")
    finally:
        await tenancy.delete(client, tenant.name, keep_namespaces=True)
        await client.patch(Platform, "default", {"spec": {"gpu": None}})
        await tenancy.install(client)


async def test_a_copy_that_fails_is_named_and_keeps_nobody_out(client, proxy, proxied):
    original = ConfigMap.new("banner", namespace="platformkit-system", data={"a": "1"})
    original.metadata.labels["platformkit.io/copy"] = "true"
    await client.create(original)
    proxy.inject(faults.status(422), when=lambda seen: seen.is_write and seen.path.endswith("/configmaps"), times=None)
    name = unique("copy")
    try:
        warnings = (await tenancy.create(proxied, Tenant.new(name, owners=["alice"]))).warnings
        failure = f"was not copied to {name}: the API server answered 422"
        assert warnings == [f"ConfigMap platformkit-tenant {failure}", f"ConfigMap banner {failure}"]
        assert await may(client, "alice", "create", "pods", name)
        assert (await client.get(Tenant, name)).status.condition("Ready").message == "; ".join(warnings)
    finally:
        await client.delete(ConfigMap, "banner", namespace="platformkit-system")


async def test_a_request_for_a_name_that_is_taken_is_granted_as_soon_as_the_name_is_free(client):
    tenant = await new_tenant(client)
    await client.create(Namespace.new(f"{tenant.name}--dev"))
    async with controller(client):
        await client.create(subnamespace(tenant, "dev", cpu=1))
        await client.wait(Subnamespace, "dev", lambda sub: sub.status.condition("Stalled"), namespace=tenant.name)
        await client.delete(Namespace, f"{tenant.name}--dev")
        await client.wait(Subnamespace, "dev", ready, namespace=tenant.name)


async def test_the_cli_and_the_controller_do_not_fight_and_a_restart_writes_nothing(client, proxy, proxied):
    async with controller(client):
        tenant = await new_tenant(client)
        await tenancy.apply(client, [tenant := changed(tenant, viewers=["v"]), subnamespace(tenant, "dev", cpu=1)])
        await client.wait(Tenant, tenant.name, lambda stored: stored.status.used and stored.status.used.namespaces == 2)
        assert (await tenancy.provision(proxied, tenant)).changed == []
    async with controller(client) as running:
        await reconciled_all(client, running)
    proxy.requests.clear()
    async with controller(proxied) as running:
        await reconciled_all(client, running)
    assert [(seen.method, seen.path) for seen in proxy.writes if not seen.path.endswith("/token")] == []


async def reconciled_all(client, running):
    count = len(await client.list(Tenant))

    def done():
        lines = [line for line in running.metrics().splitlines() if 'controller="tenant"' in line]
        values = {
            line.partition("{")[0] + ("-ok" if "success" in line else ""): float(line.split()[-1]) for line in lines
        }
        busy = values["workqueue_depth"] + values["controller_runtime_active_workers"]
        return values["controller_runtime_reconcile_total-ok"] >= count and not busy

    await eventually(done)


async def test_a_tenant_deleted_while_the_controller_is_down_loses_access_and_keeps_its_data(client):
    tenant = await new_tenant(client)
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    user = tenant.spec.owners[0]
    await client.impersonate(user).create(binding("way-back", tenant.name, "viewer", user))
    await client.create(ConfigMap.new("data", namespace=tenant.name))
    await client.delete(Tenant, tenant.name)
    async with controller(client):
        await access_is(client, False, user, tenant.name)
        await access_is(client, False, user, f"{tenant.name}--dev")
        await client.create(tenant)
        await client.wait(Tenant, tenant.name, ready)
    await client.impersonate(user).get(ConfigMap, "data", namespace=tenant.name)


async def test_deleting_the_crds_keeps_every_namespace_and_the_same_tenant_takes_them_back(client):
    tenant = await new_tenant(client)
    objects = [tenant, subnamespace(tenant, "dev", cpu=1)]
    await tenancy.apply(client, objects)
    await client.create(ConfigMap.new("data", namespace=f"{tenant.name}--dev"))
    before = await namespaces(client)
    async with controller(client):
        for name in ("subnamespaces.platformkit.io", "tenants.platformkit.io"):
            with pytest.raises(Forbidden, match=r"platformkit\.io/delete"):
                await client.delete(CRDS, name)
            await client.patch(CRDS, name, {"metadata": {"annotations": {"platformkit.io/delete": "true"}}})
            await client.delete(CRDS, name)
            await absent(client, CRDS, name)
        await access_is(client, False, tenant.spec.owners[0], tenant.name)
        (await tenancy.apply(client, objects)).or_raise()
    assert await namespaces(client) == before
    await client.impersonate(tenant.spec.owners[0]).get(ConfigMap, "data", namespace=f"{tenant.name}--dev")
    assert await hard(client, tenant.name) == "3"


async def namespaces(client):
    return {found.metadata.uid for found in await client.list(Namespace) if not found.metadata.deletion_timestamp}


async def test_a_lost_platform_object_is_not_replaced_by_defaults_and_removed_members_still_go(client):
    tenant = await new_tenant(client, viewers=["leaves"])
    await client.delete(Platform, "default")
    with pytest.raises(Refused, match="Platform object is gone"):
        await tenancy.provision(client, tenant)
    async with controller(client):
        await client.patch(Tenant, tenant.name, {"spec": {"viewers": []}})
        await access_is(client, False, "leaves", tenant.name)
        await client.wait(Tenant, tenant.name, lambda stored: stored.status.condition("Stalled"))
        (await tenancy.install(client, force=True)).or_raise()
        await client.wait(Tenant, tenant.name, ready)


async def test_the_command_serves_mynamespaces_when_asked_and_takes_it_away_when_stopped(
    client, sandbox, installed_again
):
    tenant, api = await new_tenant(client), "v1alpha1.self.platformkit.io"
    assert await client.find("apiservices", api) is None
    command = [PLATFORMKIT, "controller", "--leader-elect", "--mynamespaces", "--mynamespaces-host", "127.0.0.1"]
    process = subprocess.Popen(command, env=os.environ | sandbox.environment())
    try:
        asking = ("get", "mynamespaces.self.platformkit.io", "--as", tenant.spec.owners[0], "-o", "name")
        listed = await eventually(lambda: sandbox.kubectl(*asking, check=False).stdout)
        assert listed.split() == [f"mynamespace.self.platformkit.io/{tenant.name}"]
    finally:
        process.terminate()
        assert process.wait(60) == 0
    assert await client.find("apiservices", api) is None


async def test_an_older_release_never_downgrades_a_newer_install(client, proxy, proxied):
    async def stamp(version):
        await client.patch(
            CRDS, "tenants.platformkit.io", {"metadata": {"annotations": {"platformkit.io/version": version}}}
        )

    await stamp("0.10.0")
    for run in (tenancy.install(proxied), tenancy.provision(proxied, Tenant.new("any", owners=["alice"]))):
        with pytest.raises(Refused, match=r"has platformkit 0\.10\.0"):
            await run
    assert proxy.writes == []
    await stamp("0.0.1")
    assert [change.name for change in (await tenancy.install(client)).installed.changed] == ["tenants.platformkit.io"]


async def test_uninstall_keeps_every_namespace_and_gitops_output_installs_the_same(
    client, cli, sandbox, installed_again
):
    tenant, before = await new_tenant(client), await namespaces(client)
    held = subnamespace(tenant, "held")
    held.metadata.finalizers = ["example.com/hold"]
    await client.impersonate(tenant.spec.owners[0]).create(held)
    cli("uninstall", code=2)
    cli("uninstall", "--yes")
    assert await namespaces(client) >= before
    assert await client.list(POLICIES) == await client.list(CRDS) == []
    assert await client.list(ROLE_BINDINGS, namespace=tenant.name) == []
    assert await hard(client, tenant.name) == "4"

    printed = cli("install", "-o", "yaml", env={}).stdout
    # As Flux and Argo CD do, try again for the object whose CRD is in the same file.
    await eventually(
        lambda: not sandbox.kubectl("apply", "--server-side", "-f", "-", input=printed, check=False).returncode
    )
    async with Client.connect(sandbox.kubeconfig) as fresh:
        there = {one["metadata"]["name"] for one in await fresh.list("priorityclasses")}  # an uninstall keeps some
        made = (await distribution.install(fresh)).changes.changed
    missing = [name for tier in GpuSettings().tiers if (name := names.gpu_class(tier.name)) not in there]
    assert [str(change) for change in made] == [f"created PriorityClass {name}" for name in missing]  # Git holds none
    with_api = cli("install", "--controller", "--image", "platformkit:test", "--mynamespaces").stdout
    assert "Service platformkit-system/mynamespaces" in with_api
    cli("uninstall", "--yes")  # other tests need an install that is not marked as Git's
