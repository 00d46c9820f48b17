"""A program that already uses kubernetes-asyncio keeps its login, its models and its generated APIs."""

import asyncio
import json
from datetime import UTC, datetime

import pytest
from kubernetes_asyncio import client as k8s
from kubernetes_asyncio import config, dynamic, watch

import tenancy
from platformkit import Client, ConfigMap, InputError
from platformkit.client import ConfigError, Forbidden, Unauthorized
from platformkit.client.codec import kind_of
from platformkit.client.kubernetes_asyncio import models
from platformkit.client.retries import retry_on_conflict
from platformkit.gateway import Failure, Gateway
from tests.support.logins import service_account, whoami
from tests.support.proxy import status
from tests.support.spans import Spans


@pytest.fixture
async def settings(sandbox):
    loaded = k8s.Configuration()
    await config.load_kube_config(str(sandbox.kubeconfig), client_configuration=loaded, persist_config=False)
    return loaded


def config_map(name, namespace=None, **data):
    return k8s.V1ConfigMap(metadata=k8s.V1ObjectMeta(name=name, namespace=namespace), data=data)


def deployment(namespace):
    containers = [k8s.V1Container(name=name, image="a:1", working_dir=f"/{name}") for name in ("one", "two")]
    template = k8s.V1PodTemplateSpec(k8s.V1ObjectMeta(labels={"a": "b"}), k8s.V1PodSpec(containers=containers))
    spec = k8s.V1DeploymentSpec(replicas=0, selector=k8s.V1LabelSelector(match_labels={"a": "b"}), template=template)
    return k8s.V1Deployment(metadata=k8s.V1ObjectMeta(name="d", namespace=namespace), spec=spec)


async def test_a_configuration_or_an_api_client_is_a_login(client, settings):
    admin = await whoami(client)
    async with k8s.ApiClient(settings) as theirs:
        for login in (settings, theirs):
            async with Client.connect(login) as ours:
                assert (await whoami(ours))["username"] == admin["username"]
        theirs.set_default_header("Impersonate-User", "ann")
        async with Client.connect(theirs) as ours:
            assert (await whoami(ours))["username"] == "ann"
        theirs.set_default_header("X-Remote-User", "ann")
        with pytest.raises(ConfigError, match="x-remote-user"):
            await Client.connect(theirs).__aenter__()


async def test_its_own_renewal_of_a_token_goes_on(client, settings):
    (first, old), (second, new) = await service_account(client), await service_account(client)
    settings.cert_file = settings.key_file = None
    settings.api_key["BearerToken"] = ""
    token = old

    async def renew(configuration):
        configuration.api_key["BearerToken"] = f"Bearer {token}"

    settings.refresh_api_key_hook = renew
    async with Client.connect(settings) as ours:
        assert (await whoami(ours))["username"] == first
        token = new
        assert (await whoami(ours))["username"] == second
        token = "s3cret"
        with pytest.raises(Unauthorized) as refusal:
            await whoami(ours)
    assert "s3cret" not in str(refusal.value)


async def test_a_gateway_takes_one_too_and_never_lends_its_certificate(client, settings):
    await tenancy.install(client)
    name, token = await service_account(client)
    async with Gateway.connect(settings) as gateway, gateway.session(token=token) as session:
        assert session.user == name
        with pytest.raises(Forbidden):
            await session.list(k8s.V1Secret, namespace="kube-system")


async def test_each_model_is_served_where_the_cluster_says(client):
    served = {(kind.api_version, kind.kind): kind for kind in await client.kinds("create")}
    known = [kind for kind in models._kinds().values() if (kind.api_version, kind.kind) in served]
    assert len(known) > 50 and known == [served[kind.api_version, kind.kind] for kind in known]
    assert [str(kind_of(cls)) for cls in (k8s.CoreV1Event, k8s.EventsV1Event)] == ["events", "events.events.k8s.io"]
    with pytest.raises(InputError, match="V1Container is no kind"):
        await client.list(k8s.V1Container)


