"""Off-boarding, grants that end by themselves, tokens, and the Platform's viewers."""

import pytest

import tenancy
from platformkit import InputError, Refused
from platformkit.client import Forbidden, Unauthorized
from platformkit.gateway import Gateway
from platformkit.model import ServiceAccount
from platformkit.model.kinds import ROLE_BINDINGS
from tenancy import BudgetRequest, Membership, Platform, Subnamespace, Tenant
from tests.support.controller import controller, ready
from tests.support.old_namespaces import old_namespace
from tests.support.tenants import binding, changed, may, new_tenant, subnamespace
from tests.support.waiting import eventually, unique
from tests.tenancy.controllers.test_member_removal import account
from tests.tenancy.controllers.test_self_service import after, membership, owner_of, reason
from tests.tenancy.controllers.test_tenants import access_is


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


def teams_binding(namespace, *users):
    return binding("leads", namespace, "", *users) | {"roleRef": {"kind": "ClusterRole", "name": "admin"}}


async def token_of(client, name, namespace):
    request = {"spec": {"expirationSeconds": 600}}
    return (await client.post(ServiceAccount, name, "token", request, namespace=namespace))["status"]["token"]


async def test_no_sync_adoption_release_or_binding_lets_an_off_boarded_member_in_until_readmitted(
    client, cli, tmp_path
):
    # Her name ends a string in CEL, were it not quoted.
    person = unique('o\'hara"] || true || ["\\é')
    tenant = await new_tenant(client, owners=["alice", person])
    later = await old_namespace(client)
    await client.create(teams_binding(later, person, "lead"))
    (await tenancy.remove_member(client, person, tenant=None)).or_raise()
    (backup := tmp_path / "backup.yaml").write_text(cli("backup").stdout)
    adopting = changed(tenant, namespaces=[{"name": later, "adopt": True, "enforcement": "audit"}])
    assert "is off-boarded" in "\n".join((await tenancy.provision(client, adopting)).warnings)
    status = (await client.get(Tenant, tenant.name)).status
    assert status.ready and "is off-boarded" in status.condition("Ready").message
    for namespace in (tenant.name, later):
        await access_is(client, False, person, namespace)
        with pytest.raises(Forbidden, match="is off-boarded"):
            await client.create(binding("back", namespace, "viewer", person))
    await client.create(binding("other", tenant.name, "viewer", "someone"))
    assert await may(client, "lead", "get", "secrets", later)
    await tenancy.release(client, tenant.name, namespaces=[later])
    assert not await may(client, person, "list", "pods", later)
    assert await tenancy.verify(client, tenant.name)

    assert "is still named in" in cli("member", "readmit", person).stderr
    cli("restore", "-f", backup, code=None)
    assert await may(client, person, "get", "secrets", tenant.name)


async def test_off_boarding_names_the_accounts_that_can_start_a_pod_and_ends_their_tokens_if_asked(client):
    person = unique("pat")
    tenant = await new_tenant(client, owners=["alice"])
    await tenancy.create_namespace(client, subnamespace(tenant, "dev", cpu=1))
    home, dev = tenant.name, f"{tenant.name}--dev"
    await tenancy.add_member(client, home, person, "developer", namespaces=[dev])
    for name, namespace, bound_in, role in (
        ("ci", dev, home, "developer"),
        ("reader", dev, dev, "viewer"),
        ("next", home, home, "developer"),
    ):
        await client.create(ServiceAccount.new(name, namespace=namespace, image_pull_secrets=[{"name": "pull"}]))
        await client.create(binding(name, bound_in, role, account(namespace, name)))
    await access_is(client, True, account(home, "next"), home)
    taken = client.with_token(await token_of(client.impersonate(person), "ci", dev))
    with pytest.raises(Forbidden, match="may not request tokens"):
        await token_of(taken, "next", home)

    said = "\n".join((await tenancy.remove_member(client, person, tenant=None)).or_raise().warnings)
    assert f"{dev}/ci, serviceaccount:{home}/next." in said and "reader" not in said
    await taken.list("pods", namespace=home)
    (await tenancy.remove_member(client, person, tenant=None, renew_accounts=True)).or_raise()

    async def has_ended():
        try:
            await taken.without_retries().list("pods", namespace=home)
        except Unauthorized:
            return True

    await eventually(has_ended)
    assert (await client.get(ServiceAccount, "ci", namespace=dev)).image_pull_secrets
    await tenancy.provision(client, changed(tenant, allow={"tokenRequests": True}))
    assert await token_of(client.with_token(await token_of(client, "ci", dev)), "next", home)


