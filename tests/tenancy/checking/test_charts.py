"""What public charts commonly hold, in manifests of our own: the advice is narrow, and following it is enough."""

import json

import pytest

from platformkit.client import Forbidden
from tenancy import verify
from tenancy.guards import samples
from tenancy.planning import settings
from tenancy.reconcile.summary import read_settings
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually, unique
from tests.tenancy.checking import test_manifests
from tests.tenancy.checking.test_manifests import (
    ACCOUNT,
    RBAC,
    asking,
    bound,
    database,
    grant,
    install,
    named,
    role,
    workload,
)

check = test_manifests.check
shop = test_manifests.shop


async def test_a_chart_that_blocks_drains_takes_no_lift_and_helms_own_secret_is_counted(client, check):
    tenant = await new_tenant(client, developers=["dev"], allow={"counts": {"secrets": 1}})
    developer = client.impersonate("dev")
    secret = samples.manifest("v1", "Secret")
    pinned = samples.with_metadata(samples.pod(), annotations={"karpenter.sh/do-not-disrupt": "true"})
    chart = [
        named(obj, "app", labels={"app.kubernetes.io/managed-by": "Helm"})
        for obj in (secret, samples.disruption_budget(maxUnavailable=0), pinned)
    ]
    await client.wait("serviceaccounts", "default", bool, namespace=tenant.name)
    assert (await check(developer, tenant.name, named(secret, "app"))).exit_code == 0
    report = await check(developer, tenant.name, *chart)
    assert report.tenant_patch == {"spec": {"allow": {"blockDrains": True, "counts": {"secrets": 2}}}}
    assert "drained" in report.risks[0]
    await grant(client, report)
    await install(developer, tenant.name, [named(secret, "release"), *chart])


async def test_a_lift_that_a_missing_value_brings_says_how_to_do_without(client, shop, check):
    tuner = workload("tuner", {"securityContext": {"privileged": True}})
    chart = [named(samples.ingress(None), "web"), database(1, "1Gi", storageClassName=""), tuner]
    report = await check(client.impersonate("dev"), shop, *chart)
    assert [finding.rule for finding in report.findings] == ["hosts/host", "claims/class", "pod-security/baseline"]
    assert "allowPrivilegeEscalation" not in report.findings[2].message
    assert all(finding.cause.endswith("no lift is needed") for finding in report.findings)
    assert report.tenant_patch == {"spec": {"allow": {"lift": ["traffic", "storage", "host"]}}}


async def test_the_first_check_warns_of_traffic_that_would_not_arrive_and_of_a_rollout_that_would_stall(
    client, shop, check
):
    async def warned(web, *more):
        service = named(samples.service(type="LoadBalancer", selector={"app": "web"}), "web")
        route = named(samples.ingress("shop.example.org"), "web")
        route["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["name"] = "web"
        report = await check(client.impersonate("dev"), shop, web, service, route, *more)
        return {finding.rule: finding.message for finding in report.with_outcome("warning")}

    found = await warned(workload("web", asking(cpu="5")))
    assert list(found) == ["traffic/outside", "traffic/proxy", "rollout"]
    assert "10 of cpu" in found["rollout"]
    own = samples.manifest("networking.k8s.io/v1", "NetworkPolicy", spec={"podSelector": {}, "ingress": [{}]})
    assert await warned(workload("web"), own) == {}
    exposed = workload("web")
    exposed["spec"]["template"]["metadata"]["labels"]["platformkit.io/exposed"] = "true"
    assert await warned(exposed) == {}


async def test_a_priority_class_in_the_files_takes_an_allowance_only_if_it_would_evict(client, shop, check):
    chart = []
    for name, value in {"filler": -10, "urgent": 10}.items():
        chart.append(named(samples.manifest("scheduling.k8s.io/v1", "PriorityClass", value=value), name))
        chart.append(workload(name, priorityClassName=name))
    for caller in (client, client.impersonate("dev")):
        assert (await check(caller, shop, *chart)).tenant_patch == {"spec": {"allow": {"priorityClasses": ["urgent"]}}}


async def test_an_image_that_may_run_as_root_is_named_unless_the_patch_admits_root(client, shop, check):
    developer = client.impersonate("dev")
    silent = workload("silent", {"image": "example.org/unknown"}, securityContext={})
    numbered = workload("numbered", securityContext={"runAsUser": 1000})
    report = await check(developer, shop, silent, numbered, workload("promised"))
    if not settings.fills_in(*(await read_settings(client, shop))[:2]):
        assert {finding.rule for finding in report.findings} == {"pod-security/restricted"}
        return
    assert [(one.object, one.rule, one.outcome) for one in report.findings] == [
        ("Deployment/silent", "image-user", "warning")
    ]
    assert "example.org/unknown" in report.findings[0].message
    report = await check(developer, shop, silent, workload("root", securityContext={"runAsUser": 0}))
    assert [finding.rule for finding in report.findings] == ["pod-security/restricted"]


async def test_the_admins_fix_for_a_monitors_role_admits_it_and_opens_nothing_cluster_wide(client, check):
    tenant = await new_tenant(client, developers=["dev"])
    developer = client.impersonate("dev")
    owner = client.impersonate(f"{tenant.name}-owner")
    rules = [("", "nodes", "list"), ("", "namespaces", "list"), ("networking.k8s.io", "ingresses/status", "update")]
    chart = [ACCOUNT, role("app", *rules), bound("app")]
    report = await check(developer, tenant.name, *chart)
    (finding,) = report.needs_platform
    assert report.cannot_be_granted == []
    assert "external-dns" in finding.risk and "node pools" in finding.risk

    label, _, listed = finding.admin_fix.partition("labelled ")[2].partition("=true: ")
    name = unique("rights")
    fix = named(samples.manifest(RBAC, "ClusterRole", rules=json.loads(listed)), name, labels={label: "true"})
    await client.create(fix)

    async def is_admitted():
        return (await check(developer, tenant.name, *chart)).exit_code == 0

    try:
        await eventually(is_admitted)
        await install(owner, tenant.name, chart)
        for kind in ("nodes", "namespaces"):
            with pytest.raises(Forbidden):
                await client.impersonate(f"system:serviceaccount:{tenant.name}:app").list(kind)
        assert [one for one in (await verify(client, tenant.name)).failures if tenant.name in one.tenants] == []
    finally:
        await client.delete("roles", "app", namespace=tenant.name)
        await client.delete("clusterroles", name)
        await client.wait("clusterroles", "platformkit:owner", lambda found: "nodes" not in str(found["rules"]))
