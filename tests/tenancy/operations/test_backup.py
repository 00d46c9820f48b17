"""One platform is saved, and restored into a new cluster and over its own."""

import asyncio
import functools
import json
from datetime import UTC, datetime, timedelta

import pytest
import yaml

import tenancy
from platformkit import Client, InputError, PlatformkitError, Refused, distribution
from platformkit.doctor import diagnose
from platformkit.files.writing import dump_yaml
from platformkit.model.kinds import NAMESPACES
from platformkit.sandbox import Sandbox
from platformkit.webservice import WebService
from tenancy import BudgetRequest, Membership, Platform, Subnamespace, Tenant
from tenancy.operations.backup import back_up, read_backup
from tenancy.operations.restore import Restore
from tests.support.commands import run_cli
from tests.support.proxy import FaultProxy, status
from tests.support.tenants import changed, hard, may
from tests.support.waiting import eventually

SETTINGS = {"profiles": {"lab": {"cpu": "6"}}, "baseDomain": "apps.example.com"}
ACME = Tenant.new(
    "acme", owners=["alice"], developers=["dave"], profile="lab", namespaces=[{"name": "shop", "budget": {"cpu": 1}}]
)
PAST = datetime.now(UTC) - timedelta(days=1)
HEAD = "apiVersion: platformkit.io/v1alpha1\nkind: "


async def fill(client):
    await distribution.install(client)
    await client.patch(Platform, "default", {"spec": SETTINGS})
    gone = Tenant.new("frozen", owners=["bob"], developers=["fired"])
    (await tenancy.apply(client, [ACME, gone])).or_raise()
    for name in ("more", "greedy"):
        await client.create(BudgetRequest.new(name, namespace="acme", budget={"cpu": 4}, reason="launch"))
    requests = {view.name: view for view in await tenancy.list_budget_requests(client, "acme")}
    await tenancy.approve_budget(client, requests["more"])
    await tenancy.deny_budget(client, requests["greedy"])
    # Only the approval makes room for the first, and the second waits, though its name sorts before.
    await tenancy.create_namespace(
        client, Subnamespace.new("work", namespace="acme", budget={"cpu": 7, "memory": "1Gi"})
    )
    await client.create(Subnamespace.new("late", namespace="acme", budget={"cpu": 7, "memory": "1Gi"}))
    await tenancy.add_member(client, "acme", "carol", "viewer")
    await client.create(WebService.new("web", namespace="acme--work", image="web:1"))
    await tenancy.create_namespace(client, Subnamespace.new("dev", namespace="frozen", developers=["fired", "kept"]))
    await tenancy.provision(client, changed(gone, developers=[]))
    await tenancy.suspend(client, "frozen")


@pytest.fixture(scope="module")
def saved(own_sandbox, tmp_path_factory):
    async def set_up():
        async with Client.connect(own_sandbox.kubeconfig) as client:
            await fill(client)

    asyncio.run(set_up())
    path = tmp_path_factory.mktemp("backup") / "saved.yaml"
    path.write_text(run_cli("backup", env=own_sandbox.environment()).stdout)
    return path


@pytest.fixture
async def client(own_sandbox, saved):
    async with Client.connect(own_sandbox.kubeconfig) as connected:
        yield connected


async def restore(client, path, **options):
    run = Restore(client, workloads=[WebService], **options)
    return await run.run(read_backup([path], [WebService]), distribution.addons())


def without_uids(objects):
    stripped = (obj | {"metadata": obj["metadata"] | {"uid": None}} for obj in objects)
    return sorted(stripped, key=lambda obj: (obj["kind"], obj["metadata"]["name"]))


async def filled(client):
    """Today's backup of what `fill` made. Other tests add tenants of their own."""
    objects, warnings = await back_up(client, [WebService])
    assert [text for text in warnings if "acme" in text or "frozen" in text] == []
    places = ((obj["metadata"].get("namespace", obj["metadata"]["name"]), obj) for obj in objects)
    return [obj for place, obj in places if place.partition("--")[0] in ("default", "acme", "frozen")]


async def is_as_saved(client, saved):
    assert without_uids(await filled(client)) == without_uids(yaml.safe_load_all(saved.read_text()))
    assert await hard(client, "acme--work") == "7"
    assert await client.find(NAMESPACES, "acme--late") is None
    assert await may(client, "carol", "list", "pods", "acme--work")
    assert await may(client, "kept", "list", "pods", "frozen--dev")
    assert not await may(client, "fired", "list", "pods", "frozen--dev")
    assert not await may(client, "bob", "create", "pods", "frozen")


