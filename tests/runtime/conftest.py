import asyncio

import pytest

from examples.widget import Widget
from platformkit import Client
from platformkit.crd import register
from tests.runtime.kinds import Fleet, Gadget


@pytest.fixture(scope="session")
def served(sandbox):
    async def install():
        async with Client.connect(sandbox.kubeconfig) as client:
            await asyncio.gather(*(register(client, cls) for cls in (Widget, Gadget, Fleet)))

    asyncio.run(install())


@pytest.fixture
def ns(served, sandbox_namespace):
    return sandbox_namespace
