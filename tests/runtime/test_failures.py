"""Every way to fail is retried, and shows in the status or an Event."""

import asyncio

import pytest
from pydantic import Field

from platformkit import Controller, CustomResource, Manager, PermanentError, Settings, Status
from platformkit.crd import register
from platformkit.model.kinds import CRDS, EVENTS
from tests.runtime.kinds import GROUP, Gadget, GadgetSpec, failing, idle, metric, run, settled
from tests.support.grants import granted, rule
from tests.support.waiting import eventually, unique


class Odd(BaseException):
    pass


async def raises(error):
    await asyncio.sleep(0)
    raise error


async def in_a_group(*errors):
    async with asyncio.TaskGroup() as group:
        for error in errors:
            group.create_task(raises(error))


async def hangs_after_a_group():
    with pytest.raises(ExceptionGroup):
        await in_a_group(OSError())
    await asyncio.Event().wait()


WAYS = {
    "group": (lambda: in_a_group(OSError("no disk")), "Error", "OSError: no disk"),
    "mixed": (lambda: in_a_group(PermanentError("never"), OSError("later")), "Error", "later"),
    "base": (lambda: raises(Odd()), "Error", "Odd"),
    "cancelled": (lambda: raises(asyncio.CancelledError()), "Error", "CancelledError"),
    "hangs": (hangs_after_a_group, "TimedOut", "no result"),
}


async def test_any_exception_is_shown_counted_and_retried(client, ns):
    broken = True

    async def reconcile(gadget, ctx):
        if broken:
            await WAYS[gadget.name][0]()

    async with run(client, ns, reconcile, timeout=0.5) as running:
        for name, (_, reason, words) in WAYS.items():
            await client.create(Gadget.new(name, namespace=ns))
            assert words in (await failing(client, ns, name, reason))["Reconciling"]["message"]
        broken = False
        for name in WAYS:
            await settled(client, ns, name)
        assert metric(running, "controller_runtime_reconcile_errors_total") >= len(WAYS)


async def test_attempts_count_failures_and_back_offs_in_a_row(client, ns):
    attempts = []

    async def reconcile(gadget, ctx):
        attempts.append(ctx.attempt)
        if len(attempts) == 1:
            raise OSError
        if len(attempts) <= 3:
            ctx.requeue(None if len(attempts) == 2 else 0)

    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, reconcile) as running:
        await idle(running, 4)
        assert attempts == [1, 2, 3, 1]
        assert metric(running, "controller_runtime_reconcile_errors_total") == 1


async def test_a_status_field_that_the_crd_lacks_is_named_until_the_crd_has_it(client, ns):
    class Old(CustomResource, group=GROUP, version="v1", kind="Relic"):
        spec: GadgetSpec
        status: Status = Field(default_factory=Status)

    class NewStatus(Status):
        colour: str | None = None

    class New(CustomResource, group=GROUP, version="v1", kind="Relic"):
        spec: GadgetSpec
        status: NewStatus = Field(default_factory=NewStatus)

    async def paint(relic, ctx):
        relic.status.colour = "red"

    await register(client, Old)
    async with Manager(Controller(New, paint)).running(client, Settings(namespaces=[ns])) as running:
        await client.create(Old.new("r", namespace=ns))
        shown = await client.wait(Old, "r", lambda relic: relic.status.condition("Reconciling"), namespace=ns)
        assert "lacks status.colour" in shown.status.condition("Ready").message
        assert [event["reason"] for event in await client.list(EVENTS, namespace=ns)] == ["OutdatedCRD"]
        assert "lacks status.colour" in (await eventually(running.problems))[0]
        await register(client, New)
        assert (await settled(client, ns, "r", New)).status.colour == "red"
        await running.ready()
    await client.delete(CRDS, str(New.resource_kind))


async def test_a_finalizer_that_cannot_be_added_is_shown(client, ns):
    async def nothing(gadget, ctx):
        pass

    user = unique("runner")
    rules = [rule(verb, "gadgets", GROUP) for verb in ("get", "list", "watch")]
    await client.create(Gadget.new("g", namespace=ns))
    async with (
        granted(client, [user], [*rules, rule("patch", "gadgets/status", GROUP)], ns),
        run(client.impersonate(user), ns, nothing, finalize=nothing, owns=[], ready_within=None),
    ):
        assert "cannot patch" in (await failing(client, ns, "g", "Forbidden"))["Ready"]["message"]
