import asyncio
from collections import Counter

import pytest

from platformkit.client.retries import each
from tests.tenancy.forecast import cluster
from tests.tenancy.guards.fenced import as_admin


@pytest.fixture(scope="module")
def sandbox(own_sandbox, tmp_path_factory):
    """Not the shared one, where other tests would meet this webhook, these nodes and a default storage class."""
    with cluster.mesh(tmp_path_factory.mktemp("mesh")) as webhook:
        as_admin(own_sandbox, lambda client: cluster.furnish(client, webhook))
        yield own_sandbox


@pytest.fixture(autouse=True)
async def kubelet(client):
    task = asyncio.create_task(cluster.report_pods_ready(client))
    yield
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled(), task.exception()


@pytest.fixture
def play(request):
    """Runs an episode for each seed, and counts their outcomes. It fails with every forecast that was wrong."""
    first, _, last = request.config.getoption("--forecast-seeds").partition("-")

    async def run(episode):
        wrong = []

        async def one(seed):
            try:
                return await episode(seed)
            except AssertionError as error:
                wrong.append(f"seed {seed}: {str(error).splitlines()[0]}")
                return []

        found = await each(one, range(int(first), int(last or first) + 1), width=5)
        outcomes = Counter(outcome for episode in found for outcome in episode)
        print(dict(outcomes))
        assert not wrong, "\n".join(wrong)
        return outcomes

    return run
