import asyncio

from pydantic import Field

from platformkit import (
    ConfigMap,
    Controller,
    CustomResource,
    Index,
    Key,
    Manager,
    PermanentError,
    RetryError,
    Settings,
    Watch,
)
from platformkit.model import Node
from platformkit.model.kinds import EVENTS
from tests.runtime.kinds import (
    GROUP,
    Fleet,
    Gadget,
    GadgetSpec,
    GadgetStatus,
    failing,
    idle,
    metric,
    passes,
    poke,
    run,
    settled,
    with_map,
)
from tests.support.waiting import eventually, unique


async def test_a_status_built_afresh_on_every_pass_is_written_once(client, proxied, proxy, ns):
    async def rebuild(gadget, ctx):
        gadget.status = GadgetStatus(size=4)
        gadget.status.set_condition("Painted", True, "Blue")
        gadget.status.conditions[0].last_transition_time = f"2030-01-01T00:00:{next(seconds):02}Z"
        ctx.requeue(0.01)

    seconds = (n % 60 for n in range(10**9))
    await client.create(Gadget.new("g", namespace=ns))
    async with run(proxied, ns, rebuild) as running:
        await eventually(lambda: passes(running) >= 10)
    assert len(proxy.writes) == 1
    assert [c.type for c in (await settled(client, ns, "g")).status.conditions] == ["Painted", "Ready"]


async def test_a_forged_status_is_put_right(client, ns):
    await client.create(Gadget.new("g", namespace=ns, size=3))
    async with run(client, ns):
        await settled(client, ns, "g")
        forged = {"size": 9, "observedGeneration": 99, "conditions": [{"type": "Stalled", "status": "True"}]}
        await client.patch(Gadget, "g", {"status": forged}, namespace=ns, subresource="status")
        status = (await settled(client, ns, "g")).status
    assert (status.size, [condition.type for condition in status.conditions]) == (3, ["Ready"])


async def test_a_forged_status_that_does_not_fit_the_class_is_put_right(client, ns):
    class Bounded(GadgetStatus):
        size: int = Field(0, le=10)

    class Strict(CustomResource, group=GROUP, version="v1", kind="Gadget"):
        spec: GadgetSpec
        status: Bounded = Field(default_factory=Bounded)

    await client.create(Gadget.new("g", namespace=ns))
    await client.patch(Gadget, "g", {"status": {"size": 11}}, namespace=ns, subresource="status")
    async with run(client, ns, lambda *_: asyncio.sleep(0), kind=Strict):
        assert (await settled(client, ns, "g")).status.size == 0


async def test_conditions_that_a_reconcile_sets_stand_for_as_long_as_it_sets_them(client, ns):
    async def own(gadget, ctx):
        if gadget.spec.note == "rolling":
            gadget.status.set_condition("Reconciling", True, "Rolling", "1 of 3")
        elif gadget.spec.note == "unready":
            gadget.status.set_condition("Ready", False, "NoPods")

    await client.create(Gadget.new("g", namespace=ns, note="rolling"))
    async with run(client, ns, own) as running:
        await failing(client, ns, "g", "Rolling")
        await poke(client, running, ns, "g")
        assert (await failing(client, ns, "g", "Rolling")).keys() == {"Ready", "Reconciling"}
        await client.patch(Gadget, "g", {"spec": {"note": "unready"}}, namespace=ns)
        assert (await failing(client, ns, "g", "NoPods")).keys() == {"Ready"}
        await client.patch(Gadget, "g", {"spec": {"note": ""}}, namespace=ns)
        await settled(client, ns, "g")


async def test_a_status_write_that_meets_an_edit_is_retried_and_the_edit_is_seen(client, proxied, proxy, ns):
    async def edited_meanwhile(gadget, ctx):
        if gadget.spec.size == 1:
            await client.patch(Gadget, "g", {"spec": {"size": 2}}, namespace=ns)
        gadget.status.size = gadget.spec.size

    await client.create(Gadget.new("g", namespace=ns))
    async with run(proxied, ns, edited_meanwhile):
        assert (await settled(client, ns, "g")).status.size == 2
    assert [seen.status for seen in proxy.writes] == [409, 200, 200]


