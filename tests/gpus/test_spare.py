"""Spare GPUs on the real scheduler, with no controller unless a test starts one."""

import asyncio
import json

import pytest

import tenancy
from platformkit.client import ApiError
from platformkit.doctor import diagnose
from platformkit.files.writing import dump_yaml
from platformkit.model.kinds import JOBS, PODS, PRIORITY_CLASSES, QUOTAS
from tenancy import Subnamespace, Tenant
from tenancy.guards import samples
from tenancy.installation.install import installed
from tenancy.planning.workloads import QUEUE_LABEL
from tenancy.reconcile.storage import load_platform
from tenancy.views.capacity import read_capacity
from tenancy.views.pods import summary
from tenancy.views.reading import show
from tests.gpus.conftest import Team, serves_dra
from tests.support.controller import controller, ready
from tests.support.gpus import DRIVER, TIER, gpu_pod, job, kubelets
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import passes, refused


@pytest.fixture
async def tier(lab):
    """One that was never lent, on a node with four cards."""
    name = unique("t")
    await lab.tiers({"name": "small", "minGib": 0}, {"name": name, "minGib": 24})
    await lab.plugin_node("four", 23034, 4)
    return name


def slow_eviction(name):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    return eviction | {"deleteOptions": {"gracePeriodSeconds": 3600}}


async def policy_of(client, tier):
    return (await client.get(PRIORITY_CLASSES, f"platformkit-gpu-{tier}"))["preemptionPolicy"]


async def test_a_budgeted_pod_takes_its_card_back_whatever_the_borrowers_wrote_and_their_jobs_go_on(client, lab, tier):
    owner = await lab.team(budget={"gpus": {tier: 3}})
    borrowers = [await lab.team(allow={"spareGpus": {tier: 2}, "blockDrains": True}) for _ in range(2)]
    work = job(gpu_pod(tier, spare=True, terminationGracePeriodSeconds=1), parallelism=2, backoffLimit=0)
    async with kubelets(client):
        for team in borrowers:
            await team.create(samples.disruption_budget(maxUnavailable=0))
            await team.create(work, "train")
        for team in borrowers:
            await team.placed(2)
        figures = next(one for one in (await read_capacity(client)).resources if one.resource == f"gpus.{tier}")
        assert (figures.requested, figures.spare, figures.idle) == (0, 4, 0)

        await asyncio.gather(*(owner.create(gpu_pod(tier)) for _ in range(3)))
        budgeted = await owner.placed(3)

        async def cards():
            return [(one.spare, one.idle) for one in (await read_capacity(client)).gpus] == [(1, 0)]

        await eventually(cards)

        for pod in budgeted:
            await owner.client.delete(PODS, pod["metadata"]["name"], namespace=owner.name, grace_seconds=0)
        for team in borrowers:
            await team.placed(2)
            assert not (await client.get(JOBS, "train", namespace=team.name))["status"].get("failed")


async def test_spare_pods_have_a_quota_of_their_own_evict_nobody_and_are_shown_apart(client, lab, tier, cli):
    team = await lab.team(budget={"gpus": {tier: 1}}, allow={"spareGpus": {tier: 2}})
    attempts = [team.create(gpu_pod(tier, spare=spare)) for spare in (True, False) for _ in range(5)]
    admitted = await asyncio.gather(*map(passes, attempts))
    assert (sum(admitted[:5]), sum(admitted[5:])) == (2, 1)
    await team.placed(3)
    for viewer in (client, team.client):
        view = await show(viewer, team.name)
        assert (view.used.gpus, view.used.spare_gpus, view.budget.spare_gpus) == ({tier: 1}, {tier: 2}, {tier: 2})
    printed = " ".join(cli("tenant", "show", team.name).stdout.split())
    assert f"gpus.{tier} 1 1 spareGpus.{tier} 2 2 GPUs idle in the cluster: 1 {tier}." in printed

    other = await lab.team(allow={"spareGpus": {tier: 2}})
    waiting = await other.create(gpu_pod(tier, spare=True, gpus=2))
    told = await client.wait(
        PODS, waiting["metadata"]["name"], lambda pod: pod["status"].get("conditions"), namespace=other.name
    )
    assert "preemptionPolicy=Never" in told["status"]["conditions"][0]["message"]
    report = await tenancy.verify(client, team.name, other.name)
    assert report.failures == []
    assert {f"guard/spare-gpu-{tier}-grace", f"guard/spare-gpu-{tier}-eviction"} <= {
        one.check for one in report.findings
    }


