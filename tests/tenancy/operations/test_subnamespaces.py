"""Subnamespaces with no controller: each run of the library does the work."""

import asyncio
import contextlib
import random

import pytest

import tenancy
from platformkit import ConfigMap, InputError, Refused
from platformkit.client import ApiError, Forbidden
from platformkit.model import Namespace, Pod
from tenancy import Subnamespace
from tenancy.operations.provisioning import refresh
from tests.support.tenants import budget_never_passed, changed, hard, may, new_tenant, pod, subnamespace
from tests.support.waiting import eventually


async def split(client, tenant):
    views = await tenancy.list_namespaces(client, tenant.name)
    return {view.name.partition("--")[2]: (view.state, view.budget.cpu) for view in views}


async def test_a_slice_is_granted_grows_shrinks_and_returns(client):
    tenant = await new_tenant(client, budget={"cpu": 8, "memory": "16Gi"})
    dev, owner = f"{tenant.name}--dev", client.impersonate(tenant.spec.owners[0])
    async with budget_never_passed(client, tenant.name, 8):
        await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=2))
        assert await hard(client, dev, "requests.memory") == "4Gi"
        await owner.create(pod("app", dev))
        with pytest.raises(Forbidden, match="exceeded quota"):
            await owner.create(pod("big", dev, cpu="3"))
        for cores in (5, 1):
            await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=cores))
            assert await split(owner, tenant) == {"": ("Ready", str(8 - cores)), "dev": ("Ready", str(cores))}
        await client.delete(Pod, "app", namespace=dev, grace_seconds=0)
        await tenancy.delete_namespace(client, tenant.name, "dev")
    assert await split(client, tenant) == {"": ("Ready", "8")}
    assert await client.find(Namespace, dev) is None


async def test_what_a_shrunk_slice_still_uses_is_not_given_to_another(client):
    tenant = await new_tenant(client, budget={"cpu": 4})
    async with budget_never_passed(client, tenant.name, 4):
        await tenancy.create_namespace(client, subnamespace(tenant, "a", cpu=4))
        await client.create(pod("app", f"{tenant.name}--a", cpu="3"))
        await tenancy.create_namespace(client, subnamespace(tenant, "a", cpu=1))
        with pytest.raises(Refused, match=r"cpu is short by 2 \(asked for 3, 1 free\)"):
            await tenancy.create_namespace(client, subnamespace(tenant, "b", cpu=3))
        assert await client.find(Namespace, f"{tenant.name}--b") is None
        await client.delete(Pod, "app", namespace=f"{tenant.name}--a")

        async def granted():
            await refresh(client, [tenant.name])
            return (await split(client, tenant))["b"] == ("Ready", "3")

        await eventually(granted)


@pytest.mark.parametrize(("budget", "runs"), [({"cpu": 4, "namespaces": 30}, 10), ({"cpu": 40, "namespaces": 3}, 6)])
async def test_many_subnamespaces_at_once_against_a_budget_for_two(client, budget, runs):
    tenant = await new_tenant(client, budget=budget)
    async with budget_never_passed(client, tenant.name, budget["cpu"]):
        asks = (tenancy.create_namespace(client, subnamespace(tenant, f"s{n}", cpu=2)) for n in range(runs))
        results = await asyncio.gather(*asks, return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["ChangeSet"] * 2 + ["Refused"] * (runs - 2)
    assert len(await client.list(Namespace, labels={"platformkit.io/tenant": tenant.name})) == 3


async def test_a_lost_subnamespace_leaves_its_namespace_fenced_charged_and_listed_and_takes_it_back(client):
    tenant = await new_tenant(client)
    dev = subnamespace(tenant, "dev", cpu=1)
    await tenancy.create_namespace(client, dev)
    await client.create(ConfigMap.new("data", namespace=f"{tenant.name}--dev"))
    await client.delete(Subnamespace, "dev", namespace=tenant.name)
    await tenancy.provision(client, changed(tenant, owners=["next-owner"]))
    assert await split(client, tenant) == {"": ("Ready", "3"), "dev": ("Orphaned", "1")}
    assert await may(client, "next-owner", "create", "pods", f"{tenant.name}--dev")
    await tenancy.create_namespace(client, dev)
    assert (await split(client, tenant))["dev"] == ("Ready", "1")
    await client.get(ConfigMap, "data", namespace=f"{tenant.name}--dev")


async def test_losing_the_home_namespace_loses_no_other(client):
    tenant = await new_tenant(client)
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    await client.delete(Namespace, tenant.name)
    with pytest.raises(Refused, match="being deleted"):
        await tenancy.provision(client, tenant)

    async def gone():
        return await client.find(Namespace, tenant.name) is None

    await eventually(gone)
    await tenancy.provision(client, tenant)
    assert await split(client, tenant) == {"": ("Ready", "3"), "dev": ("Orphaned", "1")}


async def test_a_lower_budget_evicts_nothing(client):
    tenant = await new_tenant(client, budget={"cpu": 4})
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=3))
    await client.create(pod("app", f"{tenant.name}--dev", cpu="3"))
    warnings = (await tenancy.provision(client, changed(tenant, budget={"cpu": 2}))).warnings
    assert "over its budget in cpu by 1" in warnings[0]
    assert await split(client, tenant) == {"": ("Ready", "0"), "dev": ("Waiting", "2")}
    assert not (await client.get(Pod, "app", namespace=f"{tenant.name}--dev")).metadata.deletion_timestamp


