"""What a newer release does to a cluster that an earlier one filled, and what it leaves to `install`."""

from datetime import UTC, datetime, timedelta

import pytest

import tenancy
from platformkit import Refused, distribution
from platformkit.doctor import diagnose
from platformkit.model import parse_quantity
from platformkit.model.kinds import CRDS, LIMIT_RANGES, NAMESPACES
from tenancy import BudgetRequest, Platform, Tenant
from tenancy.api import names
from tenancy.guards import samples
from tenancy.installation.install import installed
from tenancy.operations.backup import back_up
from tests.support.commands import run_cli
from tests.support.controller import controller
from tests.support.tenants import changed, hard, may, new_tenant
from tests.support.waiting import eventually, unique
from tests.tenancy.importing.existing import deployment, obj, owned_by, quota, stand_in_crd
from tests.tenancy.verification.reports import verified

IMAGE = "platformkit:test"
CAPSULE = "tenants.capsule.clastix.io"


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    run_cli("install", "--controller", "--image", IMAGE, env=own_sandbox.environment())
    return own_sandbox


async def filled_under(client, defaults, *objects, **spec):
    """A tenant as an earlier release left it: with lower default requests, and no record of their level."""
    tenant = await new_tenant(client, budget={"cpu": 1}, **spec)
    name = tenant.name
    limits = [{"type": "Container", "defaultRequest": defaults | {"ephemeral-storage": "64Mi"}}]
    await client.patch(LIMIT_RANGES, "platformkit", {"spec": {"limits": limits}}, namespace=name)
    unset = dict.fromkeys([names.REQUESTS_ANNOTATION, "platformkit.io/default-requests"])
    await client.patch(NAMESPACES, name, {"metadata": {"annotations": unset}})

    async def is_in_force():
        return await default_cpu(client, name) == defaults["cpu"]

    await eventually(is_in_force)
    for one in objects:
        await client.create(samples.with_metadata(one, namespace=name))
    await running(client, name, sum(one["spec"].get("replicas", 1) for one in objects))
    return tenant


async def default_cpu(client, namespace):
    made = await client.create(samples.with_metadata(samples.pod(), namespace=namespace), dry_run=True)
    return made["spec"]["containers"][0]["resources"]["requests"]["cpu"]


async def running(client, namespace, count):
    async def is_reached():
        return len(await client.list("pods", namespace=namespace)) == count

    await eventually(is_reached)


TINY = {"cpu": "1m", "memory": "1Mi"}
POD_LEVEL = samples.pod(resources={"requests": {"cpu": "10m"}})


@pytest.mark.parametrize(
    ("before", "workload", "after"),
    [
        (TINY, deployment("roomy", replicas=3), "100m"),
        (TINY, deployment("no-room-to-roll", replicas=10), "50m"),
        (TINY, deployment("full", replicas=21), "1m"),
        (TINY, deployment("zero", cpu=0), "50m"),
        (TINY, deployment("pod-level", POD_LEVEL), "1m"),
        ({"cpu": "50m", "memory": "64Mi"}, deployment("first-release", replicas=12), "50m"),
    ],
    ids=lambda value: value["metadata"]["name"] if "metadata" in value else "",
)
async def test_default_requests_rise_only_as_far_as_every_pod_can_restart(client, before, workload, after):
    if workload["metadata"]["name"] == "pod-level" and not await has_pod_level_requests(client):
        pytest.skip("this Kubernetes has no pod-level requests")
    tenant = await filled_under(client, before, workload, allow={"fillIn": False})
    name = tenant.name
    await tenancy.suspend(client, name)
    await tenancy.provision(client, tenant)
    await tenancy.resume(client, name)
    limits = (await client.get(LIMIT_RANGES, "platformkit", namespace=name))["spec"]["limits"]
    assert limits[0]["defaultRequest"]["cpu"] == before["cpu"], "nothing rises in a suspension"
    changes = await tenancy.provision(client, tenant)
    assert any("keeps default requests" in warning for warning in changes.warnings) == (after != "100m")
    limits = (await client.get(LIMIT_RANGES, "platformkit", namespace=name))["spec"]["limits"]
    assert limits[0]["defaultRequest"]["cpu"] == after
    assert not (await tenancy.provision(client, tenant)).changed
    for pod in await client.list("pods", namespace=name):
        await client.delete("pods", pod["metadata"]["name"], namespace=name, grace_seconds=0)
    await running(client, name, workload["spec"]["replicas"])
    await verified(client, name)