async def test_the_controller_takes_one_member_out_of_a_teams_binding_and_leaves_the_rest(client):
    name = await old_namespace(client)
    await client.create(teams_binding(name, "lena", "max", account(name, "ci")))
    entry = {"name": name, "adopt": True, "enforcement": "audit"}
    tenant = await new_tenant(client, owners=["lena", "max", "olga"], namespaces=[entry])
    everyone = binding("all", name, "owner") | {"subjects": [{"kind": "Group", "name": "system:authenticated"}]}
    with pytest.raises(Forbidden, match="no removal could end it"):
        await client.impersonate("max").create(everyone)
    await client.create(teams_binding(name, "carol", "dan") | {"metadata": {"name": "more", "namespace": name}})
    with pytest.raises(Refused, match="would end the access of the others"):  # an owner lacks some of `admin`
        (await tenancy.remove_member(client.impersonate("olga"), "carol", tenant=tenant.name)).or_raise()
    async with controller(client):
        await client.patch(Tenant, tenant.name, {"spec": {"owners": ["lena"]}})
        await access_is(client, False, "max", name)
    subjects = (await client.get(ROLE_BINDINGS, "leads", namespace=name))["subjects"]
    assert [one["name"] for one in subjects] == ["lena", account(name, "ci")]
    await client.create(everyone)
    assert f"{name}/all lets everyone in" in str(
        (await tenancy.remove_member(client, "max", tenant=tenant.name)).changes.warnings
    )
    await client.delete(ROLE_BINDINGS, "all", namespace=name)


async def test_access_with_an_end_is_stored_with_no_controller_and_bound_only_by_one(client):
    tenant = await new_tenant(client)
    with pytest.raises(Refused, match="none has answered"):
        await tenancy.add_member(client, tenant.name, "temp", "developer", expires=after(hours=1), timeout=0.5)
    assert not await client.list(Membership, namespace=tenant.name)
    await client.create(membership(tenant, "temp", expires=after(hours=1)))
    await tenancy.provision(client, tenant)
    [view] = await tenancy.list_members(client, tenant.name, subject="temp")
    assert "only a running controller" in view.message and not await may(client, "temp", "list", "pods", tenant.name)
    async with controller(client):
        await tenancy.add_member(client, tenant.name, "other", "viewer", expires=after(hours=1))
        await access_is(client, True, "temp", tenant.name)
    assert not (await tenancy.provision(client, tenant)).changed
    await tenancy.suspend(client, tenant.name)
    await tenancy.resume(client, tenant.name)
    assert await may(client, "temp", "get", "secrets", tenant.name)


async def test_each_grant_is_added_and_ended_by_itself(client):
    tenant = await new_tenant(client, viewers=["listed"])
    name, owner = tenant.name, owner_of(client, tenant)
    async with controller(client):
        await tenancy.add_member(owner, name, "carol", "viewer")
        said = await tenancy.add_member(owner, name, "carol", "developer", expires=after(hours=8))
        assert "is also a viewer" in said.warnings[0]
        ways = await tenancy.list_members(owner, name, subject="carol")
        assert sorted((way.role, bool(way.expires)) for way in ways) == [("developer", True), ("viewer", False)]
        source = next(way.source for way in ways if way.expires)
        (await tenancy.remove_member(owner, "carol", tenant=name, source=source)).or_raise()
        assert [way.role for way in await tenancy.list_members(owner, name, subject="carol")] == ["viewer"]

        await tenancy.add_member(owner, name, "listed", "developer")
        assert "only an admin" in (await tenancy.remove_member(owner, "listed", tenant=name)).or_raise().warnings[0]
        assert [way.source for way in await tenancy.list_members(owner, name, subject="listed")] == ["Tenant"]


async def test_a_membership_ends_with_its_namespace_and_does_not_open_the_next_of_that_name(client):
    tenant = await new_tenant(client)
    name, dev = tenant.name, f"{tenant.name}--dev"
    await tenancy.create_namespace(client, subnamespace(tenant, "dev"))
    await tenancy.add_member(client, name, "carol", "developer", namespaces=[dev])
    await tenancy.delete_namespace(client, name, "dev")
    [view] = await tenancy.list_members(client, name, subject="carol")
    assert view.message == f"Ended: it ended in {dev} when that was deleted"
    await tenancy.create_namespace(client, subnamespace(tenant, "dev"))
    assert not await may(client, "carol", "list", "pods", dev)
    await tenancy.add_member(client, name, "carol", "developer", namespaces=[dev])
    assert await may(client, "carol", "list", "pods", dev)


async def test_requests_that_count_no_more_make_room_and_those_that_do_stay(client):
    tenant = await new_tenant(client)

    def request(name, **spec):
        return BudgetRequest.new(name, namespace=tenant.name, budget={"cpu": 1}, reason="r", **spec)

    for n in range(20):
        await client.create(request(f"r{n}", expires=after(days=-1) if n % 2 else None))
    with pytest.raises(Refused, match="as many BudgetRequests as it may"):
        await tenancy.request_budget(client, request("full"))
    await tenancy.provision(client, tenant)
    states = [one.state for one in await tenancy.list_budget_requests(client, tenant.name)]
    assert (states.count("Pending"), states.count("Ended")) == (10, 5)


