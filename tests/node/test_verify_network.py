"""`verify --network` on a real node. Its plugin enforces no policy, so nftables stands in for one that does."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import tenancy
from platformkit import Client
from platformkit.model import NetworkPolicy
from platformkit.model.metadata import label
from tenancy import Tenant
from tenancy.verification import Outcome, verify
from tenancy.verification.network import check
from tenancy.verification.network.pods import ROLE_LABEL, RUN_LABEL, Timing
from tests.node.machine import in_node
from tests.support.commands import PLATFORMKIT
from tests.support.images import BUSYBOX
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually, unique
from tests.tenancy.verification.reports import blamed, found, verified

A, B = unique("net-a"), unique("net-b")
TABLE = "inet verify-network"


@pytest.fixture(scope="module", autouse=True)
def tenants(sandbox):
    async def set_up():
        async with Client.connect(sandbox.kubeconfig) as client:
            (await tenancy.apply(client, [Tenant.new(name, owners=[f"{name}-owner"]) for name in (A, B)])).or_raise()
            await verified(client, A, B)

    asyncio.run(set_up())


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(check, "TIMING", Timing(catch_up=5, stuck=3))


async def leftovers(client):
    return [obj for kind in ("jobs", "pods", "services") for obj in await client.list(kind, labels=RUN_LABEL)]


async def running(client, count):
    """The check's pods, by namespace and role, once this many have an address."""

    async def started():
        pods = [pod for pod in await client.list("pods", labels=RUN_LABEL) if pod["status"].get("podIP")]
        return len(pods) >= count and {(pod["metadata"]["namespace"], label(pod, ROLE_LABEL)): pod for pod in pods}

    return await eventually(started, 120)


@contextlib.asynccontextmanager
async def plugin(sandbox, client, drops):
    """Like a slow plugin, it drops packets from one namespace to another only after some have crossed."""

    async def enforce():
        pods = await running(client, 4)
        for (namespace, role), pod in pods.items():
            path = f"/api/v1/namespaces/{namespace}/pods/{pod['metadata']['name']}/log"
            if role == "client":
                await eventually(lambda path=path: client.request("GET", path, accept="*/*"))
        rules = [
            f"ip saddr {sender['status']['podIP']} ip daddr {receiver['status']['podIP']} drop"
            for (source, role), sender in pods.items()
            for (target, other_role), receiver in pods.items()
            if (role, other_role) == ("client", "server") and drops(source, target)
        ]
        chain = "\n".join(["chain forward { type filter hook forward priority 0;", *rules, "}"])
        await asyncio.to_thread(in_node, sandbox, "nft", "-f", "-", input=f"table {TABLE} {{\n{chain}\n}}\n")

    task = asyncio.create_task(enforce())
    try:
        yield
        await task
    finally:
        task.cancel()
        in_node(sandbox, "nft", "-f", "-", input=f"table {TABLE}\ndelete table {TABLE}\n")


def paths(report, outcome):
    crossings = found(report, outcome, "network/pod") + found(report, outcome, "network/service")
    return sorted((f.tenants[0], f.reaches, f.check.removeprefix("network/")) for f in crossings)


def both_routes(*pairs):
    return sorted((*pair, route) for pair in pairs for route in ("pod", "service"))


async def test_packets_that_cross_are_a_breach_that_names_the_plugin(client, impatient):
    report = await verify(client, A, B, network=True, image=BUSYBOX)
    assert paths(report, Outcome.BREACHED) == both_routes((A, B), (B, A)), report.failures
    assert all("network plugin" in finding.message for finding in report.failures)
    assert (report.exit_code, report.matrix()[A][B]) == (1, "breached")
    assert ElementTree.fromstring(report.to_junit()).get("failures") == "4"
    assert await leftovers(client) == []


async def test_isolation_holds_once_a_slow_plugin_drops_the_packets(sandbox, client, cli):
    async with plugin(sandbox, client, drops=lambda source, target: source != target):
        result = await asyncio.to_thread(cli, "verify", A, B, "--network", "--image", BUSYBOX, "-o", "json")
    report = json.loads(result.stdout)
    sent = [finding for finding in report["findings"] if finding["check"].startswith("network/")]
    assert (report["networkTested"], [finding["outcome"] for finding in sent]) == (True, ["holds"] * 8)
    assert sum("only after the first had crossed" in finding["message"] for finding in sent) == 4
    assert await leftovers(client) == []