async def test_a_borrower_cannot_lengthen_the_grace_period_or_borrow_what_it_was_not_allowed(client, lab, tier):
    listed = unique("listed")
    entry = {"name": listed, "allow": {"spareGpus": {tier: 1}}}
    team = await lab.team(budget={"gpus": {"small": 1}}, allow={"spareGpus": {tier: 2}}, namespaces=[entry])
    await tenancy.apply(client, [Subnamespace.new("more", namespace=team.name)])
    with refused("gpus", "30 seconds"):
        await team.tries(gpu_pod(tier, spare=True, terminationGracePeriodSeconds=31))
    for delay in (
        {"livenessProbe": {"tcpSocket": {"port": 80}, "terminationGracePeriodSeconds": 600}},
        {"lifecycle": {"postStart": {"exec": {"command": ["sleep", "600"]}}}},
    ):
        slow = gpu_pod(tier, spare=True)
        slow["spec"]["containers"][0] |= delay
        with refused("gpus", "30 seconds"):
            await team.tries(slow)
    with refused("gpus", "must name a tier"):
        await team.tries(gpu_pod(tier, spare=True, nodeSelector={TIER: "small"}))
    with refused("gpus", "must name a tier"):
        await team.tries(gpu_pod(tier))
    with refused("gpus", "may not use spare GPUs"):
        await Team(f"{team.name}--more", team.client).tries(gpu_pod(tier, spare=True))
    await Team(listed, team.client).tries(gpu_pod(tier, spare=True))
    assert (await show(client, team.name)).budget.spare_gpus == {tier: 3}

    await team.create(gpu_pod(tier, spare=True), "spare")
    await team.placed(1)
    place = {"namespace": team.name}
    with refused("spare-gpus", "30 seconds"):
        await team.client.delete(PODS, "spare", grace_seconds=3600, **place)
    with refused("spare-gpus", "30 seconds"):
        await team.client.request("DELETE", f"/api/v1/namespaces/{team.name}/pods?gracePeriodSeconds=3600")
    eviction = slow_eviction("spare")
    with refused("spare-gpus", "30 seconds"):
        await team.client.post(PODS, "spare", "eviction", eviction, **place)
    await client.post(PODS, "spare", "eviction", eviction, dry_run=True, **place)
    owner = await lab.team(budget={"gpus": {tier: 4}})
    await owner.create(gpu_pod(tier, gpus=4), "whole")
    waiting = await client.wait(PODS, "whole", lambda pod: pod["status"].get("nominatedNodeName"), namespace=owner.name)
    assert summary(waiting)["problem"] is None
    await team.client.delete(PODS, "spare", **place)
    assert (await client.get(PODS, "spare", **place))["metadata"]["deletionGracePeriodSeconds"] == 30


async def test_once_an_allowance_ends_its_pods_stay_easy_to_evict_and_leave_the_budget_free(client, lab, tier, cli):
    team = await lab.team(budget={"gpus": {tier: 1}}, allow={"spareGpus": {tier: 2}})
    for name in ("one", "two"):
        await team.create(gpu_pod(tier, spare=True), name)
    await lab.team(team.name, budget={"gpus": {tier: 1}})
    await team.tries(gpu_pod(tier))
    with refused("gpus", "may not use spare GPUs"):
        await team.tries(gpu_pod(tier, spare=True))
    with refused("spare-gpus", "30 seconds"):
        await team.client.post(PODS, "one", "eviction", slow_eviction("one"), namespace=team.name)
    used = (await show(client, team.name)).used
    assert (used.gpus, used.spare_gpus) == ({tier: 0}, {tier: 2})
    checked = json.loads(cli("check", "--tenant", team.name, "-o", "json", code=1).stdout)
    assert {one["rule"] for one in checked["findings"]} == {"gpus/spare"}

    for name in ("one", "two"):
        await team.client.delete(PODS, name, namespace=team.name, grace_seconds=0)
    quota = (QUOTAS, f"platformkit-spare-gpu-{tier}")
    await client.wait(*quota, lambda one: set(one["status"]["used"].values()) == {"0"}, namespace=team.name)
    assert (await tenancy.verify(client, team.name)).failures == []
    await lab.team(team.name, budget={"gpus": {tier: 1}})
    assert not await client.find(*quota, namespace=team.name)


