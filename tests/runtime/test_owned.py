import asyncio
import secrets

import pytest
from kubernetes_asyncio.client import V1ConfigMap, V1ObjectMeta

from platformkit import ConfigMap, Controller, Manager, Owned
from platformkit.model import PersistentVolumeClaim, Secret
from tests.runtime.kinds import Gadget, failing, poke, run, settled, with_map
from tests.support.waiting import eventually


async def edit(client, ns, **spec):
    await client.patch(Gadget, "g", {"spec": spec}, namespace=ns)


def frozen(gadget):
    child = ConfigMap.new("g", data={gadget.spec.note or "size": str(gadget.spec.size)})
    return child.to_manifest() | {"immutable": True}


async def with_frozen(gadget, ctx):
    await ctx.apply(frozen(gadget))


async def test_a_kept_child_outlives_the_pass_that_made_it_and_other_kinds_are_still_pruned(client, ns):
    async def parts(gadget, ctx):
        for part in gadget.spec.parts:
            await ctx.apply(ConfigMap.new(part))
            await ctx.apply(Secret.new(part))

    made = await client.create(Gadget.new("g", namespace=ns, parts=["a"]))
    async with run(client, ns, parts, owns=[Owned(ConfigMap, keep=True), Owned(Secret, keep=False)]):
        await settled(client, ns, "g")
        await edit(client, ns, parts=["b"])
        await settled(client, ns, "g")
    kept = await client.get(ConfigMap, "a", namespace=ns)
    assert [one.uid for one in kept.metadata.owner_references] == [made.metadata.uid]
    assert [secret.name for secret in await client.list(Secret, namespace=ns)] == ["b"]


def test_the_right_to_delete_is_asked_for_only_where_a_child_may_be_deleted():
    def may_delete(**options):
        rules = Manager(Controller(Gadget, with_map, owns=[Owned(ConfigMap, **options)])).rules()[None]
        return "delete" in next(rule["verbs"] for rule in rules if rule["resources"] == ["configmaps"])

    assert [may_delete(), may_delete(keep=True), may_delete(keep=True, recreate=True)] == [True, False, True]


async def test_of_owners_that_race_to_adopt_an_object_one_gets_it_with_its_data(client, ns):
    async def shared(gadget, ctx):
        await ctx.apply(Secret.new("login", string_data={"user": gadget.name}))

    async def reasons():
        gadgets = await client.list(Gadget, namespace=ns)
        found = {gadget.name: ready.reason for gadget in gadgets if (ready := gadget.status.condition("Ready"))}
        return sorted(found.values()) == ["NameTaken"] * 3 + ["Reconciled"] and found

    before = await client.create(Secret.new("login", namespace=ns, string_data={"password": "precious"}))
    await asyncio.gather(*(client.create(Gadget.new(name, namespace=ns)) for name in "abcd"))
    async with run(client, ns, shared, owns=[Owned(Secret, adopt=True)]):
        found = await eventually(reasons)
    after = await client.get(Secret, "login", namespace=ns)
    assert (after.metadata.uid, after.data["password"]) == (before.metadata.uid, before.data["password"])
    assert [found[one.name] for one in after.metadata.owner_references] == ["Reconciled"]
    assert "user" in after.data


async def test_an_immutable_child_is_made_anew_only_if_asked_and_never_for_one_that_cannot_be_made(client, ns):
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, with_frozen):
        await settled(client, ns, "g")
        first = await client.get(ConfigMap, "g", namespace=ns)
        await edit(client, ns, size=2)
        assert "immutable" in (await failing(client, ns, "g", "Invalid"))["Ready"]["message"]
    async with run(client, ns, with_frozen, owns=[Owned(ConfigMap, recreate=True)]):
        await settled(client, ns, "g")
        second = await client.get(ConfigMap, "g", namespace=ns)
        assert second.data == {"size": "2"} and second.metadata.uid != first.metadata.uid

        await edit(client, ns, note="not a key")
        assert "not a key" in (await failing(client, ns, "g", "Invalid"))["Ready"]["message"]
        assert await client.get(ConfigMap, "g", namespace=ns) == second

        await client.patch(ConfigMap, "g", {"metadata": {"finalizers": ["example.com/hold"]}}, namespace=ns)
        await edit(client, ns, note="", size=3)
        await failing(client, ns, "g", "Replacing")
        await client.patch(ConfigMap, "g", {"metadata": {"finalizers": None}}, namespace=ns)
        await settled(client, ns, "g")
        assert (await client.get(ConfigMap, "g", namespace=ns)).data == {"size": "3"}


async def test_a_repair_never_deletes_the_child(client, ns):
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, owns=[Owned(ConfigMap, recreate=True)]) as running:
        await settled(client, ns, "g")
        edited = await client.patch(ConfigMap, "g", {"data": {"size": "9"}, "immutable": True}, namespace=ns)
        await failing(client, ns, "g", "Invalid")
        await poke(client, running, ns, "g")
    assert await client.get(ConfigMap, "g", namespace=ns) == edited


async def test_a_child_that_another_operator_made_for_the_same_owner_is_taken_in_as_it_is(client, ns):
    made = await client.create(Gadget.new("g", namespace=ns))
    owner = {"apiVersion": made.api_version, "kind": "Gadget", "name": "g", "uid": made.metadata.uid}
    for name in ("g", "spare"):
        metadata = {"name": name, "namespace": ns, "ownerReferences": [owner | {"controller": True}]}
        await client.create(ConfigMap(metadata=metadata, data={"size": "0", "old": "yes"}))
    async with run(client, ns):
        await settled(client, ns, "g")
    assert (await client.get(ConfigMap, "g", namespace=ns)).data == {"size": "1", "old": "yes"}
    assert await client.find(ConfigMap, "spare", namespace=ns)


