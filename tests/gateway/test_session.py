import contextlib

import pytest

import tenancy
from platformkit import ConfigMap, InputError, Manifest, Refused
from platformkit.client import FieldConflict, Forbidden, TooManyRequests, transport
from platformkit.gateway import Gateway
from platformkit.gateway.limits import Limits
from platformkit.model import Namespace, Pod, Secret, Service
from platformkit.model.kinds import ROLE_BINDINGS
from tenancy import Subnamespace
from tenancy.operations.provisioning import refresh
from tests.gateway.test_identity import enter, failure_of
from tests.support.proxy import reset, stall, status
from tests.support.tenants import may, new_tenant, pod
from tests.support.waiting import eventually, unique


@pytest.fixture
async def owner(gateway, red):
    async with gateway.session(token=red.token) as user:
        yield user


async def roles(user):
    return {namespace.name: namespace.role for namespace in await user.namespaces()}


async def until_roles(user, wanted):
    async def reached():
        return await roles(user) == wanted

    await eventually(reached)


async def test_each_user_sees_their_own_tenants_with_their_highest_role(gateway, red, blue):
    assert await roles(await enter(gateway, token=red.token)) == {red.name: "owner"}
    assert await roles(await enter(gateway, user=red.viewer)) == {red.name: "viewer"}
    both = await enter(gateway, user=red.viewer, groups=[red.group, blue.group])
    assert {tenant.name: tenant.role for tenant in await both.tenants()} == dict.fromkeys(
        [red.name, blue.name], "developer"
    )
    assert await roles(await enter(gateway, user=red.group, groups=[red.owner])) == {}
    assert await roles(await enter(gateway, user=f"group:{red.group}")) == {}


async def test_a_namespace_is_asked_for_shared_suspended_and_deleted(gateway, client):
    name = (await new_tenant(client, budget={"cpu": 4, "namespaces": 3, "gpus": {"large": 1}})).name
    owner, guest = await enter(gateway, user=f"{name}-owner"), await enter(gateway, user=unique("guest"))
    dev = f"{name}--dev"
    await owner.create_namespace(name, "dev", {"cpu": 1})
    await owner.create_namespace(name, "huge", {"cpu": 5})
    await refresh(client, [name])
    assert (await owner.wait(Subnamespace, "dev", namespace=name)).status.namespace == dev
    waited = await failure_of(owner.wait(Subnamespace, "huge", namespace=name, timeout=0.05))
    assert waited.status == 504 and "cpu is short by 2" in waited.message

    await until_roles(owner, {name: "owner", dev: "owner"})
    await owner.apply(pod("app", dev, cpu="250m"))

    async def charged():
        tenant = await owner.tenant(name)
        return [n.remaining.cpu for n in tenant.namespaces] == ["3", "750m"] and tenant

    tenant = await eventually(charged)
    assert (tenant.role, tenant.budget.cpu, tenant.used.cpu, tenant.remaining.cpu) == ("owner", "4", "250m", "3750m")
    assert (tenant.remaining.namespaces, tenant.remaining.gpus, tenant.used.gpus) == (1, {"large": 1}, {"large": 0})

    sharing: Manifest = {
        "apiVersion": ROLE_BINDINGS.api_version,
        "kind": ROLE_BINDINGS.kind,
        "metadata": {"name": "guest"},
        "roleRef": {"apiGroup": ROLE_BINDINGS.group, "kind": "ClusterRole", "name": "platformkit:viewer"},
        "subjects": [{"kind": "User", "name": guest.user}],
    }
    await owner.apply(sharing, namespace=dev)
    await until_roles(guest, {dev: "viewer"})
    shared = await guest.tenant(name)
    assert (shared.role, shared.budget.cpu) == (None, "1")
    await owner.delete(ROLE_BINDINGS, "guest", namespace=dev)
    await until_roles(guest, {})

    await owner.delete_namespace(name, "dev")
    await refresh(client, [name])
    gone = await client.find(Namespace, dev)
    assert gone is None or gone.metadata.deletion_timestamp
    await tenancy.suspend(client, name)
    await until_roles(owner, {name: "viewer"})


