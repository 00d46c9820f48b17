"""All faults together. Longer: pytest tests/tenancy/controllers/test_soak.py --soak-seconds 600 --soak-seed 2"""

import asyncio
import contextlib
import random
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

import tenancy
from platformkit import PlatformkitError, distribution
from platformkit.client import Client, Forbidden
from platformkit.model import Deployment, Pod, parse_quantity
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from platformkit.webservice import WebService
from rbac import Bindings
from tenancy import BudgetRequest, Membership, Subnamespace, Tenant
from tenancy.planning.observed import enforced
from tests.support import etcd
from tests.support import proxy as faults
from tests.support.commands import PLATFORMKIT
from tests.support.controller import controller_token
from tests.support.logins import kubeconfig_like
from tests.support.tenants import binding, changed, pod
from tests.support.waiting import eventually

TENANTS, CPU, NAMESPACE_BUDGET = ("red", "green", "blue"), 4, 3
CHANGES = [
    "gitops",
    "cli",
    "cli",
    "slice",
    "slice",
    "slice",
    "web",
    "web",
    "pod",
    "unpod",
    "mark",
    "lose",
    "prune",
    "drift",
    "bind",
    "bind",
    "member",
    "member",
    "request",
    "expire",
]
INCREASE = 2
AT_REST = ("Provisioned", "Waiting", "Refused")  # the last if its time had passed before it was seen
KINDS = (NAMESPACES, QUOTAS, LIMIT_RANGES, NETWORK_POLICIES, ROLE_BINDINGS)


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    return own_sandbox


def tenant(name, dice):
    members = {
        role: [f"{name}-{role}-{dice.randrange(3)}"] for role in ("developers", "viewers") if dice.random() < 0.6
    }
    budget = {"cpu": CPU, "namespaces": NAMESPACE_BUDGET, "gpus": dice.choice([{}, {"large": 1}])}
    return Tenant.new(name, owners=[f"{name}-owner", f"{name}-partner-{dice.randrange(3)}"], budget=budget, **members)


def soon(dice):
    return datetime.now(UTC) + timedelta(seconds=dice.uniform(1, 4))


async def change_something(client, proxied, dice, marked, raised):
    name, part = dice.choice(TENANTS), dice.choice("abc")
    owner, namespace = client.impersonate(f"{name}-owner"), dice.choice([name, f"{name}--{part}"])
    match dice.choice(CHANGES):
        case "gitops":
            await client.apply(tenant(name, dice), force=True, field_manager="gitops")
        case "cli":
            async with asyncio.timeout(dice.uniform(0.2, 3)):
                await tenancy.provision(proxied, tenant(name, dice))
        case "slice":
            await owner.apply(Subnamespace.new(part, namespace=name, budget={"cpu": dice.randint(1, 3)}), force=True)
        case "web":
            await owner.apply(WebService.new("web", namespace=namespace, image="web:1", replicas=dice.randint(1, 3)))
        case "pod":
            await owner.create(pod(part, namespace, cpu="1"))
        case "unpod":
            await client.delete(Pod, part, namespace=namespace)
        case "mark":
            marked.add(f"{name}--{part}")
            mark = {"metadata": {"annotations": {"platformkit.io/delete": f"{name}--{part}"}}}
            await owner.patch(Subnamespace, part, mark, namespace=name)
        case "member":
            who = dice.choice([f"{name}-guest-{part}", f"{name}-partner-{dice.randrange(3)}"])
            spec = {
                "subject": who,
                "role": dice.choice(["developer", "viewer"]),
                "expires": dice.choice([None, soon(dice)]),
            }
            await owner.apply(Membership.new(who, namespace=name, **spec), force=True)
        case "request":
            await client.delete(BudgetRequest, "more", namespace=name)
            spec = {"budget": {"cpu": INCREASE}, "reason": "load", "expires": dice.choice([None, soon(dice)])}
            await owner.create(BudgetRequest.new("more", namespace=name, **spec))
            raised.add(name)
            approval = {"status": {"approved": {"budget": spec["budget"]}}}
            await client.patch(BudgetRequest, "more", approval, namespace=name, subresource="status")
        case "expire":
            marked.add(f"{name}--{part}")
            await owner.apply(Subnamespace.new(part, namespace=name, budget={"cpu": 1}, expires=soon(dice)), force=True)
        case "lose":
            await owner.delete(Subnamespace, part, namespace=name)
        case "prune":
            await client.delete(Tenant, name)
        case "drift":
            await client.delete(ROLE_BINDINGS, "platformkit-owner", namespace=namespace)
        case "bind":
            for partner in (f"{name}-partner-{n}" for n in range(3)):
                own = binding(partner, namespace, "owner", partner)
                own["metadata"]["finalizers"] = ["example.com/hold"]
                with contextlib.suppress(Forbidden):  # only one of them is an owner now
                    await client.impersonate(partner).create(own)


