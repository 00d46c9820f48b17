"""A cluster whose install is synced from what `install -o yaml` prints."""

import json

import pytest

import tenancy
from platformkit import Client, distribution
from platformkit.errors import Refused
from platformkit.model import ConfigMap
from platformkit.model.kinds import CLUSTER_ROLES, CRDS, POLICIES, POLICY_BINDINGS, PRIORITY_CLASSES
from platformkit.model.metadata import key_of
from platformkit.model.status import now
from platformkit.version import __version__
from tenancy.api import names
from tenancy.installation.install import KINDS_ROLES, comes_from_git
from tenancy.installation.uninstall import hand_over
from tenancy.operations.nodes import relabel
from tenancy.operations.verify_record import record_verify
from tenancy.reconcile.writer import Writer
from tenancy.verification import Finding, Outcome, Report
from tests.support.controller import controller
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually

SETTINGS = {
    "kinds": [{"group": "shop.example.com", "resource": "carts", "count": 5}],
    "gpu": {"tiers": [{"name": "small", "minGib": 0}, {"name": "huge", "minGib": 100}]},
}
TENANT_CRD = "tenants.platformkit.io"


@pytest.fixture(scope="module")
def sync(own_sandbox):
    *objects, platform = distribution.printed("platformkit:test")

    def apply(items):
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        own_sandbox.kubectl("apply", "--server-side", "--force-conflicts", "--field-manager=gitops", "-f=-", input=text)

    apply([obj for obj in objects if obj["kind"] == CRDS.kind])
    own_sandbox.kubectl("wait", "crd", "--all", "--for=condition=Established")
    apply(everything := [*objects, platform | {"spec": SETTINGS}])
    return lambda: apply(everything)


@pytest.fixture
async def client(own_sandbox, sync):
    async with Client.connect(own_sandbox.kubeconfig) as connected:
        yield connected


async def in_cluster(client):
    """For each object in Git, its content, and who wrote which fields."""
    found = {}
    for obj in distribution.printed("platformkit:test"):
        _, namespace, name = key_of(obj)
        live = await client.get(await client.resolve(obj), name, namespace=namespace)
        entries = [entry for entry in live["metadata"]["managedFields"] if "subresource" not in entry]
        content = {key: value for key, value in live.items() if key not in ("metadata", "status")}
        found[key_of(obj)] = (content, {entry["manager"]: entry["fieldsV1"] for entry in entries})
    return found


async def test_neither_the_controller_nor_a_command_fights_a_sync(client, sync):
    async def has_carts():
        return "carts" in str((await client.get(CLUSTER_ROLES, "platformkit:developer"))["rules"])

    sync()
    await hand_over(client)  # other tests write to the install
    async with controller(client):
        await eventually(has_carts)
        await eventually(lambda: client.find(PRIORITY_CLASSES, "platformkit-gpu-huge"))
        await new_tenant(client, allow={"spareGpus": {"small": 1}})
    assert (await distribution.install(client)).changes.changed == []
    before = await in_cluster(client)
    sync()
    assert await in_cluster(client) == before
    written_by_us = {key: fields for key, (_, managers) in before.items() if (fields := managers.get("platformkit"))}
    assert written_by_us.items() <= {(CLUSTER_ROLES.kind, None, name): {"f:rules": {}} for name in KINDS_ROLES}.items()
    assert await has_carts()
    assert (await client.get(PRIORITY_CLASSES, "platformkit-gpu-small"))["preemptionPolicy"] == "PreemptLowerPriority"


