"""Namespaces of any name: listed, adopted, audited, enforced, and given back."""

import asyncio
import contextlib

import pytest

import tenancy
from platformkit import Refused
from platformkit.client import Forbidden, Invalid
from platformkit.errors import InputError, PlatformkitError
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS
from tenancy import Tenant
from tenancy.guards import samples
from tenancy.operations.impact import check_tenant
from tests.support.old_namespaces import deployment, manifest, old_namespace, own_binding, own_policy, picture
from tests.support.tenants import binding, changed, hard, may, new_tenant, pod
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import as_admin, passes

ENFORCE = "pod-security.kubernetes.io/enforce"


@pytest.fixture(scope="module", autouse=True)
def installed(sandbox):
    as_admin(sandbox, tenancy.install)


def audited(name, **more):
    return {"name": name, "adopt": True, "enforcement": "audit", **more}


def adopted(name, **more):
    return {"name": name, "adopt": True, **more}


async def cannot(client, user, namespace, verb="list"):
    async def is_refused():
        return not await may(client, user, verb, "pods", namespace)

    await eventually(is_refused)


async def labels(client, name):
    return (await client.get(NAMESPACES, name))["metadata"]["labels"]


async def test_production_can_be_closed_to_developers_while_dev_is_open_and_verify_proves_both(client):
    dev, prod = unique("dev"), unique("prod")
    entries = [
        {"name": dev, "budget": {"cpu": 1}, "allow": {"podSecurity": "baseline"}},
        {"name": prod, "budget": {"cpu": 2}, "developers": [], "viewers": ["dana", "auditor"]},
    ]
    tenant = await new_tenant(client, developers=["dana"], namespaces=entries)
    assert [await hard(client, name) for name in (tenant.name, dev, prod)] == ["1", "1", "2"]
    assert [(await labels(client, name))[ENFORCE] for name in (dev, prod)] == ["baseline", "restricted"]
    assert await may(client, "dana", "create", "pods", dev) and not await may(client, "dana", "create", "pods", prod)
    assert await may(client, "auditor", "list", "pods", prod) and not await may(client, "auditor", "list", "pods", dev)
    owner = client.impersonate(tenant.spec.owners[0])
    across = samples.binding({"kind": "ServiceAccount", "name": "default", "namespace": dev})
    await eventually(lambda: passes(owner.create(samples.with_metadata(across, namespace=prod))))
    alias = samples.service(type="ExternalName", externalName=f"db.{dev}.svc.cluster.local")
    await owner.create(samples.with_metadata(alias, namespace=prod))
    assert (await tenancy.verify(client, tenant.name)).failures == []
    assert (await tenancy.provision(client, tenant)).changed == []
    seen = await tenancy.show(client.impersonate("auditor"), tenant.name)
    assert (seen.budget.cpu, [one.name for one in seen.namespaces]) == ("2", sorted([tenant.name, dev, prod]))

    await tenancy.provision(client, changed(tenant, developers=["dana", "new"], namespaces=entries[:1]))
    await cannot(client, "auditor", prod)
    assert await may(client, "dana", "list", "pods", prod) and not await may(client, "dana", "create", "pods", prod)
    assert not await may(client, "new", "list", "pods", prod)
    assert await hard(client, prod) == "2" and await client.get(NETWORK_POLICIES, "platformkit", namespace=prod)
    assert {one.name: one.state for one in await tenancy.list_namespaces(client, tenant.name)}[prod] == "Orphaned"
    assert (await tenancy.verify(client, tenant.name)).failures == []


async def test_a_namespace_is_taken_only_with_consent_and_never_a_system_one_or_anothers(client, proxy, proxied):
    name = await old_namespace(client)
    other = await new_tenant(client)
    for entry, words in (
        ({"name": name}, "add adopt: true"),
        (adopted("kube-system"), "system namespace"),
        (adopted("default"), "system namespace"),
        (adopted(other.name), "labelled for tenant"),
        (adopted(name, budget={"cpu": 100}), "does not fit: cpu"),
    ):
        with pytest.raises(Refused, match=words):
            await tenancy.provision(proxied, Tenant.new(unique("t"), owners=["a"], namespaces=[entry]))
    assert proxy.writes == []
    for entry in ({"name": "a--b"}, {"name": name, "enforcement": "audit"}):
        with pytest.raises(InputError, match="namespaces"):
            Tenant.new("t", owners=["a"], namespaces=[entry])
        with pytest.raises(Invalid):
            await client.patch(Tenant.resource_kind, other.name, {"spec": {"namespaces": [entry]}})


