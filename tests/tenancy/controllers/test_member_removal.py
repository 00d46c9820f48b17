"""Access always ends, whatever a tenant has written and whatever else is wrong."""

import asyncio
import contextlib
import json
import random

import pytest

import tenancy
from platformkit import ConfigMap, PlatformkitError, Refused
from platformkit.client import Forbidden
from platformkit.model import Namespace, ServiceAccount
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.webservice import WebService
from rbac import Bindings, Subject
from tenancy import Platform, Tenant
from tests.support import proxy as faults
from tests.support.commands import run_cli
from tests.support.controller import controller, ready
from tests.support.tenants import binding, changed, may, new_tenant, subnamespace
from tests.support.waiting import eventually, unique

HOLD = {"metadata": {"finalizers": ["example.com/hold"]}}


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


@pytest.fixture(params=["command", "controller"])
async def change(request, client):
    """Stores a new spec and returns once it is in force: through the library, or as GitOps would."""

    async def by_controller(tenant):
        await client.patch(Tenant, tenant.name, {"spec": tenant.spec.to_manifest()})
        async with controller(client):
            await client.wait(Tenant, tenant.name, ready)

    return by_controller if request.param == "controller" else lambda tenant: tenancy.provision(client, tenant)


def role(name, namespace, verbs=("get",), resources=("secrets",), group=""):
    rule = {"apiGroups": [group], "resources": list(resources), "verbs": list(verbs)}
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": metadata, "rules": [rule]}


def bound_to_role(name, namespace, *users):
    return binding(name, namespace, "", *users) | {"roleRef": {"kind": "Role", "name": name}}


def account(namespace, name="ci"):
    return f"system:serviceaccount:{namespace}:{name}"


async def subjects(client, name, namespace):
    return [subject["name"] for subject in (await client.get(ROLE_BINDINGS, name, namespace=namespace))["subjects"]]


async def reads_secrets(client, user, namespace):
    return await may(client, user, "get", "secrets", namespace)


async def test_no_binding_that_an_owner_can_make_outlasts_her_removal_and_the_others_in_it_stay(client, change):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    alice, home = client.impersonate("alice"), tenant.name
    for name in ("dangling", "shared"):
        await alice.create(role(name, home))
        await alice.create(bound_to_role(name, home, "alice", "guest"))
    await alice.delete("roles", "dangling", namespace=home)
    odd = ["held", "a b?c#d=é", "huge"]
    for name in odd:
        await alice.create(binding(name, home, "owner", "alice", *(["x" * 1_400_000] if name == "huge" else [])))
        await alice.patch(ROLE_BINDINGS, name, HOLD, namespace=home)
    await alice.delete(ROLE_BINDINGS, "held", namespace=home)
    await change(changed(tenant, owners=["carol"]))
    assert not await reads_secrets(client, "alice", home)
    assert await subjects(client, "shared", home) == await subjects(client, "dangling", home) == ["guest"]
    assert not [
        held for held in (await Bindings.read(client)).held_by(Subject("User", "alice"), home) if held.namespace
    ]


async def test_objects_that_are_nested_too_deeply_to_parse_hold_up_nothing(client, sandbox):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    home = tenant.name
    deep = '{"f:a":' * 1500 + "{}" + "}" * 1500
    web = WebService.new("deep", namespace=home, image="a", podOverrides={"spec": {"a": "DEEP"}}).to_manifest()
    for obj in (binding("deep", home, "owner", "alice"), subnamespace(tenant, "deep", cpu=1).to_manifest(), web):
        entry = {"manager": "deep", "operation": "Update", "apiVersion": obj["apiVersion"], "fieldsType": "FieldsV1"}
        obj["metadata"]["managedFields"] = [entry | {"fieldsV1": "DEEP"}]
        kind = await client.resolve(obj)
        body = json.dumps(obj).replace('"DEEP"', deep)
        path = f"/apis/{kind.api_version}/namespaces/{home}/{kind.plural}"
        assert deep in sandbox.kubectl("create", "--raw", path, "-f", "-", "--as", "alice", input=body).stdout
    async with controller(client):
        await client.patch(Tenant, home, {"spec": {"owners": ["carol"]}})
        await client.wait(Tenant, home, ready)
        await client.create(WebService.new("plain", namespace=home, image="a"))
        await client.wait("deployments.apps", "plain", bool, namespace=home)
    assert not await reads_secrets(client, "alice", home)
    assert [view.state for view in await tenancy.list_namespaces(client, home)] == ["Ready", "Ready"]
    await client.update(WebService.resource_kind, "deep", lambda obj: obj["spec"].update(image="b"), namespace=home)
    assert f'"a":{deep}' in sandbox.kubectl("get", "--raw", f"{path}/deep").stdout
    await client.delete(WebService, "deep", namespace=home)