async def test_a_command_neither_upgrades_nor_repairs_it_unless_forced(client, sync):
    async def stamp(version):
        await client.patch(CRDS, TENANT_CRD, {"metadata": {"annotations": {names.VERSION_ANNOTATION: version}}})

    await distribution.install(client)  # what follows from the Platform is not in Git
    await stamp("0.2.9")
    with pytest.raises(Refused, match=f"installed platformkit 0.2.9 here, and this is {__version__}"):
        await new_tenant(client)
    await stamp(__version__)
    with pytest.raises(Refused, match="writes the Deployment platformkit-system/platformkit"):
        await distribution.install(client, "platformkit:other")
    with pytest.raises(Refused, match=r"set its gpu\.taint to true there"):
        await relabel(client, taint=True)

    await client.patch(POLICY_BINDINGS, "platformkit-crds", {"spec": {"validationActions": ["Deny", "Audit"]}})
    changes = (await distribution.install(client)).installed
    assert not changes.changed and "platformkit-crds is not as this release renders it" in changes.warnings[0]
    await client.delete(POLICIES, "platformkit-crds")
    with pytest.raises(Refused, match="platformkit-crds is missing"):
        await new_tenant(client)
    changes = (await distribution.install(client, force=True)).installed
    assert [change.name for change in changes.changed] == ["platformkit-crds"] * 2
    assert comes_from_git([await client.get(CRDS, TENANT_CRD)])


async def test_only_install_deletes_a_policy_that_git_has_dropped(client):
    live = await client.get(POLICY_BINDINGS, "platformkit-crds")
    marks = {key: live["metadata"][key] for key in ("labels", "annotations")}
    await client.create(live | {"metadata": marks | {"name": "platformkit-retired"}})
    await new_tenant(client)
    changes = (await tenancy.install(client)).installed.changed
    assert [(change.action, change.name) for change in changes] == [("deleted", "platformkit-retired")]


async def test_the_hand_over_takes_out_what_only_the_earlier_install_had(client, sync, monkeypatch):
    async def policy():
        return await client.get(POLICIES, "platformkit-fence")

    variables = (await policy())["spec"]["variables"]
    older = [*variables, {"name": "older", "expression": "true"}]
    await client.patch(POLICIES, "platformkit-fence", {"spec": {"variables": older}})
    sync()
    assert (await policy())["spec"]["variables"] == older
    patch, stale = Writer.patch, []

    async def loses_a_race(writer, live, change):
        if "managedFields" in change.get("metadata", {}) and not stale:
            stale.append(live)
            live = live | {"metadata": live["metadata"] | {"resourceVersion": "1"}}
        return await patch(writer, live, change)

    monkeypatch.setattr(Writer, "patch", loses_a_race)
    await hand_over(client)
    assert stale
    assert (await policy())["spec"]["variables"] == variables
    assert "platformkit" not in [entry["manager"] for entry in (await policy())["metadata"]["managedFields"]]


def test_an_install_from_before_the_mark_is_known_by_the_tool_that_synced_it():
    def role(version, **labels):
        metadata = {"name": "platformkit:owner", "annotations": {names.VERSION_ANNOTATION: version}, "labels": labels}
        return {"kind": "ClusterRole", "metadata": metadata}

    flux = {"kustomize.toolkit.fluxcd.io/name": "platform"}
    assert comes_from_git([role("0.1.0", **flux)])
    assert not comes_from_git([role("0.1.0"), role(__version__, **flux)])


async def test_the_controller_exports_the_last_verify_while_there_is_a_schedule(client):
    def value(name):
        lines = [line for line in running.metrics().splitlines() if line.startswith(f"platformkit_verify_{name} ")]
        return float(lines[0].split()[1]) if lines else None

    schedule = ConfigMap.new(names.VERIFY_SCHEDULE, namespace=names.SYSTEM_NAMESPACE).to_manifest()
    schedule["metadata"]["labels"] = {names.VERIFY_LABEL: "schedule"}
    async with controller(client) as running:
        await client.create(schedule | {"data": {"maxAgeSeconds": "600"}})
        first_due = await eventually(lambda: value("due_timestamp_seconds"))
        assert value('outcome{outcome="breached"}') is None
        made = now()
        await eventually(lambda: now() > made)
        await record_verify(client, Report.of(["acme"], [Finding("install", Outcome.BREACHED, "changed")]))
        await eventually(lambda: value('outcome{outcome="breached"}'))
        assert value('outcome{outcome="holds"}') == 0
        assert first_due < value("due_timestamp_seconds") == value("last_run_timestamp_seconds") + 600
        await client.delete(ConfigMap, names.VERIFY_SCHEDULE, namespace=names.SYSTEM_NAMESPACE)
        await eventually(lambda: "platformkit_verify_" not in running.metrics())
