"""The API server judges, by the guards' own rules, and each finding comes with the narrowest grant that admits it."""

from dataclasses import replace

import pytest

from tenancy import Platform, Tenant
from tenancy.checking.findings import merge_grants
from tenancy.checking.judge import Judge
from tenancy.guards import samples
from tenancy.installation.install import ensure_installed
from tenancy.planning.cost import Proposal
from tests.tenancy.guards.fenced import as_admin

PLAIN = {"securityContext": None}
TOKEN = {"name": "t", "projected": {"sources": [{"serviceAccountToken": {"path": "t", "expirationSeconds": 90000}}]}}
CASES = {
    "root": (samples.pod(PLAIN), {"podSecurity": "baseline"}),
    "chown": (samples.pod({"securityContext": {"capabilities": {"add": ["CHOWN"]}}}), {"podSecurity": "baseline"}),
    "net-admin": (samples.pod({"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}), {"lift": ["host"]}),
    "privileged": (samples.pod({"securityContext": {"privileged": True}}), {"lift": ["host"]}),
    "host-path": (samples.pod(volumes=[{"name": "h", "hostPath": {"path": "/"}}]), {"lift": ["host"]}),
    "priority": (samples.pod(priorityClassName="system-node-critical"), {"priorityClasses": ["system-node-critical"]}),
    "token": (samples.pod(volumes=[TOKEN]), {"tokenHours": 25}),
    "device": (samples.pod({"resources": {"limits": {"example.com/fpga": 1}}}), {"resources": ["example.com/fpga"]}),
    "host": (samples.ingress("*.shop.example.org"), {"domains": ["shop.example.org"]}),
    "no-host": (samples.ingress(None), {"lift": ["traffic"]}),
    "class": (samples.claim(storageClassName="fast"), {"storageClasses": ["fast"]}),
    "egress": (samples.network_policy(egress=[{}]), {"metadataService": "open"}),
}


@pytest.fixture(scope="module", autouse=True)
def installed(sandbox):
    async def install(client):
        await ensure_installed(client)
        await Judge(client).require_ready()

    as_admin(sandbox, install)


def proposal(**spec):
    return Proposal(Tenant.new("shop", owners=["alice"], **spec), Platform.new("default"), "shop-prod")


@pytest.mark.parametrize(("obj", "allow"), CASES.values(), ids=CASES)
async def test_the_grant_is_the_narrowest_and_is_enough(client, obj, allow):
    grant = merge_grants(finding.grant for finding in await Judge(client).findings(obj, proposal()))
    assert grant == {"allow": allow}
    assert await Judge(client).findings(obj, proposal(**grant)) == []


async def test_an_image_is_granted_by_its_repository(client):
    pod = samples.pod({"image": "nginx:1"}, initContainers=[samples.container(name="i", image="ghcr.io/a/b:2")])
    (finding,) = await Judge(client).findings(pod, proposal(allow={"registries": ["ghcr.io/a"]}))
    assert finding.grant == {"allow": {"registries": ["docker.io/library/nginx"]}}


async def test_a_node_pool_is_granted_by_name_and_every_pool_at_once_is_not(client):
    async def grants(**toleration):
        pod = samples.pod(tolerations=[{"key": "platformkit.io/pool", **toleration}])
        platform = Platform.new("default", node_pools=[{"name": "batch"}, {"name": "web"}])
        return [finding.grant for finding in await Judge(client).findings(pod, replace(proposal(), platform=platform))]

    assert await grants(value="batch") == [{"allow": {"nodePools": ["batch"]}}]
    assert await grants(operator="Exists") == [{}]


async def test_an_object_that_the_server_cannot_read_is_not_passed(client):
    (finding,) = await Judge(client).findings(samples.pod({"name": "Not Valid"}), proposal())
    assert finding.outcome == "unknown" and "Not Valid" in finding.message
