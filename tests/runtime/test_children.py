import pytest

from platformkit import ConfigMap, Controller, InputError
from platformkit.model import Deployment, Namespace, NetworkPolicy, Node, Secret, Service
from tests.runtime.kinds import Fleet, Gadget, failing, idle, poke, run, settled, with_map
from tests.support.waiting import eventually, unique

RICH = [Deployment, Service, Secret, NetworkPolicy]


def deployment(name, **spec):
    container = {
        "name": "app",
        "image": "app:1",
        "env": [{"name": "EMPTY", "value": ""}],
        "args": [],
        "ports": [{"containerPort": 80}],
        "resources": {"requests": {"cpu": 0.5, "memory": "1024Mi"}},
    }
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], "hostNetwork": False}}
    return Deployment.new(name, selector={"matchLabels": {"app": name}}, template=template, **spec)


async def with_much(gadget, ctx):
    rule = {"from": [{"podSelector": {}}]} | ({"ports": [{"port": 80}]} if gadget.spec.size == 1 else {})
    await ctx.apply(deployment(gadget.name, replicas=0))
    await ctx.apply(Service.new(gadget.name, selector={"app": gadget.name}, ports=[{"port": 80}]))
    await ctx.apply(Secret.new(gadget.name, string_data={f"key{gadget.spec.size}": "张伟"}))
    await ctx.apply(NetworkPolicy.new(gadget.name, podSelector={}, ingress=[rule]))


async def test_an_object_costs_two_writes_and_no_read_and_a_restart_costs_none(client, proxied, proxy, ns):
    made = [await client.create(Gadget.new(f"g{n}", namespace=ns, size=n)) for n in range(5)]
    async with run(proxied, ns) as running:
        await idle(running, 5)
    assert len(proxy.writes) == 10
    assert not [seen.path for seen in proxy.requests if seen.method == "GET" and seen.path[-3:-1] == "/g"]
    listed = [seen for seen in proxy.requests if seen.path.endswith("/configmaps")]
    assert {seen.query["labelSelector"] for seen in listed} == {"platformkit.io/controller=gadget"}
    child = await client.get(ConfigMap, "g3", namespace=ns)
    assert child.data == {"size": "3"}
    assert [(one.uid, one.controller) for one in child.metadata.owner_references] == [(made[3].metadata.uid, True)]

    async with run(proxied, ns) as running:
        await idle(running, 5)
    assert len(proxy.writes) == 10


async def test_defaults_and_respelling_are_not_drift_but_a_dropped_field_is(client, proxied, proxy, ns):
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, with_much, owns=RICH):
        await settled(client, ns, "g")
    await client.patch(Service, "g", {"metadata": {"labels": {"another": "tool"}}}, namespace=ns)
    async with run(proxied, ns, with_much, owns=RICH) as running:
        await idle(running, 1)
        assert proxy.writes == []

        await client.patch(Gadget, "g", {"spec": {"size": 2}}, namespace=ns)
        await settled(client, ns, "g")
        assert list((await client.get(Secret, "g", namespace=ns)).data) == ["key2"]
        assert (await client.get(NetworkPolicy, "g", namespace=ns)).spec.ingress[0].ports is None

        await client.patch(Service, "g", {"spec": {"selector": {"extra": "key"}}}, namespace=ns)
        service = await client.wait(Service, "g", lambda s: s.spec.selector == {"app": "g"}, namespace=ns)
        assert service.metadata.labels["another"] == "tool"


@pytest.mark.parametrize(
    "damage",
    [
        {"data": {"size": "666"}},
        {"data": None},
        {"metadata": {"labels": None}, "data": {"size": "666"}},
        {"metadata": {"ownerReferences": None}},
        None,
    ],
    ids=["edited", "emptied", "unlabelled", "disowned", "deleted"],
)
async def test_a_damaged_child_is_put_right(client, ns, damage):
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns):
        await settled(client, ns, "g")
        await (client.patch(ConfigMap, "g", damage, namespace=ns) if damage else client.delete("cm", "g", namespace=ns))
        child = await client.wait(
            ConfigMap, "g", lambda c: c.data == {"size": "1"} and c.metadata.owner_references, namespace=ns
        )
        assert child.metadata.labels == {"platformkit.io/controller": "gadget"}


async def test_what_is_not_ours_is_not_taken_over(client, ns):
    theirs = await client.create(ConfigMap.new("g", namespace=ns, data={"precious": "yes"}))
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns):
        conditions = await failing(client, ns, "g", "NameTaken")
        assert f'ConfigMap "{ns}/g" exists and was not made by this controller' in conditions["Ready"]["message"]
        assert await client.get(ConfigMap, "g", namespace=ns) == theirs
        await client.delete(ConfigMap, "g", namespace=ns)
        assert [condition.type for condition in (await settled(client, ns, "g")).status.conditions] == ["Ready"]


async def test_one_owner_cannot_take_anothers_child(client, ns):
    async def shared(gadget, ctx):
        await ctx.apply(ConfigMap.new("shared", data={"of": gadget.name}))

    async with run(client, ns, shared):
        await client.create(Gadget.new("first", namespace=ns))
        await settled(client, ns, "first")
        await client.create(Gadget.new("second", namespace=ns))
        assert 'belongs to Gadget "first"' in (await failing(client, ns, "second", "NameTaken"))["Ready"]["message"]
    assert (await client.get(ConfigMap, "shared", namespace=ns)).data == {"of": "first"}


