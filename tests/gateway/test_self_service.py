"""Members, expiring namespaces and more budget through sessions, with the controller on its own account."""

from datetime import UTC, datetime, timedelta

import pytest

from platformkit.gateway import Gateway
from tenancy import BudgetRequest
from tests.gateway.test_identity import enter, failure_of
from tests.gateway.test_session import roles, until_roles
from tests.support.commands import run_cli
from tests.support.controller import controller
from tests.support.tenants import hard, new_tenant
from tests.support.waiting import eventually, unique


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    """A controller on the shared one would act on other tests' tenants."""
    run_cli("install", "--controller", "--image", "platformkit:test", env=own_sandbox.environment())
    return own_sandbox


@pytest.fixture
async def gateway(sandbox):
    async with Gateway.connect(sandbox.kubeconfig, burst=1000) as connected:
        yield connected


async def test_an_owner_lets_a_robot_in_which_makes_and_extends_an_expiring_namespace(client, gateway):
    legacy = unique("legacy")
    name = (await new_tenant(client, namespaces=[{"name": legacy, "budget": {"cpu": 1}}])).name
    owner, robot, guest = [await enter(gateway, user=user) for user in (f"{name}-owner", "robot", "guest")]
    await until_roles(owner, {name: "owner", legacy: "owner"})
    tomorrow = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)

    async def until_expires(time):
        async def announced():
            found = {each.name: each.expires for each in await robot.namespaces()}
            return found == {name: None, legacy: None, f"{name}--pr": f"{time:%Y-%m-%dT%H:%M:%SZ}"}

        await eventually(announced)

    async with controller(client):
        await owner.add_member(name, "robot", "developer")
        await owner.add_member(name, "guest", "viewer", namespaces=[legacy])
        await until_roles(robot, {name: "developer", legacy: "developer"})
        await until_roles(guest, {legacy: "viewer"})
        assert [(each.role, each.namespaces) for each in await owner.list_members(name, subject="guest")] == [
            ("viewer", [legacy])
        ]
        assert (await failure_of(robot.add_member(name, "friend", "viewer"))).status == 403
        assert (await failure_of(owner.add_member(name, "friend", "owner"))).status == 422

        assert (await failure_of(robot.create_namespace(name, "pr"))).status == 403
        await robot.create_namespace(name, "pr", {"cpu": 1}, expires=tomorrow)
        await until_expires(tomorrow)
        await robot.extend_namespace(name, "pr", tomorrow + timedelta(days=1))
        await until_expires(tomorrow + timedelta(days=1))

        await owner.remove_member("robot", tenant=name)
        await until_roles(robot, {})
        assert await roles(guest) == {legacy: "viewer"}


async def test_with_no_controller_an_owner_is_told_so_and_an_admin_needs_none(client, gateway, admin):
    name = (await new_tenant(client, budget={"cpu": 2})).name
    owner, carol = await enter(gateway, user=f"{name}-owner"), await enter(gateway, user=unique("carol"))
    waited = await failure_of(owner.add_member(name, carol.user, "viewer", timeout=0.5))
    assert waited.status == 504 and "controller" in waited.message
    await admin.add_member(name, carol.user, "viewer")
    await until_roles(carol, {name: "viewer"})

    assert (await failure_of(owner.remove_member(carol.user, tenant=None))).status == 403
    assert (await failure_of(admin.remove_member(carol.user, tenant=""))).status == 422
    only_owner = await failure_of(admin.remove_member(owner.user, tenant=name, dry_run=True))
    assert only_owner.status == 409 and "only owner" in only_owner.message
    await admin.remove_member(carol.user, tenant=None)
    await until_roles(carol, {})


async def test_an_admin_approves_only_the_request_that_they_were_shown(client, gateway, admin):
    name = (await new_tenant(client, budget={"cpu": 2})).name
    owner = await enter(gateway, user=f"{name}-owner")

    async def ask(cpu):
        await client.delete(BudgetRequest, "more", namespace=name)
        await owner.request_budget(BudgetRequest.new("more", namespace=name, budget={"cpu": cpu}, reason="launch"))
        return next(view for view in await admin.list_budget_requests() if view.tenant == name)

    earlier = await ask(1)
    shown = await ask(3)
    assert (await failure_of(admin.approve_budget(earlier))).status == 409
    assert (await failure_of(owner.approve_budget(shown))).status == 403
    await admin.approve_budget(shown)
    assert await hard(client, name) == "5"
    stored = await owner.get(BudgetRequest, "more", namespace=name)
    assert stored.status.approved.by == admin.user
    await admin.deny_budget(shown, reason="over")
    assert await hard(client, name) == "2"
    assert [view.state for view in await owner.list_budget_requests(name)] == ["Denied"]