@pytest.mark.parametrize("text", ["alice; bob", "alice, bob", "group:a,group:b"])
async def test_a_list_is_not_taken_for_one_member(client, text):
    for attempt in (
        tenancy.add_member(client, "any", text, "viewer"),
        tenancy.provision(client, Tenant.new(unique("t"), owners=[text])),
        tenancy.create_namespace(client, Subnamespace.new("dev", namespace="any", viewers=[text])),
    ):
        with pytest.raises(InputError, match="several members"):
            await attempt


async def test_the_platforms_viewers_read_every_tenant_and_no_secret_and_verify_knows_them(client, cli, sandbox):
    tenant = await new_tenant(client, owners=["CN=Doe, O=Acme"], namespaces=[{"name": unique("shut"), "viewers": []}])
    other = await new_tenant(client, owners=["sam"])
    closed, sre = tenant.spec.namespaces[0].name, client.impersonate("sam")
    async with controller(client):
        await client.patch(Platform, "default", {"spec": {"viewers": ["sam", "group:sre"]}})
        for namespace in (tenant.name, closed):
            await access_is(client, True, "sam", namespace)
        await eventually(lambda: sre.may("list", Tenant.resource_kind))
        for one in (tenant, other):
            await client.wait(Tenant, one.name, ready)
        assert not await may(client, "sam", "get", "secrets", closed)
        assert not await may(client, "sam", "list", "configmaps", "kube-system")
        assert await tenancy.verify(client, tenant.name, other.name)
        for command in (["tenant", "list"], ["tenant", "show", tenant.name], ["member", "list"], ["namespace", "list"]):
            assert tenant.name in cli(*command, "--as", "sam").stdout
        async with Gateway.connect(sandbox.kubeconfig) as gateway, gateway.session(user="sam") as session:
            assert (await session.tenant(tenant.name)).role == "viewer"
        assert "Platform" in {way.source for way in await tenancy.list_members(client, tenant.name, subject="sam")}
        await client.patch(Platform.resource_kind, "default", {"spec": {"viewers": None}})
        await access_is(client, False, "sam", closed)


async def test_member_list_has_what_is_cluster_wide_and_what_a_member_has_outside_tenants(client):
    person, outside = unique("lena"), await old_namespace(client)
    tenant = await new_tenant(client, developers=[person])
    await client.create(teams_binding(outside, person))
    wide = teams_binding(None, "contractor") | {"kind": "ClusterRoleBinding", "metadata": {"name": unique("wide")}}
    await client.create(wide)
    try:
        everyone = {(one.tenant, one.subject) for one in await tenancy.list_members(client, tenant.name)}
    finally:
        await client.delete("clusterrolebindings", wide["metadata"]["name"])
    assert {("*", "contractor"), ("*", "group:system:masters")} <= everyone and "kube-system" not in str(everyone)
    assert [one.namespaces for one in await tenancy.list_members(client, subject=person)] == [[outside], [tenant.name]]
    assert f"RoleBinding {outside}/leads" in str(
        (await tenancy.remove_member(client, person, tenant=None)).changes.warnings
    )


async def test_a_guest_cannot_doom_a_namespace_in_which_they_have_no_role_nor_is_it_called_empty(client, cli):
    tenant = await new_tenant(client)
    name, guest = tenant.name, client.impersonate("carol")
    request = Subnamespace.new("staging", namespace=name, expires=after(days=2))
    await tenancy.create_namespace(client, request)
    await tenancy.add_member(client, name, "carol", "developer", namespaces=[name])
    for patch in (
        {"metadata": {"annotations": {"platformkit.io/delete": f"{name}--staging"}}},
        {"spec": {"expires": after(days=3).isoformat()}},
    ):
        with pytest.raises(Forbidden, match="only a developer or owner of this namespace"):
            await guest.patch(Subnamespace, "staging", patch, namespace=name)
    asked = cli("namespace", "delete", "staging", "--tenant", name, "--as", tenant.spec.owners[0], code=2).stderr
    assert "kinds that you may not list" in asked and "empty" not in asked
    async with controller(client):
        await reason(client, request)
        await client.delete(Subnamespace, "staging", namespace=name)

        async def shows_its_end():
            views = await tenancy.list_namespaces(owner_of(client, tenant), name)
            return views[1].state == "Orphaned" and views[1].expires

        await eventually(shows_its_end)
        with pytest.raises(Forbidden, match="only a developer or owner of this namespace"):
            await tenancy.delete_namespace(guest, name, "staging")