async def test_a_new_cluster_gets_all_of_it_though_the_restore_is_interrupted(saved, tmp_path):
    with Sandbox(tmp_path / "new") as new, FaultProxy(new, tmp_path) as proxy:
        planned = run_cli("restore", "-f", saved, "--dry-run", "--kubeconfig", proxy.kubeconfig).stdout.splitlines()
        assert {"created Platform default (dry run)", "tenant acme created (dry run)"} <= set(planned)
        assert any(line.startswith("created Membership acme/carol") for line in planned)
        assert proxy.writes == []
        async with Client.connect(proxy.kubeconfig) as client:
            for cut_at in ("/platforms", "/rolebindings", "budgetrequests/more/status"):
                has_been_cut = False

                def from_then_on(seen, cut_at=cut_at):
                    nonlocal has_been_cut
                    return (has_been_cut := has_been_cut or (seen.is_write and seen.path.endswith(cut_at)))

                proxy.inject(status(403), from_then_on, times=None)
                with pytest.raises(PlatformkitError):
                    (await restore(client, saved)).or_raise()
                proxy.heal()
            (await restore(client, saved)).or_raise()
            await is_as_saved(client, saved)
            proxy.requests.clear()
            assert (await restore(client, saved)).or_raise().changed == []
            assert proxy.writes == []


async def test_an_old_backup_undoes_no_later_change_unless_it_is_told_to(client, tmp_path):
    (saved := tmp_path / "saved.yaml").write_text(dump_yaml(await filled(client)))
    await client.patch(Platform, "default", {"spec": {"baseDomain": "new.example.com"}})
    await tenancy.provision(client, changed(ACME, developers=["erin"]))
    await tenancy.resume(client, "frozen")
    warnings = (await restore(client, saved)).or_raise().warnings
    assert [text.partition(" differs")[0] for text in warnings if "--overwrite" in text] == [
        "the Platform",
        "Tenant acme",
    ]
    assert not await may(client, "dave", "list", "pods", "acme")
    assert await may(client, "bob", "create", "pods", "frozen")
    await tenancy.suspend(client, "frozen")
    (await restore(client, saved, overwrite=True)).or_raise()
    assert await may(client, "dave", "list", "pods", "acme")
    await is_as_saved(client, saved)


async def test_lost_tenants_take_their_namespaces_approvals_and_suspension_back(client, saved):
    uids = {obj["metadata"]["uid"] for obj in await client.list(NAMESPACES)}
    newest = max(obj.metadata.creation_timestamp for obj in await client.list(Membership))
    await eventually(lambda: datetime.now(UTC) > datetime.fromisoformat(newest) + timedelta(seconds=1))
    for name in ("acme", "frozen"):
        await client.delete(Tenant, name)
    await client.create(Tenant.new("frozen", owners=["bob"]))  # as from Git
    assert not any(obj["kind"] == "Membership" for obj in await filled(client))
    await client.delete(Platform, "default")
    with pytest.raises(Refused, match="Platform object is gone"):
        await back_up(client)
    (await restore(client, saved)).or_raise()
    await is_as_saved(client, saved)
    assert {obj["metadata"]["uid"] for obj in await client.list(NAMESPACES)} == uids


async def test_an_expired_or_marked_subnamespace_deletes_nothing_and_another_team_gets_nothing(client, tmp_path):
    await tenancy.provision(client, Tenant.new("reused", owners=["newcomer"]))
    await tenancy.provision(client, old := Tenant.new("old", owners=["olga"]))
    for name in ("expired", "marked"):
        await tenancy.create_namespace(client, Subnamespace.new(name, namespace="old", budget={"cpu": "100m"}))
        await client.delete(Subnamespace, name, namespace="old")
    marked = Subnamespace.new("marked", namespace="old")
    marked.metadata.annotations["platformkit.io/delete"] = "old--marked"
    objects = [old, Subnamespace.new("expired", namespace="old", expires=PAST), marked]
    objects += [
        Tenant.new("reused", owners=["former"]),
        Membership.new("spy", namespace="reused", subject="spy", role="developer"),
    ]
    (path := tmp_path / "list.json").write_text(
        json.dumps({"kind": "List", "apiVersion": "v1", "items": [obj.to_manifest() for obj in objects]})
    )
    applied = await restore(client, path, overwrite=True)
    assert [(one.tenant, "other owners" in str(one.error)) for one in applied.failed] == [("reused", True)]
    assert await client.list(Membership, namespace="reused") == []
    assert any("makes and deletes nothing" in text for text in applied.changes.warnings)
    for name in ("old--expired", "old--marked"):
        assert (await client.get(NAMESPACES, name))["status"]["phase"] == "Active"


async def save(client, path, tenant):
    objects, warnings = await back_up(client, [WebService])
    path.write_text(dump_yaml(o for o in objects if tenant in (o["metadata"]["name"], o["metadata"].get("namespace"))))
    return warnings


