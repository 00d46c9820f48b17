"""Tiers with a driver: the scheduler, the quota and the guard, with no controller unless a test starts one."""

import asyncio
import json

import pytest

import tenancy
from platformkit.client import ApiError, Invalid
from platformkit.doctor import diagnose
from platformkit.files.writing import dump_yaml
from platformkit.model.kinds import (
    DEVICE_CLASSES,
    NODES,
    PODS,
    POLICY_BINDINGS,
    RESOURCE_CLAIM_TEMPLATES,
    RESOURCE_CLAIMS,
)
from platformkit.webservice import WebService
from platformkit.webservice.ejection import eject
from tenancy import Platform, Subnamespace, Tenant
from tenancy.guards import samples
from tenancy.installation.install import ensure_installed
from tenancy.reconcile.guard_readiness import await_refusals
from tenancy.views.capacity import read_capacity
from tenancy.views.reading import show
from tests.gpus.conftest import serves_dra
from tests.nodes.cases import nvidia
from tests.support.controller import controller
from tests.support.gpus import DRIVER, TIER, add_node, card, kubelets, resource_slice
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import passes, refused

L4, A40 = card("NVIDIA L4", "23034Mi"), card("NVIDIA A40", "46068Mi")
TAINT = "gpu.platformkit.io/gpu"
LARGE = {"deviceClassName": "platformkit-gpu-large"}
FOREIGN = {"deviceClassName": DRIVER}


@pytest.fixture(autouse=True)
async def tiers(client, lab):
    if not await serves_dra(client):
        pytest.skip("this Kubernetes has no DRA")
    sizes = {"small": 0, "large": 24, "xlarge": 32, "2xlarge": 80}
    served = [{"name": name, "minGib": gib, "driver": DRIVER} for name, gib in sizes.items()]
    await lab.tiers({"name": "plugin", "minGib": 0}, *served, taint=True)


def claim(*asked, **devices):
    return samples.resource_claim(*({"exactly": one} for one in asked), **devices)


def template(of):
    return of | {"kind": RESOURCE_CLAIM_TEMPLATES.kind, "spec": {"spec": of["spec"]}}


def pod(template_name, **spec):
    claims = [{"name": "gpu", "resourceClaimTemplateName": template_name}]
    return samples.pod({"resources": {"claims": [{"name": "gpu"}]}}, resourceClaims=claims, **spec)


def deployment(of, replicas):
    labels = {"app": "train"}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "strategy": {"type": "Recreate"}}
    spec["template"] = {"metadata": {"labels": labels}, "spec": of["spec"]}
    return samples.manifest("apps/v1", "Deployment", spec=spec)


async def allocated(client, namespace):
    claims = await client.list(RESOURCE_CLAIMS, namespace=namespace)
    results = (one.get("status", {}).get("allocation", {}).get("devices", {}).get("results", ()) for one in claims)
    return sorted(one["device"] for found in results for one in found)


async def test_the_scheduler_picks_for_each_tier_the_cards_that_we_count_in_it(client, lab):
    cards = {
        "small": [card("A100", "9728Mi", "mig", profile="1g.10gb+me"), card("edge", "22118Mi")],
        "large": [L4, card("edge", "22119Mi")],
        "xlarge": [
            A40,
            card("A100", "29000Mi", "mig", profile="1c.3g.40gb"),
            card("H200", "71Gi", "mig", profile="3g.71gb"),
        ],
        "2xlarge": [card("NVIDIA H100", "81559Mi"), card("NVIDIA GB10")],
        None: [card("NVIDIA GB10", kind="vfio"), card("unknown")],
    }
    await lab.dra_node("mixed", *(one for some in cards.values() for one in some))
    names = iter(f"gpu-{number}" for number in range(20))
    expected = {tier: sorted(next(names) for _ in some) for tier, some in cards.items() if tier}
    team = await lab.team(budget={"gpus": dict.fromkeys(expected, 32)})
    for tier in expected:
        every = {"deviceClassName": f"platformkit-gpu-{tier}", "allocationMode": "All"}
        await team.create(template(claim(every)), tier)
        await team.create(pod(tier), tier)
    await team.placed(4)
    got = {
        one["metadata"]["name"].partition("-")[0]: sorted(
            r["device"] for r in one["status"]["allocation"]["devices"]["results"]
        )
        for one in await client.list(RESOURCE_CLAIMS, namespace=team.name)
    }
    assert got == expected
    counted = {one.tier: (one.offered, one.idle) for one in (await read_capacity(client)).gpus}
    assert counted == {tier: (len(found), 0) for tier, found in expected.items()}


