"""From the one NetworkPolicy of release 0.1.0 to today's several."""

import contextlib
from pathlib import Path

import yaml

from platformkit import distribution
from platformkit.client import Client
from platformkit.model.kinds import NETWORK_POLICIES, POLICIES
from tenancy.guards.samples import network_policy, with_metadata
from tests.support.egress import reaches
from tests.support.waiting import eventually
from tests.tenancy.guards.fenced import passes

HERE = Path(__file__).parent


async def test_an_upgrade_never_drops_ingress_isolation_or_opens_the_metadata_service(own_sandbox):
    async with Client.connect(own_sandbox.kubeconfig) as client:
        await distribution.install(client)
        old_guard = yaml.safe_load((HERE / "egress-guard.yaml").read_text())
        await client.patch(POLICIES, "platformkit-egress", {"spec": old_guard})
        items = yaml.safe_load((HERE / "stored/0.1.0/cluster.yaml").read_text())["items"]
        for obj in sorted(items, key=lambda item: item["kind"] == "ResourceQuota"):
            await client.create(obj)
        named_port = with_metadata(network_policy(egress=[{"ports": [{"port": "http"}]}]), namespace="heirloom")
        await eventually(lambda: passes(client.create(named_port, dry_run=True)))  # only the old guard admits it

        policies = {}
        async with contextlib.aclosing(client.watch(NETWORK_POLICIES)) as events:
            async for event in events:
                if event.type == "SYNCED":
                    break
                policies[event.object["metadata"]["namespace"]] = {"platformkit": event.object["spec"]}
            assert len(policies) == 3
            (await distribution.install(client)).or_raise()
            await client.create(with_metadata(network_policy(), namespace="default"))  # marks the end
            async for event in events:
                metadata = event.object["metadata"]
                if metadata["namespace"] == "default":
                    break
                specs = policies[metadata["namespace"]]
                assert event.type != "DELETED"
                specs[metadata["name"]] = event.object["spec"]
                assert "Ingress" in specs["platformkit"]["policyTypes"]
                assert all(rule["from"] for rule in specs["platformkit"]["ingress"])
                assert not any(reaches(specs.values(), address, 80) for address in ("169.254.169.254", "fd00:ec2::254"))
    for specs in policies.values():
        assert specs["platformkit"]["policyTypes"] == ["Ingress"]
        assert not reaches(specs.values(), "168.63.129.16", 80)
        assert reaches(specs.values(), "169.254.170.23", 80)
