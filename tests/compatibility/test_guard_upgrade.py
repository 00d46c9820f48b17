"""A release that moves a rule from one policy to another."""

import asyncio
import json

import pytest

from platformkit.client import Client, Forbidden
from platformkit.model.kinds import POLICIES, POLICY_BINDINGS
from tenancy.api.names import TENANT_LABEL
from tenancy.guards import samples
from tenancy.installation.install import ensure_installed
from tenancy.reconcile.guard_readiness import await_refusals, silent_guards
from tests.support.waiting import eventually

MOVED = "platformkit-gpu-keys"


@pytest.mark.parametrize("old_name", ["platformkit-retired", "platformkit-events"], ids=["deleted", "rewritten"])
async def test_the_old_policy_holds_until_the_new_one_refuses(own_sandbox, old_name):
    async with Client.connect(own_sandbox.kubeconfig) as client:
        await ensure_installed(client)
        await await_refusals(client)
        metadata = {"name": old_name.removeprefix("platformkit-"), "labels": {TENANT_LABEL: "acme"}}
        await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        devices = samples.manifest("v1", "ConfigMap") | {"data": {"NVIDIA_VISIBLE_DEVICES": "all"}}
        forbidden = samples.with_metadata(devices, namespace=metadata["name"])
        for kind in (POLICIES, POLICY_BINDINGS):
            live = await client.get(kind, MOVED)
            await client.delete(kind, MOVED)
            await client.delete(kind, old_name)
            moved = live | {"metadata": {"name": MOVED, "labels": live["metadata"]["labels"]}}
            renamed = json.dumps(moved).replace(MOVED, old_name).replace("canary-gpu-keys", "canary-retired")
            await client.create(json.loads(renamed))

        async def refusal():
            try:
                await client.create(forbidden, dry_run=True)
            except Forbidden as error:
                return error.message
            return ""

        async def only_the_old_one_refuses():
            return old_name in await refusal()

        await eventually(only_the_old_one_refuses)
        before = (await client.get(POLICIES, old_name))["metadata"]["generation"]
        upgrade = asyncio.create_task(ensure_installed(client))

        async def old_is_untouched():
            old = await client.find(POLICIES, old_name)
            return old and old["metadata"]["generation"] == before

        while not upgrade.done() and await old_is_untouched():
            assert await refusal()
        assert MOVED not in [guard.policy_name for guard in await silent_guards(client)]
        await upgrade
        assert not await old_is_untouched()
        assert not await client.find(POLICY_BINDINGS, "platformkit-retired")
