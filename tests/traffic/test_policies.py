"""Who reaches whom, by the policies that the API server holds and an independent judge."""

import itertools

import pytest

import tenancy
from platformkit.client import Invalid
from platformkit.model.kinds import NAMESPACES, NETWORK_POLICIES
from tenancy import Platform
from tenancy.guards import samples
from tenancy.verification import Outcome
from tests.support.controller import controller
from tests.support.old_namespaces import manifest, old_namespace, own_policy
from tests.support.tenants import changed, hard, new_tenant
from tests.support.waiting import eventually, unique
from tests.traffic.analyzer import connectivity

EARLIER = "platformkit.io/earlier-policies"
EXPOSED = {"platformkit.io/exposed": "true"}
KAFKA, VAULT = {"app": "kafka"}, {"app": "vault"}
OUTSIDE, LISTED, METADATA, BALANCER = "192.0.2.1", "203.0.113.1", "169.254.169.254", "35.191.0.1"


def letting_in(namespace, tenant):
    peer = {"namespaceSelector": {"matchLabels": {"platformkit.io/tenant": tenant}}}
    rules = [{"from": [peer], "ports": [{"port": 9092}]}]
    return own_policy(namespace, "clients", {"matchLabels": KAFKA}, "Ingress", ingress=rules)


def service(namespace, name, selector, *targets, type="ClusterIP"):
    ports = [{"name": f"p{80 + n}", "port": 80 + n, "targetPort": target} for n, target in enumerate(targets)]
    return manifest("v1", "Service", namespace, name, spec={"type": type, "selector": selector, "ports": ports})


async def with_closed_vault(client):
    name = await old_namespace(client)
    await client.create(own_policy(name, "vault", {"matchLabels": VAULT}, "Ingress", "Egress"))
    return name


async def our_policies(client, namespace):
    found = await client.list(NETWORK_POLICIES, namespace=namespace, labels="platformkit.io/managed")
    return {one["metadata"]["name"] for one in found}


async def test_one_policy_lets_a_team_in_and_means_the_same_in_every_namespace(client, set_platform):
    edge = await old_namespace(client, "edge")
    await set_platform(gateway={"name": "shared", "namespace": edge}, trustedRanges=["35.191.0.0/16"])
    caller, stranger = [(await new_tenant(client)).name for _ in range(2)]
    pods = {f"{name}/app": {"app": "app"} for name in (caller, stranger, edge)}
    places = {}
    for egress in ("open", "own", "listed"):
        adopted, audited = await with_closed_vault(client), await with_closed_vault(client)
        await client.create(service(audited, "kafka", KAFKA, 9094, type="LoadBalancer"))
        entries = [{"name": adopted, "adopt": True}, {"name": audited, "adopt": True, "enforcement": "audit"}]
        tenant = await new_tenant(
            client,
            namespaces=[entry | {"budget": {"cpu": 1}} for entry in entries],
            budget={"loadBalancers": 1},
            allow={"egress": egress, "egressRanges": ["203.0.113.0/24"]},
        )
        for origin, name in (("made", tenant.name), ("adopted", adopted), ("audited", audited)):
            places[egress, origin] = name
            pods |= {f"{name}/{pod}": {"app": pod.rstrip("-12")} for pod in ("kafka-1", "kafka-2", "vault", "web")}
            await client.impersonate(tenant.spec.owners[0]).create(letting_in(name, caller))
        # Only audit mode needs anything of ours to follow the team's policy.
        assert {one.namespace for one in (await tenancy.provision(client, tenant)).changed} == {audited}
    reaches = await connectivity(client, pods)

    for (egress, origin), name in places.items():
        kafka, vault, web = (f"{name}/{pod}" for pod in ("kafka-1", "vault", "web"))
        is_audited = origin == "audited"
        expected = {
            (f"{name}/kafka-2", kafka, 9093): True,
            (f"{places[egress, 'made']}/web", kafka, 9093): True,
            (f"{edge}/app", kafka, 8080): True,
            (f"{caller}/app", kafka, 9092): True,
            (f"{caller}/app", kafka, 9093): False,
            (f"{stranger}/app", kafka, 9092): False,
            (OUTSIDE, kafka, 9092): False,
            (BALANCER, kafka, 9094): is_audited,  # only there is it published
            (f"{caller}/app", web, 9092): is_audited,
            (kafka, f"{stranger}/app", 80): False,
            (web, OUTSIDE, 443): is_audited or egress != "listed",
            (web, LISTED, 443): True,
            (web, METADATA, 80): is_audited or egress == "own",
            **dict.fromkeys([(web, vault, 80), (f"{edge}/app", vault, 80), (vault, LISTED, 443)], origin == "made"),
        }
        assert {path: reaches(*path) for path in expected} == expected, (egress, origin)