@pytest.mark.parametrize("bound", ["own quota", "approval that ends"])
async def test_default_requests_do_not_rise_on_room_that_is_not_there_for_good(client, bound):
    tenant = await filled_under(client, TINY, deployment("full", replicas=21))
    name = tenant.name
    if bound == "own quota":
        await client.create(samples.with_metadata(quota("theirs", {"cpu": "1"}), namespace=name))
        await tenancy.provision(client, changed(tenant, budget={"cpu": 8}))
    else:
        end = datetime.now(UTC) + timedelta(days=3)
        await client.create(BudgetRequest.new("more", namespace=name, budget={"cpu": 8}, reason="launch", expires=end))
        await tenancy.approve_budget(client, (await tenancy.list_budget_requests(client, name))[0])
    assert parse_quantity(await hard(client, name)) >= 8
    assert (await client.get(NAMESPACES, name))["metadata"]["annotations"][names.REQUESTS_ANNOTATION] == "minimal"
    assert [text for text in (await back_up(client))[1] if name in text and "lower default requests" in text]


async def has_pod_level_requests(client):
    return int((await client.request("GET", "/version")).decode().split('"minor": "')[1][:2]) >= 34


async def test_the_controller_raises_default_requests_once_the_budget_has_room(client):
    tenant = await filled_under(client, TINY, deployment("full", replicas=21))

    async def level():
        return (await client.get(NAMESPACES, tenant.name))["metadata"]["annotations"].get(names.REQUESTS_ANNOTATION)

    async def is_raised():
        return await default_cpu(client, tenant.name) == "100m"

    async with controller(client):
        await client.wait(Tenant, tenant.name, lambda found: found.status.checked)
        assert await level() == "minimal"
        findings = (await diagnose(client, checks=["namespaces"])).findings
        assert ("low-default-requests", f"namespace {tenant.name}") in [(one.code, one.subject) for one in findings]
        await client.patch(Tenant, tenant.name, {"spec": {"budget": {"cpu": 4}}})
        await eventually(is_raised)


async def test_only_install_upgrades_and_not_so_as_to_stop_the_controller(client):
    tenant = await new_tenant(client, developers=["leaver"])
    await tenancy.add_member(client, tenant.name, "guest", "developer")
    older = {"metadata": {"annotations": {names.VERSION_ANNOTATION: "0.3.0"}}}
    for one in await installed(client):
        await client.patch(await client.resolve(one), one["metadata"]["name"], older)
    await client.patch("deployments", "platformkit", older, namespace=names.SYSTEM_NAMESPACE)
    try:
        with pytest.raises(Refused, match="upgrade it with `platformkit install`"):
            await new_tenant(client)
        with pytest.raises(Refused, match="Access was taken away all the same"):
            await tenancy.provision(client, changed(tenant, developers=[]))
        assert not await may(client, "leaver", "create", "pods", tenant.name)
        await tenancy.remove_member(client, "guest", tenant=tenant.name)
        assert not await may(client, "guest", "create", "pods", tenant.name)
        await tenancy.suspend(client, tenant.name)
        assert (await client.get("resourcequotas", "platformkit-suspended", namespace=tenant.name))["spec"]["hard"] == {
            "pods": "0"
        }
        assert (await tenancy.verify(client, tenant.name)).exit_code == 2
        with pytest.raises(Refused, match="give it an image"):
            await distribution.install(client)
        assert {one["metadata"]["annotations"][names.VERSION_ANNOTATION] for one in await installed(client)} == {
            "0.3.0"
        }
    finally:
        await distribution.install(client, IMAGE)
    await new_tenant(client)