async def test_a_demotion_during_a_suspension_holds_after_it(client, change):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    await client.impersonate("alice").create(binding("mine", tenant.name, "owner", "alice"))
    await tenancy.suspend(client, tenant.name)
    await change(changed(tenant, owners=["carol"], viewers=["alice"]))
    await tenancy.resume(client, tenant.name)
    assert not await reads_secrets(client, "alice", tenant.name)
    assert await may(client, "alice", "list", "pods", tenant.name)


async def test_removal_and_deletion_reach_a_namespace_that_is_stuck_terminating(client, change):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    dev, alice = f"{tenant.name}--dev", client.impersonate("alice")
    for user in ("alice", "guest"):
        await alice.create(binding(user, dev, "owner", user))
        await alice.patch(ROLE_BINDINGS, user, HOLD, namespace=dev)
    await client.delete(Namespace, dev)

    async def ours_are_gone():
        return not await client.list(ROLE_BINDINGS, namespace=dev, labels="platformkit.io/managed")

    await eventually(ours_are_gone)
    await change(changed(tenant, owners=["carol"]))
    assert [await reads_secrets(client, user, dev) for user in ("alice", "guest")] == [False, True]
    await tenancy.delete(client, tenant.name, keep_namespaces=True)
    assert not await reads_secrets(client, "guest", dev)


async def test_a_workload_that_she_left_cannot_bind_her_again_but_a_remaining_owner_can(client):
    long = "CN=Doe" + ",OU=unit" * 40
    tenant = await new_tenant(client, owners=["alice", "group:old", long, "carol"], allow={"lift": ["rights"]})
    home, robot = tenant.name, client.impersonate(account(tenant.name))
    await client.impersonate("alice").create(binding("robot", home, "owner", account(home)))
    await tenancy.provision(client, changed(tenant, owners=["carol"]))
    for subject in (
        {"kind": "User", "name": "alice"},
        {"kind": "Group", "name": "old"},
        {"kind": "User", "name": long},
    ):
        with pytest.raises(Forbidden, match="removed or demoted this member"):
            await robot.create(binding("back", home, "viewer") | {"subjects": [subject]})
    await robot.create(binding("other", home, "viewer", "newcomer"))
    await client.impersonate("carol").create(binding("invited", home, "viewer", "alice"))
    assert (await tenancy.provision(client, changed(tenant, owners=["carol"]))).changed == []


async def test_a_service_account_that_was_a_member_is_removed_in_both_its_spellings(client):
    name = unique("robots")
    tenant = Tenant.new(name, owners=["carol", f"serviceaccount:{name}/ci"])
    await tenancy.provision(client, tenant)
    robot = client.impersonate(account(name))
    await robot.create(binding("as-user", name, "owner", account(name)))
    await robot.create(binding("short", name, "owner") | {"subjects": [{"kind": "ServiceAccount", "name": "ci"}]})
    await tenancy.provision(client, changed(tenant, owners=["carol"]))
    assert not await reads_secrets(client, account(name), name)


async def test_a_finalizer_on_the_tenant_does_not_hold_its_access(client):
    tenant = await new_tenant(client, owners=["alice"])
    await client.patch(Tenant, tenant.name, HOLD)
    async with controller(client):
        await client.delete(Tenant, tenant.name)
        await client.wait(Tenant, tenant.name, lambda t: "access has ended" in t.status.condition("Ready").message)
    assert not await reads_secrets(client, "alice", tenant.name)
    assert "example.com/hold" in (await tenancy.delete(client, tenant.name, keep_namespaces=True)).warnings[0]
    assert tenant.name not in [result.tenant for result in (await tenancy.install(client)).failed]


@pytest.mark.parametrize("by", ["command", "controller"])
async def test_a_new_team_inherits_the_data_of_a_lost_tenant_and_none_of_its_access(client, by):
    tenant = await new_tenant(client, owners=["alice"])
    home, alice = tenant.name, client.impersonate("alice")
    await alice.create(ConfigMap.new("data", namespace=home))
    await alice.create(binding("old-team", home, "owner", "guest", account(home)))
    await client.delete(Tenant, home)
    successor = changed(tenant, owners=["bob"])
    if by == "command":
        told = await tenancy.create(client, successor, adopt=True, dry_run=True)
        assert await reads_secrets(client, "guest", home)
        done = await tenancy.create(client, successor, adopt=True)
        assert told.warnings == done.warnings and "old-team" in done.warnings[0]
    else:
        await client.create(successor)
        async with controller(client):
            await client.wait(Tenant, home, lambda live: "other owners" in str(live.status.conditions))
            assert not await reads_secrets(client, "bob", home)
            await client.patch(Tenant, home, {"spec": {"namespaces": [{"name": home, "adopt": True}]}})
            await client.wait(Tenant, home, ready)
    assert not any([await reads_secrets(client, user, home) for user in ("alice", "guest", account(home))])
    await client.impersonate("bob").patch(ConfigMap, "data", {"data": {"a": "1"}}, namespace=home)