async def test_what_a_tenant_writes_spoils_no_backup(client, tmp_path):
    await tenancy.provision(client, Tenant.new("odd", owners=["otto"]))
    owner = client.impersonate("otto")
    await owner.create(BudgetRequest.new("number", namespace="odd", budget={"cpu": 1}, reason="1e3_"))
    for name, depth in {"deep": 120, "deeper": 240}.items():
        nested = functools.reduce(lambda inner, _: {"a": inner}, range(depth), {})
        service = WebService.new(name, namespace="odd", image="web:1").to_manifest()
        service["spec"]["podOverrides"] = {"spec": nested}
        await owner.create(service)
    warnings = await save(client, path := tmp_path / "odd.yaml", "odd")
    assert sorted(text.partition(":")[0] for text in warnings) == ["WebService/odd/deep", "WebService/odd/deeper"]
    assert [obj["spec"].get("reason") for obj in read_backup([path], [WebService])] == [None, "1e3_"]
    await client.create(WebService.new("plain", namespace="odd", image="web:1"))
    await client.delete(Tenant, "odd")
    await save(client, path, "odd")
    assert path.read_text() == ""


async def test_what_was_decided_before_the_objects_were_lost_holds(client, tmp_path):
    soon = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=2)
    await tenancy.provision(client, Tenant.new("lost", owners=["lea"], developers=["dan"]))
    for name in ("kept", "short"):
        request = Subnamespace.new(name, namespace="lost", budget={"cpu": "100m"}, expires=soon)
        await tenancy.create_namespace(client, request)
    await client.create(Membership.new("mia", namespace="lost", subject="mia", role="developer"))
    await client.create(BudgetRequest.new("more", namespace="lost", budget={"cpu": 1}, reason="launch"))
    [request] = await tenancy.list_budget_requests(client, "lost")
    await tenancy.approve_budget(client, request)
    await save(client, path := tmp_path / "lost.yaml", "lost")

    await client.patch(Subnamespace, "kept", {"spec": {"expires": None, "developers": []}}, namespace="lost")
    await client.patch(Membership, "mia", {"spec": {"role": "viewer"}}, namespace="lost")
    await tenancy.deny_budget(client, request)
    await tenancy.suspend(client, "lost")
    made = (await client.get(BudgetRequest, "more", namespace="lost")).metadata.creation_timestamp
    await eventually(lambda: datetime.now(UTC) > datetime.fromisoformat(made) + timedelta(seconds=1))
    for name in ("kept", "short"):
        await client.delete(Subnamespace, name, namespace="lost")
    await client.delete(Tenant, "lost")

    (await restore(client, path)).or_raise()
    ends = {one.name: one.spec.expires for one in await client.list(Subnamespace, namespace="lost")}
    assert ends == {"kept": None, "short": soon}
    assert not await may(client, "lea", "create", "pods", "lost")
    await tenancy.resume(client, "lost")
    assert await may(client, "dan", "list", "pods", "lost--short")
    assert not await may(client, "dan", "list", "pods", "lost--kept")
    assert not await may(client, "mia", "create", "pods", "lost")
    assert [one.state for one in await tenancy.list_budget_requests(client, "lost")] == ["Ended"]


async def test_a_tenant_that_was_handed_over_gets_nothing_and_an_expired_namespace_fails_nothing(client, tmp_path):
    await tenancy.provision(client, handed := Tenant.new("handed", owners=["former"]))
    await save(client, path := tmp_path / "handed.yaml", "handed")
    await tenancy.provision(client, changed(handed, owners=["newcomer"]))
    more = [
        Membership.new("spy", namespace="handed", subject="spy", role="developer"),
        Subnamespace.new("pr", namespace="handed", expires=PAST),
        WebService.new("web", namespace="handed--pr", image="web:1"),
    ]
    path.write_text(f"{path.read_text()}---\n{dump_yaml(obj.to_manifest() for obj in more)}")
    assert [one.tenant for one in (await restore(client, path)).failed] == ["handed"]
    assert await client.list(Membership, namespace="handed") == []
    warnings = (await restore(client, path, overwrite=True)).or_raise().warnings
    assert "WebService handed--pr/web was not restored: its namespace does not exist" in warnings


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (HEAD + "Tenant\nmetadata: {name: a}\nspec: {ownres: [a]}", "saved.yaml:4: spec.ownres"),
        ("apiVersion: v1\nkind: Secret\nmetadata: {name: a}", "a backup holds only Platform, Tenant"),
        (HEAD + "Membership\nmetadata: {name: a}\nspec: {subject: a, role: viewer}", "metadata.namespace: is missing"),
        (HEAD + "Subnamespace\nmetadata: {name: a, namespace: b}", "holds no Platform and no Tenant"),
        ((HEAD + "Platform\nmetadata: {name: default}\n---\n") * 2, "is also at"),
        (
            HEAD
            + "BudgetRequest\nmetadata: {name: a, namespace: b}\nspec: {budget: {}, reason: a}\nstatus: {approved: 1}",
            "saved.yaml:5: status: is not as",
        ),
    ],
)
def test_a_file_that_is_wrong_is_refused_with_its_line(tmp_path, text, problem):
    (tmp_path / "saved.yaml").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_backup([tmp_path / "saved.yaml"])