async def test_a_lost_platform_is_replaced_by_an_empty_one_only_by_force(client):
    await new_tenant(client)
    crd = str(Platform.resource_kind)
    await client.patch(CRDS, crd, {"metadata": {"annotations": {names.DELETE_MARK: "true"}}})
    await client.delete(CRDS, crd)

    async def is_gone():
        return not await client.find(CRDS, crd)

    await eventually(is_gone)
    try:
        with pytest.raises(Refused, match="the Platform object is gone"):
            await tenancy.install(client)
        assert await client.find(CRDS, crd)
    finally:
        await tenancy.install(client, force=True)
    assert await client.find(Platform, "default")


async def test_a_kind_that_is_newly_offered_is_counted_in_every_namespace_with_no_controller(client, cli, tmp_path):
    name = (await new_tenant(client)).name
    source = (
        "from platformkit import CustomResource\nclass Kite(CustomResource, group='a.example.com', version='v1'): ..."
    )
    (tmp_path / "kites.py").write_text(source)
    cli("crd", "apply", "kites:Kite", "--tenants", "--tenant-count", "7", cwd=tmp_path)
    assert await hard(client, name, "count/kites.a.example.com") == "7"

    await client.patch(
        Platform, "default", {"spec": {"kinds": [{"group": "apps", "resource": "daemonsets", "count": 3}]}}
    )
    await new_tenant(client)
    assert await hard(client, name, "count/daemonsets.apps") == "3"


async def test_capsule_no_longer_lists_what_was_adopted_so_starting_it_again_deletes_nothing(client):
    async def record():
        live = await client.get(CAPSULE, "oil")
        spaces = [space["name"] for space in live["status"]["spaces"]]
        assert spaces == live["status"]["namespaces"]
        return spaces, live["metadata"].get("finalizers", [])

    async def lists(*namespaces):
        status = {"spaces": [{"name": name} for name in namespaces], "namespaces": namespaces, "size": len(namespaces)}
        await client.patch(CAPSULE, "oil", {"status": status}, subresource="status")

    await stand_in_crd(
        client, "capsule.clastix.io/v1beta2", "Tenant", "tenants", "Cluster", subresources={"status": {}}
    )
    finalizers = ["controller.projectcapsule.dev/finalize"]
    await client.create(
        samples.with_metadata(obj("capsule.clastix.io/v1beta2", "Tenant", "oil"), finalizers=finalizers)
    )
    first, second = unique("oil"), unique("oil")
    for name in (first, second):
        anchored = {"hnc.x-k8s.io/subnamespace-of": "root"}
        await client.create(samples.with_metadata(obj("v1", "Namespace", name), annotations=anchored))
    await lists(first, second)

    tenant = Tenant.new(unique("oil"), owners=["alice"], namespaces=[{"name": first, "adopt": True}])
    await tenancy.provision(client, tenant, dry_run=True)
    assert await record() == ([first, second], finalizers)
    async with controller(client):
        await client.create(tenant)
        await client.wait(Tenant, tenant.name, lambda found: found.status.ready)
    assert await record() == ([second], finalizers)
    assert "hnc.x-k8s.io/subnamespace-of" not in (await client.get(NAMESPACES, first))["metadata"]["annotations"]

    await lists(first, second)  # as an earlier release left it
    await tenancy.install(client)
    assert await record() == ([second], finalizers)

    # Someone has deleted Capsule's Tenant, which hangs on its finalizer, and still owns the last namespace.
    await client.patch(
        NAMESPACES, second, {"metadata": {"ownerReferences": owned_by(await client.get(CAPSULE, "oil"))}}
    )
    await client.delete(CAPSULE, "oil")
    await tenancy.provision(
        client, changed(tenant, namespaces=[{"name": name, "adopt": True} for name in (first, second)])
    )
    assert await client.find(CAPSULE, "oil") is None
    assert not {"ownerReferences", "deletionTimestamp"} & (await client.get(NAMESPACES, second))["metadata"].keys()