async def test_doctor_names_what_lending_leaves_unable_to_preempt(client, lab, tier):
    async def named():
        found = (await diagnose(client, checks=["gpus"])).findings
        return {one.code: one.subject for one in found if one.code.startswith("gpu-") and team.name in one.subject}

    team = await lab.team(budget={"gpus": {tier: 8}})
    await team.create(job(gpu_pod(tier, preemptionPolicy="Never"), suspend=True), "copied")
    await team.create(gpu_pod(tier, gpus=5), "early")
    stated = {"gpu-preemption-stated": f"Job {team.name}/copied"}
    assert await named() == stated
    await lab.team(allow={"spareGpus": {tier: 1}})
    assert await named() == stated | {"gpu-not-taken-back": f"Pod {team.name}/early"}
    await client.delete(JOBS, "copied", namespace=team.name)


async def admin_of(client, tier, kinds):
    rules = [{"apiGroups": [kind.group], "resources": [kind.plural], "verbs": ["*"]} for kind in kinds]
    binding = {"roleRef": {"kind": "ClusterRole", "name": tier}, "subjects": [{"kind": "User", "name": tier}]}
    for kind, fields in (("ClusterRole", {"rules": rules}), ("ClusterRoleBinding", binding)):
        await client.create(
            samples.with_metadata(samples.manifest("rbac.authorization.k8s.io/v1", kind, **fields), name=tier)
        )
    narrow = client.impersonate(tier)
    await eventually(lambda: narrow.may("list", PODS))
    return narrow


async def test_an_admin_who_may_not_list_nodes_is_shown_a_borrower_without_the_idle_cards(client, lab, tier):
    team = await lab.team(allow={"spareGpus": {tier: 2}})
    narrow = await admin_of(client, tier, [kind for kind in await client.kinds() if kind.plural != "nodes"])
    view = await show(narrow, team.name)
    assert (view.budget.spare_gpus, view.idle_gpus) == ({tier: 2}, {})


async def test_an_admin_needs_no_right_to_dra_until_a_tier_has_a_driver(client, tier):
    narrow = await admin_of(client, tier, [kind for kind in await client.kinds() if kind.group != "resource.k8s.io"])
    assert [one.idle for one in (await read_capacity(narrow)).gpus] == [4]
    assert await installed(narrow)


async def test_a_spare_pod_that_predates_the_guard_is_a_breach_and_can_still_be_deleted(client, lab, tier):
    await lab.team(allow={"spareGpus": {tier: 1}})
    team = await lab.team(allow={"lift": ["gpu"]})
    await team.create(gpu_pod(tier, spare=True, terminationGracePeriodSeconds=600), "old")
    await team.placed(1)
    await lab.team(team.name)
    [failure] = (await tenancy.verify(client, team.name)).failures
    assert "30 seconds" in failure.message
    assert await team.client.delete(PODS, "old", namespace=team.name)


