"""The budget per tier, with no process of ours running."""

import asyncio
import re

import pytest
import yaml

import tenancy
from platformkit.client import ApiError, Forbidden
from platformkit.model import Pod
from tenancy import Subnamespace, Tenant
from tests.support.waiting import unique
from tests.webservice.cluster import TIER

GPU = "nvidia.com/gpu"


def container(name="main", limits=None, **fields):
    locked = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    return {"name": name, "image": "job:1", "securityContext": locked, "resources": {"limits": limits or {}}, **fields}


def pod(namespace, tier=None, gpus=1, **spec):
    base = {
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container(limits={GPU: gpus} if gpus else None)],
    }
    if tier:
        base |= {
            "priorityClassName": f"platformkit-gpu-{tier}",
            "nodeSelector": {TIER: tier},
            "tolerations": [{"key": "gpu.platformkit.io/gpu", "operator": "Exists"}],
        }
    return Pod.new(unique("job"), namespace=namespace, **base | spec)


async def admitted(client, pods):
    outcomes = await asyncio.gather(*map(client.create, pods), return_exceptions=True)
    refusals = [outcome for outcome in outcomes if not isinstance(outcome, Pod)]
    assert all(isinstance(refusal, Forbidden) and "exceeded quota" in str(refusal) for refusal in refusals), refusals
    return len(outcomes) - len(refusals)


async def test_twenty_pods_at_once_get_exactly_the_budget_and_land_on_their_tier(new_team):
    team = await new_team(budget={"gpus": {"large": 2, "small": 3}})
    assert await admitted(team.client, [pod(team.name, "large") for _ in range(20)]) == 2
    assert await admitted(team.client, [pod(team.name, "small") for _ in range(20)]) == 3
    assert await admitted(team.client, [pod(team.name, gpus=0) for _ in range(5)]) == 5
    landed = [((each.spec.node_selector or {}).get(TIER, ""), each.spec.node_name) for each in await team.pods(10)]
    assert sorted(landed) == [("", "plain")] * 5 + [("large", "a5000")] * 2 + [("small", "laptop")] * 3


async def test_a_pod_that_asks_wrongly_is_admitted_once_it_adds_what_it_is_told(new_team):
    team = await new_team(budget={"gpus": {"large": 1}}, allow={"fillIn": False})
    with pytest.raises(ApiError) as refusal:
        await team.client.create(pod(team.name))
    advice = yaml.safe_load("{" + refusal.value.message.partition("add to its spec: ")[2] + "}")
    await team.client.create(pod(team.name, **advice))
    assert [each.spec.node_name for each in await team.pods(1)] == ["a5000"]


async def test_no_other_spelling_gets_around_the_budget(new_team):
    team = await new_team(budget={"gpus": {"large": 2, "small": 4}}, allow={"fillIn": False})
    home, tier, quota, budget = team.name, "must name a tier", "exceeded quota", "no budget for"
    in_xlarge = {"matchExpressions": [{"key": TIER, "operator": "In", "values": ["xlarge"]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [in_xlarge]}}}
    sidecar = container("side", {GPU: 2}, restartPolicy="Always")
    every_card = container(env=[{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}])
    attempts = {
        "a tier with no budget": (pod(home, "xlarge"), tier),
        "one tier's class, another's selector": (pod(home, "small", nodeSelector={TIER: "large"}), tier),
        "affinity for the selector": (pod(home, "small", nodeSelector={}, affinity=affinity), tier),
        "a vendor's label": (pod(home, "small", nodeSelector={"nvidia.com/gpu.product": "NVIDIA-A40"}), tier),
        "no class": (pod(home, "large", priorityClassName=""), tier),
        "a node by name": (pod(home, "small", nodeName="a40"), "nodeName"),
        "three in one container": (pod(home, "large", 3), quota),
        "an init container": (pod(home, gpus=0, initContainers=[container("init", {GPU: 1})]), tier),
        "three in an init container": (pod(home, "large", initContainers=[container("init", {GPU: 3})]), quota),
        "a sidecar": (pod(home, "large", initContainers=[sidecar]), quota),
        "the environment": (pod(home, gpus=0, containers=[every_card]), "NVIDIA_VISIBLE_DEVICES"),
        "the toleration with no GPU": (pod(home, "large", 0), "only a pod with a GPU"),
    }
    for resource in ("amd.com/gpu", "nvidia.com/gpu.shared", "nvidia.com/mig-3g.40gb"):
        attempts[resource] = (pod(home, "large", containers=[container(limits={resource: 1})]), budget)

    async def outcome(attempt, words):
        try:
            await team.client.create(attempt, dry_run=True)
        except ApiError as error:
            return "refused" if re.search(words, error.message) else error.message
        return "admitted"

    assert await outcome(pod(home, "large", 2), "") == "admitted"
    assert {name: await outcome(*attempt) for name, attempt in attempts.items()} == dict.fromkeys(attempts, "refused")


async def test_a_subnamespace_takes_its_gpus_from_the_home_namespace(client, new_team):
    team = await new_team(budget={"gpus": {"large": 3, "small": 1}})
    part = Subnamespace.new("dev", namespace=team.name, budget={"gpus": {"large": 1}})
    (await tenancy.apply(client, [part])).or_raise()
    home, dev = team.name, f"{team.name}--dev"
    assert await admitted(team.client, [pod(dev, "small")]) == 0
    counts = (admitted(team.client, [pod(namespace, "large") for _ in range(10)]) for namespace in (home, dev))
    assert await asyncio.gather(*counts) == [2, 1]


async def test_a_tier_that_leaves_the_budget_is_closed(client, new_team):
    team = await new_team(budget={"gpus": {"large": 1, "small": 1}})
    await team.client.create(pod(team.name, "large"), dry_run=True)
    smaller = Tenant.new(team.name, owners=["alice"], developers=["bob"], budget={"gpus": {"small": 1}})
    await tenancy.provision(client, smaller)
    with pytest.raises(ApiError, match="must name a tier"):
        await team.client.create(pod(team.name, "large"))
