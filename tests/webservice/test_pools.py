"""The pods that we write for a tenant that is held to its pools are admitted without being filled in."""

import pytest

from platformkit.model import Deployment, Node
from tenancy import Platform
from tenancy.verification import snapshot
from tenancy.verification.network.pods import DEFAULT_IMAGE, Timing
from tenancy.verification.network.sites import SiteChooser


@pytest.fixture(autouse=True)
async def no_pools_afterwards(client, controllers):
    yield
    await client.patch(Platform, "default", {"spec": {"nodePools": None}})
    await client.wait(Node, "a40", lambda node: "platformkit.io/pool" not in str(node.spec))


async def test_a_held_tenants_web_service_and_network_check_run_in_its_pools(client, new_team):
    product = "nvidia.com/gpu.product"
    pools = [
        {"name": "a100s", "label": f"{product}=NVIDIA-A100", "taint": "dedicated=a100s"},
        {"name": "a40s", "label": f"{product}=NVIDIA-A40"},
    ]
    await client.patch(Platform, "default", {"spec": {"nodePools": pools}})
    held = {"onlyNodePools": True, "fillIn": False}
    one = await new_team(allow=held | {"nodePools": ["a40s"]}, budget={"gpus": {"xlarge": 1}})
    two = await new_team(allow=held | {"nodePools": ["a100s", "a40s"]}, budget={"gpus": {"xlarge": 1}})
    for team in (one, two):
        await team.deploy(replicas=1, gpu={"minVram": "40Gi"})
    for team in (one, two):
        [pod] = await team.pods(1)
        assert pod.spec.node_name == "a40"
        assert {"key": "platformkit.io/pool", "operator": "Equal", "value": "a40s"} in pod.to_manifest()["spec"][
            "tolerations"
        ]
    assert "Gt" in str((await two.find(Deployment)).spec.template.spec.affinity)

    chooser = SiteChooser(client, await snapshot.read(client), DEFAULT_IMAGE, Timing())
    sites, findings = await chooser.choose([one.name, two.name])
    assert ([site.tenant for site in sites], findings) == ([one.name, two.name], [])