def claim(name):
    return PersistentVolumeClaim.new(name, accessModes=["ReadWriteOnce"], resources={"requests": {"storage": "1Gi"}})


def password(name):
    return Secret.new(name, string_data={"password": secrets.token_hex()})


async def names_of(client, ns, kind):
    found = await client.list(kind, namespace=ns, labels="platformkit.io/controller")
    return [one.name for one in found if not one.metadata.deletion_timestamp]


async def test_a_claim_or_secret_is_not_deleted_because_a_pass_did_not_mention_it(client, ns):
    async def parts(gadget, ctx):
        for part in gadget.spec.parts:
            for child in (claim(part), Secret.new(part), ConfigMap.new(part)):
                await ctx.apply(child)

    kinds = [PersistentVolumeClaim, Secret, ConfigMap]
    await client.create(Gadget.new("g", namespace=ns, parts=["a"]))
    async with run(client, ns, parts, owns=kinds):
        await settled(client, ns, "g")
        await edit(client, ns, parts=[])
        await settled(client, ns, "g")
    assert [await names_of(client, ns, kind) for kind in kinds] == [["a"], ["a"], []]


@pytest.mark.parametrize(("calls", "left"), [([False], ["g"]), ([True, False], ["g"]), ([True], [])])
async def test_a_pass_that_requeues_deletes_no_child_unless_it_says_so(client, ns, calls, left):
    async def waiting(gadget, ctx):
        if not gadget.spec.note:
            return await with_map(gadget, ctx)
        for prune in calls:
            ctx.requeue(600, prune=prune)
        return None

    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, waiting):
        await settled(client, ns, "g")
        await edit(client, ns, note="wait")
        await settled(client, ns, "g")
    assert await names_of(client, ns, ConfigMap) == left


async def if_absent(gadget, ctx):
    old = ctx.get(Secret, "g")
    await ctx.apply(Secret.new("g", data=old.data) if old else password("g"))


async def made_once(gadget, ctx):
    await ctx.apply(password("g"), once=True)


@pytest.mark.parametrize("reconcile", [if_absent, made_once])
async def test_a_generated_password_outlasts_adoption_and_the_loss_of_its_label(client, ns, reconcile):
    before = await client.create(Secret.new("g", namespace=ns, string_data={"password": "precious"}))
    made = await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, reconcile, owns=[Owned(Secret, adopt=True)]) as running:
        await settled(client, ns, "g")
        await client.patch(Secret, "g", {"metadata": {"labels": None}}, namespace=ns)
        await client.wait(Secret, "g", lambda found: found.metadata.labels, namespace=ns)
        await poke(client, running, ns, "g")
    after = await client.get(Secret, "g", namespace=ns)
    assert (after.data, [one.uid for one in after.metadata.owner_references]) == (before.data, [made.metadata.uid])


async def test_children_that_outlive_their_owner_go_to_the_next_of_its_name_and_to_no_other(client, ns):
    async def database(gadget, ctx):
        await ctx.apply(claim("data"))
        await ctx.apply(password("login"), once=True)
        await ctx.apply(ConfigMap.new("settings"))

    async def lasting():
        found = [
            await client.get(kind, name, namespace=ns) for kind, name in zip(kinds, ("data", "login"), strict=True)
        ]
        return [(one.metadata.uid, one.metadata.deletion_timestamp) for one in found], found[1].data

    kinds = [PersistentVolumeClaim, Secret]
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, database, owns=[*kinds, ConfigMap]):  # made before the author asked
        await settled(client, ns, "g")
    before = await lasting()
    owns = [*(Owned(kind, outlive=True, adopt=True) for kind in kinds), ConfigMap]
    async with run(client, ns, database, owns=owns) as running:
        await poke(client, running, ns, "g")
        for kind in kinds:
            assert not any(one.metadata.owner_references for one in await client.list(kind, namespace=ns))
        await client.delete(Gadget, "g", namespace=ns)
        await client.create(Gadget.new("other", namespace=ns))
        assert "belongs to Gadget" in (await failing(client, ns, "other", "NameTaken"))["Ready"]["message"]
        await client.create(Gadget.new("g", namespace=ns))
        await settled(client, ns, "g")
        assert await lasting() == before

        await client.delete(Secret, "login", namespace=ns)  # it still wakes its owner
        await eventually(lambda: client.find(Secret, "login", namespace=ns))


async def test_a_child_may_be_a_model_of_kubernetes_asyncio(client, proxied, proxy, ns):
    seen = []

    async def parts(gadget, ctx):
        for part in gadget.spec.parts:
            child = V1ConfigMap(metadata=V1ObjectMeta(name=part), data={"size": str(gadget.spec.size)})
            seen.append(await ctx.apply(child))
        seen.extend(ctx.list(V1ConfigMap))

    await client.create(Gadget.new("g", namespace=ns, parts=["a", "b"]))
    async with run(proxied, ns, parts, owns=[V1ConfigMap]):
        await settled(client, ns, "g")
        await edit(client, ns, parts=["b"])
        await settled(client, ns, "g")
    assert seen and all(isinstance(child, V1ConfigMap) for child in seen)
    assert not await client.find(ConfigMap, "a", namespace=ns) and await client.find(ConfigMap, "b", namespace=ns)
    assert sum(write.path.endswith("/configmaps/b") for write in proxy.writes) == 1
