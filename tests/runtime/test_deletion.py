import pytest

from platformkit import ConfigMap, Controller, Manager
from platformkit.model import Deployment
from platformkit.runtime.children import APPLIED
from tests.runtime.kinds import Gadget, idle, poke, run, settled, with_map
from tests.runtime.test_children import deployment
from tests.support.proxy import status
from tests.support.waiting import eventually

THEIRS = "example.com/theirs"


async def create(client, ns, **metadata):
    await client.create(
        Gadget.new("g", namespace=ns).to_manifest() | {"metadata": {"name": "g", "namespace": ns, **metadata}}
    )


async def finalizers(client, ns):
    gadget = await client.find(Gadget, "g", namespace=ns)
    return gadget.metadata.finalizers if gadget else None


def recording(calls):
    async def finalize(gadget, ctx):
        calls.append(gadget.spec.size)

    return finalize


@pytest.mark.parametrize("restart", [False, True])
async def test_an_object_that_left_the_selector_is_cleaned_up_when_it_is_deleted(client, ns, restart):
    calls = []

    async def leave_and_delete():
        await client.patch(Gadget, "g", {"metadata": {"labels": None}}, namespace=ns)
        assert calls == []
        await client.delete(Gadget, "g", namespace=ns)

    async def gone():
        return await finalizers(client, ns) is None

    await create(client, ns, labels={"ours": "yes"})
    async with run(client, ns, labels="ours", finalize=recording(calls)):
        await settled(client, ns, "g")
        if not restart:
            await leave_and_delete()
            await eventually(gone)
    if restart:
        await leave_and_delete()
        async with run(client, ns, labels="ours", finalize=recording(calls)):
            await eventually(gone)
    assert set(calls) == {1}


async def test_a_transform_that_drops_finalizers_costs_nobody_theirs(client, ns):
    def trim(gadget):
        gadget["metadata"].pop("finalizers", None)
        return gadget

    async def released():
        return await finalizers(client, ns) == [THEIRS]

    await create(client, ns, finalizers=[THEIRS])
    async with run(client, ns, transform=trim, finalize=recording([])):
        await settled(client, ns, "g")
        assert await finalizers(client, ns) == [THEIRS, "platformkit.io/gadget"]
        await client.delete(Gadget, "g", namespace=ns)
        await eventually(released)
    await client.patch(Gadget, "g", {"metadata": {"finalizers": None}}, namespace=ns)


async def test_an_object_that_anothers_finalizer_holds_can_still_be_reconciled(client, ns):
    async def reconcile(gadget, ctx):
        gadget.status.size = 7 if gadget.metadata.deletion_timestamp else 1

    await create(client, ns, finalizers=[THEIRS])
    await client.delete(Gadget, "g", namespace=ns)
    async with run(client, ns, reconcile, reconcile_deleting=True):
        assert (await settled(client, ns, "g")).status.size == 7
    await client.patch(Gadget, "g", {"metadata": {"finalizers": None}}, namespace=ns)


async def test_an_older_child_comes_to_block_its_owners_deletion_with_no_new_generation(client, ns):
    async def reconcile(gadget, ctx):
        await ctx.apply(deployment("g", replicas=0))

    await create(client, ns)
    async with run(client, ns, reconcile, owns=[Deployment]):
        await settled(client, ns, "g")
    older = [{"op": "remove", "path": "/metadata/ownerReferences/0/blockOwnerDeletion"}]
    await client.wait(Deployment, "g", lambda live: live.status and live.status.observed_generation, namespace=ns)
    before = await client.patch(Deployment, "g", older, namespace=ns, patch_type="json")
    async with run(client, ns, reconcile, owns=[Deployment]):
        after = await client.wait(
            Deployment, "g", lambda live: live.metadata.owner_references[0].block_owner_deletion, namespace=ns
        )
    assert after.metadata.generation == before.metadata.generation
    assert after.metadata.annotations[APPLIED] == before.metadata.annotations[APPLIED]


def test_an_owner_asks_for_the_right_to_block_deletion():
    rules = Manager(Controller(Gadget, with_map, owns=[ConfigMap])).rules()[None]
    assert [rule["verbs"] for rule in rules if rule["resources"] == ["gadgets/finalizers"]] == [["update"]]


async def test_without_that_right_a_child_is_still_made_and_then_left_alone(client, proxied, proxy, ns):
    refusal = "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on"
    proxy.inject(status(403, message=refusal), lambda seen: seen.is_write and "configmaps" in seen.path)
    await create(client, ns)
    async with run(proxied, ns) as running:
        await settled(client, ns, "g")
        await idle(running, 1)
        await poke(client, running, ns, "g")
    assert not (await client.get(ConfigMap, "g", namespace=ns)).metadata.owner_references[0].block_owner_deletion
