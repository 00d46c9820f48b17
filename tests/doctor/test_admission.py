from datetime import timedelta

import pytest
from aiohttp import web

from platformkit.certificates import issue
from platformkit.crd import register
from platformkit.model import Service
from tests.crd.kinds import kind, model
from tests.doctor.backend import CLOSED_PORT, about, bundle, examine, finding, registered, serve, verdicts, webhook
from tests.support import proxy as faults

DOWN = {"url": CLOSED_PORT}


async def test_each_way_that_a_webhook_fails_is_found_with_nothing_written(client, proxy, proxied, group, tmp_path):
    await register(client, cls := kind(model(size=int), group=group))
    await client.apply(cls.new("a", size=1))
    async with serve(tmp_path) as sound, serve(tmp_path) as slow, serve(tmp_path, days=-1) as expired:
        slow.delay = 1.2
        cases = [
            (webhook(DOWN), "webhook-unreachable", "connection refused"),
            (webhook(DOWN, "pods"), "webhook-unreachable", "are refused"),
            (webhook(DOWN, "deployments", "apps"), "webhook-unreachable", "are refused"),
            (webhook(DOWN, "things", group), "webhook-unreachable", "are refused"),
            (webhook(DOWN, "things", group, "UPDATE"), "webhook-unreachable", "are refused"),
            (webhook(DOWN, failurePolicy="Ignore"), "webhook-unreachable", "go through unchecked"),
            (webhook(expired.config()), "webhook-unreachable", "renew the certificate"),
            (webhook(sound.config() | {"caBundle": bundle(issue("other"))}), "webhook-unreachable", "put the CA"),
            (webhook(slow.config(), timeoutSeconds=1), "webhook-unreachable", "hangs"),
            (webhook(slow.config()), "webhook-slow", "of the 10s"),
        ]
        good, unseen, mutating = webhook(sound.config()), webhook(DOWN, operation="DELETE"), webhook(DOWN)
        async with (
            registered(client, good, unseen, *(hook for hook, _, _ in cases)),
            registered(client, mutating, type="Mutating"),
        ):
            await finding(client, "admission", f"mutating webhook {mutating['name']}", "webhook-unreachable")
            report = await examine(proxied, "admission")
    for hook, code, words in cases:
        (found,) = about(report, hook["name"])
        assert (found.severity, found.code) == ("fault", code)
        assert words in f"{found.cause} {found.next_step}"
    assert {each.code for each in about(report, good["name"])} <= {"webhook-slow"}  # on a busy machine
    (skipped,) = [each for each in report.findings if each.code == "webhook-not-called"]
    assert unseen["name"] in skipped.cause
    assert good["name"] not in skipped.cause
    assert proxy.writes == []


async def test_a_webhook_that_no_probe_reaches_is_judged_by_its_past(client, sandbox):
    hook = webhook(DOWN, operation="DELETE", failurePolicy="Ignore")
    metadata = {"name": hook["name"], "labels": {hook["name"]: "true"}}
    async with registered(client, hook, marker := webhook(DOWN)):
        await finding(client, "admission", marker["name"], "webhook-unreachable")
        await client.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        await client.delete("configmaps", hook["name"])
        (found,) = about(await examine(client, "admission"), hook["name"])
    assert (found.severity, found.cause) == ("warning", "1 of 1 calls have failed since the API server started")


async def test_without_the_metrics_a_dead_webhook_is_still_found_and_the_rest_is_skipped(client, proxy, proxied):
    proxy.inject(faults.status(403), lambda seen: seen.path == "/metrics", times=None)
    async with registered(client, hook := webhook(DOWN)):
        await finding(proxied, "admission", hook["name"], "webhook-unreachable")
        assert ("skipped", "forbidden") in verdicts(await examine(proxied, "admission"))


@pytest.mark.parametrize("servers", ["one other", "never the same"])
async def test_a_dead_webhook_is_found_when_another_api_server_gives_the_metrics(client, proxy, proxied, servers):
    before = await client.request("GET", "/metrics", accept="text/plain")

    async def other_server(proxy, request, seen):
        started = f"process_start_time_seconds {10 * len(proxy.requests)}\n".encode()
        return web.Response(body=before if servers == "one other" else started)

    proxy.inject(other_server, lambda seen: seen.path == "/metrics", times=None)
    async with registered(client, hook := webhook(DOWN)):
        await finding(client, "admission", hook["name"], "webhook-unreachable")
        assert verdicts(await examine(proxied, "admission"), hook["name"]) == {("fault", "webhook-unreachable")}


async def test_a_bad_ca_or_service_is_found_without_a_call(client, sandbox_namespace):
    def with_ca(*days):
        authorities = [issue("ca", lifetime=timedelta(days=each)) for each in days]
        return webhook(DOWN | {"caBundle": bundle(*authorities)}, rules=[])

    def behind(name, port=443):
        service = {"namespace": sandbox_namespace, "name": name, "port": port}
        return webhook({"service": service, "caBundle": bundle(issue("ca"))}, rules=[])

    await client.create(Service.new("idle", namespace=sandbox_namespace, ports=[{"port": 443}], selector={"a": "b"}))
    cases = [
        (with_ca(-1), [("fault", "ca-expired")], "expired at"),
        (with_ca(5), [("warning", "ca-expiring")], "expires at"),
        (with_ca(-1, 300), [], ""),
        (webhook(DOWN | {"caBundle": "Cg=="}, rules=[]), [("fault", "ca-invalid")], "no PEM"),
        (behind("absent"), [("fault", "webhook-unreachable")], "does not exist"),
        (behind("idle", 9443), [("fault", "webhook-unreachable")], "no port 9443"),
        (behind("idle"), [("fault", "webhook-unreachable")], "no ready pod"),
    ]
    async with registered(client, *(hook for hook, _, _ in cases)):
        report = await examine(client, "admission")
    for hook, expected, words in cases:
        assert verdicts(report, hook["name"]) == set(expected)
        assert all(words in each.cause for each in about(report, hook["name"]))