async def test_of_two_tenants_that_race_for_a_namespace_one_gets_it(client):
    name = await old_namespace(client)
    rivals = [Tenant.new(unique("race"), owners=[unique("who")], namespaces=[audited(name)]) for _ in range(2)]
    results = await asyncio.gather(*(tenancy.provision(client, one) for one in rivals), return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["ChangeSet", "Refused"]
    winner, loser = rivals if isinstance(results[1], Refused) else rivals[::-1]
    assert (await labels(client, name))["platformkit.io/tenant"] == winner.name
    assert not await may(client, loser.spec.owners[0], "list", "pods", name)
    if home := await client.find(NAMESPACES, loser.name):
        assert name not in home["metadata"]["annotations"]["platformkit.io/namespaces"]


async def test_audit_refuses_nothing_enforcing_takes_force_and_release_leaves_no_trace(client):
    name = await old_namespace(client, labels={ENFORCE: "baseline", "team": "blue"})
    await client.create(deployment(name))
    await client.create(samples.with_metadata(samples.service(selector={"app": "web"}), namespace=name))
    before = await picture(client, name)
    metadata = {"labels": {"team": "red", "cost-centre": "cc-42"}}
    tenant = await new_tenant(client, namespaces=[audited(name)], namespace_metadata=metadata)
    assert {key: (await labels(client, name))[key] for key in (ENFORCE, "team")} == {ENFORCE: "baseline", "team": "red"}
    assert await client.list(NETWORK_POLICIES, namespace=name) == await client.list(LIMIT_RANGES, namespace=name) == []
    heard = []
    team = client.impersonate(f"{name}-dev").with_warnings(heard.append)
    plain = manifest("v1", "Pod", name, "p", spec=deployment(name, nodeName="n")["spec"]["template"]["spec"])

    async def is_warned():
        admitted = await team.create(plain, dry_run=True)
        assert not admitted["spec"]["containers"][0]["resources"]
        return any("nodeName" in text for text in heard) and any("PodSecurity" in text for text in heard)

    await eventually(is_warned)
    assert (await tenancy.show(client, tenant.name)).state == "Audit"
    assert [(one.check, one.namespace) for one in (await tenancy.verify(client, tenant.name)).failures] == [
        ("enforcement", name)
    ]
    found = {one.rule: one for one in await check_tenant(client, tenant.name)}
    assert found.keys() == {"pod-security/restricted", "qos", "traffic/ingress", "traffic/egress"}
    assert found["pod-security/restricted"].object == "Deployment/web"

    enforced = changed(tenant, namespaces=[adopted(name)])
    assert f"Deployment {name}/web" in "".join((await tenancy.provision(client, enforced, dry_run=True)).warnings)
    with pytest.raises(Refused, match=r"(?s)Deployment .*/web.*force it"):
        await tenancy.provision(client, enforced)
    assert (await client.get(Tenant, tenant.name)).spec.namespaces[0].enforcement == "audit"
    await tenancy.provision(client, enforced, force=True)
    assert (await labels(client, name))[ENFORCE] == "restricted"
    await tenancy.provision(client, changed(tenant, namespaceMetadata=None))
    back = await labels(client, name)
    assert (back[ENFORCE], back["team"], back.get("cost-centre")) == ("baseline", "blue", None)

    await tenancy.provision(client, changed(tenant, namespaces=[adopted(name, allow={"podSecurity": "baseline"})]))
    await client.impersonate(tenant.spec.owners[0]).create(binding("shared", name, "viewer", "guest"))
    assert (await tenancy.release(client, tenant.name, namespaces=[name], dry_run=True)).changed
    assert "would adopt again" in (await tenancy.release(client, tenant.name, namespaces=[name])).warnings[0]
    assert await picture(client, name) == before
    assert await hard(client, tenant.name) == "4"


async def test_suspension_and_removal_hold_in_audit_mode_and_a_new_namespace_is_enforced(client):
    name, new = await old_namespace(client), unique("new")
    tenant = await new_tenant(client, developers=[f"{name}-dev"], namespaces=[audited(name), audited(new)])
    assert (await labels(client, new))[ENFORCE] == "restricted"
    assert "enforced all the same" in (await tenancy.provision(client, tenant)).warnings[0]
    await tenancy.suspend(client, tenant.name)
    with pytest.raises(Forbidden, match="pods=0"):
        await client.create(pod("late", name))
    await tenancy.resume(client, tenant.name)
    await tenancy.provision(client, changed(tenant, developers=[]))
    await cannot(client, f"{name}-dev", name)


async def test_the_teams_limits_and_policies_keep_working_beside_ours(client):
    name = await old_namespace(client)
    limits = [{"type": "Container", "min": {"cpu": "50m"}, "defaultRequest": {"cpu": "100m"}}]
    await client.create(manifest("v1", "LimitRange", name, "team", spec={"limits": limits}))
    await client.create(manifest("v1", "ResourceQuota", name, "team", spec={"hard": {"pods": "7"}}))
    await client.create(own_policy(name, "no-way-out", {}, "Egress"))
    await client.create(own_policy(name, "db", {"matchLabels": {"app": "db"}}, "Ingress"))
    tenant = await new_tenant(client, namespaces=[adopted(name)])
    ours = await client.list(NETWORK_POLICIES, namespace=name, labels="platformkit.io/managed")
    assert [policy["spec"]["podSelector"] for policy in ours if {"ingress", "egress"} & policy["spec"].keys()] == [
        {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["db"]}]}
    ]
    defaults = (await client.get(LIMIT_RANGES, "platformkit", namespace=name))["spec"]["limits"][0]["defaultRequest"]
    assert defaults.keys() == {"memory", "ephemeral-storage"}
    assert (await client.get(QUOTAS, "team", namespace=name))["spec"]["hard"] == {"pods": "7"}
    assert (await tenancy.verify(client, tenant.name)).failures == []


