"""A call through a gateway session against the same request by bare aiohttp, and 1,000 users on one pool."""

import asyncio
import json
import logging
import os
import ssl
import statistics
import tempfile
import time

import aiohttp
import psutil

import tenancy
from platformkit import Client, ConfigMap, telemetry
from platformkit.gateway import Gateway
from platformkit.sandbox import Sandbox
from tests.support.logins import service_account

CALLS, USERS, BOUND = 1000, 1000, 1.25
PATH = "/api/v1/namespaces/bench/configmaps/it"


async def ratio(title, ours, bare):
    """Calls alternate, so that whatever else the machine does falls on both alike."""
    times = {ours: [], bare: []}
    for turn in range(CALLS):
        for call in (ours, bare) if turn % 2 else (bare, ours):
            start = time.perf_counter()
            await call()
            times[call].append(time.perf_counter() - start)
    mine, theirs = (statistics.median(times[call]) * 1000 for call in (ours, bare))
    print(f"{title}: {mine:.2f} ms against {theirs:.2f} ms bare, ratio {mine / theirs:.2f} (at most {BOUND})")
    return mine / theirs


async def single_calls(gateway, http, token):
    manifest = ConfigMap.new("it", namespace="bench", data={"a": "1"}).to_manifest()
    bearer = {"Authorization": f"Bearer {token}"}

    async def write():
        async with gateway.session(token=token) as user:
            await user.apply(manifest)

    async def bare_write():
        query = {"fieldManager": "platformkit-gateway", "fieldValidation": "Strict"}
        headers = bearer | {"Content-Type": "application/apply-patch+yaml"}
        async with http.patch(PATH, params=query, data=json.dumps(manifest), headers=headers) as reply:
            await reply.json()

    async def read():
        async with gateway.session(token=token) as user:
            await user.get(ConfigMap, "it", namespace="bench")

    async def bare_read():
        async with http.get(PATH, headers=bearer) as reply:
            await reply.json()

    return [
        await ratio("new session, apply and audit line", write, bare_write),
        await ratio("new session and typed get", read, bare_read),
    ]


async def crowd(gateway, http, admin, port):
    def connections():
        return sum(1 for c in psutil.Process().net_connections() if c.raddr and c.raddr.port == port)

    async def ours(number):
        async with gateway.session(user=f"user-{number}", groups=["crowd"]) as user:
            await user.get(ConfigMap, "it", namespace="bench")

    async def bare(number):
        headers = {"Authorization": f"Bearer {admin}", "Impersonate-User": f"user-{number}"}
        async with http.get(PATH, headers=headers | {"Impersonate-Group": "crowd"}) as reply:
            await reply.json()

    before, times = connections(), {ours: [], bare: []}
    await asyncio.gather(*map(ours, range(USERS)))
    opened = connections() - before
    for call in [bare, ours] * 7:
        start = time.perf_counter()
        await asyncio.gather(*map(call, range(USERS)))
        times[call].append(time.perf_counter() - start)
    mine, theirs = (statistics.median(times[call]) for call in (ours, bare))
    print(f"{USERS} users at once: {mine:.2f} s against {theirs:.2f} s bare, ratio {mine / theirs:.2f}")
    print(f"connections opened for them: {opened}")
    return opened


async def measure(sandbox):
    async with Client.connect(sandbox.kubeconfig) as client:
        _, token = await service_account(client, name="bench")
        tenant = tenancy.Tenant.new("bench", owners=["serviceaccount:default/bench"], viewers=["group:crowd"])
        await tenancy.provision(client, tenant)
    admin = json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]
    pool = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=sandbox.kubeconfig.with_name("ca.crt")), limit=64)
    async with (
        Gateway.connect(sandbox.kubeconfig, rate=10**6) as gateway,
        aiohttp.ClientSession(sandbox.server, connector=pool, raise_for_status=True) as http,
    ):
        ratios = await single_calls(gateway, http, token)
        opened = await crowd(gateway, http, admin, int(sandbox.server.rpartition(":")[2]))
    return max(ratios) <= BOUND and opened <= 64


def main():
    telemetry.configure(log_format="json")
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder) as sandbox, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        logging.root.handlers[0].setStream(nowhere)  # audit lines are formatted and written, but not shown
        return 0 if asyncio.run(measure(sandbox)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