async def test_no_change_of_fifty_writers_is_lost(client, ns):
    async def count(gadget, ctx):
        gadget.status.size = len(gadget.spec.parts)

    client.timeout = 120
    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, count):
        await asyncio.gather(
            *(client.update(Gadget, "g", lambda g, n=n: g.spec.parts.append(f"p{n}"), namespace=ns) for n in range(50))
        )
        gadget = await settled(client, ns, "g")
    assert (len(set(gadget.spec.parts)), gadget.status.size) == (50, 50)


async def test_a_reconcile_that_hangs_or_always_raises_shows_in_status_and_stops_no_other(client, ns):
    tries, loop = [], asyncio.get_running_loop()

    async def moody(gadget, ctx):
        if gadget.name == "hangs":
            await asyncio.Event().wait()
        if gadget.name == "raises":
            tries.append(loop.time())
            raise ValueError(f"try {len(tries)}")  # a new status each time, whose own event must not cut the wait

    for name in ("hangs", "raises", "fine"):
        await client.create(Gadget.new(name, namespace=ns))
    async with run(client, ns, moody, timeout=0.5) as running:
        await settled(client, ns, "fine")
        assert (await failing(client, ns, "hangs", "TimedOut"))["Reconciling"]["status"] == "True"
        assert "ValueError: try" in (await failing(client, ns, "raises", "Error"))["Ready"]["message"]
        await eventually(lambda: len(tries) >= 5 and metric(running, "controller_runtime_reconcile_timeouts_total"))
    assert tries[4] - tries[3] >= 0.6


async def test_a_permanent_error_waits_for_a_change_and_a_passing_one_does_not(client, ns):
    seen = []

    async def picky(gadget, ctx):
        seen.append(gadget.name)
        if gadget.spec.note:
            raise PermanentError("no notes", reason="BadNote")
        if gadget.name == "soon" and seen.count("soon") < 4:
            raise RetryError("not yet", after=0.2)

    await client.create(Gadget.new("never", namespace=ns, note="x"))
    await client.create(Gadget.new("soon", namespace=ns))
    async with run(client, ns, picky):
        await settled(client, ns, "soon")
        assert (await failing(client, ns, "never", "BadNote")).keys() == {"Ready", "Stalled"}
        assert seen.count("never") == 1
        await client.patch(Gadget, "never", {"spec": {"note": ""}}, namespace=ns)
        await settled(client, ns, "never")


async def test_an_object_that_does_not_fit_is_reported_and_one_of_a_mebibyte_works(client, ns):
    class Small(GadgetSpec):
        size: int = Field(1, le=10)

    class Strict(CustomResource, group=GROUP, version="v1", kind="Gadget"):
        spec: Small
        status: GadgetStatus = Field(default_factory=GadgetStatus)

    await client.create(Gadget.new("odd", namespace=ns, size=11))
    async with run(client, ns, kind=Strict):
        await client.create(Gadget.new("big", namespace=ns, note="é" * 2**19))
        await settled(client, ns, "big")
        assert "spec.size" in (await failing(client, ns, "odd", "Unreadable"))["Stalled"]["message"]
        [event] = await eventually(lambda: client.list(EVENTS, namespace=ns))
    assert (event["type"], event["involvedObject"]["name"]) == ("Warning", "odd")


async def test_an_object_deleted_while_the_controller_is_down_is_cleaned_up_on_return(client, ns):
    cleaned = []

    async def finalize(gadget, ctx):
        cleaned.append(gadget.name)
        if len(cleaned) == 1:
            raise RetryError("the outside world is busy")

    gadget = Gadget.new("g", namespace=ns)
    gadget.metadata.finalizers = ["example.com/theirs"]
    await client.create(gadget)
    async with run(client, ns, finalize=finalize):
        assert (await settled(client, ns, "g")).metadata.finalizers == ["example.com/theirs", "platformkit.io/gadget"]
    await client.delete(Gadget, "g", namespace=ns)
    async with run(client, ns, finalize=finalize):
        await client.wait(Gadget, "g", lambda g: g.metadata.finalizers == ["example.com/theirs"], namespace=ns)
    assert cleaned == ["g", "g"]
    await client.patch(Gadget, "g", {"metadata": {"finalizers": None}}, namespace=ns)


