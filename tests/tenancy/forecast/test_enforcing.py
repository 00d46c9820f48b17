"""Seeded namespaces are imported, checked, and then enforced. Every pod is restarted, and every Deployment rolled."""

import random

import tenancy
from tenancy.guards import samples
from tenancy.importing.run import import_namespaces
from tenancy.operations.impact import check_tenant
from tests.support.tenants import changed
from tests.support.waiting import eventually, unique
from tests.tenancy.forecast import ingredients as draw
from tests.tenancy.forecast.cluster import ENDS, FLEET, add_quota, comes_up, what_stops
from tests.tenancy.guards.fenced import passes
from tests.tenancy.importing.existing import bound, enforced, namespace, obj, owned_by


async def populate(client, rng):
    labels = {"mesh": rng.choice(["none", "none", "sidecar", "bare", "root", "net-admin"])}
    limits = [one for one in draw.any_limits(rng) if "storageclass" not in str(one)]
    name = await namespace(client, bound("admin", "ann"), labels=labels)
    await client.wait("serviceaccounts", "default", bool, namespace=name)
    for one in limits:
        await (add_quota(client, name, one) if one["kind"] == "ResourceQuota" else client.create(one, namespace=name))
    fleet = await client.create(obj(FLEET, "Fleet", "fleet", spec={"replicas": 2}), namespace=name)
    owner = [owned_by(fleet)[0] | {"controller": True}]
    on_a_card = {"nodeSelector": {"card": rng.choice(["l4", "a100"])}}
    choices = [
        [draw.replicated("Deployment", draw.any_pod(rng, "web"), rng.randint(1, 3))],
        [draw.replicated("Deployment", draw.any_pod(rng, "api"), None), draw.autoscaler("api", 2, 3)],
        [draw.database(draw.any_pod(rng, "db"), 2, "1Gi")],
        [draw.job(draw.any_pod(rng, "train", gpus=1, **rng.choice([{}, on_a_card])))],
        [draw.job(draw.template(f"queued-{n}", "1", limit="1"), suspend=True) for n in range(5)],
        [draw.cron_job(draw.any_pod(rng, "report", marks={ENDS: "true"}))],
        [samples.with_metadata(draw.replicated("ReplicaSet", draw.any_pod(rng, "fleet-1"), 2), ownerReferences=owner)],
    ]
    for one in (one for group in rng.sample(choices, rng.randint(2, 4)) for one in group):
        await client.create(one, namespace=name)
    await what_stops(client, name)
    return name


def edited(tenant, rng):
    """As an admin might, before enforcing it."""
    spec = tenant.spec.to_manifest()
    (entry,) = spec["namespaces"]
    match rng.choice(["nothing", "nothing", "allowances", "cpu", "tier"]):
        case "allowances":
            spec["allow"], entry["allow"] = {}, {}
        case "cpu":
            entry["budget"]["cpu"] = rng.choice(["400m", "800m", "1200m"])
        case "tier" if entry["budget"].get("gpus"):
            spec["budget"]["gpus"] = entry["budget"]["gpus"] = {"small": 1}
        case _:
            return tenant
    return changed(tenant, **spec)


async def enforce(client, tenant, name):
    await tenancy.provision(client, enforced(tenant), force=True)
    # The namespace's labels are written last, so once the server has seen them, it has the limits too.
    spoofing = samples.with_metadata(samples.service(externalIPs=["192.0.2.1"]), namespace=name)
    quiet = client.with_warnings(lambda _: None)

    async def is_refused():
        return not await passes(quiet.create(spoofing, dry_run=True))

    await eventually(is_refused)


async def restart_every_pod(client, name):
    """A Job is made anew, as it would wait ten seconds before it replaced a pod."""
    jobs = [one for one in await client.list("jobs", namespace=name) if not one["spec"]["suspend"]]
    for job in jobs:
        await client.delete("jobs", job["metadata"]["name"], namespace=name)
    for pod in await client.list("pods", namespace=name):
        await client.delete("pods", pod["metadata"]["name"], namespace=name)
    for pod in (job["spec"]["template"] for job in jobs):
        pod["metadata"]["labels"] = {"app": "again"}
        await client.with_warnings(lambda _: None).create(draw.job(pod), namespace=name)


async def episode(client, seed):
    rng = random.Random(seed)
    name = await populate(client, rng)
    [draft] = (await import_namespaces(client, unique("team"), [name])).drafts
    tenant = edited(draft.tenant, rng)
    await tenancy.provision(client, tenant)
    findings = await check_tenant(client, tenant.name)
    refused = [one for one in findings if one.outcome == "refused"]
    told = f"{name}: {[str(one) for one in findings if one.rule not in ('binding', 'qos')]}"
    if tenant is draft.tenant:
        assert {str(one) for one in draft.findings} <= set(map(str, findings)), told
        assert all("the team's own" in one.message or "quota: own" in one.message for one in refused), (
            f"import leaves only the team's own limits; {told}"
        )
    if not refused and any(one.outcome == "unknown" for one in findings):
        return ["unknown"]

    await enforce(client, tenant, name)
    await restart_every_pod(client, name)
    crons = await client.list("cronjobs", namespace=name)
    runs = [obj("batch/v1", "Job", "run", spec=one["spec"]["jobTemplate"]["spec"]) for one in crons]
    if refused:
        why = await what_stops(client, name)
        for run in () if why else runs:
            await client.with_warnings(lambda _: None).create(run, namespace=name)
        assert why or await what_stops(client, name), f"a false refusal; {told}"
        return ["refused"]
    try:
        await comes_up(client, name)
        for run in runs:
            await client.create(run, namespace=name)
            await comes_up(client, name)
        stalls = []
        for one in await client.list("deployments", namespace=name):
            restart = {"spec": {"template": {"metadata": {"annotations": {"version": "2"}}}}}
            await client.patch("deployments", one["metadata"]["name"], restart, namespace=name)
            if any("no room for" in one.message for one in findings):
                stalls.append(await what_stops(client, name))
            else:
                await comes_up(client, name)
    except AssertionError as error:
        raise AssertionError(f"falsely admitted: {error}; {told}") from None
    is_foretold = any("rolling update" in one.message for one in findings)
    # No operator is here to roll a Fleet.
    has_fleet = bool(await client.find("replicasets", "fleet-1", namespace=name))
    assert any(stalls) == is_foretold or (is_foretold and has_fleet), f"{stalls}; {told}"
    return ["stalled" if any(stalls) else "admitted"]


async def test_enforcing_does_what_check_foretold(client, play):
    outcomes = await play(lambda seed: episode(client, seed))
    assert outcomes["admitted"] and outcomes["refused"] and outcomes["unknown"] < outcomes.total() / 4
