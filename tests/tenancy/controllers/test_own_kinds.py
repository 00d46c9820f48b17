"""`allow.kinds` gives kinds to one tenant, and follows its members, with the controller on its own account."""

import functools

import pytest

import tenancy
from platformkit.client import ApiError
from platformkit.errors import InputError
from rbac import Access, Question, Subject, review
from tenancy import Membership, Platform, Tenant
from tests.support.controller import controller, ready
from tests.support.old_namespaces import old_namespace, picture
from tests.support.tenants import hard, may, new_tenant
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import passes

KINDS = [{"group": "kafka.example.com", "resource": "topics", "count": 7}]


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


async def rights(client, namespace, *users):
    """For each user, r if they read topics, and w if they write them."""
    questions = [
        Question(Subject("User", user), Access(verb, "topics", "kafka.example.com"), namespace)
        for user in users
        for verb in ("list", "create")
    ]
    allowed = [answer.allowed for answer in await review(client, questions)]
    return ["r" * reads + "w" * writes for reads, writes in zip(allowed[::2], allowed[1::2], strict=True)]


async def become(client, namespace, **wanted):
    async def hold():
        return await rights(client, namespace, *wanted) == list(wanted.values())

    await eventually(hold)


async def test_the_kinds_follow_each_members_role_through_suspension_and_removal(client):
    neighbour = await new_tenant(client, developers=["dev"])
    tenant = Tenant.new(unique("t"), owners=["olga"], developers=["dev"], viewers=["vic"], allow={"kinds": KINDS})
    name = tenant.name
    async with controller(client):
        await client.create(tenant)
        await client.wait(Tenant, name, ready)
        await client.create(Membership.new("guest", namespace=name, subject="gus", role="developer"))
        await become(client, name, olga="rw", dev="rw", vic="r", gus="rw")
        assert await rights(client, neighbour.name, "dev") == [""]
        assert await hard(client, name, "count/topics.kafka.example.com") == "7"
        assert not (await tenancy.verify(client, name)).failures
        assert {one.role for one in await tenancy.list_members(client, name) if one.tenant == name} == {
            "owner",
            "developer",
            "viewer",
        }

        await client.patch(Tenant, name, {"spec": {"suspended": True}})
        await become(client, name, olga="r", dev="r", vic="r", gus="r")
        await client.patch(Tenant, name, {"spec": {"suspended": False, "developers": None}})
        await become(client, name, olga="rw", dev="", gus="rw")
        # Owners are bound last, and the namespace is read-only until the developer is out.
        ending = functools.partial(client.impersonate("olga").delete, Membership, "guest", namespace=name, dry_run=True)
        await eventually(lambda: passes(ending()))
        await eventually(lambda: may(client, "olga", "create", "pods", name))
        (await tenancy.remove_member(client.impersonate("olga"), "gus", tenant=name)).or_raise()
        await become(client, name, gus="")
        await client.patch(Tenant, name, {"spec": {"allow": None, "profile": "lost"}})
        await become(client, name, olga="", vic="")


async def test_an_entry_gives_them_in_one_namespace_and_a_release_takes_them_out(client):
    old = await old_namespace(client)
    before = await picture(client, old)
    tenant = await new_tenant(
        client, developers=["dev"], namespaces=[{"name": old, "adopt": True, "allow": {"kinds": KINDS}}]
    )
    await become(client, old, dev="rw")
    assert await rights(client, tenant.name, "dev") == [""]
    # A removal must work even while the Tenant cannot be provisioned.
    await client.patch(Tenant, tenant.name, {"spec": {"profile": "lost"}})
    await tenancy.remove_member(client, "dev", tenant=tenant.name)
    await become(client, old, dev="")
    await tenancy.release(client, tenant.name)
    assert (await picture(client, old), await client.list("roles", namespace=old)) == (before, [])


@pytest.mark.parametrize(
    "kind", [("", "secrets"), ("rbac.authorization.k8s.io", "roles"), ("platformkit.io", "tenants")]
)
async def test_what_the_platform_may_not_give_no_tenant_gets(client, kind):
    allow = {"kinds": [{"group": kind[0], "resource": kind[1]}]}
    with pytest.raises(InputError, match="would undo a guard"):
        Tenant.new("any", owners=["ann"], allow=allow)
    name = (await new_tenant(client)).name
    for spec in ({"allow": allow}, {"namespaces": [{"name": "other", "allow": allow}]}):
        with pytest.raises(ApiError, match="would undo a guard"):
            await client.patch(Tenant.resource_kind, name, {"spec": spec}, dry_run=True)
    with pytest.raises(ApiError, match=r"spec\.kinds"):
        await client.patch(Platform.resource_kind, "default", {"spec": {"allow": {"kinds": KINDS}}}, dry_run=True)
