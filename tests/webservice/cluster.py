"""Nodes, tenants and the kubelet's part, for a control plane that has no kubelet."""

import contextlib
from dataclasses import dataclass

import tenancy
from platformkit import Client
from platformkit.client import NotFound
from platformkit.model import Pod
from platformkit.nodes import GpuSettings
from platformkit.nodes.labelling import label_nodes
from platformkit.runtime import Manager
from platformkit.webservice import WebService, reconcile
from platformkit.webservice import api as webservice_api
from tenancy import Platform
from tenancy.controllers import node_labels as labeller
from tests.nodes.cases import nvidia
from tests.support import gpus
from tests.support.waiting import eventually, unique

TIER = "gpu.platformkit.io/tier"
MANAGER = Manager(
    reconcile.controller(), labeller.controller(), name="workloads", rules=[*reconcile.RULES, *labeller.RULES]
)


async def add_node(client, name, labels):
    await gpus.add_node(client, name, labels, 64 if labels else 0)


NODES = {
    "plain": {},
    "laptop": nvidia("NVIDIA-GeForce-RTX-4070-Laptop-GPU", 8188),
    "a5000": nvidia("NVIDIA-RTX-A5000", 24564),
    "rtx5090": nvidia("NVIDIA-GeForce-RTX-5090", 32607),
    "a40": nvidia("NVIDIA-A40", 46068),
}


async def set_up(kubeconfig):
    async with Client.connect(kubeconfig) as client:
        await tenancy.install(client, webservice_api.manifests())
        settings = {"baseDomain": "apps.example.com", "trustedNamespaces": ["ingress"], "gpu": {"taint": True}}
        await client.patch(Platform, "default", {"spec": settings})
        for manifest in MANAGER.rbac(namespace="default"):
            await client.apply(manifest)
        for name, labels in NODES.items():
            await add_node(client, name, labels)
        await label_nodes(client, GpuSettings(taint=True))


@dataclass
class Team:
    """A tenant, seen as one of its developers."""

    name: str
    admin: Client
    client: Client

    @classmethod
    async def provision(cls, admin, **spec):
        name = unique("team")
        await tenancy.provision(admin, tenancy.Tenant.new(name, owners=["alice"], developers=["bob"], **spec))
        return cls(name, admin, admin.impersonate("bob"))

    async def deploy(self, name="shop", **spec):
        return await self.client.create(WebService.new(name, namespace=self.name, image="shop:1", **spec))

    async def edit(self, name="shop", **spec):
        return await self.client.patch(WebService, name, {"spec": spec}, namespace=self.name)

    async def find(self, kind, name="shop"):
        return await self.client.find(kind, name, namespace=self.name)

    async def wait(self, kind, until=bool, name="shop"):
        return await self.client.wait(kind, name, until, namespace=self.name)

    async def lacks(self, kind, name="shop"):
        return await self.find(kind, name) is None

    async def says(self, reason, name="shop"):
        """The message of the Ready condition, once it has this reason for the present spec."""

        def said(service):
            ready = service.status.condition("Ready")
            return service.status.observed_generation == service.metadata.generation and ready.reason == reason

        try:
            return (await self.wait(WebService, said, name)).status.condition("Ready").message
        except TimeoutError as error:
            raise AssertionError(f"not {reason}: {(await self.find(WebService, name)).status}") from error

    async def pods(self, count):
        """Once there are this many, and the scheduler has bound them all."""

        async def bound():
            pods = await self.client.list(Pod, namespace=self.name)
            return len(pods) == count and all(pod.spec.node_name for pod in pods) and pods

        return await eventually(bound)

    async def start(self, pods):
        running = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
        for pod in pods:
            with contextlib.suppress(NotFound):
                await self.admin.patch(Pod, pod.name, running, namespace=self.name, subresource="status")

    async def give_address(self, name="shop"):
        """As an ingress controller would."""
        await self.wait("ingresses", name=name)
        served = {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}
        await self.admin.patch("ingresses", name, served, namespace=self.name, subresource="status")
