"""Namespaces that change tenants, are released, or are copied by a tool, with the controller on its own account."""

import asyncio

import pytest

import tenancy
from platformkit import Refused
from platformkit.client import Forbidden
from platformkit.model import ConfigMap
from platformkit.model.kinds import NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from tenancy import BudgetRequest, Subnamespace, Tenant
from tenancy.operations.provisioning import refresh
from tests.support.controller import controller, controller_token, ready
from tests.support.old_namespaces import old_namespace
from tests.support.tenants import binding, changed, hard, may, new_tenant, subnamespace
from tests.support.waiting import eventually, unique
from tests.tenancy.controllers.test_member_removal import account, bound_to_role, role
from tests.tenancy.controllers.test_self_service import after, cpu_is
from tests.tenancy.controllers.test_tenants import absent, access_is


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


def entry(name, **terms):
    return {"name": name, "budget": {"cpu": 1}, **terms}


async def says(client, tenant, words):
    await client.wait(Tenant, tenant, lambda live: words in str(live.status.conditions))


async def holder(client, namespace):
    return (await client.get(NAMESPACES, namespace))["metadata"]["labels"].get("platformkit.io/tenant")


async def test_a_namespace_changes_teams_through_gitops_with_its_data_and_fence_and_none_of_its_access(client):
    prod = unique("prod")
    old = await new_tenant(client, owners=["alice"], developers=["shared"], namespaces=[entry(prod)])
    new = await new_tenant(client, owners=["bob"])
    await tenancy.add_member(client, new.name, "shared", "viewer")
    alice = client.impersonate("alice")
    await alice.create(ConfigMap.new("data", namespace=prod))
    await alice.create(binding("guests", prod, "developer", "guest", account(old.name)))
    await alice.create(binding("from-prod", old.name, "developer", account(prod), "friend"))

    async def fence():
        found = [await client.get(kind, "platformkit", namespace=prod) for kind in (QUOTAS, NETWORK_POLICIES)]
        return [obj["metadata"]["uid"] for obj in found]

    before = await fence()
    async with controller(client):
        await client.patch(Tenant, new.name, {"spec": {"namespaces": [entry(prod, adopt=True)]}})
        await says(client, new.name, "which still has it")
        await client.patch(Tenant, old.name, {"spec": {"namespaces": None}})
        for tenant in (new, old):
            await client.wait(Tenant, tenant.name, ready)
        await cpu_is(client, old.name, "4")
    assert await fence() == before
    await client.impersonate("bob").patch(ConfigMap, "data", {"data": {"a": "1"}}, namespace=prod)
    for user, namespace in (("alice", prod), ("guest", prod), (account(old.name), prod), (account(prod), old.name)):
        await access_is(client, False, user, namespace)
    assert await may(client, "friend", "get", "secrets", old.name)
    assert await may(client, "shared", "list", "pods", prod) and not await may(client, "shared", "get", "secrets", prod)
    assert await tenancy.verify(client, old.name, new.name)
    assert "is kept" in (await tenancy.delete(client, new.name)).warnings[-1]
    assert await client.find(ConfigMap, "data", namespace=prod)


async def test_two_teams_swap_namespaces_in_one_apply_with_no_controller(client):
    one, two = unique("one"), unique("two")
    red = await new_tenant(client, owners=["alice"], namespaces=[entry(one)])
    blue = await new_tenant(client, owners=["bob"], namespaces=[entry(two)])
    files = [changed(red, namespaces=[entry(two, adopt=True)]), changed(blue, namespaces=[entry(one, adopt=True)])]
    assert (await tenancy.apply(client, files, dry_run=True)).or_raise().changed
    assert await holder(client, one) == red.name
    (await tenancy.apply(client, files)).or_raise()
    assert [await holder(client, name) for name in (one, two)] == [blue.name, red.name]
    assert not await may(client, "alice", "list", "pods", one) and await may(client, "alice", "get", "secrets", two)
    assert await tenancy.verify(client, red.name, blue.name)


@pytest.mark.parametrize("is_watched", [True, False])
async def test_an_entry_from_before_a_tenant_was_pruned_takes_nothing_until_it_is_written_again(client, is_watched):
    prod = unique("prod")
    old = await new_tenant(client, owners=["alice"], namespaces=[entry(prod)])
    new = await new_tenant(client, owners=["bob"])

    async def prune():
        await client.patch(Tenant, new.name, {"spec": {"namespaces": [entry(prod, adopt=True)]}})
        await client.delete(Tenant, old.name)

    if not is_watched:
        await prune()
    async with controller(client):
        if is_watched:
            await prune()
        await client.wait(NAMESPACES, prod, lambda live: live["metadata"]["labels"].get("platformkit.io/state"))
        await says(client, new.name, "written before it went")
    with pytest.raises(Refused, match="written before it went"):
        await tenancy.provision(client, changed(new, namespaces=[entry(prod, adopt=True)]))
    await tenancy.provision(client, new)
    await tenancy.provision(client, changed(new, namespaces=[entry(prod, adopt=True)]))
    assert await may(client, "bob", "get", "secrets", prod)