async def test_a_tenant_cannot_widen_listed_egress_and_verify_finds_a_policy_from_before(client):
    tenant = await new_tenant(client)
    owner = client.impersonate(tenant.spec.owners[0])

    def to(name, cidr):
        return own_policy(tenant.name, name, {}, "Egress", egress=[{"to": [{"ipBlock": {"cidr": cidr}}]}])

    await owner.create(to("earlier", "198.51.100.0/24"))
    held = changed(tenant, allow={"egress": "listed", "egressRanges": ["203.0.113.0/24"]})
    assert f"NetworkPolicy {tenant.name}/earlier" in "".join(
        (await tenancy.provision(client, held, dry_run=True)).warnings
    )
    await tenancy.provision(client, held)
    assert [one.object for one in (await tenancy.verify(client, tenant.name)).failures] == [
        f"NetworkPolicy/{tenant.name}/earlier"
    ]
    await owner.create(to("within", "203.0.113.128/25"))
    for wider in (
        to("a", "203.0.112.0/23"),
        own_policy(tenant.name, "b", {}, "Egress", egress=[{"ports": [{"port": 53}]}]),
    ):
        with pytest.raises(Forbidden, match="listed ranges"):
            await owner.create(wider)


async def test_deleting_a_tenant_keeps_what_it_adopted_and_a_release_then_gives_the_bindings_back(client, cli):
    kept, named = await old_namespace(client), await old_namespace(client)
    before = await picture(client, kept)
    tenant = await new_tenant(client, namespaces=[audited(kept), audited(named)])
    assert "has no namespace" in cli("tenant", "delete", tenant.name, "--delete-namespace", "typo", "-y", code=2).stderr
    prompt = cli("tenant", "delete", tenant.name, "--delete-namespace", named, "--yes").stderr
    destroys, _, keeps = prompt.partition("and keeps")
    assert named in destroys and kept not in destroys and f"{kept}/team" in keeps
    assert await client.find(NAMESPACES, named) is await client.find(NAMESPACES, tenant.name) is None
    await cannot(client, f"{kept}-dev", kept)
    assert "no terminal" in cli("tenant", "release", tenant.name, code=2).stderr
    cli("tenant", "release", tenant.name, "--yes")
    assert await picture(client, kept) == before


async def test_check_names_budget_counts_bindings_and_other_tools(client):
    capsule = {"apiVersion": "capsule.clastix.io/v1beta2", "kind": "Tenant", "name": "oil", "uid": "1-2-3"}
    name = await old_namespace(client, ownerReferences=[capsule])
    secure = samples.pod({"resources": {"requests": {"cpu": "2"}, "limits": {"nvidia.com/gpu": "1"}}})
    await client.create(samples.with_metadata(secure, namespace=name))
    await client.create(own_binding(name, "boss", "cluster-admin", "boss"))
    limits = {"default": {"memory": "64Gi"}, "overcommit": {"memory": 2}}
    entry = adopted(
        name, budget={"cpu": 1}, allow={"counts": {"count/rolebindings.rbac.authorization.k8s.io": 1}, "limits": limits}
    )
    tenant = Tenant.new(unique("t"), owners=["boss"], namespaces=[entry])
    text = "\n".join((await tenancy.provision(client, tenant, dry_run=True)).warnings)
    for words in (
        "ends Capsule's enforcement",
        "it needs 2 of cpu, and its slice is 1",
        "it needs 1 of gpus.",
        "it needs 32Gi of memory",
        "it has 2 of count/rolebindings",
        f"RoleBinding {name}/boss: `verify` would call it a breach",
        "must be forced",
    ):
        assert words in text


