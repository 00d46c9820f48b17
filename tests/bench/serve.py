"""The real `platformkit serve`: a read against the API server's own, a thousand tenants, and 200 open streams.

python -m tests.bench.serve [--calls 1000] [--tenants 1000] [--browsers 200]
"""

import argparse
import asyncio
import contextlib
import functools
import json
import ssl
import statistics
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

import tenancy
from platformkit import Client, distribution
from platformkit.api.sse import STALL_SECONDS
from platformkit.client.retries import each
from platformkit.sandbox import Sandbox
from platformkit.webservice import WebService
from tests.api.streams import unread
from tests.support.commands import ROOT
from tests.support.logins import kubeconfig_like, service_account
from tests.support.proxy import FaultProxy
from tests.support.serve import serving

BOUND = 2
SERVICES = 10
STREAMS_EACH = 10
PATH = "/namespaces/bench/webservices"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes) * 1000


async def get(http, url, token, **params):
    async with http.get(url, headers=bearer(token), params=params) as reply:
        return await reply.json()


async def reads(http, sandbox, server, tokens, calls):
    """Calls alternate, so that the machine's other work falls on both alike. Users take turns, for their limit."""
    service = [psutil.Process(server.process.pid)]
    servers = (p for p in psutil.process_iter(["name", "cmdline"]) if p.info["name"] in ("etcd", "kube-apiserver"))
    others = [psutil.Process(), *(p for p in servers if str(sandbox.folder) in " ".join(p.info["cmdline"]))]
    ratios = []
    for title, path in (("one WebService", f"{PATH}/web0"), (f"a list of {SERVICES}", PATH)):
        ours, direct = (
            f"{server.url}/api/v1{path}",
            f"{sandbox.server}/apis/{WebService.resource_kind.api_version}{path}",
        )
        times = {ours: [], direct: []}
        before = cpu(service), cpu(others)
        for turn in range(calls):
            for url in (ours, direct) if turn % 2 else (direct, ours):
                start = time.perf_counter()
                await get(http, url, tokens[turn % len(tokens)])
                times[url].append(time.perf_counter() - start)
        mine, theirs = (statistics.median(times[url]) * 1000 for url in (ours, direct))
        print(f"{title}: {mine:.2f} ms against {theirs:.2f} ms direct, ratio {mine / theirs:.2f} (at most {BOUND})")
        added, straight = (cpu(service) - before[0]) / calls, (cpu(others) - before[1]) / calls / 2
        print(f"  CPU: the service adds {added:.2f} ms to {straight:.2f} ms, ratio {1 + added / straight:.2f}")
        ratios.append(mine / theirs)
    return max(ratios) <= BOUND


async def tenant_list(http, server, proxy, admin, count):
    proxy.requests.clear()
    start = time.perf_counter()
    pages = [await get(http, f"{server.url}/api/v1/tenants", admin, limit=500)]
    while after := pages[-1]["next"]:
        pages.append(await get(http, f"{server.url}/api/v1/tenants", admin, limit=500, after=after))
    seconds = time.perf_counter() - start
    listed = sum(len(page["items"]) for page in pages)
    sent = [seen for seen in proxy.requests if seen.headers.get("Authorization") == bearer(admin)["Authorization"]]
    print(f"{listed} tenants in {len(pages)} pages: {seconds:.2f} s")
    print(f"  requests to the API server: {len(sent)} as the admin, {len(proxy.requests)} in all")
    return listed == count and len(sent) <= 2 * len(pages)