async def test_a_new_sole_owner_or_a_restore_is_no_handover(client):
    tenant = await new_tenant(client, owners=["alice"])
    await client.impersonate("alice").create(binding("guest", tenant.name, "developer", "guest"))
    await tenancy.provision(client, tenant := changed(tenant, owners=["bob"]))
    await client.delete(Tenant, tenant.name)
    await tenancy.provision(client, tenant)
    assert await reads_secrets(client, "guest", tenant.name)


async def test_what_cannot_be_ended_is_named_the_rest_ends_and_the_tenant_is_not_ready(client, proxy, proxied):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    for name in ("protected", "plain"):
        await client.impersonate("alice").create(binding(name, tenant.name, "viewer", "alice"))
    proxy.inject(faults.status(403), when=lambda seen: seen.is_write and seen.path.endswith("/protected"), times=None)
    with pytest.raises(Refused, match=f"access has not ended: RoleBinding {tenant.name}/protected"):
        await tenancy.provision(proxied, changed(tenant, owners=["carol"]))
    assert await client.find(ROLE_BINDINGS, "plain", namespace=tenant.name) is None
    condition = (await client.get(Tenant, tenant.name)).status.condition("Ready")
    assert (condition.status, condition.reason) == ("False", "RemovalBlocked")
    async with controller(client):
        await client.wait(Tenant, tenant.name, ready)
    assert not await may(client, "alice", "list", "pods", tenant.name)


async def test_a_controller_that_cannot_list_other_kinds_still_removes_a_member(client, proxy, proxied):
    tenant = await new_tenant(client, owners=["alice", "carol"])
    await client.impersonate("alice").create(binding("mine", tenant.name, "owner", "alice"))
    unlisted = ("/subnamespaces", "/secrets", "/platforms")
    proxy.inject(faults.status(500), when=lambda seen: seen.path.endswith(unlisted), times=None)

    async def removed():
        return not await reads_secrets(client, "alice", tenant.name)

    async with controller(proxied, ready_within=None):
        await client.patch(Tenant, tenant.name, {"spec": {"owners": ["carol"]}})
        await eventually(removed)


@pytest.mark.parametrize("fault", ["no-profile", "invalid-platform", "trusted-name", "marked-subnamespace"])
async def test_a_file_removes_a_member_even_if_the_rest_of_it_is_refused(client, fault):
    await client.patch(Platform, "default", {"spec": {"profiles": {"own": {"cpu": 2}}}})
    tenant = await new_tenant(client, owners=["alice", "carol"], profile="own")
    objects = [changed(tenant, owners=["carol"])]
    settings = {
        "no-profile": {"profiles": None},
        "invalid-platform": {"profiles": {"own": {"memory": 5}}},
        "trusted-name": {"trustedNamespaces": [tenant.name]},
    }
    if fault == "marked-subnamespace":
        objects.append(subnamespace(tenant, "dev"))
        marked = subnamespace(tenant, "dev")
        marked.metadata.annotations = {"platformkit.io/delete": f"{tenant.name}--dev"}
        await client.create(marked)
    await client.patch(Platform.resource_kind, "default", {"spec": settings.get(fault, {})})
    try:
        with pytest.raises(PlatformkitError):
            (await tenancy.apply(client, objects)).or_raise()
        assert not await reads_secrets(client, "alice", tenant.name)
    finally:
        await client.patch(Platform.resource_kind, "default", {"spec": {"profiles": None, "trustedNamespaces": None}})
        await tenancy.delete(client, tenant.name, keep_namespaces=True)


async def test_a_run_that_fails_does_not_bring_back_whom_another_admin_removed_meanwhile(client, proxy, proxied):
    tenant = await new_tenant(client, owners=["alice", "bob", "carol"])

    async def remove_carol_and_fail(proxy, request, seen):
        await asyncio.to_thread(run_cli, "tenant", "apply", "-f", "-", input=alone, env=environment)
        return await faults.status(403)(proxy, request, seen)

    alone = json.dumps(changed(tenant, owners=["alice"]).to_manifest())
    environment = {"KUBECONFIG": str(proxy.kubeconfig)}
    proxy.inject(remove_carol_and_fail, when=lambda seen: seen.path.endswith("/validatingadmissionpolicies"))
    with pytest.raises(PlatformkitError):
        await tenancy.provision(proxied, changed(tenant, owners=["alice", "carol"]))
    assert (await client.get(Tenant, tenant.name)).spec.owners == ["alice"]