async def test_a_class_is_replaced_only_once_its_tier_is_lent_and_filled_in_pods_follow(client, lab, tier):
    team = await lab.team(budget={"gpus": {tier: 2}})
    fills_in = (await load_platform(client)).can_fill_in
    bare = samples.pod({"resources": {"limits": {"nvidia.com/gpu": 1}}}) if fills_in else gpu_pod(tier)
    before = await team.create(bare)
    assert (before["spec"]["priority"], before["spec"]["preemptionPolicy"]) == (0, "Never")
    assert not await client.find(PRIORITY_CLASSES, f"platformkit-spare-gpu-{tier}")

    borrower = Tenant.new(unique("team"), owners=["bob"], allow={"spareGpus": {tier: 1}})
    lab.teams.append(borrower.name)
    async with controller(client):
        await client.create(borrower)
        await client.wait(Tenant, borrower.name, ready)
        await client.wait(PRIORITY_CLASSES, f"platformkit-gpu-{tier}", lambda one: one["preemptionPolicy"] != "Never")

    async def preempts():
        return await passes(team.tries(bare)) and (await team.tries(bare))["spec"]["preemptionPolicy"] != "Never"

    await eventually(preempts)
    assert [pod["metadata"]["uid"] for pod in await team.placed(1)] == [before["metadata"]["uid"]]
    if fills_in:
        unplaced = gpu_pod(tier, spare=True, nodeSelector={})
        spec = (await Team(borrower.name, team.client).tries(unplaced))["spec"]
        assert (spec["priority"], spec["nodeSelector"]) == (-1000, {TIER: tier})

    # Neither another tenant's run nor the end of the allowance replaces it again.
    await lab.team(borrower.name)
    assert (await policy_of(client, tier), await policy_of(client, "small")) == ("PreemptLowerPriority", "Never")


async def test_a_queued_job_needs_no_selector_and_check_counts_spare_pods_apart(client, lab, tier, cli):
    team = await lab.team(budget={"gpus": {tier: 1, "small": 1}}, allow={"spareGpus": {tier: 2}, "fillIn": False})

    async def warnings_on(obj):
        heard = []
        await Team(team.name, team.client.with_warnings(heard.append)).tries(obj)
        return heard

    def check(obj, code):
        ran = cli("check", "-f", "-", "-n", team.name, "-o", "json", input=dump_yaml([obj]), code=code)
        return [one["rule"] for one in json.loads(ran.stdout)["findings"]]

    unplaced = job(gpu_pod(tier, nodeSelector={}), suspend=True)
    queued = samples.with_metadata(unplaced, labels={QUEUE_LABEL: "main"})
    assert ("must name a tier" in str(await warnings_on(unplaced)), await warnings_on(queued)) == (True, [])
    assert (check(unplaced, 1), check(queued, 0)) == (["gpus/tier"], [])
    await team.create(queued)
    cli("check", "--tenant", team.name)

    spare = job(gpu_pod(tier, spare=True), parallelism=2)
    assert (await warnings_on(spare), check(spare, 0)) == ([], [])
    assert check(job(gpu_pod(tier, spare=True), parallelism=4), 1) == [f"budget/spareGpus.{tier}"]


async def test_suspension_stops_borrowing_and_a_restore_lends_again(client, lab, tier, cli):
    team = await lab.team(allow={"spareGpus": {tier: 1}})
    saved = cli("backup").stdout
    await tenancy.suspend(client, team.name)
    with pytest.raises(ApiError, match="platformkit-suspended"):
        await Team(team.name, client).tries(gpu_pod(tier, spare=True))
    await tenancy.resume(client, team.name)

    await client.delete(Tenant, team.name)
    for name in (f"platformkit-gpu-{tier}", f"platformkit-spare-gpu-{tier}"):
        await client.delete(PRIORITY_CLASSES, name)
    cli("restore", "-f", "-", input=saved)
    await eventually(lambda: passes(team.tries(gpu_pod(tier, spare=True))))
    assert await policy_of(client, tier) == "PreemptLowerPriority"


async def test_without_dra_a_tier_with_a_driver_gives_nothing_and_stops_nothing(client, lab):
    if await serves_dra(client):
        pytest.skip("this Kubernetes has DRA")
    await lab.tiers({"name": "large", "minGib": 24, "driver": DRIVER})
    team = await lab.team(budget={"gpus": {"large": 1}})
    await team.tries(samples.pod())
    assert (await tenancy.verify(client, team.name)).failures == []
    assert [one.code for one in (await diagnose(client, checks=["gpus"])).findings] == ["dra-not-served"]