async def test_a_team_is_renamed_by_deleting_its_tenant_and_then_writing_the_new_one(client):
    old = await new_tenant(client, owners=["alice"])
    await tenancy.add_member(client, old.name, "guest", "developer")
    name = unique("renamed")
    async with controller(client):
        await client.delete(Tenant, old.name)
        await client.create(Tenant.new(name, owners=["alice"], namespaces=[entry(old.name, adopt=True)]))
        await client.wait(Tenant, name, ready)
    assert await holder(client, old.name) == name and await hard(client, old.name) == "1"
    assert await may(client, "alice", "get", "secrets", old.name)
    assert not await may(client, "guest", "list", "pods", old.name)
    assert await tenancy.verify(client, name)


async def test_with_no_process_of_ours_deleting_a_tenant_ends_our_bindings_and_nothing_else(client):
    tenant = await new_tenant(client, owners=["alice"])
    await client.delete(Tenant, tenant.name)

    async def unbound():
        return not await client.list(ROLE_BINDINGS, namespace=tenant.name)

    await eventually(unbound)
    for kind in (QUOTAS, NETWORK_POLICIES, "limitranges"):
        assert await client.find(kind, "platformkit", namespace=tenant.name)


async def test_a_namespace_that_we_made_is_released_with_its_pod_security_and_without_its_access(client):
    tenant = await new_tenant(client, owners=["alice"])
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    name, alice = f"{tenant.name}--dev", client.impersonate("alice")
    for title, verb in (("reads", "list"), ("starts", "create")):
        await alice.create(role(title, name, [verb], ["pods"]))
        await alice.create(bound_to_role(title, name, "alice", account(name)))
    await tenancy.release(client, tenant.name, namespaces=[name])
    labels = (await client.get(NAMESPACES, name))["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "restricted" and "platformkit" not in str(labels)
    [left] = await client.list(ROLE_BINDINGS, namespace=name)
    assert (left["metadata"]["name"], [one["name"] for one in left["subjects"]]) == ("reads", [account(name)])
    assert await hard(client, tenant.name) == "4" and not await client.list(Subnamespace, namespace=tenant.name)


@pytest.mark.parametrize("pattern", ["{}--restored", "{}-restored"])
async def test_a_copy_takes_no_budget_and_keeps_nobody_in_who_was_removed(client, pattern):
    tenant = await new_tenant(client, owners=["alice", "mallory"])
    name, copy = tenant.name, pattern.format(tenant.name)
    await client.impersonate("mallory").create(binding("mine", name, "owner", "mallory", "friend"))
    saved = [await client.get(NAMESPACES, name)]
    saved += [obj for kind in (QUOTAS, ROLE_BINDINGS) for obj in await client.list(kind, namespace=name)]
    await tenancy.provision(client, changed(tenant, owners=["alice"]))
    for obj in saved:
        place = {"name": copy} if obj["kind"] == "Namespace" else {"namespace": copy}
        kept = {key: obj["metadata"].get(key) for key in ("name", "labels", "annotations")}
        obj.update(metadata=kept | place, status=None)
        await client.create({key: value for key, value in obj.items() if value is not None})
    await access_is(client, True, "mallory", copy)
    async with controller(client):
        await access_is(client, False, "mallory", copy)
        await client.wait(Tenant, name, ready)
        if "--" in copy:
            await cpu_is(client, copy, "0")
    assert await hard(client, name) == "4" and await may(client, "alice", "get", "secrets", copy)
    with pytest.raises(Forbidden, match="removed or demoted"):  # a tool that restores her binding only now
        await client.with_token(await controller_token(client)).create(binding("late", copy, "owner", "mallory"))


async def made_by_a_tool(client, tenant, short):
    metadata = {"name": f"{tenant}--{short}", "labels": {"platformkit.io/tenant": tenant}}
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    return metadata["name"]


async def test_a_namespace_that_a_tool_made_loses_the_removed_and_no_mark_from_before_a_pass_deletes_it(client):
    tenant = await new_tenant(client, owners=["alice", "gone"])
    await tenancy.provision(client, tenant := changed(tenant, owners=["alice"]))
    await tenancy.add_member(client, tenant.name, "guest", "developer", namespaces=[tenant.name])
    name = await made_by_a_tool(client, tenant.name, "argo")
    await client.create(binding("theirs", name, "developer", "gone", "friend"))
    marked = Subnamespace.new("argo", namespace=tenant.name, expires=after(hours=1))
    marked.metadata.annotations = {"platformkit.io/delete": name}
    await client.impersonate("guest").create(marked)
    await tenancy.provision(client, tenant)
    assert "deletionTimestamp" not in (await client.get(NAMESPACES, name))["metadata"]
    assert [await may(client, user, "get", "secrets", name) for user in ("gone", "friend")] == [False, True]


async def test_a_copy_of_a_closed_namespace_stays_closed(client):
    vault = unique("vault")
    tenant = await new_tenant(client, developers=["dave"], namespaces=[entry(vault, developers=[])])
    original = (await client.get(NAMESPACES, vault))["metadata"]
    metadata = {"name": f"{tenant.name}--restored", **{key: original[key] for key in ("labels", "annotations")}}
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    await tenancy.add_member(client, tenant.name, "carol", "developer")
    for user in ("dave", "carol"):
        assert not await may(client, user, "list", "pods", metadata["name"])


async def test_a_namespace_passes_only_once_it_leads_into_its_old_tenant_no_more(client):
    prod = unique("prod")
    old = await new_tenant(client, developers=[f"serviceaccount:{prod}/listed"], namespaces=[entry(prod)])
    await tenancy.add_member(client, old.name, f"serviceaccount:{prod}/ci", "developer")
    new = Tenant.new(unique("t"), owners=["bob"], namespaces=[entry(prod, adopt=True)])
    refused = changed(old, developers=[], namespaces=[{"name": "kube-system", "adopt": True}])
    assert len((await tenancy.apply(client, [refused, new])).failed) == 2 and await holder(client, prod) == old.name
    await tenancy.provision(client, changed(old, namespaces=[]))
    with pytest.raises(Refused, match="take that member out there first"):
        await tenancy.provision(client, new)
    await tenancy.provision(client, changed(old, developers=[], namespaces=[]))
    assert "breach" not in str((await tenancy.provision(client, new)).warnings)
    assert not await may(client, account(prod, "ci"), "list", "pods", old.name) and await hard(client, old.name) == "4"


async def test_a_tenant_whose_entry_is_refused_is_not_written_again_and_again(client):
    old = await new_tenant(client)
    new = await new_tenant(client)
    await client.patch(Tenant, new.name, {"spec": {"namespaces": [entry(old.name, adopt=True)]}})
    await refresh(client, [new.name])
    assert not (await refresh(client, [new.name])).changes.changed


async def test_an_increase_lands_in_the_namespace_that_it_names_and_leaves_it_again(client):
    prod = unique("prod")
    tenant = await new_tenant(client, namespaces=[entry(prod)])
    more = {"cpu": 2, "ephemeralStorage": "1Gi", "loadBalancers": 1, "namespaces": 1}
    keys = ("requests.cpu", "requests.ephemeral-storage", "requests.memory", "services.nodeports")

    async def limits():
        return [await asyncio.gather(*(hard(client, name, key) for key in keys)) for name in (prod, tenant.name)]

    before = await limits()
    spec = {"budget": more, "namespace": prod, "reason": "launch"}
    await tenancy.request_budget(client, BudgetRequest.new("more", namespace=tenant.name, spec=spec))
    [pending] = await tenancy.list_budget_requests(client, tenant.name)
    await tenancy.approve_budget(client, pending)
    assert await limits() == [["3", "6Gi", "2Gi", "10"], before[1]]
    assert await tenancy.verify(client, tenant.name)
    await tenancy.deny_budget(client, pending)
    assert await limits() == before
    with pytest.raises(Refused, match="denied since you were shown it"):
        await tenancy.approve_budget(client, pending)

    await tenancy.approve_budget(client, (await tenancy.list_budget_requests(client, tenant.name))[0])
    await tenancy.provision(client, tenant := changed(tenant, namespaces=[]))
    await client.delete(NAMESPACES, prod)
    await absent(client, NAMESPACES, prod)
    await tenancy.provision(client, tenant)
    assert await client.find(NAMESPACES, prod) is None and await hard(client, tenant.name) == "6"


async def test_a_namespace_in_audit_mode_keeps_its_slice_when_the_home_namespace_is_lost(client):
    old = await old_namespace(client)
    tenant = await new_tenant(client, namespaces=[entry(old, adopt=True, enforcement="audit")])
    await tenancy.delete(client, tenant.name)
    await tenancy.provision(client, changed(tenant, namespaces=[]))
    assert await hard(client, tenant.name) == "3"