async def test_models_are_read_written_updated_and_watched(client, sandbox_namespace):
    place = {"namespace": sandbox_namespace}
    made = await client.create(config_map("a", sandbox_namespace, key="1"))
    assert isinstance(made, k8s.V1ConfigMap) and made.metadata.creation_timestamp.tzinfo
    made.data["key"] = "2"
    assert (await client.replace(made)).data == {"key": "2"}
    assert (await client.apply(config_map("a", key="3"), **place)).data == {"key": "3"}
    assert (await client.apply(await client.get(k8s.V1ConfigMap, "a", **place))).data == {"key": "3"}
    events = client.watch(k8s.V1ConfigMap, fields={"metadata.name": "a"}, typed=True, **place)
    assert [(await anext(events)).type for _ in range(2)] == ["ADDED", "SYNCED"]
    updated = await client.update(k8s.V1ConfigMap, "a", lambda live: live.data.update(key="4"), **place)
    assert (await anext(events)).object == updated and updated in await client.list(k8s.V1ConfigMap, **place)
    await events.aclose()
    assert (await client.patch(k8s.V1ConfigMap, "a", config_map("a", more="5"), **place)).data["more"] == "5"
    await client.apply(k8s.V1ServiceAccount(metadata=k8s.V1ObjectMeta(name="a")), **place)
    request = k8s.AuthenticationV1TokenRequest(spec=k8s.V1TokenRequestSpec(audiences=["a"]))
    assert (await client.post(k8s.V1ServiceAccount, "a", "token", request, **place))["status"]["token"]
    assert await client.delete(k8s.V1ConfigMap, "a", **place) and not await client.find(k8s.V1ConfigMap, "a", **place)
    spec = k8s.V1LeaseSpec(renew_time=datetime(2030, 1, 1, tzinfo=UTC))
    assert (await client.create(k8s.V1Lease(metadata=k8s.V1ObjectMeta(name="a"), spec=spec), **place)).spec == spec


@pytest.mark.parametrize("write", ["replace", "update"])
async def test_a_model_loses_no_field_that_it_does_not_know(client, sandbox_namespace, monkeypatch, write):
    await client.create(deployment(sandbox_namespace))
    # As in a release of the package that is older than the cluster.
    monkeypatch.delitem(k8s.V1Container.attribute_map, "working_dir")

    def edit(live):
        assert live.spec.template.spec.containers[0].working_dir is None
        live.spec.template.spec.containers.reverse()
        live.spec.template.spec.containers[0].image = "a:2"
        live.spec.template.spec.containers[1].name = "renamed"
        return live

    async def replace(_):
        await client.replace(edit(await client.get(k8s.V1Deployment, "d", namespace=sandbox_namespace)))

    if write == "update":
        await client.update(k8s.V1Deployment, "d", edit, namespace=sandbox_namespace)
    else:
        await retry_on_conflict(replace, 30)
    stored = (await client.get("deployments", "d", namespace=sandbox_namespace))["spec"]["template"]["spec"]
    assert [(one["image"], one["workingDir"]) for one in stored["containers"]] == [("a:2", "/two"), ("a:1", "/one")]


async def test_the_generated_apis_get_our_login_retries_and_spans(proxied, proxy, sandbox_namespace, tracer, tmp_path):
    core, spans = k8s.CoreV1Api(proxied.api_client()), Spans()
    proxy.inject(status(503))
    assert (await core.create_namespaced_config_map(sandbox_namespace, config_map("a", key="1"))).data == {"key": "1"}
    assert len(proxy.writes) == len(spans.named("POST")) == 2 and len(spans.named("create ConfigMap")) == 1
    assert (await core.patch_namespaced_config_map("a", sandbox_namespace, {"data": {"b": "😀"}})).data["b"] == "😀"
    with pytest.raises(k8s.ApiException) as missing:
        await core.read_namespaced_config_map("b", sandbox_namespace)
    assert (missing.value.status, json.loads(missing.value.body)["reason"]) == (404, "NotFound")
    assert "not found" in str(missing.value)
    async with dynamic.DynamicClient(proxied.api_client(), cache_file=str(tmp_path / "cache")) as any_kind:
        maps = await any_kind.resources.get(api_version="v1", kind="ConfigMap")
        assert (await any_kind.get(maps, name="a", namespace=sandbox_namespace)).data.key == "1"
        with pytest.raises(dynamic.exceptions.NotFoundError) as wrapped:
            await any_kind.get(maps, name="b", namespace=sandbox_namespace)
    assert Failure.of(wrapped.value).status == 404
    with pytest.raises(TimeoutError):
        await core.list_namespaced_secret(sandbox_namespace, watch=True, resource_version="0", _request_timeout=0.2)


async def test_its_watch_reads_a_large_object(client, sandbox_namespace):
    await client.create(ConfigMap.new("large", namespace=sandbox_namespace, data={"key": "x" * 900_000}))
    listing = k8s.CoreV1Api(client.api_client()).list_namespaced_config_map
    options = {"field_selector": "metadata.name=large", "resource_version": "0"}
    async with asyncio.timeout(60), watch.Watch().stream(listing, sandbox_namespace, **options) as events:
        assert len((await anext(events))["object"].data["key"]) == 900_000


async def test_an_api_client_cannot_be_turned_to_another_user_or_server(proxied, proxy):
    impersonating, elsewhere = proxied.api_client(), proxied.api_client()
    impersonating.set_default_header("Impersonate-User", "ann")
    elsewhere.configuration.host = "https://127.0.0.1:1"
    for api in (impersonating, elsewhere):
        with pytest.raises(InputError, match="this ApiClient"):
            await k8s.CoreV1Api(api).list_namespace()
    assert proxy.requests == []
