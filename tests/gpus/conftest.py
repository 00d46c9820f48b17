"""One control plane for this folder, with the real scheduler. Each test has GPU tiers and nodes of its own."""

import contextlib
from dataclasses import dataclass, field

import pytest

import tenancy
from platformkit import Client
from platformkit.client import NotFound
from platformkit.model.kinds import NODES, PODS, RESOURCE_SLICES, ROLE_BINDINGS
from platformkit.sandbox import Sandbox
from tenancy import Platform, Tenant
from tenancy.guards.samples import with_metadata
from tenancy.operations.nodes import relabel
from tests.support import gpus
from tests.support.commands import run_cli
from tests.support.waiting import eventually, unique


@pytest.fixture(scope="package")
def sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("gpus")) as running:
        run_cli("install", "--controller", "--image", "platformkit:test", env=running.environment())
        yield running


@dataclass
class Team:
    name: str
    client: Client
    """A developer's."""

    async def create(self, obj, name=None, **options):
        return await self.client.create(with_metadata(obj, namespace=self.name, name=name or unique("a")), **options)

    async def tries(self, obj):
        return await self.create(obj, dry_run=True)

    async def placed(self, count):
        """Its pods, once exactly this many hold a node and are not ending."""

        async def found():
            pods = await self.client.list(PODS, namespace=self.name, fields="status.phase!=Failed")
            bound = [pod for pod in pods if pod["spec"].get("nodeName") and "deletionTimestamp" not in pod["metadata"]]
            return len(bound) == count and [bound]

        return (await eventually(found))[0]


@dataclass
class Lab:
    admin: Client
    teams: list[str] = field(default_factory=list)

    async def tiers(self, *tiers, **gpu):
        await self.admin.patch(Platform, "default", {"spec": {"gpu": {"tiers": list(tiers), **gpu}}})

    async def plugin_node(self, name, memory, count):
        await gpus.add_node(self.admin, name, {"nvidia.com/gpu.memory": str(memory)}, count)
        await relabel(self.admin)

    async def dra_node(self, name, *cards, labels=None):
        await gpus.add_node(self.admin, name, labels)
        await self.admin.create(gpus.resource_slice(name, *cards))
        await relabel(self.admin)

    async def team(self, name=None, **spec):
        name = name or unique("team")
        self.teams.append(name)
        await tenancy.provision(self.admin, Tenant.new(name, owners=["alice"], developers=["bob"], **spec))
        return Team(name, self.admin.impersonate("bob"))


@pytest.fixture
async def lab(client):
    made = Lab(client)
    yield made
    for name in dict.fromkeys(made.teams):
        await client.delete(Tenant, name)
    for namespace in await client.list("namespaces", labels="platformkit.io/tenant"):
        await client.delete("namespaces", namespace["metadata"]["name"])
        await client.request(
            "DELETE", f"/apis/{ROLE_BINDINGS.api_version}/namespaces/{namespace['metadata']['name']}/rolebindings"
        )
    for kind in (NODES, RESOURCE_SLICES) if await serves_dra(client) else (NODES,):
        for obj in await client.list(kind):
            await client.delete(kind, obj["metadata"]["name"])
    for pod in await client.list(PODS):
        name, place = pod["metadata"]["name"], {"namespace": pod["metadata"]["namespace"]}
        with contextlib.suppress(NotFound):  # a Job's pod stays until a kubelet says that it has ended
            await client.patch(PODS, name, {"status": {"phase": "Failed"}}, subresource="status", **place)
            await client.delete(PODS, name, grace_seconds=0, **place)
    await client.patch(Platform, "default", {"spec": {"gpu": None, "allow": None}})


async def serves_dra(client):
    return RESOURCE_SLICES in await client.kinds("get")