async def test_a_healthy_tenant_is_restored_whatever_has_changed_since_its_objects_were_written(client, tmp_path):
    """Its name could not be taken today, its entry fits only by an approval, and its guests are turned off."""
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "io"}})
    tenant = Tenant.new("io", owners=["alice"], developers=["dave", "erin"], budget={"cpu": 2, "namespaces": 5})
    await tenancy.provision(client, tenant, adopt=True)
    await client.create(BudgetRequest.new("more", namespace="io", budget={"cpu": 4}, reason="launch"))
    await tenancy.approve_budget(client, (await tenancy.list_budget_requests(client, "io"))[0])
    share = {"cpu": "100m", "memory": "128Mi"}
    await tenancy.create_namespace(client, Subnamespace.new("prod", namespace="io", budget=share, developers=["dave"]))
    await tenancy.create_namespace(client, Subnamespace.new("pruned", namespace="io", budget=share))
    await client.create(WebService.new("web", namespace="io--pruned", image="web:1"))
    await client.delete(Subnamespace, "pruned", namespace="io")
    await tenancy.add_member(client, "io", "carol", "viewer")
    await client.patch(Tenant, "io", {"metadata": {"labels": {"theirs": "kept"}}}, field_manager="kubectl-label")
    big = {"name": "io-big", "budget": {"cpu": 3}}
    await tenancy.provision(client, changed(tenant, namespaces=[big], allow={"memberships": False}))
    assert "namespace-captures-hosts" in [one.code for one in (await diagnose(client, checks=["namespaces"])).findings]
    objects = [
        obj
        for obj in (await back_up(client, [WebService]))[0]
        if "io" in (obj["metadata"].get("namespace") or obj["metadata"]["name"]).split("--")
    ]
    (tmp_path / "io.yaml").write_text(dump_yaml(objects))
    await tenancy.delete(client, "io", delete_namespaces=["io"])

    with pytest.raises(Refused, match=r"would answer for NAME\.io"):
        await tenancy.provision(client, tenant)
    try:
        changes = (await restore(client, tmp_path / "io.yaml")).or_raise()
        assert [warning for warning in changes.warnings if "WebService io--pruned/web was not restored" in warning]
        assert await hard(client, "io-big") == "3"
        allowed = [await may(client, user, "get", "pods", "io--prod") for user in ("dave", "erin", "carol")]
        assert allowed == [True, False, False]
        await tenancy.provision(client, changed(tenant, namespaces=[big]))
        assert (await client.get(Tenant, "io")).metadata.labels == {"theirs": "kept"}
    finally:
        await tenancy.delete(client, "io")


async def test_a_tenant_that_is_not_valid_fails_alone(client, tmp_path):
    spec = {"owners": ["alice"], "budget": {"memory": 16}}
    await client.create(yaml.safe_load(f"{HEAD}Tenant\nmetadata: {{name: typo}}") | {"spec": spec})
    try:
        objects, warnings = await back_up(client, [WebService])
    finally:
        await client.delete(Tenant, "typo")
    assert [warning for warning in warnings if "Tenant/typo" in warning and "add a unit" in warning]
    (tmp_path / "all.yaml").write_text(dump_yaml(objects))
    applied = await restore(client, tmp_path / "all.yaml", dry_run=True)
    assert len(applied.tenants) > 1
    assert {one.tenant: "correct that in the file" in str(one.error) for one in applied.tenants if one.error} == {
        "typo": True
    }


@pytest.mark.parametrize("as_text", [dump_yaml, lambda objects: json.dumps({"kind": "List", "items": objects})])
def test_a_backup_is_read_whatever_its_size(tmp_path, monkeypatch, as_text):
    monkeypatch.setattr("platformkit.files.documents.MAX_BYTES", 1000)
    monkeypatch.setattr("platformkit.files.syntax.MAX_VALUES", 50)
    monkeypatch.setattr("platformkit.files.syntax.MAX_ENTRIES", 20)
    (tmp_path / "all").write_text(as_text([Tenant.new(f"t{n}", owners=["alice"]).to_manifest() for n in range(30)]))
    with pytest.raises(InputError, match="which is the limit"):
        tenancy.load(tmp_path / "all")
    assert len(read_backup([tmp_path / "all"])) == 30