async def test_only_a_pass_that_succeeds_prunes(client, ns):
    async def parts(gadget, ctx):
        for part in gadget.spec.parts:
            await ctx.apply(ConfigMap.new(part))
        if gadget.spec.note:
            raise RuntimeError(gadget.spec.note)

    async def names():
        return [child.name for child in await client.list(ConfigMap, namespace=ns, labels="platformkit.io/controller")]

    await client.create(Gadget.new("g", namespace=ns, parts=["a", "b"]))
    await client.create(Gadget.new("other", namespace=ns, parts=["c"]))
    async with run(client, ns, parts):
        await settled(client, ns, "g")
        await settled(client, ns, "other")
        await client.patch(Gadget, "g", {"spec": {"parts": ["a"], "note": "broken"}}, namespace=ns)
        await failing(client, ns, "g", "Error")
        assert await names() == ["a", "b", "c"]
        await client.patch(Gadget, "g", {"spec": {"note": ""}}, namespace=ns)
        await settled(client, ns, "g")
        assert await names() == ["a", "c"]


async def test_an_object_made_again_under_its_name_is_new(client, ns):
    await client.create(Gadget.new("g", namespace=ns, size=7))
    async with run(client, ns):
        await settled(client, ns, "g")
        old = await client.get(ConfigMap, "g", namespace=ns)
        await client.delete(Gadget, "g", namespace=ns)
        again = await client.create(Gadget.new("g", namespace=ns, size=7))
        assert (await settled(client, ns, "g")).status.size == 7
    new = await client.get(ConfigMap, "g", namespace=ns)
    assert new.metadata.uid != old.metadata.uid
    assert [one.uid for one in new.metadata.owner_references] == [again.metadata.uid]


async def test_a_second_field_manager_keeps_a_field_that_the_first_lets_go(client, proxied, proxy, ns):
    async def hand_over(gadget, ctx):
        if gadget.spec.note:
            held = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "g"}, "spec": {"replicas": 0}}
            await ctx.apply(held, field_manager="handover")
        await ctx.apply(deployment("g", **{} if gadget.spec.note else {"replicas": 0}))

    await client.create(Gadget.new("g", namespace=ns))
    async with run(proxied, ns, hand_over, owns=[Deployment]) as running:
        await settled(client, ns, "g")
        await client.patch(Gadget, "g", {"spec": {"note": "autoscaled"}}, namespace=ns)
        await settled(client, ns, "g")
        assert (await client.get(Deployment, "g", namespace=ns)).spec.replicas == 0  # the default is 1
        writes = len(proxy.writes)
        await poke(client, running, ns, "g")
        assert len(proxy.writes) == writes


async def test_a_cluster_scoped_object_has_children_in_any_watched_namespace(client, ns):
    async def spread(fleet, ctx):
        await ctx.apply(ConfigMap.new("flag", namespace=ns))

    fleet = Fleet.new(unique("fleet"))
    fleet.metadata.labels = {"test": ns}
    await client.create(fleet)
    async with run(client, ns, spread, kind=Fleet, labels={"test": ns}):
        await settled(client, None, fleet.name, Fleet)
        await client.delete(ConfigMap, "flag", namespace=ns)
        await eventually(lambda: client.find(ConfigMap, "flag", namespace=ns))
    await client.delete(Fleet, fleet.name)


@pytest.mark.parametrize(
    ("child", "advice"),
    [(Secret.new("s"), "add Secret to owns="), (ConfigMap.new("c", namespace="default"), "owner's namespace")],
)
async def test_a_child_that_cannot_be_owned_is_refused_with_the_reason(client, ns, child, advice):
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, lambda gadget, ctx: ctx.apply(child)):
        assert advice in (await failing(client, ns, "g", "Error"))["Ready"]["message"]


@pytest.mark.parametrize(("kind", "owned"), [(Fleet, Namespace), (Gadget, Node)])
def test_ownership_that_would_lose_data_or_never_work_is_refused_at_definition(kind, owned):
    with pytest.raises(InputError, match="cannot own"):
        Controller(kind, with_map, owns=[owned])


async def test_a_fight_over_a_list_slows_down_and_names_the_other_side(client, ns):
    async def reconcile(gadget, ctx):
        await ctx.apply(NetworkPolicy.new("g", podSelector={}, ingress=[{"ports": [{"port": 80}]}]))

    async def fight():
        if len((await client.get(NetworkPolicy, "g", namespace=ns)).spec.ingress) == 1:
            theirs = [{"op": "add", "path": "/spec/ingress/-", "value": {}}]
            await client.patch(NetworkPolicy, "g", theirs, namespace=ns, patch_type="json", field_manager="rival")
            rounds.append(theirs)
        ready = (await client.get(Gadget, "g", namespace=ns)).status.condition("Ready")
        return ready.reason == "Contested" and ready.message

    rounds = []
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, reconcile, owns=[NetworkPolicy]):
        await settled(client, ns, "g")
        assert '"rival" keeps changing NetworkPolicy' in await eventually(fight)
        assert len(rounds) < 10
        await client.wait(NetworkPolicy, "g", lambda policy: len(policy.spec.ingress) == 1, namespace=ns)
        await settled(client, ns, "g")