async def test_events_are_merged_and_rationed(client, proxied, proxy, ns):
    async def chatty(gadget, ctx):
        for n in range(30):
            ctx.event("Same", "again")
            ctx.event("Different", str(n))

    await client.create(Gadget.new("g", namespace=ns))
    async with run(proxied, ns, chatty) as running:
        await idle(running, 1)
        await poke(client, running, ns, "g")
    assert sorted(event["reason"] for event in await client.list(EVENTS, namespace=ns)) == ["Different"] * 9 + ["Same"]
    assert len([seen for seen in proxy.writes if "/events" in seen.path]) == 10


async def test_a_mapped_watch_wakes_who_depends_on_it_also_on_deletion(client, ns):
    users = Index(Gadget, lambda gadget: gadget["spec"]["parts"])

    async def total(gadget, ctx):
        gadget.status.size = sum(len(part.data) for name in gadget.spec.parts if (part := ctx.get(ConfigMap, name)))

    def to(config, cached):
        return [gadget.name for gadget in cached.lookup(users, config["metadata"]["name"])]

    await client.create(Gadget.new("g", namespace=ns, parts=["a"]))
    async with run(client, ns, total, owns=[], watches=[Watch(ConfigMap, to)]):
        await settled(client, ns, "g")
        await client.create(ConfigMap.new("a", namespace=ns, data={"x": "", "y": ""}))
        await client.wait(Gadget, "g", lambda g: g.status.size == 2, namespace=ns)
        await client.delete(ConfigMap, "a", namespace=ns)
        await client.wait(Gadget, "g", lambda g: g.status.size == 0, namespace=ns)


async def test_gone_runs_for_leftovers_at_start_and_after_deletion_but_never_for_a_living_object(client, ns):
    gone, (lost, unselected, living) = [], [unique("fleet") for _ in range(3)]

    async def note(key, ctx):
        gone.append((key, [found.name for found in ctx.list(ConfigMap, labels={"fleet": key.name})]))

    for name in (lost, unselected, living):
        await client.create(ConfigMap(metadata={"name": name, "namespace": ns, "labels": {"fleet": name}}))
    await client.create(Fleet.new(unselected))
    await client.create(Fleet(metadata={"name": living, "labels": {"test": ns}}, spec={}))
    watch = Watch(ConfigMap, lambda config, _: [config["metadata"]["labels"]["fleet"]], labels="fleet")
    options = {"kind": Fleet, "owns": [], "watches": [watch], "gone": note, "labels": {"test": ns}}
    async with run(client, ns, lambda fleet, ctx: asyncio.sleep(0), **options) as running:
        await idle(running, 3)
        assert gone == [(Key(lost), [lost])]
        assert (await client.get(Fleet, living)).metadata.finalizers == []
        await client.delete(Fleet, living)
        await eventually(lambda: gone[1:] == [(Key(living), [living])])
    await client.delete(Fleet, unselected)


async def test_a_built_in_kind_is_reconciled_with_no_write(client, proxied, proxy, ns):
    seen, name = [], unique("node")

    async def look(node, ctx):
        seen.append(node.name)

    await client.create(Node(metadata={"name": name, "labels": {"test": name}}, spec={"unschedulable": True}))
    try:
        async with run(proxied, ns, look, kind=Node, owns=[], labels={"test": name}) as running:
            await idle(running, 1)
    finally:
        await client.delete(Node, name)
    assert (set(seen), proxy.writes) == ({name}, [])


async def test_controllers_share_a_cache_and_see_each_others_writes(client, proxied, proxy, ns):
    sizes = []

    async def observe(gadget, ctx):
        sizes.append(gadget.status.size)

    manager = Manager(
        Controller(Gadget, with_map, owns=[ConfigMap]), Controller(Gadget, observe, name="observer", status=False)
    )
    async with manager.running(proxied, Settings(namespaces=[ns])):
        await client.create(Gadget.new("g", namespace=ns, size=5))
        await eventually(lambda: 5 in sizes)
    assert len([seen for seen in proxy.requests if seen.path.endswith("/gadgets") and not seen.is_watch]) == 1