async def bound_but_no_member(client):
    members = {
        found.name: {str(one) for role in found.members().values() for one in role}
        for found in await client.list(Tenant)
    }
    for one in await client.list(Membership):
        if one.status.ready and not (one.spec.expires and one.spec.expires < datetime.now(UTC)):
            members[one.namespace].add(one.spec.subject)
    return [
        f"{subject} by {held}"
        for held in await Bindings.read(client)
        if (name := (held.namespace or "").partition("--")[0]) in members
        for subject in held.subjects
        if str(subject) not in members[name]
    ]


def replay(history, marked, raised):
    """Check every state that the cluster went through. All kinds share one etcd, so their versions are in order."""
    live, bindings = {}, 0
    for event in sorted(history, key=lambda event: int(event.object["metadata"]["resourceVersion"])):
        obj, metadata = event.object, event.object["metadata"]
        namespace = metadata.get("namespace", metadata["name"])
        live[obj["kind"], namespace, metadata["name"]] = obj
        if event.type == "DELETED":
            del live[obj["kind"], namespace, metadata["name"]]
        if obj["kind"] == "Namespace" and "deletionTimestamp" in metadata:
            assert namespace in marked, f"{namespace} was lost"
        if obj["kind"] == "RoleBinding" and event.type == "ADDED":
            bindings += 1
            assert live["ResourceQuota", namespace, "platformkit"]["status"]["hard"]
            assert {
                ("LimitRange", namespace, "platformkit"),
                ("NetworkPolicy", namespace, "platformkit"),
            } <= live.keys()
        own = {key: value for key, value in live.items() if key[1].partition("--")[0] == namespace.partition("--")[0]}
        covered = {
            key[1]: max(
                parse_quantity(part.get("requests.cpu", 0))
                for part in (quota["spec"]["hard"], *quota["status"].values())
            )
            for key, quota in own.items()
            if key[::2] == ("ResourceQuota", "platformkit")
        }
        assert sum(covered.values()) <= CPU + INCREASE * (namespace.partition("--")[0] in raised), covered
        assert sum(key[0] == "Namespace" for key in own) <= NAMESPACE_BUDGET
    return bindings


async def at_rest(client):
    def current(obj):
        return obj.status.observed_generation == obj.metadata.generation

    tenants, requests = await client.list(Tenant), await client.list(Subnamespace)
    timed = [*await client.list(Membership), *await client.list(BudgetRequest)]
    services = await client.list(WebService)
    deployments = {(found.namespace, found.name) for found in await client.list(Deployment)}
    return (
        all(current(obj) and obj.status.ready for obj in tenants)
        and all(current(obj) and obj.status.condition("Ready").reason in AT_REST for obj in requests)
        and not any(obj.spec.expires and obj.status.ready for obj in timed)
        # With no kubelet a WebService never turns Ready; its Deployment is as far as it gets.
        and all(current(obj) and (obj.namespace, obj.name) in deployments for obj in services)
        and all(map(enforced, await client.list(QUOTAS)))
        and not (await tenancy.apply(client, tenants, dry_run=True)).changes.changed
    )