async def test_objects_are_typed_by_class_and_plain_by_name(owner, red):
    made = await owner.apply(ConfigMap.new(name := unique("it"), data={"a": "1"}), namespace=red.name)
    assert await owner.get(ConfigMap, name, namespace=red.name) == made
    assert (await owner.get("cm", name, namespace=red.name))["data"] == {"a": "1"}
    assert made in await owner.list(ConfigMap, namespace=red.name)
    assert await owner.wait(ConfigMap, name, lambda it: it.data, namespace=red.name) == made
    assert [await owner.delete("configmaps", name, namespace=red.name) for _ in range(2)] == [True, False]


async def test_a_watch_tells_each_change(owner, red):
    thing = ConfigMap.new(unique("watched"), namespace=red.name)
    thing.metadata.labels = {thing.name: ""}
    async with contextlib.aclosing(owner.watch(ConfigMap, namespace=red.name, labels=thing.name)) as events:
        assert (await anext(events)).type == "SYNCED"
        made = await owner.apply(thing)
        await owner.delete(ConfigMap, thing.name, namespace=red.name)
        told = [await anext(events), await anext(events)]
    assert [(e.type, e.name, e.object) for e in told] == [("ADDED", thing.name, made), ("DELETED", thing.name, None)]


async def test_a_watch_is_authorized_again_each_time_it_resumes(proxy, client):
    name = (await new_tenant(client)).name
    async with Gateway.connect(proxy.kubeconfig) as gateway:
        user = await enter(gateway, user=f"{name}-owner")
        async with contextlib.aclosing(user.watch(Secret, namespace=name)) as events:
            await anext(events)
            await tenancy.suspend(client, name)

            async def lost():
                return not await may(client, user.user, "watch", "secrets", name)

            await eventually(lost)
            proxy.cut_watches()
            with pytest.raises(Forbidden):
                await anext(events)


async def test_in_an_outage_the_cache_answers_and_says_that_it_may_be_stale(proxy, red):
    async with Gateway.connect(proxy.kubeconfig) as gateway:
        assert gateway.problem is None
        proxy.inject(status(503), times=None)
        proxy.cut_watches()
        await eventually(lambda: gateway.problem)
        assert await roles(await enter(gateway, user=red.owner)) == {red.name: "owner"}
        proxy.heal()
        await eventually(lambda: gateway.problem is None)


async def test_a_cluster_without_the_platform_gets_the_way_on(proxy):
    proxy.inject(status(404), lambda seen: seen.path.endswith("/tenants"), times=None)
    with pytest.raises(Refused, match="platformkit install"):
        async with Gateway.connect(proxy.kubeconfig):
            pass


async def test_may_agrees_with_what_happens(gateway, owner, red):
    viewer = await enter(gateway, user=red.viewer)
    assert await owner.may("create", Pod, namespace=red.name, subresource="exec")
    assert await viewer.may("list", "deploy", namespace=red.name)
    assert not await viewer.may("list", Secret, namespace=red.name)
    assert not await owner.may("list", Namespace, namespace=red.name)
    with pytest.raises(Forbidden):
        await viewer.list(Secret, namespace=red.name)
    with pytest.raises(InputError):
        await owner.may("list", Pod)


async def test_refusals_come_as_statuses_with_words_for_the_user(owner, red, blue):
    def config_map(**fields):
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": red.name}} | fields

    outside = Service.new("s", namespace=red.name, externalIPs=["192.0.2.1"], ports=[{"port": 80}])
    for call, code, words in (
        (owner.list(Pod, namespace=blue.name), 403, f'you may not list pods in namespace "{blue.name}"'),
        (owner.apply(pod("big", red.name, cpu="100")), 403, "exceeded quota"),
        (owner.apply(outside), 403, "externalIPs"),
        (owner.apply(config_map(dta={})), 422, "dta"),
        (owner.apply(config_map(), namespace=blue.name), 422, "remove metadata.namespace"),
        (owner.apply(config_map(metadata={"name": "a"})), 422, "is in a namespace"),
        (owner.apply(config_map(metadata="a")), 422, "metadata.name"),
        (owner.apply(config_map(kind=["a"])), 422, "kind"),
        (owner.apply([]), 422, "metadata.name"),
        (owner.get(Pod, "../../secrets", namespace=red.name), 422, "cannot name anything"),
        (owner.get(Pod, "absent", namespace=red.name), 404, "not found"),
        (owner.list("gizmos", namespace=red.name), 404, "no kind gizmos"),
        (owner.create_namespace(red.name, "dev", {"memory": "2GB"}), 422, "write 2Gi"),
    ):
        failure = await failure_of(call)
        assert failure.status == code and words in failure.message, failure
        assert "ValidatingAdmissionPolicy" not in failure.message