async def test_what_a_team_closed_before_the_upgrade_stays_closed_and_a_later_policy_only_adds(client):
    name = await old_namespace(client)
    tenant = await new_tenant(client, namespaces=[{"name": name, "adopt": True, "enforcement": "audit"}])
    closing = own_policy(name, "vault", {"matchLabels": VAULT}, "Ingress")
    await client.create(closing)
    of_a_service = own_policy(name, "shop", {"matchLabels": KAFKA}, "Ingress")
    await client.create(samples.with_metadata(of_a_service, labels={"platformkit.io/controller": "webservice"}))
    await client.patch(NAMESPACES, name, {"metadata": {"annotations": {EARLIER: None}}})  # as 0.3.0 left it
    await tenancy.provision(client, tenant)
    await client.create(letting_in(name, "payments"))
    await client.delete(NETWORK_POLICIES, "vault", namespace=name)
    await tenancy.provision(client, enforced := changed(tenant, namespaces=[{"name": name, "adopt": True}]))
    await client.create(closing)
    await tenancy.provision(client, enforced)
    reaches = await connectivity(
        client, {f"{name}/web": {"app": "web"}, f"{name}/vault": VAULT, f"{name}/kafka": KAFKA}
    )
    assert [reaches(f"{name}/web", f"{name}/{pod}", 80) for pod in ("vault", "kafka")] == [False, True]
    assert (await tenancy.verify(client, tenant.name)).failures == []

    seen = await tenancy.show(client.impersonate(tenant.spec.owners[0]), tenant.name)
    callers = {one.name: [tuple(dict(caller).values()) for caller in one.callers] for one in seen.namespaces}
    assert callers == {tenant.name: [], name: [("tenant payments", "app=kafka", "9092", "clients")]}