PEOPLE = ["ann", "ben", "cat", "dan"]


async def make_something_odd(client, dice, home):
    """As anyone who was ever an owner, or as the tenant's robot, which each of them can use."""
    person = dice.choice(PEOPLE)
    actor = client.impersonate(dice.choice([person, person, account(home)]))
    namespace, name = dice.choice([home, f"{home}--dev"]), f"{person}-{dice.randrange(3)}"
    company = dice.sample(["guest", account(namespace, "app")], dice.randrange(3))
    match dice.choice(["self", "self", "role", "dangle", "hold", "held-delete", "edit", "robot"]):
        case "self":
            await actor.create(binding(name, namespace, dice.choice(["owner", "developer"]), person, *company))
        case "role":
            await actor.create(role(name, namespace, ["get", "create"], ["secrets", "configmaps"]))
            await actor.create(bound_to_role(name, namespace, person, *company))
        case "dangle":
            await actor.delete("roles", name, namespace=namespace)
        case "hold":
            await actor.patch(ROLE_BINDINGS, name, HOLD, namespace=namespace)
        case "held-delete":
            await actor.delete(ROLE_BINDINGS, name, namespace=namespace, propagation="Orphan")
        case "edit":
            await actor.patch(ROLE_BINDINGS, name, {"metadata": {"labels": {"n": unique("n")}}}, namespace=namespace)
        case "robot":
            await actor.create(binding("robot", namespace, "owner", account(home)))


async def test_whatever_owners_make_nobody_whom_the_admin_removed_keeps_any_right(client):
    dice, home = random.Random(1), unique("odd")
    namespaces = [home, f"{home}--dev"]
    await tenancy.apply(client, [first := Tenant.new(home, owners=PEOPLE), subnamespace(first, "dev", cpu=1)])

    async def owner(dice):
        while True:
            with contextlib.suppress(PlatformkitError):
                await make_something_odd(client, dice, home)
            await asyncio.sleep(dice.uniform(0, 0.03))  # paces the load; waits for nothing

    async def is_at_rest():
        tenant = await client.find(Tenant, home)
        if tenant:
            return ready(tenant)
        marks = [(await client.get(Namespace, name)).metadata for name in namespaces]
        return all(
            mark.labels.get("platformkit.io/state") == "abandoned"
            and "platformkit.io/removal-started" not in mark.annotations
            for mark in marks
        )

    owners = [asyncio.create_task(owner(random.Random(f"1/{n}"))) for n in range(2)]
    searched = 0
    try:
        async with controller(client):
            for _ in range(8):
                # Some changes follow each other too fast for the controller to see each one.
                for _ in range(dice.randint(1, 2)):
                    people = dice.sample(PEOPLE, dice.randint(1, 4))
                    cut = dice.randint(1, len(people))
                    spec = {"owners": people[:cut], "viewers": people[cut:], "suspended": dice.random() < 0.25}
                    spec["namespaces"] = [{"name": home, "adopt": True}]
                    if (step := dice.choice(["edit", "edit", "edit", "delete", "re-create"])) != "edit":
                        await client.delete(Tenant, home)
                    if step == "delete":
                        spec = {"owners": [], "viewers": []}
                    else:
                        await client.apply(Tenant.new(home, **spec), force=True)
                await eventually(is_at_rest)
                bindings = await Bindings.read(client)
                for person in set(PEOPLE) - set(spec["owners"]):
                    held = {
                        b.name for n in namespaces for b in bindings.held_by(Subject("User", person), n) if b.namespace
                    }
                    assert held == ({"platformkit-viewer"} if person in spec["viewers"] else set()), (person, spec)
                    searched += 1
    finally:
        for task in owners:
            task.cancel()
    assert searched


async def test_after_uninstall_no_service_account_can_let_a_former_owner_back_in(client, installed_again):
    tenant = await new_tenant(client, owners=["alice"])
    home, alice = tenant.name, client.impersonate("alice")
    await alice.create(ServiceAccount.new("ci", namespace=home))
    rights = {
        "grants": (["create"], ["rolebindings"], "rbac.authorization.k8s.io"),
        "mints": (["create"], ["serviceaccounts/token"], ""),
        "execs": (["get"], ["pods/exec"], ""),
        "elects": (["get", "update"], ["leases"], "coordination.k8s.io"),
    }
    for name, rule in rights.items():
        await alice.create(role(name, home, *rule))
        await alice.create(bound_to_role(name, home, "alice", account(home)))
    warnings = (await tenancy.uninstall(client)).warnings
    assert [found["metadata"]["name"] for found in await client.list(ROLE_BINDINGS, namespace=home)] == ["elects"]
    assert await subjects(client, "elects", home) == [account(home)]
    assert all(any(f"{home}/{name} was" in warning for warning in warnings) for name in rights)
