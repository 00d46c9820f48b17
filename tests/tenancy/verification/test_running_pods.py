"""Pods that were admitted before the guards, or under an allowance that has ended."""

import pytest

import tenancy
from tenancy.guards.samples import container, pod, with_metadata
from tenancy.verification import Outcome
from tests.support.tenants import changed, new_tenant
from tests.tenancy.verification.reports import found, verified

HOST = {"hostPID": True, "volumes": [{"name": "node", "hostPath": {"path": "/"}}]}
PODS = {
    "plain": pod(),
    "on-the-host": pod(**HOST),
    "on-the-host-too": pod(**HOST),
    "root": pod({"securityContext": {"runAsUser": 0, "runAsNonRoot": False}}),
    "anywhere": pod(tolerations=[{"operator": "Exists"}]),
    "debugged": pod(),
    "finished": pod(**HOST),
    "old-registry": pod({"image": "elsewhere.example.com/app:1"}),
}
BREACHES = {"anywhere", "debugged", "on-the-host"}


@pytest.mark.parametrize(("level", "named"), [("restricted", BREACHES | {"root"}), ("baseline", BREACHES)])
async def test_a_pod_that_outlasts_its_allowance_is_a_breach_until_it_is_gone(client, level, named):
    tenant = await new_tenant(client, allow={"lift": ["host", "placement"]})
    name = tenant.name
    for pod_name, manifest in PODS.items():
        await client.create(with_metadata(manifest, name=pod_name, namespace=name))
    debugger = {"spec": {"ephemeralContainers": [container(name="debug", securityContext={"privileged": True})]}}
    await client.patch("pods", "debugged", debugger, namespace=name, subresource="ephemeralcontainers")
    await client.patch("pods", "finished", {"status": {"phase": "Succeeded"}}, namespace=name, subresource="status")
    assert (await verified(client, name)).matrix()[name]["(cluster)"] == "lifted"

    await tenancy.provision(client, changed(tenant, allow={"podSecurity": level, "registries": ["docker.io"]}))
    report = await verified(client, name, until=lambda report: {one.check for one in report.failures} == {"pods"})
    assert {finding.object for finding in found(report)} == {f"Pod/{name}/{one}" for one in named}
    assert report.matrix()[name]["(cluster)"] == "breached"

    for pod_name in (*named, "on-the-host-too"):
        await client.delete("pods", pod_name, namespace=name, grace_seconds=0)
    assert found(await verified(client, name), Outcome.HOLDS, "pods")
    await tenancy.delete(client, name)
