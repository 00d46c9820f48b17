"""An import changes nothing, takes no right away, gives no namespace away, and admits all that is there."""

import json

import pytest
import yaml

import tenancy
from platformkit.errors import Refused
from rbac import Subject
from tenancy import Platform, Tenant
from tenancy.guards import samples
from tenancy.importing.run import import_from, import_namespaces
from tenancy.operations.impact import check_tenant
from tests.support.tenants import changed, hard, may, subnamespace
from tests.support.waiting import unique
from tests.tenancy.importing.existing import (
    CAPSULE,
    HNC,
    bound,
    deployment,
    enforced,
    named,
    namespace,
    obj,
    owned_by,
    quota,
    stand_in_crd,
)

ROOT = samples.pod({"securityContext": None})
RBAC = "rbac.authorization.k8s.io/v1"


async def imported(client, *namespaces, name=None, owners=()):
    [draft] = (await import_namespaces(client, name or unique("team"), namespaces, owners)).drafts
    return draft


def spec_of(draft):
    return draft.tenant.spec.to_manifest()


def entry(draft, name):
    return draft.tenant.entry(name).to_manifest()


def roles_in(draft, name):
    lists = spec_of(draft) | entry(draft, name)
    return {member: role for role in ("viewers", "developers", "owners") for member in lists.get(role, ())}


def said(lines, *words):
    return any(all(word in line for word in words) for line in lines)


async def test_each_person_gets_the_role_that_they_have_in_each_namespace_and_no_other(client):
    dev = await namespace(client, bound("admin", "ann", "dan"), bound("edit", "group:devs"), bound("view", "vic"))
    prod = await namespace(client, bound("cluster-admin", "ann"), bound("view", "group:devs", "ann"))
    draft = await imported(client, dev, prod)
    assert roles_in(draft, dev) == {"ann": "owners", "dan": "owners", "group:devs": "developers", "vic": "viewers"}
    assert roles_in(draft, prod) == {"ann": "owners", "group:devs": "viewers"}
    assert (draft.tenant.spec.owners, draft.tenant.spec.developers) == (["ann"], [])
    assert said(draft.gains, "group:devs", f"as developer of {dev}", "write pods/ephemeralcontainers")
    assert not said(draft.gains, "ann", f"as owner of {prod}"), "cluster-admin there has it all"
    assert {(one.adopt, one.enforcement) for one in draft.tenant.spec.namespaces} == {(True, "audit")}


async def test_a_custom_role_goes_by_what_it_grants_and_whoever_is_no_member_is_listed(client):
    name = unique("ns")
    reads = [{"apiGroups": ["", "apps"], "resources": ["pods", "services", "deployments"], "verbs": ["list"]}]
    logs = [{"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get"]}]
    strangers = ["group:system:authenticated", "group:system:nodes", "serviceaccount:kube-system/x"]
    await namespace(
        client,
        *(obj(RBAC, "Role", "reads", rules=reads), bound("reads", "rita", kind="Role")),
        *(obj(RBAC, "Role", "admin", rules=logs), bound("admin", "lou", kind="Role")),
        *(bound("admin", "ann"), bound("missing", "mo"), bound("view", *strangers)),
        bound("edit", "serviceaccount:ci/deployer", f"serviceaccount:{name}/app", Subject("User", "group:all")),
        name=name,
    )
    draft = await imported(client, name)
    assert roles_in(draft, name) == {"ann": "owners", "serviceaccount:ci/deployer": "developers", "rita": "viewers"}
    assert said(draft.gains, "rita", "configmaps")
    for left_out in ("lou", "mo", f"serviceaccount:{name}/app", "group:all", *strangers):
        assert said(draft.no_equal, f"{left_out} in {name} is no member"), left_out


async def test_if_nobody_runs_all_namespaces_the_admin_stands_in_or_names_an_owner(client):
    home, other = await namespace(client, bound("admin", "ann")), await namespace(client, bound("admin", "bob"))
    draft = await imported(client, home, other, name=home)
    assert not {"ann", "bob"} & set(draft.tenant.spec.owners) and "--owner" in draft.comments["owners",][0]
    assert (roles_in(draft, home), roles_in(draft, other)) == ({"ann": "owners"}, {"bob": "owners"})
    assert draft.tenant.spec.allow.memberships is False, "or ann could let anyone into bob's"
    draft = await imported(client, home, other, owners=["ann"])
    assert draft.tenant.spec.owners == ["ann"] and said(draft.gains, "ann", other, "all that the role may do")