async def browsers(http, client, server, proxy, tokens, count):
    url = f"{server.url}/api/v1/namespaces/bench/changes"

    async def until(reply, text):
        await reply.content.readuntil(text.encode())
        return time.perf_counter()

    async def round_of_changes(number):
        """How long the last of the readers waits for the last of the changes."""
        waiting = [asyncio.create_task(until(reply, f'"image":"{SERVICES - 1}-{number}-')) for reply in replies]
        for n in range(SERVICES):
            image = f"{n}-{number}-".ljust(1000, "x")
            written = time.perf_counter()
            await client.patch(WebService, f"web{n}", {"spec": {"image": image}}, namespace="bench")
        return max(await asyncio.gather(*waiting)) - written

    proxy.requests.clear()
    async with contextlib.AsyncExitStack() as stack:
        opening = (http.get(url, headers=bearer(tokens[n // STREAMS_EACH])) for n in range(count))
        replies = await asyncio.gather(*map(stack.enter_async_context, opening))
        await asyncio.gather(*(until(reply, "event: synced") for reply in replies))
        watches = sum(seen.is_watch and "webservices" in seen.path for seen in proxy.requests)
        print(f"{count} streams on one namespace: {watches} watch upstream")
        alone = [await round_of_changes(number) for number in range(10)]

        stalled = stack.enter_context(unread(url, tokens[-1]))
        process = psutil.Process(server.process.pid)
        port = stalled.getsockname()[1]
        beside = []
        start = time.monotonic()
        while any(c.raddr and c.raddr.port == port for c in process.net_connections()) or not beside:
            if time.monotonic() - start > 30 * STALL_SECONDS:
                print("  the reader who stopped was not dropped")
                return False
            beside.append(await round_of_changes(10 + len(beside)))
        print(f"  one who reads nothing was dropped after {time.monotonic() - start:.0f} s, {len(beside)} rounds")
        for title, waits in (("before", alone), ("meanwhile", beside)):
            median, worst = statistics.median(waits) * 1000, max(waits) * 1000
            print(f"  a change reaches all readers, {title}: median {median:.0f} ms, worst {worst:.0f} ms")
    return watches == 1 and max(beside) < STALL_SECONDS / 2


async def prepare(client, users):
    (await distribution.install(client)).or_raise()
    accounts = await each(lambda n: service_account(client, name=f"user{n}"), range(users))
    owners = [f"serviceaccount:default/user{n}" for n in range(users)]
    await tenancy.provision(client, tenancy.Tenant.new("bench", owners=owners))
    for n in range(SERVICES):
        await client.create(WebService.new(f"web{n}", namespace="bench", image="web:1"))
    return [token for _, token in accounts]


async def add_tenant(client, number):
    """Only those of its objects that the list is made from."""
    tenant = tenancy.Tenant.new(f"t{number}", owners=[f"owner{number}"])
    await client.create(tenant)
    for obj in tenancy.render(tenant):
        if obj["kind"] in ("Namespace", "ResourceQuota") or obj["metadata"]["name"] == "platformkit-owner":
            await client.create(obj)


async def measure(sandbox, folder, options):
    sandbox.kubectl("apply", "-f", str(ROOT / "examples/portal/rbac.yaml"))
    account = {"token": sandbox.kubectl("create", "token", "portal", "-n", "portal-system").stdout.strip()}
    admin = json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]
    tls = ssl.create_default_context(cafile=sandbox.kubeconfig.with_name("ca.crt"))
    pool = aiohttp.TCPConnector(ssl=tls, limit=0)
    async with (
        Client.connect(sandbox.kubeconfig) as client,
        aiohttp.ClientSession(
            connector=pool, raise_for_status=True, timeout=aiohttp.ClientTimeout(), read_bufsize=2**20
        ) as http,
    ):
        tokens = await prepare(client, max(options.browsers // STREAMS_EACH + 2, 25))

        def serve(kubeconfig):
            return serving(sandbox, folder, kubeconfig=kubeconfig_like(kubeconfig, folder / "own", user=account))

        with serve(sandbox.kubeconfig) as server:
            passed = [await reads(http, sandbox, server, tokens, options.calls)]
        with FaultProxy(sandbox, folder) as proxy:
            with serve(proxy.kubeconfig) as server:
                passed.append(await browsers(http, client, server, proxy, tokens, options.browsers))
            await each(functools.partial(add_tenant, client), range(options.tenants - 1))
            with serve(proxy.kubeconfig) as server:
                passed.append(await tenant_list(http, server, proxy, admin, options.tenants))
    return all(passed)


def main():
    parser = argparse.ArgumentParser()
    for flag, default in (("--calls", 1000), ("--tenants", 1000), ("--browsers", 200)):
        parser.add_argument(flag, type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder) / "sandbox") as sandbox:
        return 0 if asyncio.run(measure(sandbox, Path(folder), options)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
