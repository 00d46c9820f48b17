"""The limits that docs/api.md states."""

import asyncio
import contextlib
import json

from platformkit.api.problems import LARGEST_BODY
from platformkit.client import TooManyRequests
from platformkit.gateway import logins
from platformkit.gateway.limits import Limits
from tests.api.conftest import ok, problem
from tests.api.streams import reading
from tests.support.logins import service_account
from tests.support.waiting import eventually


async def test_a_body_is_json_of_at_most_one_mebibyte(as_, world):
    dave = as_("dave")
    path = f"/namespaces/{world.red}/webservices?dryRun=true"
    body = json.dumps({"name": "a", "spec": {"image": "a"}}).encode()
    headers = {"Content-Type": "application/json"}

    async def in_chunks():
        for _ in range(17):
            yield b" " * 65536

    ok(await dave.post(path, content=body.ljust(LARGEST_BODY), headers=headers))
    for content in (body.ljust(LARGEST_BODY + 1), in_chunks()):
        assert "1 MiB" in problem(await dave.post(path, content=content, headers=headers), 413)["detail"]
    problem(await as_(None).post(path, content=in_chunks(), headers=headers), 401)
    problem(await dave.post(path, content=body, headers={"Content-Type": "text/plain"}), 415)
    for content in (b"", b"{", b"\xff", b"[" * 10000, b'{"name": "\\ud800"}'):
        problem(await dave.post(path, content=content, headers=headers), 422)
    reply = await dave.patch(path)
    assert problem(reply, 405) and reply.headers["allow"] == "GET, POST"


async def test_a_user_has_twenty_streams_and_gets_a_place_back_by_closing_one(as_):
    vera = as_("vera")
    async with contextlib.AsyncExitStack() as stack:
        readers = [await stack.enter_async_context(reading(vera, "/changes")) for _ in range(20)]
        reply = await vera.get("/changes")
        assert "close one" in problem(reply, 429)["detail"] and reply.headers["retry-after"]
        ok(await vera.get("/tenants"))
        await readers[0].reply.aclose()

        async def opens():
            async with vera.stream("GET", "/changes") as reply:
                return reply.is_success

        await eventually(opens)


def tenant_of(namespace):
    return namespace.partition("--")[0]


def taken(stack, hold, users):
    """How many of these users get a place."""
    count = 0
    for user in users:
        with contextlib.suppress(TooManyRequests):
            stack.enter_context(hold(user, tenant_of))
            count += 1
    return count


def accounts(tenant):
    return [f"system:serviceaccount:{tenant}--{number % 5}:bot-{number}" for number in range(50)]


def test_a_tenants_service_accounts_leave_streams_to_other_tenants_and_half_of_all_to_people():
    limits = Limits(rate=1, burst=1, watches=20, streams=32)
    with contextlib.ExitStack() as stack:
        assert [taken(stack, limits.streaming, accounts(tenant)) for tenant in "abcdef"] == [8, 4, 2, 1, 1, 0]
        assert taken(stack, limits.streaming, map(str, range(50))) == 16
        stack.enter_context(limits.watching("admin"))  # a full service still takes writes
        assert taken(stack, limits.reporting, ["admin"] * 5) == 2
    assert not limits._open


def test_more_service_accounts_or_namespaces_get_a_tenant_no_more_checks():
    limits = Limits(rate=1, burst=1, watches=20)
    with contextlib.ExitStack() as stack:
        assert [taken(stack, limits.reporting, accounts(tenant)) for tenant in "abcde"] == [2, 2, 1, 1, 0]
        assert taken(stack, limits.reporting, ["person"]) == 1


async def test_failed_logins_stop_reaching_the_cluster_and_log_nobody_out(as_, service, client, monkeypatch):
    gateway = service.app.state.gateway
    monkeypatch.setattr(gateway._logins._failed, "_failures", logins.Buckets(1e-6, logins.BURST))
    olga = as_("olga", "127.0.0.2")
    ok(await olga.get("/tenants"))
    service.proxy.requests.clear()
    guesser = as_(None, "127.0.0.2")
    guesses = (guesser.get("/tenants", headers={"Authorization": f"Bearer wrong{n}"}) for n in range(60))
    statuses = [reply.status_code for reply in await asyncio.gather(*guesses)]
    sent = [seen for seen in service.proxy.requests if "wrong" in seen.headers.get("Authorization", "")]
    assert set(statuses) == {401, 429}
    assert 20 <= statuses.count(401) == len(sent) < 20 + logins.AT_ONCE

    gateway._logins._known.clear()  # as after ten seconds
    ok(await olga.get("/tenants"))
    _, new = await service_account(client)
    assert "failed logins" in problem(await as_(new, "127.0.0.2").get("/tenants"), 429)["detail"]
    ok(await as_(new).get("/tenants"))


def test_the_addresses_of_one_ipv6_host_count_as_one():
    network = logins._network
    assert network("2001:db8::1") == network("2001:db8::2") != network("2001:db8:0:1::1")
    assert network("::ffff:192.0.2.1") == network("192.0.2.1") != network("::ffff:192.0.2.2")