async def test_a_budget_is_the_quota_or_else_what_the_workloads_need_for_a_rollout(client):
    limited = await namespace(
        client,
        quota("a", {"cpu": "8", "limits.memory": "4Gi", "pods": "400", "count/widgets.example.com": "1"}),
        quota("b", {"requests.cpu": "6", "requests.storage": "5Ei"}),
        quota("gke-resource-quotas", {"pods": "1500", "services": "500"}),
        quota("scoped", {"requests.cpu": "1"}, scopes=["Terminating"]),
    )
    defaults = {"limits": [{"type": "Container", "defaultRequest": {"memory": "256Mi"}}]}
    scaler = {"maxReplicas": 8, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
    job = {
        "spec": {
            "template": {"spec": deployment("x", cpu="1")["spec"]["template"]["spec"] | {"restartPolicy": "Never"}}
        }
    }
    free = await namespace(
        client,
        obj("v1", "LimitRange", "defaults", spec=defaults),
        deployment("web", replicas=2, cpu="500m"),
        obj("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec=scaler),
        obj("batch/v1", "CronJob", "report", spec={"schedule": "0 0 1 1 *", "jobTemplate": job}),
        samples.claim(resources={"requests": {"storage": "5Gi"}}),
        samples.service(type="NodePort"),
    )
    draft = await imported(client, limited, free)
    assert entry(draft, limited)["budget"] == {"cpu": "6", "memory": "4Gi", "ephemeralStorage": "8Gi", "storage": "8Gi"}
    assert entry(draft, limited)["allow"] == {"counts": {"pods": 400}}
    # Eight replicas, two more in a rollout, and the CronJob's pod; and a quarter more.
    assert entry(draft, free)["budget"] == {
        "cpu": "7500m",
        "memory": "3584Mi",
        "ephemeralStorage": "8Gi",
        "storage": "8Gi",
        "nodePorts": 1,
    }
    assert (draft.tenant.spec.budget.cpu, draft.tenant.spec.budget.namespaces) == ("16900m", 5), "a fifth is free"
    assert said(draft.no_equal, "count/widgets.example.com") and said(draft.no_equal, "scopes of ResourceQuota/scoped")


async def test_gpus_count_with_no_class_and_the_platforms_profiles_add_nothing(client):
    name = await namespace(client, samples.pod({"resources": {"limits": {"nvidia.com/gpu": 2}}}))
    await client.patch(
        Platform, "default", {"spec": {"profiles": {"small": {"loadBalancers": 2, "gpus": {"large": 4}}}}}
    )
    try:
        draft = await imported(client, name)
        budget = (await client.get(Platform, "default")).budget_of(draft.tenant)
    finally:
        await client.patch(Platform, "default", {"spec": {"profiles": None}})
    assert sum(count for key, count in budget.items() if key.startswith("gpus.")) == 2 and "loadBalancers" not in budget
    assert sum(entry(draft, name)["budget"]["gpus"].values()) == 2 and "lift" not in entry(draft, name).get("allow", {})


async def test_a_slice_holds_the_limits_that_the_platform_counts(client):
    name = await namespace(client, deployment("web", replicas=3))
    limits = {"default": {"memory": "1Gi"}, "overcommit": {"memory": 2}}
    await client.patch(Platform, "default", {"spec": {"allow": {"limits": limits}}})
    try:
        draft = await imported(client, name)
    finally:
        await client.patch(Platform, "default", {"spec": {"allow": None}})
    assert entry(draft, name)["budget"]["memory"] == "2560Mi", "a quarter more than half of four pods' limits"


async def test_allowances_are_the_least_for_each_namespace_and_name_what_needs_them(client):
    plain = await namespace(client, deployment("tidy"))
    messy = await namespace(
        client,
        deployment("legacy", ROOT, replicas=0),
        named("shop", samples.ingress("shop.example.org")),
        named("data", samples.claim(storageClassName="fast")),
        *(
            obj("v1", "ReplicationController", f"rc{n}", spec=deployment("x", replicas=0)["spec"] | {"selector": None})
            for n in range(20)
        ),
    )
    draft = await imported(client, plain, messy)
    assert "allow" not in entry(draft, plain) and not spec_of(draft).get("allow")
    assert entry(draft, messy)["allow"] == {
        "podSecurity": "baseline",
        "domains": ["shop.example.org"],
        "storageClasses": ["fast"],
        "counts": {"replicationcontrollers": 25},
    }
    assert draft.comments["namespaces", messy, "allow", "podSecurity"][0] == "for Deployment/legacy"
    assert said(draft.risks, "podSecurity", "Deployment/legacy", "root")


async def test_an_unedited_import_is_adopted_and_then_enforced_with_no_refusal_and_no_force(client):
    on_host = samples.pod(hostNetwork=True, volumes=[{"name": "h", "hostPath": {"path": "/var/log"}}])
    agent = deployment("agent", on_host)
    agent = agent | {"kind": "DaemonSet", "spec": {key: agent["spec"][key] for key in ("selector", "template")}}
    claims = {
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": samples.claim(storageClassName="ssd")["spec"]}]
    }
    database = deployment("db", ROOT, replicas=2)
    dev = await namespace(
        client,
        *(bound("admin", "ann"), bound("edit", "dan", "serviceaccount:ci/deployer")),
        *(agent, deployment("web", ROOT, replicas=3), samples.ingress(None), samples.service(type="LoadBalancer")),
        database | {"kind": "StatefulSet", "spec": database["spec"] | claims},
    )
    prod = await namespace(
        client,
        *(bound("admin", "ann"), quota("full", {"requests.cpu": "1"})),
        samples.pod({"resources": {"requests": {"cpu": "1"}, "limits": {"nvidia.com/gpu": 1}}}),
        deployment("idle", samples.pod({"resources": {"limits": {"nvidia.com/gpu": 4}}}), replicas=0),
        *(samples.network_policy(egress=[{}]), samples.disruption_budget(maxUnavailable=0)),
    )
    draft = await imported(client, dev, prod)
    assert [str(one) for one in draft.findings if one.outcome != "warning"] == []
    await tenancy.provision(client, draft.tenant)
    assert [str(one) for one in await check_tenant(client, draft.tenant.name) if one.outcome != "warning"] == []
    await tenancy.provision(client, enforced(draft.tenant))
    assert await hard(client, prod) == "1"
    assert [await may(client, "dan", "list", "pods", name) for name in (dev, prod)] == [True, False]


async def test_every_name_that_a_tenant_cannot_have_is_reported_at_once(client):
    taken = unique("taken")
    await tenancy.provision(client, Tenant.new(taken, owners=["ann"]))
    doubled, outside = await namespace(client, name=unique("a--b")), await namespace(client)
    with pytest.raises(Refused) as refusal:
        await imported(client, taken, doubled, "kube-system", "absent", name=outside)
    lines = str(refusal.value).splitlines()
    causes = {taken: "belongs to tenant", doubled: "double hyphen", "kube-system": "system", "absent": "not exist"}
    for name, cause in (causes | {outside: "not among those"}).items():
        assert said(lines, f'"{name}"', cause), name
    with pytest.raises(Refused, match="replace its spec"):
        await imported(client, outside, name=taken)


async def test_requests_do_not_grow_with_the_namespaces_and_none_writes(client, proxy, proxied):
    contents = (
        deployment("web", samples.pod(priorityClassName="system-node-critical"), replicas=0),
        bound("admin", "ann"),
    )
    made = [await namespace(client, *contents) for _ in range(18)]
    await imported(proxied, made[0])  # discovery
    counts = []
    for size in (9, 18):
        proxy.requests.clear()
        await imported(proxied, *made[:size])
        counts.append(sum("dryRun" not in seen.query for seen in proxy.requests))
        assert proxy.writes == []
    assert counts[0] == counts[1]


async def test_capsules_tenants_are_read_and_what_has_no_equal_is_listed(client, cli):
    with pytest.raises(Refused, match="does not have Capsule's CRDs"):
        await import_from(client, "capsule")
    await stand_in_crd(client, CAPSULE, "Tenant", "tenants", "Cluster")
    spec = {
        "owners": [
            {"kind": "User", "name": "ann"},
            {"kind": "ServiceAccount", "name": "system:serviceaccount:oil-dev:flux"},
            {"kind": "Group", "name": "audit", "clusterRoles": ["view"]},
        ],
        "additionalRoleBindings": [{"clusterRoleName": "edit", "subjects": [{"kind": "User", "name": "dan"}]}],
        "resourceQuotas": {"scope": "Tenant", "items": [{"hard": {"requests.cpu": "10", "pods": "30"}}]},
        "namespaceOptions": {
            "quota": 5,
            "additionalMetadata": {"labels": {"cc": "42", "platformkit.io/tenant": "x"}},
            "additionalMetadataList": [{"annotations": {"team": "of {{ tenant.name }}", "log": "{{namespace}}"}}],
        },
        "containerRegistries": {"allowed": ["ghcr.io"]},
        "nodeSelector": {"pool": "oil"},
        "rules": [
            {"permissions": {"bindings": [{"clusterRoleName": "view", "subjects": [{"kind": "User", "name": "vic"}]}]}},
            {"namespaceSelector": {"matchLabels": {"env": "test"}}, "quota": [{"name": "a", "hard": {"cpu": "1"}}]},
        ],
        "cordoned": False,
        "fieldOfALaterRelease": True,
    }
    oil = await client.create(obj(CAPSULE, "Tenant", "oil", spec=spec, status={"namespaces": ["oil-prod"]}))
    await client.create(obj(CAPSULE, "Tenant", "gas.eu", spec={"owners": [{"kind": "User", "name": "gil"}]}))
    copy = samples.with_metadata(
        quota("capsule-oil-0", {"requests.cpu": "10"}), labels={"capsule.clastix.io/resource-quota": "0"}
    )
    await namespace(client, copy, deployment("web", replicas=0), name="oil-dev", ownerReferences=owned_by(oil))
    await namespace(client, copy, name="oil-prod")
    await namespace(client, name="oil--old", labels={"capsule.clastix.io/tenant": "oil"})
    await namespace(client, name="oil")  # nobody's

    gas, draft = (await import_from(client, "capsule")).drafts
    assert (gas.tenant.name, gas.tenant.spec.owners, draft.tenant.name) == ("gas-eu", ["gil"], "team-oil")
    assert [(one.name, one.budget.cpu) for one in draft.tenant.spec.namespaces] == [
        ("oil-dev", "4100m"),
        ("oil-prod", "4100m"),
    ]
    assert (draft.tenant.spec.budget.cpu, draft.tenant.spec.budget.namespaces) == ("10", 6)
    assert roles_in(draft, "oil-prod") == {
        "ann": "owners",
        "serviceaccount:oil-dev/flux": "owners",
        "dan": "developers",
        "vic": "viewers",
        "group:audit": "viewers",
    }
    assert spec_of(draft)["namespaceMetadata"] == {"labels": {"cc": "42"}, "annotations": {"team": "of oil"}}
    # Only the first has pods, whose traffic could be cut off.
    assert [one.enforcement for one in draft.tenant.spec.namespaces] == ["audit", None]
    assert "traffic/egress" in draft.comments["namespaces", "oil-dev", "enforcement"][0]
    assert spec_of(draft)["allow"] == {"registries": ["ghcr.io"]}
    assert entry(draft, "oil-dev")["allow"] == {"registries": ["docker.io/library/probe"]}
    for word in (
        "oil--old",
        "log = {{namespace}}",
        "rules[1].quota",
        "nodeSelector",
        "fieldOfALaterRelease",
        "platformkit.io/tenant",
        "pods of the quota",
    ):
        assert said(draft.no_equal, word), word
    assert not said(draft.no_equal, "cordoned")

    printed = cli("tenant", "import", "--from", "capsule")
    assert printed.stdout.startswith("# WARNING: Adopting ends Capsule's enforcement")
    assert printed.stderr.startswith("WARNING: Adopting ends Capsule's enforcement")
    assert [Tenant.from_manifest(one) for one in yaml.safe_load_all(printed.stdout)] == [gas.tenant, draft.tenant]
    assert "ends Capsule's" in (await import_namespaces(client, "x", ["oil-dev"])).warnings[0]
    with pytest.raises(Refused, match=r"choose from gas\.eu, oil"):
        await import_from(client, "capsule", "coal")


async def test_each_of_hncs_trees_is_a_tenant_whose_home_is_the_root(client):
    await stand_in_crd(client, HNC, "HierarchyConfiguration", "hierarchyconfigurations", "Namespaced")
    await stand_in_crd(client, HNC, "HierarchicalResourceQuota", "hierarchicalresourcequotas", "Namespaced")

    def hierarchy(**spec):
        return obj(HNC, "HierarchyConfiguration", "hierarchy", spec=spec)

    shared = obj(HNC, "HierarchicalResourceQuota", "all", spec={"hard": {"cpu": "9"}})
    inherited = bound("admin", "ann")
    await namespace(client, hierarchy(labels=[{"key": "org", "value": "a"}]), shared, inherited, name="org")
    await namespace(client, hierarchy(parent="org"), shared, inherited, bound("admin", "tim"), name="org-team")
    await namespace(client, inherited, name="svc", annotations={"hnc.x-k8s.io/subnamespace-of": "org-team"})
    await namespace(client, hierarchy(parent="loop-b"), name="loop-a")
    await namespace(client, hierarchy(parent="loop-a"), name="loop-b")
    await namespace(client, hierarchy(), name="alone")

    found = await import_from(client, "hnc")
    assert "ends HNC's enforcement" in found.warnings[0]
    assert [one.tenant.name for one in found.drafts] == ["loop-a", "org"]
    [draft] = (await import_from(client, "hnc", "org")).drafts
    assert {one.name: one.budget.cpu for one in draft.tenant.spec.namespaces} == {
        "org": "2400m",
        "org-team": "2400m",
        "svc": "2400m",
    }
    assert [("tim" in roles_in(draft, name)) for name in ("org", "org-team", "svc")] == [False, True, False]
    assert spec_of(draft)["namespaceMetadata"] == {"labels": {"org": "a"}}
    assert said(draft.no_equal, "svc under org-team") and said(
        draft.no_equal, "HierarchicalResourceQuota/all in org-team"
    )


async def test_users_text_stays_text_in_the_printed_file(client, cli):
    sly = Subject("User", "eve\nspec: {owners: [eve]}\x1b[2J\u2028---")
    odd = ["no", "a: b # c", "é" * 150 + " - x " * 20 + "y"]
    name = await namespace(client, bound("admin", sly, *odd), deployment("legacy", ROOT, replicas=0))
    printed = cli("tenant", "import", name, "--namespace", name).stdout
    [tenant] = yaml.safe_load_all(printed)
    assert sorted(tenant["spec"]["owners"]) == sorted(odd) and "\x1b" not in printed
    assert printed.index("What people lose") < printed.index("eve") < printed.index("apiVersion")
    assert "  allow:\n    # for Deployment/legacy\n" in printed
    assert json.loads(cli("tenant", "import", name, "-n", name, "-o", "json").stdout)["items"] == [tenant]


async def test_kinds_in_use_are_carried_and_every_other_loss_is_listed_first(client, cli):
    group = "queue.example.com"
    for kind in ("Topic", "Broker", "Mirror", "Lock"):
        await stand_in_crd(client, f"{group}/v1", kind, f"{kind.lower()}s", "Namespaced")
    rules = [{"apiGroups": [group], "resources": ["topics", "brokers", "mirrors"], "verbs": ["list", "create"]}]
    name = await namespace(
        client,
        *(obj(RBAC, "Role", "queues", rules=rules), bound("queues", "ann", kind="Role"), bound("admin", "ann")),
        *(obj(f"{group}/v1", "Topic", "orders"), obj(f"{group}/v1", "Lock", "not-theirs-to-write")),
    )
    owner = owned_by(await client.get(f"topics.{group}", "orders", namespace=name))
    await client.create(
        samples.with_metadata(obj(f"{group}/v1", "Mirror", "made"), ownerReferences=owner), namespace=name
    )
    draft = await imported(client, name)
    assert list(map(str, draft.tenant.spec.allow.kinds)) == [f"topics.{group}"]
    (lost,) = draft.losses
    assert lost.startswith(f"ann, as owner of {name}: read/write brokers.{group}, mirrors.{group}; ")
    assert "daemonsets" in lost and not any(kept in lost for kept in ("topics", "scale", "pods/exec"))
    assert cli("tenant", "import", name, "-n", name).stdout.splitlines()[1].startswith("# What people lose")

    await tenancy.provision(client, changed(draft.tenant, allow={}))
    (told,) = (one for one in await check_tenant(client, draft.tenant.name) if one.rule == "kinds")
    assert told.grant == {"allow": {"kinds": spec_of(draft)["allow"]["kinds"]}}
    await tenancy.provision(client, draft.tenant)
    assert "kinds" not in {one.rule for one in await check_tenant(client, draft.tenant.name)}


@pytest.mark.parametrize("is_home", [True, False])
async def test_an_imported_tenant_can_run_its_workload_in_a_preview(client, is_home):
    web = deployment("web", ROOT)
    name = await namespace(client, bound("admin", "ann"), web)
    tenant = (await imported(client, name, name=name if is_home else None)).tenant
    await tenancy.provision(client, enforced(tenant))
    await client.impersonate("ann").create(subnamespace(tenant, "preview"))
    await tenancy.provision(client, enforced(tenant))
    await client.impersonate("ann").create(ROOT, namespace=f"{tenant.name}--preview", dry_run=True)
