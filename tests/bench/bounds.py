"""What one greedy tenant costs the controller, and its neighbour. Needs Linux, for peak memory.

    python -m tests.bench.bounds [--objects 360] [--namespaces 10]

The tenant's owner stores objects of about 1.4 MB: Subnamespaces, WebServices, children that she inflates, objects
that she only labels as children, pods and RoleBindings. `platformkit controller` runs on its own account. Changes are
timed once she is done, and again after a restart. Quotas admit more than etcd's 2 GB, so the default is what fits
there, with the children and revisions that follow. It exits with 1 if a limit is passed.
"""

import argparse
import asyncio
import collections
import concurrent.futures
import contextlib
import itertools
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

from platformkit import Client
from platformkit.cli.output import table
from platformkit.errors import PlatformkitError
from platformkit.model import Deployment, Namespace, NetworkPolicy, Service
from platformkit.runtime.children import LABEL
from platformkit.sandbox import Sandbox
from platformkit.sandbox.sandbox import _free_ports
from platformkit.webservice import WebService
from platformkit.webservice.api import SERVICE_LABEL
from tenancy import Subnamespace, Tenant, provision
from tenancy.api.names import SYSTEM_NAMESPACE
from tests.support.commands import PLATFORMKIT, run_cli
from tests.support.tenants import binding, may, pod
from tests.support.waiting import eventually

MOST_MIB = 400
MOST_SECONDS = 5
PATIENCE = 600
PHASES = ("filled", "restarted")

ROCKET = "\N{ROCKET}"  # one such character makes Python hold a whole string at four bytes each
STRANGER = {"apiVersion": "absent.example.com/v1", "kind": "Absent", "uid": "1", "name": ROCKET + "n" * 1_250_000}
# The API server takes very long over many more keys than these, so an owner's name makes up the size.
METADATA = (
    {"labels": {f"l{n}": "v" * 63 for n in range(1000)}, "ownerReferences": [STRANGER]},
    {"finalizers": [f"example.com/{n:060}" for n in range(500)], "ownerReferences": [STRANGER]},
    {"annotations": {"a": ROCKET + "a" * 200_000}, "ownerReferences": [STRANGER]},
)
SPECS = (
    {"env": {f"K{n}": ROCKET + "v" * 2500 for n in range(500)}},
    {"podOverrides": {"spec": {"unknown": [{}] * 450_000}}},
    {"podOverrides": {"spec": {"containers": [{"name": "app", "env": [{"name": f"K{n}"} for n in range(1000)]}]}}},
)


def padded(obj, padding, **labels):
    manifest = obj if isinstance(obj, dict) else obj.to_manifest()
    manifest["metadata"] |= padding | {"labels": padding.get("labels", {}) | labels}
    return manifest


def service(name, namespace, **spec):
    return WebService.new(name, namespace=namespace, image="app:1", replicas=1, **spec)


