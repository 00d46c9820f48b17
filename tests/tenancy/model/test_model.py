"""Seeded runs of every operation on a real API server, compared with a model after each step.

`make test-all` runs one episode after another for half an hour.
"""

import asyncio
import itertools
import random
import time
from collections import Counter

from platformkit import Client
from platformkit.sandbox import Sandbox
from tests.support.proxy import FaultProxy
from tests.tenancy.controllers.conftest import install
from tests.tenancy.model.cluster import Cluster
from tests.tenancy.model.steps import Episode, saved

STEPS_IN_AN_EPISODE = 30


async def play(cluster, spare, seed):
    """One episode. Its backup is then restored to the `spare` cluster, which has never seen its names."""
    episode = Episode(cluster, random.Random(seed), f"e{seed}x")
    cluster.history = []
    try:
        if not cluster.controller:
            await cluster.start_controller()
        await episode.begin()
        taken = [await episode.take_a_step() for _ in range(STEPS_IN_AN_EPISODE)]
        model = episode.model
        for name in [name for name, tenant in model.tenants.items() if not model.serves(name, tenant.spec)]:
            await cluster.cli("tenant", "delete", name, "--keep-namespaces", "--yes")
            model.lose_tenant(name)
        await episode.check()
        backup = await saved(episode, await cluster.cli("backup"))
        await spare.cli("restore", "-f", backup, "--overwrite")
        await spare.agrees_with(model.restored(), episode.suffix)
    except AssertionError as error:
        error.add_note("\n".join([f"with --model-seed {seed}, after:", *cluster.history]))
        raise
    return taken


async def clear(cluster):
    """So that the next episode's backup holds only its own."""
    await cluster.kubectl("delete", "pktenant", "--all")
    await cluster.kubectl("patch", "platform", "default", "--type=merge", "-p", '{"spec": {"viewers": null}}')
    await cluster.kubectl("delete", "namespace", "-l", "platformkit.io/tenant", "--wait=false")


async def test_after_every_step_the_cluster_is_as_the_model_says(own_sandbox, tmp_path, request):
    await asyncio.to_thread(install, own_sandbox)
    end = time.monotonic() + request.config.getoption("--model-seconds")
    taken = Counter()
    with FaultProxy(own_sandbox, tmp_path) as proxy, Sandbox(tmp_path / "spare") as other:
        async with Client.connect(own_sandbox.kubeconfig) as client, Client.connect(other.kubeconfig) as spare_client:
            cluster, spare = Cluster(own_sandbox, client, tmp_path, proxy), Cluster(other, spare_client, tmp_path)
            try:
                for seed in itertools.count(request.config.getoption("--model-seed")):
                    taken.update(await play(cluster, spare, seed))
                    print(f"seed {seed} agrees; {taken.total()} steps of {len(taken)} kinds so far", flush=True)
                    if time.monotonic() > end:
                        break
                    for one in (cluster, spare):
                        await clear(one)
            finally:
                cluster.kill_controller()
