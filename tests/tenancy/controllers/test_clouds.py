"""The controller, the CLI and verify see the same cluster, and leave alone what is the cluster's."""

import pytest

import tenancy
from platformkit.model.kinds import NAMESPACES, NETWORK_POLICIES
from tenancy import Platform, Tenant
from tenancy.operations.provisioning import refresh
from tests.support.controller import controller, ready
from tests.support.waiting import eventually, unique


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


async def test_all_agree_on_ipv6_workload_identity_and_openshifts_labels(client):
    name = unique("dual")
    audit = {"pod-security.kubernetes.io/audit": "restricted"}
    version = (await client.get(Platform, "default")).metadata.generation

    async def has_ipv6():
        return await client.find(NETWORK_POLICIES, "platformkit-egress-ipv6", namespace=name) is not None

    async def lost_ipv6():
        return not await has_ipv6()

    async def has_identity():
        return "169.254.169.252" in str(await client.get(NETWORK_POLICIES, "platformkit-egress", namespace=name))

    async with controller(client):
        await client.apply(Tenant.new(name, owners=["alice"]))
        await client.wait(Tenant, name, ready)
        assert not await has_ipv6()
        await client.patch(NAMESPACES, name, {"metadata": {"labels": audit}})
        await client.apply(Tenant.new(name, owners=["alice"], allow={"workloadIdentity": "gke"}))
        await eventually(has_identity)

        spec = {"podCIDR": "10.244.0.0/24", "podCIDRs": ["10.244.0.0/24", "fd00:10:244::/64"]}
        await client.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "spec": spec})
        await eventually(has_ipv6)
        await client.wait(NAMESPACES, name, lambda ns: "gke" in ns["metadata"]["annotations"].values())
        assert list((await refresh(client, [name], dry_run=True)).or_raise().changed) == []
        assert (await tenancy.verify(client, name)).failures == []
        await client.delete("nodes", name)
        await eventually(lost_ipv6)
    assert audit.items() <= (await client.get(NAMESPACES, name))["metadata"]["labels"].items()
    assert (await client.get(Platform, "default")).metadata.generation == version
