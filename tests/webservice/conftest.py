"""One control plane for this folder: its tests add Nodes, change the Platform, and run controllers on all of it."""

import asyncio

import pytest

from platformkit.sandbox import Sandbox
from tests.webservice.cluster import MANAGER, Team, set_up


@pytest.fixture(scope="package")
def sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("webservice")) as running:
        asyncio.run(set_up(running.kubeconfig))
        yield running


@pytest.fixture
async def controllers(client):
    """Both controllers, with only the rights that they ask for."""
    async with MANAGER.running(client.impersonate("system:serviceaccount:default:workloads")):
        yield


@pytest.fixture
def new_team(client):
    return lambda **spec: Team.provision(client, **spec)


@pytest.fixture
async def team(new_team):
    return await new_team()
