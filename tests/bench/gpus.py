"""A day of bursty Jobs from four teams on 32 cards, with and without spare GPUs, on the real scheduler.

    python -m tests.bench.gpus [--hour 15] [--seed 1]

Each team has a budget of 8 cards, and submits from its backlog as a sweep does: budgeted Jobs while it has room, and
then spare ones. Nodes are made up, no controller of ours runs, and every evicted pod uses all of its grace period and
then starts from the beginning. Kubernetes' own delays are not sped up, so they weigh more than on a real day.
"""

import argparse
import asyncio
import random
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

from platformkit import Client
from platformkit.cli.output import table
from platformkit.model.kinds import JOBS
from platformkit.sandbox import Sandbox
from tenancy import Tenant, provision
from tenancy.api.gpus import SPARE_GRACE_SECONDS
from tenancy.guards.samples import with_metadata
from tenancy.operations.nodes import relabel
from tenancy.planning.cost import is_spare
from tests.support.commands import run_cli
from tests.support.gpus import SECONDS, add_node, gpu_pod, job, kubelets
from tests.support.waiting import eventually, unique

TEAMS = ("vision", "speech", "search", "robots")
CARDS = 32
BUDGET = CARDS // len(TEAMS)


def bursts(seed):
    """For each team three, as the hour at which it comes and the hours that each of its Jobs runs."""
    draw = random.Random(seed)
    return sorted(
        (draw.uniform(0, 20), team, [draw.uniform(0.5, 2) for _ in range(draw.randint(15, 50))])
        for team in TEAMS
        for _ in range(3)
    )


class Pods:
    """What the watch has shown."""

    def __init__(self):
        self.holding = {}
        """By UID, the Job of each pod that holds a card."""
        self.pending = set()
        self.ending = set()
        self.done = set()
        self.waits = {}
        """By UID, the seconds from the creation of a budgeted pod to its placing."""
        self._born = {}

    def see(self, pod):
        uid, name = pod["metadata"]["uid"], pod["metadata"].get("labels", {}).get("job-name")
        born = self._born.setdefault(uid, time.perf_counter())
        self.pending.add(uid)
        if pod["spec"].get("nodeName") or "gone" in pod:
            self.pending.discard(uid)
        if pod["spec"].get("nodeName"):
            self.holding[uid] = name
            if not is_spare(pod):
                self.waits.setdefault(uid, time.perf_counter() - born)
            if "deletionTimestamp" in pod["metadata"] and name not in self.done:
                self.ending.add(uid)
        if pod["status"]["phase"] == "Succeeded":
            self.done.add(name)
        if "gone" in pod or pod["status"]["phase"] in ("Succeeded", "Failed"):
            self.holding.pop(uid, None)

    def at_work(self):
        return self.holding.keys() - self.ending


async def submit(client, team, *, spare, grace, seconds=None):
    pod = gpu_pod("large", spare=spare, terminationGracePeriodSeconds=grace)
    pod["metadata"]["annotations"] = {SECONDS: str(seconds)} if seconds else {}
    name = unique("job")
    await client.create(with_metadata(job(pod), name=name, namespace=team))
    return name


async def replay(client, pods, day, hour, spare):
    """Until the last Job is done. A card counts as in use only while its pod runs and is not ending."""
    coming, backlog, flying = deque(day), {team: deque() for team in TEAMS}, {}
    totals = Counter()
    began = last = time.perf_counter()
    while coming or flying or any(backlog.values()):
        while coming and coming[0][0] * hour <= last - began:
            _, team, lengths = coming.popleft()
            backlog[team] += lengths
        for name in pods.done & flying.keys():
            await client.delete(JOBS, name, namespace=flying.pop(name)[0])
        for team in TEAMS:
            for is_lent, most in ((False, BUDGET), (True, spare)):
                while backlog[team] and Counter(flying.values())[team, is_lent] < most:
                    name = await submit(client, team, spare=is_lent, grace=1, seconds=backlog[team].popleft() * hour)
                    flying[name] = team, is_lent
        await asyncio.sleep(0.05)
        step, last = time.perf_counter() - last, time.perf_counter()
        busy = len(pods.at_work())
        if is_waiting := any(backlog.values()) or pods.pending:
            totals.update(waiting=step, used=step * busy)
        # Kubernetes makes an evicted Job's next pod after 10 seconds or more, however short the hours are.
        if is_waiting or len(flying.keys() - pods.done) > busy:
            totals.update(delayed=step, used_while_delayed=step * busy)
        totals.update(held=step * busy, jobs=step * (len(flying) + sum(map(len, backlog.values()))))
    work = [length for _, _, lengths in day for length in lengths]
    return (
        f"{totals['used'] / totals['waiting'] / CARDS:.0%}",
        f"{totals['used_while_delayed'] / totals['delayed'] / CARDS:.0%}",
        f"{totals['jobs'] / hour / len(work):.1f}",
        len(pods.ending),
        f"{max(1 - sum(work) * hour / totals['held'], 0):.0%}",
        f"{max(pods.waits.values()):.1f}",
    )


async def take_all_back(client, pods):
    """Every card is lent with the longest grace period, and then every team wants its budget at once."""
    for team in TEAMS * BUDGET:
        await submit(client, team, spare=True, grace=SPARE_GRACE_SECONDS)
    await eventually(lambda: len(pods.at_work()) == CARDS)
    pods.waits.clear()
    await asyncio.gather(*(submit(client, team, spare=False, grace=1) for team in TEAMS * BUDGET))
    await eventually(lambda: len(pods.waits) == CARDS, 600)
    return max(pods.waits.values())


async def measure(sandbox, day, hour, spare):
    async with Client.connect(sandbox.kubeconfig) as client:
        for number in range(4):
            await add_node(client, f"gpu-{number}", {"nvidia.com/gpu.memory": "23034"}, CARDS // 4)
        await relabel(client)
        for team in TEAMS:
            terms = {"budget": {"cpu": 16, "gpus": {"large": BUDGET}}, "allow": {"spareGpus": {"large": spare}}}
            await provision(client, Tenant.new(team, owners=["alice"], **terms))
        pods = Pods()
        async with kubelets(client, pods.see):
            row = await replay(client, pods, day, hour, spare)
            return row, await take_all_back(client, pods) if spare else None


def main(folder, hour, seed):
    day, rows = bursts(seed), []
    for spare in (0, CARDS - BUDGET):
        with Sandbox(folder / str(spare)) as sandbox:
            run_cli("install", env=sandbox.environment())
            row, longest = asyncio.run(measure(sandbox, day, hour, spare))
        rows.append((spare, *row))
    work = [length for _, _, lengths in day for length in lengths]
    print(f"{len(work)} Jobs of {sum(work):.0f} card-hours; an hour takes {hour:g} s, and the grace period 1 s")
    titles = ("IN USE WHILE WORK WAITS", "OR BACKS OFF", "HOURS TO A RESULT", "EVICTED", "LOST", "LONGEST WAIT, S")
    table([("SPARE", *titles), *rows])
    print(f"with a grace period of {SPARE_GRACE_SECONDS} s, all {CARDS} lent cards were back in {longest:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--hour", type=float, default=15, help="seconds that an hour of the day takes")
    parser.add_argument("--seed", type=int, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
