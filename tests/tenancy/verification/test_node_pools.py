"""What `verify` says of node pools, beside what the real scheduler does. This cluster fills nothing in."""

import pytest

import tenancy
from platformkit.client import Forbidden
from platformkit.model import Node, Pod
from platformkit.nodes.labelling import label_nodes
from platformkit.sandbox import Sandbox
from tenancy import Platform
from tenancy.guards import samples
from tenancy.verification import Outcome, verify
from tests.support.tenants import new_tenant
from tests.tenancy.verification.reports import blamed, found, verified
from tests.webservice.cluster import add_node

POOL = "platformkit.io/pool"


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("pools"), fill_in=False) as running:
        yield running


async def scheduled(client, namespace, name, **spec):
    """The pod's node, or None once the scheduler has found none."""
    await client.create(samples.with_metadata(samples.pod(**spec), name=name, namespace=namespace))
    pod = await client.wait(Pod, name, lambda live: live.status.conditions, namespace=namespace)
    return pod.spec.node_name


async def test_verify_agrees_with_the_scheduler(client):
    await tenancy.install(client)
    spec = (await client.patch(Platform, "default", {"spec": {"nodePools": [{"name": "pci"}]}})).spec
    await add_node(client, "shared", {})
    await add_node(client, "dedicated", {POOL: "pci"})
    limits = {"max": {"cpu": 1, "memory": "1Gi"}, "overcommit": {"memory": 2}}
    bank = (await new_tenant(client, allow={"nodePools": ["pci"], "onlyNodePools": True, "limits": limits})).name
    shop = (await new_tenant(client)).name
    on_pool = {"nodeSelector": {POOL: "pci"}}

    # A taint that the scheduler may overrule is as good as none.
    weak = {"key": POOL, "value": "pci", "effect": "PreferNoSchedule"}
    await client.patch(Node, "dedicated", {"spec": {"taints": [weak]}})
    assert blamed(await verify(client, shop)) == {"Node/dedicated"}
    assert await scheduled(client, shop, "early", **on_pool) == "dedicated"

    await label_nodes(client, spec.gpu, pools=spec.node_pools)
    assert blamed(await verify(client, shop)) == {f"Pod/{shop}/early"}
    await client.delete(Pod, "early", namespace=shop, grace_seconds=0)
    assert await scheduled(client, shop, "late", **on_pool) is None
    assert await scheduled(client, bank, "own", **on_pool, tolerations=[{"key": POOL, "value": "pci"}]) == "dedicated"
    report = await verified(client, bank, shop)
    assert report.failures == []
    held = {finding.check for finding in found(report, Outcome.HOLDS)}
    assert held >= {"node-pools/dedicated", "node-pools/held", "guard/leave-pools", "guard/pool-pci-by-value"}
    assert held >= {"guard/zero-cpu-limit", "guard/over-memory-limit"}

    await client.patch(Node, "dedicated", {"metadata": {"labels": {POOL: None}}})
    assert blamed(await verify(client, bank)) == {f"Pod/{bank}/own"}

    bare = Pod.new("bare", namespace=shop, containers=[{"name": "a", "image": "a"}])
    with pytest.raises(Forbidden, match="violates PodSecurity"):
        await client.create(bare)
