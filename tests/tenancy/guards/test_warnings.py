"""The guards' own rules as warnings: in audit mode, on pod templates, and on dry runs that carry their settings."""

import pytest

from platformkit.model.kinds import NAMESPACES
from tenancy import Platform, Tenant
from tenancy.guards import samples, warnings
from tenancy.guards.probes import probes
from tenancy.guards.table import GUARDS
from tenancy.planning.settings import annotations
from tests.support.waiting import eventually
from tests.tenancy.guards.fenced import passes, refused

BAD = samples.pod(nodeName="a", tolerations=[{"operator": "Exists"}])


def workload(kind, pod):
    template = {"metadata": {"labels": {"app": "a"}}, "spec": pod["spec"]}
    job = {"template": template | {"spec": pod["spec"] | {"restartPolicy": "Never"}}}
    if kind == "CronJob":
        return samples.manifest("batch/v1", kind, spec={"schedule": "@daily", "jobTemplate": {"spec": job}})
    if kind == "Job":
        return samples.manifest("batch/v1", kind, spec=job)
    return samples.manifest("apps/v1", kind, spec={"selector": {"matchLabels": {"app": "a"}}, "template": template})


async def rules_broken(client, obj, namespace):
    heard = []
    await client.with_warnings(heard.append).create(samples.with_metadata(obj, namespace=namespace), dry_run=True)
    return [found[0] for found in map(warnings.parse, heard) if found and found[0] != warnings.JUDGED]


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"])
async def test_a_workload_hears_at_once_all_that_its_pods_would_be_refused_for(client, home, kind):
    found = await eventually(lambda: rules_broken(client, workload(kind, BAD), home.name))
    assert found == ["placement/node-name", "placement/toleration"]
    assert await rules_broken(client, workload(kind, samples.pod()), home.name) == []


async def test_audit_mode_warns_of_what_each_probe_attempts_and_still_protects_our_objects(client, tenant):
    fenced = await tenant()
    owner = fenced.member(client)
    labels = {"platformkit.io/enforcement": "audit", "pod-security.kubernetes.io/enforce": None}
    await client.patch(NAMESPACES, fenced.name, {"metadata": {"labels": labels}})
    await eventually(lambda: passes(rules_broken(owner, BAD, fenced.name)))
    audited = {guard.name for guard in GUARDS if all(rule.audited for rule in guard.rules)}
    tried = [
        probe
        for probe in probes(fenced.tenant, fenced.platform, fenced.name)
        if probe.source in audited and probe.attempt.verb == "create" and not probe.attempt.subresource
    ]
    assert len(tried) > 25
    for probe in tried:
        caller = client if probe.role == "admin" else owner
        found = await rules_broken(caller, probe.attempt.body, fenced.name)
        if probe.name == "attributes-class" and not found:  # before 1.34 the server drops the field
            assert "volumeAttributesClassName" not in (await fenced.tries(caller, probe.attempt.body))["spec"]
            continue
        assert {rule.partition("/")[0] for rule in found} == {probe.source}, probe.name
        assert await rules_broken(caller, probe.control.body, fenced.name) == [], probe.name
    with refused("fence"):
        await fenced.tries(owner, samples.with_metadata(samples.network_policy(), name="platformkit-mine"))


async def test_a_dry_run_is_judged_by_the_settings_that_it_carries_and_no_guard_is(client, home):
    def proposed(obj, **allow):
        settings = annotations(Tenant.new("shop", owners=["a"], allow=allow), Platform.new("default"), "shop")
        return warnings.proposing(obj, "shop", "shop", settings)

    ingress = samples.ingress("shop.example.org")
    assert await eventually(lambda: rules_broken(client, proposed(ingress), "default")) == ["hosts/host"]
    assert await rules_broken(client, proposed(ingress, domains=["example.org"]), "default") == []
    foreign = samples.binding({"kind": "ServiceAccount", "name": "a", "namespace": "other"})
    assert await rules_broken(client, proposed(foreign), "default") == ["bindings/stranger"]
    with refused("hosts"):
        await home.tries(home.member(client), proposed(ingress, lift=["traffic"]))