async def store(owner, sort, n, namespace):
    name, padding = f"{sort}-{n}", METADATA[n % len(METADATA)]
    if sort == "subnamespace":
        await owner.create(padded(Subnamespace.new(name, namespace="greedy"), padding))
    elif sort == "webservice" and n % 2:
        await owner.create(padded(service(name, namespace), padding))
    elif sort == "webservice":
        await owner.create(service(name, namespace, **SPECS[n // 2 % len(SPECS)]))
    elif sort == "inflated":
        await owner.create(service(name, namespace))
        await owner.wait(Service, name, bool, namespace=namespace, timeout=PATIENCE)
        patch = [{"op": "add", "path": "/metadata/ownerReferences/-", "value": STRANGER}]
        await owner.patch(Service, name, patch, namespace=namespace, patch_type="json")
    elif sort == "labelled":
        policy = NetworkPolicy.new(name, namespace=namespace, podSelector={})
        await owner.create(padded(policy, padding, **{LABEL: "webservice"}))
    elif sort == "pod":
        await owner.create(padded(pod(name, namespace, cpu="1m"), padding, **{SERVICE_LABEL: "inflated-0"}))
    else:
        await owner.create(padded(binding(name, namespace, "viewer", *(f"greedy-{p}" for p in PHASES)), padding))


async def fill(owner, namespaces, count):
    sorts = ("subnamespace", "webservice", "inflated", "labelled", "pod", "binding")
    work = itertools.islice(((n, sort) for n in itertools.count() for sort in sorts), count)
    outcomes = collections.Counter()

    async def worker():
        for n, sort in work:
            try:
                await store(owner, sort, n, namespaces[n % len(namespaces)])
                outcomes[sort] += 1
                print(f"stored {sort}-{n}", file=sys.stderr)
            except PlatformkitError as error:
                outcomes[f"{sort} refused"] += 1
                print(f"{sort}-{n}: {str(error)[:200]}", file=sys.stderr)

    await asyncio.gather(*(worker() for _ in range(3)))
    print("stored:", ", ".join(f"{number} {what}" for what, number in sorted(outcomes.items())), flush=True)


class Process:
    """The controller, and a thread that probes it as a kubelet would."""

    def __init__(self, kubeconfig, log):
        self._address = f"127.0.0.1:{_free_ports(1)[0]}"
        command = [PLATFORMKIT, "controller", "--kubeconfig", kubeconfig, "--health-address", self._address]
        self._process = subprocess.Popen(command, stderr=log)
        self._stop = threading.Event()
        self.slowest_probe = 0.0

    def _answers(self, path):
        with contextlib.suppress(OSError), urllib.request.urlopen(f"http://{self._address}/{path}", timeout=60):
            return True
        return False

    def _probe(self):
        while not self._stop.wait(0.2):
            began = time.monotonic()
            answered = self._answers("healthz")
            seconds = time.monotonic() - began if answered else float("inf")
            self.slowest_probe = max(self.slowest_probe, seconds)

    def peak_mib(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())[1]) / 1024

    @contextlib.asynccontextmanager
    async def ready(self):
        try:
            await eventually(lambda: asyncio.to_thread(self._answers, "healthz"), PATIENCE)
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                pool.submit(self._probe)
                try:
                    await eventually(lambda: asyncio.to_thread(self._answers, "readyz"), PATIENCE)
                    yield self
                finally:
                    self._stop.set()
        finally:
            self._process.kill()
            self._process.wait()


async def timed_changes(admin, phase):
    """Seconds from each change until the controller has carried it out."""

    async def edit():
        await admin.patch(WebService, "shop", {"spec": {"image": phase}}, namespace="calm")
        await admin.wait(
            Deployment, "shop", lambda live: f"'{phase}'" in str(live.spec), namespace="calm", timeout=PATIENCE
        )

    async def add_namespace():
        await admin.create(Subnamespace.new(phase, namespace="calm"))
        await admin.wait(Namespace, f"calm--{phase}", bool, timeout=PATIENCE)

    async def remove_member(tenant):
        async def shut_out():
            return not await may(admin, user, "list", "pods", tenant)

        user = f"{tenant}-{phase}"
        assert not await shut_out()
        await admin.update(Tenant, tenant, lambda live: live.spec.developers.remove(user))
        await eventually(shut_out, PATIENCE)

    changes = {
        "neighbour's WebService, s": edit,
        "neighbour's Subnamespace, s": add_namespace,
        "neighbour's member removed, s": lambda: remove_member("calm"),
        "own member removed, s": lambda: remove_member("greedy"),
    }
    seconds = {}
    for name, change in changes.items():
        began = time.monotonic()
        await change()
        seconds[name] = time.monotonic() - began
    return seconds


async def main(sandbox, log, objects, namespace_count):
    account = sandbox.kubeconfig_for(f"system:serviceaccount:{SYSTEM_NAMESPACE}:platformkit")
    results = []
    async with Client.connect(sandbox.kubeconfig, timeout=120) as admin:
        for name, budget in (("calm", {}), ("greedy", {"cpu": "64", "memory": "128Gi", "namespaces": namespace_count})):
            developers = [f"{name}-{phase}" for phase in PHASES]
            await provision(admin, Tenant.new(name, owners=[f"{name}-owner"], developers=developers, budget=budget))
        owner = admin.impersonate("greedy-owner")
        for phase in PHASES:
            async with Process(account, log).ready() as controller:
                if phase == "filled":
                    print(f"idle: {controller.peak_mib():.0f} MiB", flush=True)
                    await admin.create(service("shop", "calm"))
                    names = [f"n{n}" for n in range(1, namespace_count)]
                    for name in names:
                        await owner.create(Subnamespace.new(name, namespace="greedy"))
                    for name in names:
                        await admin.wait(
                            Subnamespace, name, lambda live: live.status.ready, namespace="greedy", timeout=PATIENCE
                        )
                    await fill(owner, ["greedy", *(f"greedy--{name}" for name in names)], objects)
                found = await timed_changes(admin, phase)
                await asyncio.sleep(objects / 12)  # for the passes over large objects, which come last
                results.append(
                    {"peak MiB": controller.peak_mib(), "slowest probe, s": controller.slowest_probe, **found}
                )
                print(phase, results[-1], file=sys.stderr)
    table([("", *map(str.upper, PHASES)), *((name, *(f"{each[name]:.1f}" for each in results)) for name in results[0])])
    limits = dict.fromkeys(results[0], MOST_SECONDS) | {"peak MiB": MOST_MIB}
    del limits["own member removed, s"]  # it must happen, but only she waits for it
    return any(each[name] > limit for each in results for name, limit in limits.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--objects", type=int, default=360)
    parser.add_argument("--namespaces", type=int, default=10)
    parser.add_argument("--log", type=argparse.FileType("w"), default=subprocess.DEVNULL, help="for the controller")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder) as running:
        run_cli("install", "--controller", "--image", "platformkit:bench", env=running.environment())
        sys.exit(asyncio.run(main(running, flags.log, flags.objects, flags.namespaces)))