@pytest.mark.timeout(0)
@pytest.mark.slow
async def test_under_all_faults_at_once_nothing_is_lost_or_overspent_and_then_all_is_still(
    client, sandbox, proxy, proxied, pytestconfig, tmp_path
):
    seconds, seed = pytestconfig.getoption("--soak-seconds"), pytestconfig.getoption("--soak-seed")
    await distribution.install(client, "platformkit:test")
    kubeconfig = kubeconfig_like(
        proxy.kubeconfig, tmp_path / "controller", user={"token": await controller_token(client)}
    )
    history, synced, marked, loop = [], set(), set(), asyncio.get_running_loop()
    raised = set()

    async def record(kind):
        async for event in client.watch(kind, labels="platformkit.io/tenant,platformkit.io/managed"):
            synced.add(kind) if event.type == "SYNCED" else history.append(event)

    def start():
        with (tmp_path / "controller.log").open("a") as log:
            return subprocess.Popen([PLATFORMKIT, "controller", "--kubeconfig", kubeconfig], stderr=log)

    async def user(dice):
        while True:
            with contextlib.suppress(PlatformkitError, TimeoutError):
                await change_something(client, proxied, dice, marked, raised)
            await asyncio.sleep(dice.uniform(0, 0.2))  # paces the load; waits for nothing

    def restart_api_server():
        with sandbox.api_server_stopped():
            pass

    recorders, process = [asyncio.create_task(record(kind)) for kind in KINDS], start()
    users, dice, rounds, backup = [], random.Random(seed), [], None
    try:
        await eventually(lambda: len(synced) == len(KINDS))
        (await tenancy.apply(client, [tenant(name, dice) for name in TENANTS])).or_raise()
        users = [asyncio.create_task(user(random.Random(f"{seed}/{n}"))) for n in range(2)]
        end = loop.time() + seconds
        while rounds or loop.time() < end:
            rounds = rounds or dice.sample(
                ["429", "410", "reset", "cut", "stall", "kill", "restart", "503", "backup"], 9
            )
            match rounds.pop():
                case "kill":
                    process.kill()
                    process.wait()
                    process = start()
                case "backup":
                    backup = backup or await asyncio.to_thread(etcd.snapshot, sandbox, tmp_path / "backup")
                case "restart":
                    await asyncio.to_thread(restart_api_server)
                case "410":
                    proxy.inject(faults.status(410), when=lambda seen: seen.is_watch, times=8)
                    proxy.cut_watches()
                case "stall":
                    proxy.inject(faults.stall, when=lambda seen: seen.is_write)
                case "cut":
                    proxy.inject(faults.reset_mid_reply, when=lambda seen: seen.is_write, times=5)
                case "reset":
                    proxy.inject(faults.reset, times=5)
                case code:
                    proxy.inject(faults.status(int(code), retry_after=1), times=5)
            await asyncio.sleep(dice.uniform(1, 3))
        for task in users:
            task.cancel()
        for outcome in await asyncio.gather(*users, return_exceptions=True):
            assert isinstance(outcome, asyncio.CancelledError), outcome
        proxy.heal()
        for name in TENANTS:
            await client.apply(tenant(name, dice), force=True, field_manager="gitops")
        await eventually(lambda: at_rest(client), timeout=200)

        async def proved_with_no_write_meanwhile():
            before = len(proxy.writes)
            async with Client.connect(sandbox.kubeconfig) as auditor:
                report = await tenancy.verify(auditor, *TENANTS)
            return len(proxy.writes) == before and await at_rest(client) and [report]

        (report,) = await eventually(proved_with_no_write_meanwhile, timeout=120)
        assert report.failures == [] and await bound_but_no_member(client) == []
        assert replay(history, marked, raised) > len(TENANTS)

        # Back to the middle of the faults, under the running controller: its watches are now ahead of etcd.
        await asyncio.to_thread(etcd.restore, sandbox, backup)
        for name in TENANTS:
            alone = changed(tenant(name, dice), owners=[f"{name}-owner"])
            await client.apply(alone, force=True, field_manager="gitops")
        await eventually(lambda: at_rest(client), timeout=200)
        assert await bound_but_no_member(client) == [] and process.poll() is None
    finally:
        process.kill()
        process.wait()
        for task in (*users, *recorders):
            task.cancel()
    assert "Traceback" not in (tmp_path / "controller.log").read_text()