@pytest.mark.parametrize(("fault", "code"), [(status(500), 502), (reset, 503), (stall, 504), (status(429, 99), 429)])
async def test_an_outage_comes_as_a_status_without_the_clusters_address(proxy, red, monkeypatch, fault, code):
    monkeypatch.setattr(transport, "_ATTEMPTS", 1)
    async with Gateway.connect(proxy.kubeconfig) as gateway:
        user = await enter(gateway, token=red.token)
        user._client.timeout = 0.2 if fault is stall else 30
        proxy.inject(fault, lambda seen: "configmaps" in seen.path, times=None)
        failure = await failure_of(user.wait(ConfigMap, "any", namespace=red.name))
        assert failure.status == code
        assert "127.0.0.1" not in failure.message
        assert await roles(user) == {red.name: "owner"}


async def test_each_write_leaves_one_audit_line_with_no_secret(owner, red, blue, caplog):
    with caplog.at_level("INFO", "platformkit.gateway.audit"):
        await owner.apply(Secret.new("key", namespace=red.name, stringData={"k": "hush"}))
        await owner.list(Secret, namespace=red.name)
        await failure_of(owner.delete(Secret, "key", namespace=blue.name))
        await owner.create_namespace(red.name, "dev", dry_run=True)
    lines = [record.msg for record in caplog.records if record.name == "platformkit.gateway.audit"]
    assert [
        tuple(line[key] for key in ("user", "verb", "kind", "namespace", "dryRun", "outcome")) for line in lines
    ] == [
        (red.robot, "apply", "Secret", red.name, False, "done"),
        (red.robot, "delete", "Secret", blue.name, False, "refused"),
        (red.robot, "create", "Subnamespace", red.name, True, "done"),
    ]
    assert "hush" not in caplog.text and red.token not in caplog.text


async def test_limits_hold_over_all_of_a_users_sessions_and_spare_others(sandbox, red, blue):
    async with Gateway.connect(sandbox.kubeconfig, rate=0.001, burst=3, watches=1) as gateway:
        first, second = await enter(gateway, token=red.token), await enter(gateway, token=red.token)
        async with contextlib.aclosing(first.watch(Pod, namespace=red.name)) as events:
            await anext(events)
            assert "watches" in (await failure_of(second.wait(ConfigMap, "any", namespace=red.name))).message
        await second.wait("quota", "platformkit", bool, namespace=red.name)
        failure = await failure_of(first.apply(ConfigMap.new("late", namespace=red.name)))
        assert failure.status == 429 and 900 < int(failure.headers["Retry-After"]) <= 1000
        assert await (await enter(gateway, token=blue.token)).tenants()


def test_a_bucket_refills_at_its_rate_and_idle_users_are_forgotten():
    now = 0.0
    limits = Limits(rate=10, burst=5, watches=0, clock=lambda: now)

    def granted(user):
        for count in range(100):
            try:
                limits.spend(user)
            except TooManyRequests:
                return count
        return None

    assert granted("a") == 5
    now = 0.2
    assert granted("a") == 2
    now = 1000.0
    assert granted("b") == 5
    assert list(limits._calls.full_at) == ["b"]


async def test_an_apply_does_not_conflict_with_the_same_users_earlier_write(gateway, owner, red):
    def settings(value):
        return ConfigMap.new(name, namespace=red.name, data={"a": value})

    name = unique("mine")
    await owner.create(settings("1"))
    await owner.apply(settings("2"))
    await owner.patch(ConfigMap, name, {"data": {"a": "3"}}, namespace=red.name)
    assert (await owner.apply(settings("4"))).data == {"a": "4"}
    async with gateway.session(user=red.owner) as other:
        with pytest.raises(FieldConflict):
            await other.apply(settings("5"))
