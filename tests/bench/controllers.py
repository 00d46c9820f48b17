"""Race examples/widget.py, kopf and a bare aiohttp loop on one API server. Needs Linux, for peak memory.

    python -m tests.bench.controllers [--counts 1000 5000 10000] [--only platformkit traced kopf bare]

Each gets a namespace of Widgets and is started cold, then started again, then given 30 edits. CPU and memory are
the process's own, imports included. Requests are counted by the API server. `traced` is platformkit with every span
exported over OTLP to a loopback port.
"""

import argparse
import asyncio
import compileall
import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from aiohttp import web

from examples.widget import Widget
from platformkit import Client, ConfigMap
from platformkit.cli.output import table
from platformkit.crd import register
from platformkit.model import Namespace
from platformkit.runtime import Cache
from platformkit.sandbox import Sandbox
from tests.support.commands import ROOT
from tests.support.waiting import eventually

COMMANDS = {
    "platformkit": "examples/widget.py --log-level warning --namespace",
    "traced": "examples/widget.py --log-level warning --namespace",
    "kopf": "-m tests.bench.rivals.kopf_alone run --standalone --quiet tests/bench/rivals/with_kopf.py --namespace",
    "bare": "-m tests.bench.rivals.bare",
}
EDITS = 30
QUIET_SECONDS = 3


@dataclass
class Result:
    name: str
    count: int
    converge: float = 0
    cpu: float = 0
    memory: float = 0
    writes: int = 0
    reads: int = 0
    restart_cpu: float = 0
    restart_writes: int = 0
    requests: int = 0
    """All writes and reads: in the cold start, the restart and the edits."""
    latency: float = 0
    slow_latency: float = 0


class Judge:
    """Knows which Widgets have the right child and a current status."""

    def __init__(self, widgets, children, namespace):
        self.generations, self._moved = {}, asyncio.Event()
        self._widgets, self._children, self._namespace = widgets, children, namespace
        for cache in (widgets, children):
            cache.subscribe(lambda old, new: self._look((new or old)["metadata"]["name"]))

    def _look(self, name):
        widget, child = (cache.get(name, self._namespace) for cache in (self._widgets, self._children))
        if widget and child:
            meta, size, status = widget["metadata"], widget["spec"]["size"], widget.get("status", {})
            owned = meta["uid"] in [owner["uid"] for owner in child["metadata"].get("ownerReferences", ())]
            current = (status.get("observedGeneration"), status.get("size")) == (meta["generation"], size)
            if owned and current and child["data"] == {"size": str(size)}:
                self.generations[name] = meta["generation"]
                self._moved.set()

    async def until(self, holds, process):
        async with asyncio.timeout(1800):
            while not holds():
                if process.poll() is not None:
                    raise SystemExit(f"{' '.join(process.args)} ended with {process.returncode}")
                self._moved.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._moved.wait(), 1)


async def requests(client):
    """Writes, and reads of single objects, so far: failed ones too."""
    writes = reads = 0
    for line in (await client.request("GET", "/metrics")).decode().splitlines():
        if line.startswith("apiserver_request_total{") and re.search(
            '[{,]resource="(widgets|configmaps|events)"', line
        ):
            verb, count = re.search(r'verb="(\w+)"', line)[1], int(float(line.split()[-1]))
            writes += count * (verb not in ("GET", "LIST", "WATCH"))
            reads += count * (verb == "GET")
    return writes, reads


async def cpu_once_quiet(process):
    def spent():
        return sum(psutil.Process(process.pid).cpu_times()[:4])

    before = -1
    while (now := spent()) - before > 0.03:
        before = now
        await asyncio.sleep(QUIET_SECONDS)
    return now


@contextlib.asynccontextmanager
async def collector(name):
    """The variables that turn tracing on, for the one that is traced."""
    if name != "traced":
        yield {"OTEL_SDK_DISABLED": "true"}
        return

    async def receive(request):
        exports.append(len(await request.read()))
        return web.Response()

    exports = []
    app = web.Application(client_max_size=2**26)
    app.router.add_post("/v1/traces", receive)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{runner.addresses[0][1]}", "no_proxy": "127.0.0.1"}
    finally:
        await runner.cleanup()
    if not exports:
        raise SystemExit("the traced controller exported no span")