async def test_a_trusted_range_reaches_only_published_ports_and_may_hold_no_pod(client, set_platform):
    await set_platform(baseDomain="example.com", trustedRanges=["35.191.0.0/16"])
    adopted = await with_closed_vault(client)
    tenant = await new_tenant(client, namespaces=[{"name": adopted, "adopt": True}])
    home = tenant.name
    for name, app in itertools.product((home, adopted), ("web", "vault", "db")):
        await client.create(service(name, app, {"app": app}, "http", 9090))
        route = samples.ingress(f"{app}.{home}.example.com")
        route["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["name"] = app
        if app != "db":
            await client.create(samples.with_metadata(route, name=app, namespace=name))
    assert (await tenancy.verify(client, home)).failures == []  # no policy has followed yet, which opens nothing
    await tenancy.provision(client, tenant)
    pods = {f"{name}/{app}": {"app": app} for name in (home, adopted) for app in ("web", "vault", "db")}
    reaches = await connectivity(client, pods)
    paths = itertools.product((BALANCER, OUTSIDE), pods, (8080, 9090))
    assert {path for path in paths if reaches(*path)} == {
        (BALANCER, pod, 8080) for pod in (f"{home}/web", f"{home}/vault", f"{adopted}/web")
    }
    assert (await tenancy.verify(client, home)).failures == []

    wider = {"spec": {"ingress": [{"ports": [{"port": 8080}]}]}}
    await client.patch(NETWORK_POLICIES, "platformkit-published-web", wider, namespace=home)
    await client.create(samples.with_metadata(samples.pod(), name="near", namespace=adopted))
    address = {"status": {"podIP": "35.191.7.7", "podIPs": [{"ip": "35.191.7.7"}]}}
    await client.patch("pods", "near", address, namespace=adopted, subresource="status")
    failures = {one.check: one.message for one in (await tenancy.verify(client, home)).failures}
    await client.delete("pods", "near", namespace=adopted, grace_seconds=0)
    assert failures.keys() == {"fence", "trusted-ranges"} and f"pod {adopted}/near" in failures["trusted-ranges"]


async def test_exposed_pods_are_open_on_their_services_ports_with_a_controller_or_without(client):
    tenant, other = await new_tenant(client, budget={"loadBalancers": 2}), await new_tenant(client)
    home, neighbour = tenant.name, f"{other.name}/app"
    game, following = ({"app": "play", "tier": tier} for tier in ("game", "next"))
    pods = {f"{home}/game": game | EXPOSED, f"{home}/next": following | EXPOSED}
    pods |= {f"{home}/plain": game, neighbour: {"app": "app"}}

    async def open_ports():
        reaches = await connectivity(client, pods)
        ends = list(itertools.product((pod for pod in pods if pod != neighbour), (7777, 9090)))
        assert all(reaches(OUTSIDE, *end) == reaches(neighbour, *end) for end in ends)
        return {(pod.partition("/")[2], port) for pod, port in ends if reaches(OUTSIDE, pod, port)}

    async def has(*names):
        return {name for name in await our_policies(client, home) if "exposed" in name} == set(names)

    await client.create(service(home, "game", game, 7777, type="LoadBalancer"))
    assert ("game", 7777) in await open_ports()
    written = [one.name for one in (await tenancy.provision(client, tenant)).changed]
    assert (written[0], written[-1]) == ("platformkit-exposed-game", "platformkit-exposed")  # never shut in between
    assert await open_ports() == {("game", 7777), ("next", 7777), ("next", 9090)}

    async with controller(client):
        await eventually(lambda: has("platformkit-exposed-game"))
        assert await open_ports() == {("game", 7777)}
        await client.create(service(home, "next", following, 9090, type="LoadBalancer"))
        await client.delete("services", "game", namespace=home)
        await eventually(lambda: has("platformkit-exposed-next"))
    assert await open_ports() == {("next", 9090)}
    assert (await tenancy.provision(client, tenant)).changed == []
    assert (await tenancy.verify(client, home)).failures == []
    assert await hard(client, home, "count/networkpolicies.networking.k8s.io") == "150"
    await client.patch(NETWORK_POLICIES, "platformkit-exposed-next", {"spec": {"ingress": [{}]}}, namespace=home)
    assert [one.check for one in (await tenancy.verify(client, home)).failures] == ["fence"]


@pytest.mark.parametrize("typed", ["35.191.0.5/16", "300.1.1.0/24", "35.191.0.0/33", "035.191.0.0/16", "fd00:::/8"])
async def test_the_api_server_refuses_a_range_that_would_stall_every_tenant(client, typed):
    for spec in ({"trustedRanges": [typed]}, {"allow": {"egressRanges": [typed]}}):
        with pytest.raises(Invalid):
            await client.patch(Platform.resource_kind, "default", {"spec": spec}, dry_run=True)
    await client.patch(Platform, "default", {"spec": {"trustedRanges": ["0.0.0.0/0", "fd00::1/8"]}}, dry_run=True)


async def test_verify_names_the_namespaces_outside_that_a_tenant_reaches_as_the_judge_does(client):
    tenant = (await new_tenant(client)).name
    only = {"matchLabels": {"kubernetes.io/metadata.name": "monitoring"}}
    cases = {
        "bare": None,
        "shut": ({}, [{"from": [{"podSelector": {}}, {"namespaceSelector": only}]}]),
        "half": ({"matchLabels": {"app": "other"}}, []),
        "port": ({}, [{"ports": [{"port": 80}]}]),
        "anywhere": ({}, [{"from": [{"namespaceSelector": {}, "podSelector": {"matchLabels": KAFKA}}]}]),
    }
    places = {}
    for case, policy in cases.items():
        name = places[case] = await old_namespace(client, name=unique(case))
        await client.create(samples.with_metadata(samples.pod(), name="db", namespace=name, labels={"app": "db"}))
        if policy:
            await client.create(own_policy(name, "own", policy[0], "Ingress", ingress=policy[1]))
    reaches = await connectivity(
        client, {f"{name}/db": {"app": "db"} for name in places.values()} | {f"{tenant}/a": KAFKA}
    )
    report = await tenancy.verify(client, tenant)
    named = {one.namespace for one in report.findings if one.check == "reachable"} & set(places.values())
    assert named == {name for name in places.values() if reaches(f"{tenant}/a", f"{name}/db", 80)}
    assert (named, report.outcome) == (set(places.values()) - {places["shut"]}, Outcome.HOLDS)
