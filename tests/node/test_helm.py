"""The chart with the real helm, from the move to it until its removal."""

import asyncio
import functools
import json

import pytest

import tenancy
from platformkit import Client, distribution
from platformkit.client import Forbidden
from platformkit.doctor import diagnose
from platformkit.model import ConfigMap
from platformkit.model.kinds import NAMESPACES, POLICIES, POLICY_BINDINGS
from tenancy import Platform, Tenant
from tenancy.api.gpus import counted_by
from tenancy.api.names import MANAGED_LABEL, SYSTEM_NAMESPACE, VERIFY_RESULT
from tenancy.installation.install import installed
from tenancy.reconcile.guard_readiness import silent_guards
from tests.node import pods
from tests.node.machine import metrics_of
from tests.support import images
from tests.support.controller import scraper_token
from tests.support.helm import RELEASE, helm
from tests.support.tenants import may
from tests.support.waiting import eventually, unique

pytestmark = pytest.mark.timeout(900)  # the first test may build the image
TENANT = unique("helm")
WAIT = ("--wait", "--timeout=300s")


def image_values(name):
    repository, _, tag = name.rpartition(":")
    return {"image": {"repository": repository, "tag": tag}}


UPGRADED = image_values(images.UPGRADE) | {
    "replicas": 1,
    "mynamespaces": True,
    "platform": {"kinds": [{"group": "apps", "resource": "daemonsets"}]},
    "verify": {"enabled": True, "schedule": "0 0 29 2 *", "args": [TENANT], "image": images.BUSYBOX},
    "serve": {"enabled": True, "replicas": 1, "ingress": {"enabled": True, "host": "console.example.com"}},
}


@pytest.fixture
def run(sandbox, image):
    async def uninstall():
        async with Client.connect(sandbox.kubeconfig) as client:
            await distribution.uninstall(client, timeout=120)

    yield functools.partial(helm, sandbox=sandbox)
    print(sandbox.kubectl("-n", SYSTEM_NAMESPACE, "logs", "--selector=app.kubernetes.io/name", check=False).stdout)
    helm("uninstall", "platformkit", "-n", SYSTEM_NAMESPACE, "--ignore-not-found", sandbox=sandbox)
    asyncio.run(uninstall())


def served(sandbox, service, path):
    url = f"/api/v1/namespaces/{SYSTEM_NAMESPACE}/services/{service}/proxy{path}"
    return sandbox.kubectl("get", "--raw", url, check=False).stdout


async def an_install_by_the_command_moves_to_the_chart_and_no_pod_restarts(sandbox, client, cli, run, image):
    await distribution.install(client, image)
    settings = {"trustedNamespaces": ["ingress"]}
    sandbox.kubectl("patch", "platforms.platformkit.io/default", "--type=merge", "-p", json.dumps({"spec": settings}))
    await tenancy.provision(client, Tenant.new(TENANT, owners=["alice"]))
    await pods.start(client.impersonate("alice"), pods.pod("app", TENANT))
    before = await client.get("deployments", "platformkit", namespace=SYSTEM_NAMESPACE)
    assert "has taken this install over" in cli("install", "--hand-over", code=1).stderr

    run(
        "install",
        *RELEASE,
        "--take-ownership",
        "--force-conflicts",
        values=image_values(image) | {"platform": settings},
    )
    cli("install", "--hand-over")
    assert (await client.get("deployments", "platformkit", namespace=SYSTEM_NAMESPACE))["spec"] == before["spec"]
    assert (await client.get(Platform, "default")).spec.trusted_namespaces == ["ingress"]
    for obj in await installed(client):
        managers = {entry["manager"] for entry in obj["metadata"]["managedFields"]}
        name = obj["metadata"]["name"]
        stays_ours = obj["kind"] == NAMESPACES.kind or (obj["kind"] == "PriorityClass" and counted_by(name))
        assert "platformkit" not in managers or stays_ours, name


async def an_upgrade_binds_a_new_policy_before_it_changes_an_old_one(client, run):
    def revision(obj):
        return int(obj["metadata"]["resourceVersion"])

    for kind in (POLICY_BINDINGS, POLICIES):
        await client.delete(kind, "platformkit-gpu-keys")
    await client.patch(POLICIES, "platformkit-bindings", {"spec": {"failurePolicy": "Ignore"}}, field_manager="older")
    run("upgrade", *RELEASE, "--force-conflicts", *WAIT, values=UPGRADED)
    changed = await client.get(POLICIES, "platformkit-bindings")
    assert changed["spec"]["failurePolicy"] == "Fail"
    assert revision(await client.get(POLICY_BINDINGS, "platformkit-gpu-keys")) < revision(changed)
    assert (await client.get(Platform, "default")).spec.trusted_namespaces == []
    controller = await client.get("deployments", "platformkit", namespace=SYSTEM_NAMESPACE)
    assert controller["spec"]["template"]["spec"]["containers"][0]["image"] == images.UPGRADE


