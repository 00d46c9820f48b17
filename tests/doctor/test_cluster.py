"""Faults that would harm every other test, so these have a control plane of their own."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from platformkit import distribution
from platformkit.certificates import issue
from platformkit.client import Client
from platformkit.doctor import diagnose
from platformkit.doctor import report as stuck
from platformkit.doctor.checks import load
from platformkit.doctor.cluster import API_SERVICES
from platformkit.errors import PlatformkitError
from platformkit.model import ConfigMap, Namespace, Service
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, CRDS, LEASES, POLICY_BINDINGS
from platformkit.sandbox import processes
from platformkit.version import __version__
from tenancy.api import names
from tenancy.guards import table
from tenancy.installation.install import ensure_installed
from tenancy.reconcile import guard_readiness
from tests.doctor.backend import about, bundle, examine, finding, registered, serve, verdicts, webhook
from tests.support.proxy import FaultProxy
from tests.support.waiting import eventually, unique


@pytest.fixture
async def client(own_sandbox):
    async with Client.connect(own_sandbox.kubeconfig) as connected:
        yield connected


async def test_a_sound_cluster_has_no_finding_and_is_measured(client):
    async def quiet():  # A busy machine can make the server slow for real.
        report = await diagnose(client, window=1, checks=["crds", "conversion", "admission", "counts", "load"])
        return not report.findings and report

    figures = (await eventually(quiet)).measurements
    assert figures["clusterRoleBindings"] == len(await client.list(CLUSTER_ROLE_BINDINGS))
    assert 10 < figures["heapMiB"] < 2000
    assert all(0 < figures[name] < 64 for name in ("cpuCores", "etcdMeanSeconds", "listP99Seconds"))


async def test_a_webhook_that_fails_closed_over_the_system_is_named(client, backend):
    outside = {
        "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]}]
    }
    everywhere = {"config": backend.config(), "objectSelector": {}}
    broad = [webhook(resource="pods", **everywhere), webhook(resource="*", namespaceSelector=outside, **everywhere)]
    narrow = [
        webhook(resource="pods", namespaceSelector=outside, **everywhere),
        webhook(resource="pods", failurePolicy="Ignore", **everywhere),
        webhook(backend.config(), "pods"),
    ]
    async with registered(client, *broad, *narrow):
        found = [each for each in (await examine(client, "admission")).findings if each.code == "webhook-too-broad"]
    assert [each.subject.split()[2] for each in found] == [hook["name"] for hook in broad]
    assert ["pods in kube-system" in found[0].cause, "over nodes:" in found[1].cause] == [True, True]


async def test_a_slow_webhook_is_told_from_slow_etcd(client, own_sandbox, backend):
    async def blamed(culprit):
        report = await examine(client, "admission", "load")
        return any(f"goes to {culprit}" in each.cause for each in report.findings) and report

    backend.delay = 1.5
    async with registered(client, hook := webhook(backend.config())):
        report = await eventually(lambda: blamed("webhooks"))
    assert hook["name"] in about(report, "API server")[0].next_step
    assert ("fault", "etcd-slow") not in verdicts(report)

    etcd = processes.running(own_sandbox.kubeconfig.parent)["etcd"]
    with FaultProxy(own_sandbox, own_sandbox.folder) as proxy:
        loop = asyncio.get_running_loop()

        async def stall_etcd():
            etcd.suspend()
            try:
                reads = asyncio.gather(*(client.get(Namespace, "default") for _ in range(10)))
                await asyncio.sleep(1.6)  # the fault itself
            finally:
                etcd.resume()
            await reads

        async def after_the_first_reading(proxy, request, seen):
            proxy.inject(before_the_second, lambda seen: seen.path == "/metrics")
            return await proxy.forward(request, seen)

        async def before_the_second(proxy, request, seen):
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(stall_etcd(), loop))
            return await proxy.forward(request, seen)

        proxy.inject(after_the_first_reading, lambda seen: seen.path == "/metrics")
        async with Client.connect(proxy.kubeconfig) as proxied:
            report = await examine(proxied, "load")
    assert [each.code for each in about(report, "etcd")] == ["etcd-slow"]
    assert "goes to etcd" in about(report, "API server")[0].cause


async def test_a_flood_that_is_turned_away_is_named(client):
    api, name = "flowcontrol.apiserver.k8s.io/v1", unique("flood")
    limited = {"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    everything = {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "clusterScope": True}
    rule = {"subjects": [{"kind": "User", "user": {"name": name}}], "resourceRules": [everything]}
    for kind, spec in (
        ("PriorityLevelConfiguration", {"type": "Limited", "limited": limited}),
        ("FlowSchema", {"priorityLevelConfiguration": {"name": name}, "matchingPrecedence": 50, "rules": [rule]}),
    ):
        await client.create({"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec})
    flooder = client.impersonate(name, ["system:authenticated"])

    async def flood():
        while True:
            with contextlib.suppress(PlatformkitError):
                await flooder.list(Namespace)

    async def throttled():
        report = await diagnose(client, checks=["load"], window=1)
        return [each for each in report.findings if each.code == "requests-throttled"]

    floods = [asyncio.create_task(flood()) for _ in range(16)]
    try:
        assert name in (await eventually(throttled))[0].cause
    finally:
        for task in floods:
            task.cancel()
        await asyncio.wait(floods)


async def test_too_many_webhooks_and_bindings_are_counted(client, backend, monkeypatch):
    monkeypatch.setattr(load, "MANY_BINDINGS", len(await client.list(CLUSTER_ROLE_BINDINGS)))
    assert verdicts(await examine(client, "counts")) == set()
    head = {"apiVersion": CLUSTER_ROLE_BINDINGS.api_version, "kind": CLUSTER_ROLE_BINDINGS.kind}
    await client.create(head | {"metadata": {"name": unique("b")}, "roleRef": {"kind": "ClusterRole", "name": "view"}})
    async with registered(client, *(webhook(backend.config()) for _ in range(51))):
        report = await examine(client, "counts")
    assert verdicts(report) == {("warning", "many-webhooks"), ("warning", "many-bindings")}


async def test_a_namespace_held_by_a_finalizer_is_named_with_its_object(client, monkeypatch):
    await client.create(Namespace.new(name := unique("held")))
    held = ConfigMap.new("precious", namespace=name)
    held.metadata.finalizers = ["example.com/hold"]
    await client.create(held)
    await client.delete(Namespace, name)
    await client.wait(Namespace, name, lambda ns: "example.com/hold" in str(ns.status), timeout=120)
    for waited, severity in ((timedelta(hours=1), "warning"), (timedelta(), "fault")):
        monkeypatch.setattr(stuck, "STUCK_AFTER", waited)
        (found,) = about(await examine(client, "namespaces"), name)
        assert (found.severity, found.code) == (severity, "namespace-stuck")
        assert "ConfigMap precious (finalizer example.com/hold)" in found.cause


async def test_a_dead_api_service_is_told_apart_by_cause_and_blamed_for_a_stuck_namespace(client, tmp_path):
    await client.create(Service.new("loopback", type="ExternalName", externalName="localhost"))
    hosts = ["loopback.default.svc"]
    async with serve(tmp_path, hosts) as sound, serve(tmp_path, hosts) as wary, serve(tmp_path, hosts, -1) as expired:
        wary.status = 401
        cases = {
            "sound": ("loopback", sound.port, sound.authority, None),
            "absent": ("absent", 443, sound.authority, "apiservice-backend"),
            "closed": ("loopback", 1, sound.authority, "apiservice-backend"),
            "wrong-ca": ("loopback", sound.port, issue("other"), "apiservice-certificate"),
            "expired": ("loopback", expired.port, expired.authority, "apiservice-certificate"),
            "wary": ("loopback", wary.port, wary.authority, "apiservice-request-header"),
        }
        try:
            for name, (service, port, authority, _) in cases.items():
                spec = {
                    "group": f"{name}.example.com",
                    "version": "v1",
                    "groupPriorityMinimum": 1,
                    "versionPriority": 1,
                }
                spec |= {
                    "service": {"namespace": "default", "name": service, "port": port},
                    "caBundle": bundle(authority),
                }
                head = {"apiVersion": API_SERVICES.api_version, "kind": API_SERVICES.kind}
                await client.create(head | {"metadata": {"name": f"v1.{name}.example.com"}, "spec": spec})
            await client.create(Namespace.new(stuck := unique("stuck")))
            await client.delete(Namespace, stuck)

            async def told_apart():
                report = await examine(client, "apiservices")
                found = {each.subject.split(".")[1]: each.code for each in report.faults}
                return found == {name: case[3] for name, case in cases.items() if case[3]}

            await eventually(told_apart)
            assert "APIService" in (await finding(client, "namespaces", stuck, "namespace-stuck")).next_step
        finally:
            for name in cases:
                await client.delete(API_SERVICES, f"v1.{name}.example.com")


async def test_our_own_install_is_checked_with_nothing_written(client, own_sandbox, tmp_path):
    absent = await examine(client, "install")
    assert (absent.findings, absent.measurements["installedVersion"]) == ([], "none")
    await ensure_installed(client)
    await guard_readiness.await_refusals(client)
    assert verdicts(await examine(client, "install")) == {("warning", "controller-down")}

    for age, expected in ((timedelta(hours=1), {("fault", "controller-down")}), (timedelta(), set())):
        renewed = f"{datetime.now(UTC) - age:%Y-%m-%dT%H:%M:%S.%fZ}"
        spec = {"holderIdentity": "a", "leaseDurationSeconds": 600, "renewTime": renewed}
        metadata = {"name": distribution.NAME, "namespace": names.SYSTEM_NAMESPACE}
        await client.apply({"apiVersion": LEASES.api_version, "kind": LEASES.kind, "metadata": metadata, "spec": spec})
        assert verdicts(await examine(client, "install")) == expected

    for version, expected in (("0.0.0", 1), ("99.0.0", 1), (__version__, 0)):
        await client.patch(
            CRDS, "tenants.platformkit.io", {"metadata": {"annotations": {names.VERSION_ANNOTATION: version}}}
        )
        assert [each.code for each in (await examine(client, "install")).findings] == ["install-version"] * expected

    guard = table.GUARDS[-1].policy_name
    await client.patch(POLICY_BINDINGS, guard, {"spec": {"validationActions": ["Audit"]}})
    assert guard in (await finding(client, "install", "guards", "guard-silent")).cause
    with FaultProxy(own_sandbox, tmp_path) as proxy:
        async with Client.connect(proxy.kubeconfig) as proxied:
            report = await examine(proxied)
    assert f"{guard} was changed" in about(report, "install")[0].cause
    assert proxy.writes == []