async def test_tenants_that_race_get_their_budgets_and_a_waiting_pod_gets_the_next_card(client, lab):
    await lab.dra_node("eight", *[L4] * 8, A40)
    teams = [await lab.team(budget={"gpus": {"large": count}}) for count in (2, 3)]
    for team in teams:
        await team.create(template(claim(LARGE)), "one")
    await asyncio.gather(*(team.create(pod("one")) for _ in range(6) for team in teams))
    first, second = teams
    running = await first.placed(2)
    await second.placed(3)

    async def told():
        view = await show(first.client, first.name)
        return len(view.namespaces[0].refused) == 4 and view

    view = await eventually(told)
    assert view.used.gpus == view.budget.gpus == {"large": 2}
    assert "large GPUs: needs 1 more, with 2 of 2 in use" in view.namespaces[0].refused[0]
    assert [len(await allocated(client, team.name)) for team in teams] == [2, 3]
    figures = {one.resource: (one.offered, one.requested, one.idle) for one in (await read_capacity(client)).resources}
    assert (figures["gpus.large"], figures["gpus.xlarge"]) == ((8, 5, 3), (1, 0, 1))

    await client.delete(PODS, running[0]["metadata"]["name"], namespace=first.name, grace_seconds=0)
    assert running[0]["metadata"]["name"] not in [one["metadata"]["name"] for one in await first.placed(2)]