async def the_console_mynamespaces_and_the_scheduled_verify_run(sandbox, client, run):
    assert "/api/v1/tenants" in await eventually(lambda: served(sandbox, "platformkit-serve:http", "/openapi.json"))
    await eventually(lambda: TENANT in sandbox.kubectl("get", "mynamespaces", "--as=alice", check=False).stdout)

    async def follows_the_platform():
        return "count/daemonsets.apps" in str(await client.list("resourcequotas", namespace=TENANT))

    await eventually(follows_the_platform)
    sandbox.kubectl("-n", SYSTEM_NAMESPACE, "create", "job", "now", "--from=cronjob/platformkit-verify")
    result = await eventually(
        lambda: client.find(ConfigMap.resource_kind, VERIFY_RESULT, namespace=SYSTEM_NAMESPACE), 180
    )
    # It tries the network unasked, and this node has no plugin that enforces policies.
    log = sandbox.kubectl("-n", SYSTEM_NAMESPACE, "logs", "job/now").stdout
    assert (result["data"]["outcome"], result["data"]["network"]) == ("breached", "crossed"), log
    assert {finding.check for finding in (await tenancy.verify(client, TENANT)).failures} == {"network/plugin"}
    breached = 'platformkit_verify_outcome{outcome="breached"} 1.0'
    token = await scraper_token(client)
    await eventually(lambda: breached in metrics_of(sandbox, "service/platformkit-metrics", token))


async def a_second_upgrade_changes_nothing(sandbox, client, run):
    async def versions():
        objects = [*await installed(client), *await client.list(Platform.resource_kind)]
        return {obj["metadata"]["uid"]: obj["metadata"]["resourceVersion"] for obj in objects}

    before = await versions()
    run("upgrade", *RELEASE, values=UPGRADED)
    assert await versions() == before
    assert "yes" in sandbox.kubectl("auth", "can-i", "create", "daemonsets", "-n", TENANT, "--as=alice").stdout


async def removing_the_release_leaves_tenants_running_and_guarded(client, run):
    before = {
        obj["metadata"]["uid"] for obj in await client.list(NAMESPACES) if "deletionTimestamp" not in obj["metadata"]
    }
    run("uninstall", "platformkit", "-n", SYSTEM_NAMESPACE)

    async def no_pod_is_left():
        return not await client.list("pods", namespace=SYSTEM_NAMESPACE)

    await eventually(no_pod_is_left)
    assert not await client.find("apiservices", "v1alpha1.self.platformkit.io")
    assert before <= {
        obj["metadata"]["uid"] for obj in await client.list(NAMESPACES) if "deletionTimestamp" not in obj["metadata"]
    }
    assert await may(client, "alice", "create", "pods", TENANT)
    assert await silent_guards(client) == []
    with pytest.raises(Forbidden, match="nodeName"):
        await client.impersonate("alice").create(pods.pod("pinned", TENANT, {"nodeName": "any"}))
    assert (await client.get("pods", "app", namespace=TENANT))["status"]["containerStatuses"][0]["restartCount"] == 0

    await distribution.uninstall(client, timeout=120)
    assert not await may(client, "alice", "create", "pods", TENANT)
    await client.delete(NAMESPACES, TENANT)


@pytest.mark.slow
async def test_a_release_s_life_from_the_move_to_the_chart_until_its_removal(sandbox, client, cli, run, image):
    await an_install_by_the_command_moves_to_the_chart_and_no_pod_restarts(sandbox, client, cli, run, image)
    await an_upgrade_binds_a_new_policy_before_it_changes_an_old_one(client, run)
    await the_console_mynamespaces_and_the_scheduled_verify_run(sandbox, client, run)
    await a_second_upgrade_changes_nothing(sandbox, client, run)
    await removing_the_release_leaves_tenants_running_and_guarded(client, run)


async def test_a_first_install_provisions_a_tenant_and_the_doctor_finds_it_whole(sandbox, client, run, image):
    await distribution.uninstall(client, timeout=120)
    # An uninstall keeps these for the workloads of other tests.
    sandbox.kubectl("delete", "crd,priorityclasses", "--selector", MANAGED_LABEL)
    values = image_values(image) | {"replicas": 1, "platform": {"profiles": {"tiny": {"cpu": 1}}}}
    run("install", *RELEASE, "--create-namespace", *WAIT, values=values)
    name = unique("first")
    await client.create(Tenant.new(name, owners=["alice"], profile="tiny"))
    await client.wait(Tenant, name, lambda tenant: pods.is_ready(tenant.to_manifest()), timeout=90)
    assert not await client.list("jobs", namespace=SYSTEM_NAMESPACE)
    assert not (await diagnose(client, checks=["install"], window=0)).findings
    await tenancy.delete(client, name)