@contextlib.contextmanager
def started(sandbox, name, namespace, variables):
    environment = os.environ | sandbox.environment() | {"PYTHONPATH": str(ROOT)} | variables
    with subprocess.Popen([sys.executable, *COMMANDS[name].split(), namespace], cwd=ROOT, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


async def race(sandbox, client, name, count):
    result, namespace, numbers = Result(name, count), f"{name}-{count}", iter(range(1, count + 1))

    async def populate():
        for number in numbers:
            await client.create(Widget.new(f"w{number}", namespace=namespace, size=number))

    await client.create(Namespace.new(namespace))
    await asyncio.gather(*(populate() for _ in range(16)))
    await eventually(lambda: client.find(ConfigMap, "kube-root-ca.crt", namespace=namespace))
    widgets, children = (Cache(client, kind, namespace=namespace) for kind in (Widget, ConfigMap))
    judge = Judge(widgets, children, namespace)
    async with widgets.running(), children.running(), collector(name) as variables:
        before, began = await requests(client), time.perf_counter()
        with started(sandbox, name, namespace, variables) as process:
            await judge.until(lambda: len(judge.generations) == count, process)
            result.converge = time.perf_counter() - began
            result.cpu = await cpu_once_quiet(process)
            result.memory = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
        cold = await requests(client)
        result.writes, result.reads = cold[0] - before[0], cold[1] - before[1]
        with started(sandbox, name, namespace, variables) as process:
            result.restart_cpu = await cpu_once_quiet(process)
            result.restart_writes = (await requests(client))[0] - cold[0]
            delays = [await edit(client, judge, process, namespace, f"w{n % count + 1}") for n in range(EDITS)]
            await cpu_once_quiet(process)
        result.requests = sum(await requests(client)) - sum(before) - EDITS
    result.latency, result.slow_latency = statistics.median(delays), statistics.quantiles(delays, n=10)[-1]
    return result


async def edit(client, judge, process, namespace, name):
    """Milliseconds from an edit until the child and the status follow it."""
    await asyncio.sleep(0.1)
    generation, began = judge.generations[name] + 1, time.perf_counter()
    await client.patch(Widget, name, {"spec": {"size": 10**6 + generation}}, namespace=namespace)
    await judge.until(lambda: judge.generations[name] == generation, process)
    return (time.perf_counter() - began) * 1000


def report(results):
    columns = {
        "CONTROLLER": "{0.name}",
        "WIDGETS": "{0.count}",
        "CONVERGE S": "{0.converge:.1f}",
        "CPU S": "{0.cpu:.2f}",
        "PEAK MIB": "{0.memory:.0f}",
        "WRITES": "{0.writes}",
        "READS": "{0.reads}",
        "RESTART CPU S": "{0.restart_cpu:.2f}",
        "RESTART WRITES": "{0.restart_writes}",
        "ALL REQUESTS": "{0.requests}",
        "EDIT MS": "{0.latency:.1f}",
        "EDIT P90 MS": "{0.slow_latency:.1f}",
    }
    table([list(columns), *([cell.format(result) for cell in columns.values()] for result in results)])
    found = {(result.name, result.count): result for result in results}
    comparisons = {
        ("platformkit", "kopf"): ("cpu", "memory", "converge", "latency"),
        ("platformkit", "bare"): ("cpu", "memory"),
        ("traced", "platformkit"): ("requests", "cpu", "memory"),
    }
    for (name, peer), measures in comparisons.items():
        for ours in results:
            if ours.name == name and (theirs := found.get((peer, ours.count))):
                ratios = ", ".join(f"{what} {getattr(ours, what) / getattr(theirs, what):.2f}" for what in measures)
                print(f"{name} / {peer} at {ours.count}: {ratios}")


async def main(sandbox, counts, names):
    async def collector_watches():
        return re.search(rb'longrunning_requests\{.*"widgets".*\} [1-9]', await client.request("GET", "/metrics"))

    results = []
    async with Client.connect(sandbox.kubeconfig, timeout=120) as client:
        await register(client, Widget)
        # Until then the garbage collector reads each child's owner, which would count against the first to run.
        await eventually(collector_watches, 120)
        for count in counts:
            for name in names:
                results.append(await race(sandbox, client, name, count))
                print(results[-1], file=sys.stderr)
    report(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts", type=int, nargs="+", default=[1000, 5000, 10000])
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    flags = parser.parse_args()
    # pip compiled kopf. A checkout may have no bytecode, and compiling is no part of a controller's cost.
    compileall.compile_dir(ROOT / "platformkit", quiet=1)
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder) as running:
        asyncio.run(main(running, flags.counts, flags.only))