async def test_silence_from_a_server_that_nobody_reaches_is_no_pass(sandbox, client, monkeypatch):
    monkeypatch.setattr(check, "TIMING", Timing(catch_up=18))
    async with plugin(sandbox, client, drops=lambda source, target: B in (source, target)):
        report = await verify(client, A, B, network=True, image=BUSYBOX)
    assert report.exit_code == 2, report.failures
    assert {finding.namespace for finding in found(report, Outcome.UNKNOWN, "network/control")} == {B}
    assert paths(report, Outcome.UNKNOWN) == both_routes((A, B), (B, A))


async def test_what_an_owner_admits_is_no_breach_and_the_way_back_is_still_tried(sandbox, client):
    from_a = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": A}}}
    await client.create(NetworkPolicy.new("from-a", namespace=B, podSelector={}, ingress=[{"from": [from_a]}]))
    try:
        async with plugin(sandbox, client, drops=lambda source, target: (source, target) == (B, A)):
            report = await verify(client, A, B, network=True, image=BUSYBOX)
    finally:
        await client.delete(NetworkPolicy, "from-a", namespace=B)
    assert paths(report, Outcome.OPENED) == both_routes((A, B))
    assert paths(report, Outcome.HOLDS) == both_routes((B, A))
    assert blamed(report, Outcome.OPENED) == {f"NetworkPolicy/{B}/from-a"}
    assert "on the network for a sample of 1" in report.summary


async def test_a_tenant_with_no_partner_is_tried_from_the_platforms_namespace(client, impatient, monkeypatch):
    choose = check.SiteChooser.choose

    def alone(chooser, named):
        for other in chooser._cluster.observed.keys() - {A}:
            chooser._cluster.tenants.pop(other, None)
        return choose(chooser, named)

    monkeypatch.setattr(check.SiteChooser, "choose", alone)  # other tests' tenants share this cluster
    report = await verify(client, A, network=True, image=BUSYBOX)
    assert paths(report, Outcome.BREACHED) == both_routes((A, None)), report.failures
    assert all(f"from platformkit-system to {A}" in finding.message for finding in report.failures)


async def test_an_image_that_cannot_be_pulled_is_named(client, impatient):
    tenant = await new_tenant(client, allow={"alwaysPull": True})  # and this node can pull nothing
    report = await verify(client, A, tenant.name, network=True, image=BUSYBOX)
    (finding,) = report.failures
    assert (report.exit_code, finding.tenants) == (2, (tenant.name,))
    assert "Image" in finding.message
    assert "name a BusyBox image" in finding.fix
    assert not report.model_dump(mode="json")["networkTested"]
    assert await leftovers(client) == []


async def test_it_stops_when_a_service_is_deleted_as_its_address_may_be_reused(client):
    task = asyncio.create_task(verify(client, A, B, network=True, image=BUSYBOX))
    await running(client, 4)
    (service,) = await client.list("services", namespace=B, labels=RUN_LABEL)
    await client.delete("services", service["metadata"]["name"], namespace=B)
    report = await task
    assert [(f.outcome, f"Service in {B}" in f.message) for f in report.failures] == [(Outcome.UNKNOWN, True)]


async def test_ctrl_c_leaves_nothing(sandbox, client):
    command = [PLATFORMKIT, "verify", A, B, "--network", "--image", BUSYBOX]
    process = await asyncio.create_subprocess_exec(
        *command, env=os.environ | sandbox.environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    try:
        await running(client, 4)
    finally:
        process.send_signal(signal.SIGINT)
        output, _ = await process.communicate()
    assert process.returncode != 0
    assert b"Traceback" not in output
    assert await leftovers(client) == []


async def test_after_a_sigkill_the_cluster_removes_the_clients_and_then_the_rest(sandbox, client):
    program = """
from platformkit.cli.app import main
from tenancy.verification.network import check, pods
pods.Timing.life = lambda timing, role: 15 if role == "client" else 30
check.TIMING = pods.Timing(stuck=2)
main()
"""
    command = [sys.executable, "-c", program, "verify", A, B, "--network", "--image", BUSYBOX]
    process = await asyncio.create_subprocess_exec(*command, env=os.environ | sandbox.environment())
    try:
        await running(client, 4)
    finally:
        process.kill()
        await process.wait()
    roles_left = []

    async def gone():
        roles_left.append({label(obj, ROLE_LABEL) for obj in await leftovers(client)})
        return not roles_left[-1]

    await eventually(gone, 120)
    assert {"server"} in roles_left
    assert {"client"} not in roles_left
