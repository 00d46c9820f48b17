"""The controller writes with high rights, and is no way around the fence."""

import asyncio
import re

import pytest

import tenancy
from platformkit.client import BadRequest
from platformkit.model import Deployment, Namespace, Service
from platformkit.webservice import WebService
from tenancy import Tenant
from tests.support.waiting import unique
from tests.webservice.cluster import Team

pytestmark = pytest.mark.usefixtures("controllers")


def pod_spec(**fields):
    return {"podOverrides": {"spec": fields}}


def app(**fields):
    return pod_spec(containers=[{"name": "app", **fields}])


REFUSED = {
    "privileged": (app(securityContext={"privileged": True, "allowPrivilegeEscalation": True}), "privileged"),
    "root": (pod_spec(securityContext={"runAsUser": 0}), "runAsUser=0"),
    "host-network": (pod_spec(hostNetwork=True), "hostNetwork"),
    "host-path": ({"extraVolumes": [{"name": "host", "mountPath": "/host", "hostPath": {"path": "/"}}]}, "hostPath"),
    "node-name": (pod_spec(nodeName="a40"), "nodeName"),
    "any-taint": (pod_spec(tolerations=[{"operator": "Exists"}]), "tolerat"),
    "priority": (pod_spec(priorityClassName="system-node-critical"), "(?i)priority"),
    "bare-gpu": (app(resources={"limits": {"nvidia.com/gpu": 1}}), "must name a tier"),
    "other-tier": (
        {"gpu": {"tier": "small"}, "nodeSelector": {"gpu.platformkit.io/tier": "xlarge"}},
        "must name a tier",
    ),
    "every-card": ({"env": {"NVIDIA_VISIBLE_DEVICES": "all"}}, "NVIDIA_VISIBLE_DEVICES"),
    "registry": (app(image="elsewhere.example.com/shop:1"), "regist"),
    "label": ({"podOverrides": {"metadata": {"labels": {"platformkit.io/managed": "true"}}}}, "is the platform's"),
    "misspelt": (pod_spec(contaners=[]), "contaners"),
    "misshapen": (pod_spec(containers="app"), "containers"),
}


async def test_no_hatch_makes_a_pod_that_the_tenant_could_not(new_team):
    team = await new_team(budget={"gpus": {"small": 1, "large": 1}}, allow={"registries": ["registry.example.com"]})
    for name, (spec, _) in {**REFUSED, "control": ({}, "")}.items():
        service = WebService.new(name, namespace=team.name, image="registry.example.com/shop:1", replicas=1, **spec)
        await team.client.create(service)
    messages = await asyncio.gather(*(team.says("Refused", name) for name in REFUSED))
    for message, (name, (_, words)) in zip(messages, REFUSED.items(), strict=True):
        assert re.search(words, message), name
        assert f'"{name}-' not in message, "the pod's name changes at each try"
    assert [pod.name.partition("-")[0] for pod in await team.pods(1)] == ["control"]


async def test_overrides_have_no_name_or_namespace_and_children_inherit_no_label(team):
    for field in ("name", "namespace", "ownerReferences"):
        wrong = WebService.new("shop", namespace=team.name, image="shop:1").to_manifest()
        wrong["spec"]["podOverrides"] = {"metadata": {field: "kube-system"}}
        with pytest.raises(BadRequest, match="unknown field"):
            await team.client.create(wrong)
    service = WebService.new("shop", namespace=team.name, image="shop:1")
    service.metadata.labels["platformkit.io/tenant"] = "other"
    await team.client.create(service)
    assert "platformkit.io/tenant" not in (await team.wait(Deployment)).metadata.labels


async def test_an_object_of_the_same_name_is_not_taken_over(team):
    theirs = await team.client.create(Service.new("shop", namespace=team.name, ports=[{"port": 5432}]))
    await team.deploy()
    assert "choose another name" in await team.says("NameTaken")
    assert (await team.find(Service)).metadata.resource_version == theirs.metadata.resource_version


async def test_nothing_is_made_outside_a_tenants_namespace(client):
    name = (await client.create(Namespace.new(unique("plain")))).name
    outside = Team(name, client, client)
    await outside.deploy(**pod_spec(hostNetwork=True))
    assert "belongs to no tenant" in await outside.says("NotATenant")
    assert await outside.lacks(Deployment)


async def test_nothing_is_made_while_the_tenant_is_suspended_or_gone(client, team):
    as_admin = Team(team.name, client, client)
    await team.deploy()
    await team.pods(2)
    await tenancy.suspend(client, team.name)
    await as_admin.says("Suspended")
    await client.delete(Service, "shop", namespace=team.name)
    await as_admin.edit(replicas=3)
    await as_admin.says("Suspended")
    assert await as_admin.lacks(Service)
    assert (await as_admin.find(Deployment)).spec.replicas == 2

    await tenancy.resume(client, team.name)
    await team.wait(Service)
    await client.delete(Tenant, team.name)
    await as_admin.says("TenantGone")
    await as_admin.edit(replicas=4)
    await as_admin.says("TenantGone")
    assert (await as_admin.find(Deployment)).spec.replicas == 3

    await tenancy.provision(client, Tenant.new(team.name, owners=["alice"], developers=["bob"]))
    await team.wait(Deployment, lambda live: live.spec.replicas == 4)