async def test_a_strangers_namespace_is_neither_taken_nor_deleted(client):
    tenant = await new_tenant(client)
    name = (await client.create(Namespace.new(f"{tenant.name}--dev"))).name
    with pytest.raises(Refused, match="belongs to no tenant"):
        await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    await tenancy.delete_namespace(client, tenant.name, "dev")
    stranger = (await client.get(Namespace, name)).metadata
    assert not stranger.deletion_timestamp and "platformkit.io/tenant" not in stranger.labels


async def test_only_the_exact_mark_deletes_and_a_bad_request_holds_up_no_other(client):
    tenant = await new_tenant(client)
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    marked = {"metadata": {"annotations": {"platformkit.io/delete": "true"}}, "spec": {"budget": {"memory": 5}}}
    await client.patch(Subnamespace.resource_kind, "dev", marked, namespace=tenant.name)
    await tenancy.create_namespace(client, subnamespace(tenant, "qa", cpu=1))
    assert await split(client, tenant) == {"": ("Ready", "2"), "dev": ("Refused", "1"), "qa": ("Ready", "1")}


async def test_the_api_server_bounds_the_name_of_a_tier(client):
    tenant = await new_tenant(client)
    with pytest.raises(ApiError, match="at most 63"):
        await client.create(subnamespace(tenant, "fat", gpus={"g" * 64: 1}))


def test_names_that_look_alike_give_distinct_namespaces_and_one_too_long_is_refused():
    from tenancy.api.names import namespace_name

    assert namespace_name("a", "b-c") != namespace_name("a-b", "c")
    with pytest.raises(InputError, match="at most 63"):
        Subnamespace.new("b" * 32, namespace="a" * 30)


async def test_no_mix_of_requests_pods_crashes_and_deletions_passes_the_budget(client):
    tenant = await new_tenant(client, budget={"cpu": 6, "namespaces": 4})
    actors = [random.Random(seed) for seed in range(4)]

    async def act(dice):
        name = dice.choice("abcde")
        namespace = dice.choice([tenant.name, f"{tenant.name}--{name}"])
        match dice.choice(["ask", "ask", "ask", "crash", "crash", "pod", "pod", "unpod", "mark", "lose"]):
            case "ask":
                await tenancy.apply(client, [subnamespace(tenant, name, cpu=dice.randint(0, 4))])
            case "crash":
                async with asyncio.timeout(dice.uniform(0.05, 0.6)):
                    await tenancy.apply(client, [subnamespace(tenant, name, cpu=dice.randint(0, 4))])
            case "pod":
                await client.impersonate(tenant.spec.owners[0]).create(
                    pod(name, namespace, cpu=str(dice.randint(1, 2)))
                )
            case "unpod":
                await client.delete(Pod, name, namespace=namespace)
            case "mark":
                mark = {"metadata": {"annotations": {"platformkit.io/delete": f"{tenant.name}--{name}"}}}
                await client.patch(Subnamespace, name, mark, namespace=tenant.name)
                await refresh(client, [tenant.name])
            case "lose":
                await client.delete(Subnamespace, name, namespace=tenant.name)

    async def run(dice):
        for _ in range(15):
            with contextlib.suppress(TimeoutError, ApiError):
                await act(dice)

    async with budget_never_passed(client, tenant.name, 6):
        await asyncio.gather(*map(run, actors))
        (await refresh(client, [tenant.name])).or_raise()
    namespaces = await client.list(Namespace, labels={"platformkit.io/tenant": tenant.name})
    assert 1 < len(namespaces) <= 4


async def test_a_dry_run_shows_a_deletion_and_a_create_never_carries_one_out(client):
    tenant = await new_tenant(client)
    await tenancy.create_namespace(client, dev := subnamespace(tenant, "dev", cpu=1))
    marked = dev.model_copy(deep=True)
    marked.metadata.annotations["platformkit.io/delete"] = f"{tenant.name}--dev"
    told = (await tenancy.apply(client, [marked], dry_run=True)).or_raise()
    assert f"deleted Namespace {tenant.name}--dev" in map(str, told)
    await client.apply(marked, force=True)
    with pytest.raises(Refused, match="marked for deletion"):
        await tenancy.create_namespace(client, dev)
    assert not (await client.get(Namespace, f"{tenant.name}--dev")).metadata.deletion_timestamp
    await client.delete(Subnamespace, "dev", namespace=tenant.name)
