"""One control plane for this folder: its tests add Nodes, change the Platform, and run controllers on all of it."""

import asyncio

import pytest

import tenancy
from platformkit import Client
from platformkit.nodes import GpuSettings
from platformkit.nodes.labelling import label_nodes
from platformkit.sandbox import Sandbox
from platformkit.webservice import api as webservice_api
from tenancy import Platform
from tests.nodes.cases import nvidia
from tests.workloads.cluster import MANAGER, Team, add_node

NODES = {
    "plain": {},
    "laptop": nvidia("NVIDIA-GeForce-RTX-4070-Laptop-GPU", 8188),
    "a5000": nvidia("NVIDIA-RTX-A5000", 24564),
    "rtx5090": nvidia("NVIDIA-GeForce-RTX-5090", 32607),
    "a40": nvidia("NVIDIA-A40", 46068),
}


async def _set_up(kubeconfig):
    async with Client.connect(kubeconfig) as client:
        await tenancy.install(client, webservice_api.manifests())
        settings = {"baseDomain": "apps.example.com", "trustedNamespaces": ["ingress"], "gpu": {"taint": True}}
        await client.patch(Platform, "default", {"spec": settings})
        for manifest in MANAGER.rbac(namespace="default"):
            await client.apply(manifest)
        for name, labels in NODES.items():
            await add_node(client, name, labels)
        await label_nodes(client, GpuSettings(taint=True))


@pytest.fixture(scope="package")
def sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("workloads")) as running:
        asyncio.run(_set_up(running.kubeconfig))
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