async def test_a_tenant_that_is_pruned_and_restored_loses_no_binding_for_good_but_an_off_boarded_persons(client):
    name, person = await old_namespace(client), unique("gone")
    await client.create(own_binding(name, "two", "view", "stays", person))
    tenant = await new_tenant(client, namespaces=[audited(name)])
    await tenancy.delete(client, tenant.name, keep_namespaces=True)
    await tenancy.provision(client, tenant)
    await tenancy.remove_member(client, person, tenant=tenant.name)
    released = await tenancy.release(client, tenant.name, namespaces=[name])
    assert [note for note in released.warnings if "back to" not in note and "adopt again" not in note] == []
    subjects = {one["metadata"]["name"]: one["subjects"] for one in await client.list("rolebindings", namespace=name)}
    assert {key: [one["name"] for one in found] for key, found in subjects.items()} == {
        "team": [f"{name}-dev"],
        "two": ["stays"],
    }


async def test_an_adopted_home_whose_annotations_were_replaced_is_not_destroyed(client):
    name = await old_namespace(client)
    await tenancy.provision(client, Tenant.new(name, owners=["a"], namespaces=[audited(name)]))
    await client.patch(NAMESPACES, name, {"metadata": {"annotations": None}})
    await tenancy.delete(client, name)
    assert "deletionTimestamp" not in (await client.get(NAMESPACES, name))["metadata"]


async def test_a_refused_apply_takes_access_away_and_gives_none_in_a_namespace_that_leaves_the_list(client):
    prod, dev, taken = unique("prod"), unique("dev"), await old_namespace(client)
    tenant = await new_tenant(client, developers=["bob", "dana"], namespaces=[{"name": prod}, {"name": dev}])
    await tenancy.add_member(client, tenant.name, "guest", "viewer")
    entries = [{"name": taken}, {"name": dev, "developers": []}]
    with pytest.raises(Refused, match="adopt"):
        await tenancy.provision(client, changed(tenant, developers=["carol", "dana"], namespaces=entries))
    for user, namespace in (("bob", prod), ("dana", dev), ("guest", dev)):
        await cannot(client, user, namespace)
    assert (await client.get(Tenant, tenant.name)).entry(prod).developers == ["dana"]


async def test_a_teams_object_with_our_name_is_never_overwritten(client):
    name = await old_namespace(client)
    await client.create(own_binding(name, "platformkit-owner", "view", "theirs"))
    with pytest.raises(Refused, match="RoleBinding platformkit-owner"):
        await new_tenant(client, namespaces=[audited(name)])


class Killed(PlatformkitError):
    pass


def killed_at(client, count):
    """A client that writes nothing from its `count`th write on."""
    left = iter(range(count))

    def before_write():
        if next(left, None) is None:
            raise Killed("killed")

    return client.before_each_write(before_write)


async def test_adoption_and_release_that_are_killed_at_any_write_lose_nothing_and_can_be_repeated(client):
    name = await old_namespace(client, labels={ENFORCE: "baseline"})
    await client.create(own_policy(name, "db", {"matchLabels": {"app": "db"}}, "Ingress"))
    before = await picture(client, name)
    home = await old_namespace(client)
    steps = [
        lambda by: tenancy.provision(by, Tenant.new(home, owners=["a"], namespaces=[audited(home), audited(name)])),
        lambda by: tenancy.provision(by, Tenant.new(home, owners=["a"], namespaces=[audited(home), adopted(name)])),
        lambda by: tenancy.release(by, home),
    ]
    kills = 0
    for step in steps:
        # Each run gets one write further than the last, from wherever that one left the cluster.
        for count in range(200):
            with contextlib.suppress(Killed, Refused):
                await step(killed_at(client, count))
                break
            kills += 1
            now = await picture(client, name)
            assert {key: now[key] for key in before if isinstance(key, tuple)}.items() <= before.items()
    assert kills > 10
    assert await picture(client, name) == before
    assert await client.find(Tenant, home) is None and "platformkit.io/tenant" not in await labels(client, home)


@pytest.mark.parametrize("key", ["platformkit.io/tenant", ENFORCE, "kubernetes.io/metadata.name", "a.platformkit.io/b"])
async def test_namespace_metadata_cannot_set_what_isolation_rests_on(client, key):
    for part in ("labels", "annotations"):
        with pytest.raises(InputError, match="isolation rests"):
            Tenant.new("t", owners=["a"], namespace_metadata={part: {key: "x"}})
        stored = Tenant.new("t", owners=["a"]).to_manifest()
        stored["spec"]["namespaceMetadata"] = {part: {key: "x"}}
        with pytest.raises(Invalid, match="isolation rests"):
            await client.create(stored, dry_run=True)