async def test_every_way_round_the_budget_is_refused_and_verify_proves_it(client, lab):
    team = await lab.team(budget={"gpus": {"large": 2}})
    await client.patch(
        "namespaces", team.name, {"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}}
    )

    def configured(driver=DRIVER, **parameters):
        return claim(LARGE, config=[{"opaque": {"driver": driver, "parameters": parameters}}])

    def either(*choices):
        return samples.resource_claim({"firstAvailable": [{"name": f"n{n}"} | one for n, one in enumerate(choices)]})

    ways = {
        "must name a DeviceClass": [
            *(claim(FOREIGN), claim(LARGE, FOREIGN), either(LARGE, FOREIGN), claim()),
            claim({"deviceClassName": "platformkit-gpu-xlarge"}),
        ],
        "adminAccess": [claim(LARGE, LARGE | {"adminAccess": True})],
        "beyond the card": [
            configured(kind="GpuConfig", sharing={"strategy": "MPS"}),
            configured(kind="GpuConfig", sharing={"strategy": "TimeSlicing", "mpsConfig": {}}),
            configured(kind="GpuConfig", Kind="VfioDeviceConfig"),
            configured(kind="VfioDeviceConfig"),
            configured("compute-domain.nvidia.com", kind="GpuConfig"),
        ],
    }
    for words, attempts in ways.items():
        for attempt in (*attempts, *map(template, attempts)):
            with refused("resource-claims", words):
                await team.tries(attempt)
    for fine in (
        claim(LARGE, LARGE),
        either(LARGE, LARGE),
        configured(kind="GpuConfig", sharing={"strategy": "TimeSlicing"}),
    ):
        await team.tries(fine)
        await team.tries(template(fine))
    for greedy in (
        claim(LARGE | {"count": 3}),
        claim(LARGE | {"allocationMode": "All"}),
        either(LARGE, LARGE | {"count": 3}),
    ):
        with pytest.raises(ApiError, match="exceeded quota"):
            await team.tries(greedy)
    with refused("gpus", "resource claim of the class platformkit-gpu-large"):
        await team.tries(samples.pod({"resources": {"limits": {"nvidia.com/gpu": 1}}}))
    without = await lab.team()
    with refused("gpus", "resourceClaims"):
        await without.tries(pod("one"))

    report = await tenancy.verify(client, team.name, without.name)
    assert report.failures == []
    proved = {one.check for one in report.findings if one.namespace == team.name and not one.held_by}
    assert {"guard/claim-foreign-alternative", "guard/claim-admin-access", "guard/over-gpu-large"} <= proved
    assert any("image names" in spot for spot in report.blind_spots)

    await client.delete(POLICY_BINDINGS, "platformkit-resource-claims")
    try:
        await eventually(lambda: passes(team.tries(claim(FOREIGN))))
        breached = {one.check for one in (await tenancy.verify(client, team.name)).failures}
    finally:
        await ensure_installed(client)
        await await_refusals(client, timeout=60)
    assert {"in-force", "guard/claim-foreign-alternative", "guard/claim-driver-settings"} <= breached


async def test_verify_finds_a_claim_that_outlived_its_allowance(client, lab):
    team = await lab.team(allow={"resources": [f"deviceclass.resource.kubernetes.io/{DRIVER}"]})
    await team.create(claim(FOREIGN), "kept")
    await lab.team(team.name, budget={"gpus": {"large": 1}})
    [failure] = (await tenancy.verify(client, team.name)).failures
    assert failure.object == f"ResourceClaim/{team.name}/kept"


async def test_claims_that_were_made_under_a_larger_budget_start_no_more_pods(lab, client):
    team = await lab.team(budget={"gpus": {"large": 2}})
    for name in ("one", "two"):
        await team.create(claim(LARGE), name)
    sharing = samples.pod(resourceClaims=[{"name": "gpu", "resourceClaimName": "one"}])
    await team.tries(sharing)
    await lab.team(team.name, budget={"gpus": {"large": 1}})
    with refused("gpus", "more GPUs than its budget"):
        await team.tries(sharing)
    await team.client.delete(RESOURCE_CLAIMS, "two", namespace=team.name)
    assert (await tenancy.verify(client, team.name)).failures == []
    async with controller(client):
        await eventually(lambda: passes(team.tries(sharing)))


async def test_a_claim_of_no_gpu_does_not_open_gpu_nodes(lab):
    team = await lab.team(allow={"resources": ["deviceclass.resource.kubernetes.io/nic.example.com"]})
    await team.tries(pod("nic"))
    with refused("gpus", "only a pod with a GPU"):
        await team.tries(pod("nic", tolerations=[{"key": TAINT, "operator": "Exists"}]))


async def test_a_device_class_goes_when_its_tier_loses_its_driver(client, lab):
    await lab.team(budget={"gpus": {"large": 1}})
    await lab.tiers({"name": "large", "minGib": 24})

    async def gone():
        return not await client.find(DEVICE_CLASSES, "platformkit-gpu-large")

    assert not await gone()
    async with controller(client):
        await eventually(gone)


async def test_a_slice_moves_claims_between_namespaces_but_none_that_is_in_use(client, lab):
    team = await lab.team(budget={"gpus": {"large": 2}})
    await team.create(claim(LARGE), "held")

    async def ask(count):
        request = Subnamespace.new("lab", namespace=team.name, budget={"gpus": {"large": count}})
        await tenancy.apply(client, [request])
        return {one.name: one.budget.gpus.get("large", 0) for one in (await show(client, team.name)).namespaces}

    assert await ask(2) == {team.name: 2, f"{team.name}--lab": 0}
    assert await ask(1) == {team.name: 1, f"{team.name}--lab": 1}
    with pytest.raises(ApiError, match="exceeded quota"):
        await team.tries(claim(LARGE))


async def test_a_web_service_gets_its_card_by_tier_or_by_memory_and_keeps_it_when_ejected(client, lab):
    team = await lab.team(budget={"gpus": {"large": 1, "xlarge": 1}})

    async def deploy(name, **gpu):
        await team.client.create(WebService.new(name, namespace=team.name, image="app:1", replicas=1, gpu=gpu))

    async def says(name, reason):
        def has(service):
            return (ready := service.status.condition("Ready")) and ready.reason == reason

        await client.wait(WebService, name, has, namespace=team.name)

    async with controller(client), kubelets(client):
        await deploy("chat", minVram="48Gi")
        await add_node(client, "late")
        await client.create(resource_slice("late", L4, card("NVIDIA A100", "40Gi"), A40))
        await deploy("embed", tier="large")
        await team.placed(2)
        assert await allocated(client, team.name) == ["gpu-0", "gpu-2"]
        await deploy("third", tier="large")
        await says("third", "NoGpuClaim")
        await team.client.patch(WebService, "chat", {"spec": {"gpu": {"minVram": "40Gi"}}}, namespace=team.name)
        await client.wait(RESOURCE_CLAIM_TEMPLATES, "chat-gpu-xlarge-1-40g", bool, namespace=team.name)
        kinds = [one["kind"] for one in await eject(team.client, "embed", namespace=team.name)]
    assert RESOURCE_CLAIM_TEMPLATES.kind in kinds
    assert await client.find(RESOURCE_CLAIM_TEMPLATES, "chat-gpu-xlarge-1-48g", namespace=team.name)
    kept = await client.get(RESOURCE_CLAIM_TEMPLATES, "embed-gpu-large-1", namespace=team.name)
    assert not kept["metadata"].get("ownerReferences")


async def test_a_node_with_only_dra_is_in_no_tier_until_one_has_its_driver(client, lab, cli):
    await lab.tiers({"name": "large", "minGib": 24})
    await lab.dra_node("new", L4, L4, labels=nvidia("NVIDIA-L4", 23034))
    assert TIER not in (await client.get(NODES, "new"))["metadata"]["labels"]
    found = {one.code: one for one in (await diagnose(client, checks=["gpus"])).findings}
    assert f"minGib: 24, driver: {DRIVER}" in found["dra-without-tier"].next_step
    assert "a pod with one GPU" in found["gpus-open-to-images"].cause

    await lab.tiers({"name": "large", "minGib": 24, "driver": DRIVER})
    await client.patch(NODES, "new", {"metadata": {"labels": {"gpu.platformkit.io/ignores-visible-devices": "true"}}})
    async with controller(client):
        await client.wait(NODES, "new", lambda node: node["metadata"]["labels"].get(TIER) == "large")
        await client.wait(DEVICE_CLASSES, "platformkit-gpu-large", bool)
    assert (await diagnose(client, checks=["gpus"])).findings == []
    assert "large   2 by DRA; its memory is 23034Mi" in cli("nodes", "list").stdout


async def test_a_tier_is_served_one_way_and_dra_cards_are_not_lent(client, lab):
    with pytest.raises(Invalid, match="resource or by a driver"):
        await lab.tiers({"name": "both", "minGib": 0, "driver": DRIVER, "resource": "amd.com/gpu"})
    with pytest.raises(ValueError, match="scheduler evicts no pod for a DRA device"):
        await lab.team(allow={"spareGpus": {"large": 1}})
    for tier in ("large", "unknown"):
        with pytest.raises(Invalid, match="no DRA card can be taken back"):
            await client.patch(Platform, "default", {"spec": {"allow": {"spareGpus": {tier: 1}}}})


async def test_check_counts_claims_and_its_patch_admits_them(client, lab, cli):
    team = await lab.team(budget={"gpus": {"large": 2}})

    def check(*objects, code):
        given = dump_yaml(objects)
        return json.loads(
            cli("check", "-f", "-", "-n", team.name, "--as", "bob", "-o", "json", input=given, code=code).stdout
        )

    two = samples.with_metadata(template(claim(LARGE | {"count": 2})), name="two")
    check(two, deployment(pod("two"), 1), code=0)
    for mistake in (two | {"spec": two["spec"]["spec"]}, claim(LARGE | {"count": "two"})):
        check(samples.with_metadata(mistake, name="two"), deployment(pod("two"), 1), code=1)
    other = claim({"deviceClassName": "platformkit-gpu-xlarge"}, FOREIGN)
    patch = check(two, deployment(pod("two"), 3), other, code=1)["tenantPatch"]["spec"]
    assert patch["budget"]["gpus"] == {"large": 6, "xlarge": 1}
    assert patch["allow"] == {"resources": [f"deviceclass.resource.kubernetes.io/{DRIVER}"]}


async def test_import_counts_the_cards_of_any_class_and_audit_mode_shows_them(client, lab, cli):
    name = unique("old")
    lab.teams.append(name)
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    await client.wait("serviceaccounts", "default", bool, namespace=name)
    objects = {
        "theirs": template(claim(FOREIGN | {"count": 2})),
        "train": deployment(pod("theirs", tolerations=[{"key": TAINT, "operator": "Exists"}]), 2),
        "ours": claim(LARGE),
    }
    for called, obj in objects.items():
        await client.create(samples.with_metadata(obj, name=called, namespace=name))
    draft = cli("tenant", "import", name, "-n", name, "--owner", "alice").stdout
    cli("tenant", "apply", "-f", "-", input=draft)
    [entry] = (await client.get(Tenant, name)).spec.namespaces
    assert entry.budget.gpus == {"large": 1}
    assert entry.allow.counts == {f"{DRIVER}.deviceclass.resource.k8s.io/devices": 4}
    assert (entry.allow.resources, entry.allow.lift) == ([f"deviceclass.resource.kubernetes.io/{DRIVER}"], [])
    assert (await show(client, name)).used.gpus == {"large": 1}
