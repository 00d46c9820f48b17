"""kubernetes-asyncio's generated APIs, in a session."""

import asyncio
import logging

import pytest
from kubernetes_asyncio import client as k8s

from platformkit.client import Forbidden, TooManyRequests, UnknownKind
from platformkit.gateway import Failure, Gateway, streams
from tests.support.tenants import binding, may
from tests.support.waiting import eventually, unique


@pytest.mark.parametrize("login", ["name", "token"])
async def test_it_acts_as_the_user_and_leaves_an_audit_line(gateway, red, blue, login, caplog):
    who = {"user": red.owner} if login == "name" else {"token": red.token}
    body = k8s.V1ConfigMap(metadata=k8s.V1ObjectMeta(name=unique("made")))
    with caplog.at_level(logging.INFO, "platformkit.gateway.audit"):
        async with gateway.session(**who) as session, session.api_client() as api:
            made = await k8s.CoreV1Api(api).create_namespaced_config_map(red.name, body)
            with pytest.raises(k8s.ApiException) as refusal:
                await k8s.CoreV1Api(api).list_namespaced_secret(blue.name)
    assert made.metadata.name == body.metadata.name and refusal.value.status == 403
    assert Failure.of(refusal.value).message.startswith(f'you may not list secrets in namespace "{blue.name}"')
    keys = ("user", "verb", "kind", "name", "namespace", "outcome")
    assert [tuple(record.msg[key] for key in keys) for record in caplog.records] == [
        (session.user, "create", "ConfigMap", body.metadata.name, red.name, "done"),
        (session.user, "list", "Secret", None, blue.name, "refused"),
    ]


async def test_it_counts_against_the_users_limits(sandbox, red):
    async with (
        Gateway.connect(sandbox.kubeconfig, rate=0.001, burst=5, watches=1) as gateway,
        gateway.session(user=red.owner) as session,
    ):
        listing = k8s.CoreV1Api(session.api_client()).list_namespaced_config_map
        watching = {"watch": True, "resource_version": "0", "_preload_content": False}
        first = await listing(red.name, **watching)
        with pytest.raises(k8s.ApiException, match="which is the limit"):
            await listing(red.name, **watching)
        with pytest.raises(k8s.ApiException, match="which is the limit"):
            await listing(red.name, watch=True, timeout_seconds=1)
        first.close()
        (await listing(red.name, **watching)).close()
        await listing(red.name)
        with pytest.raises(k8s.ApiException, match="too many requests"):
            await listing(red.name)


async def test_its_watch_ends_when_access_does(client, gateway, red, monkeypatch):
    monkeypatch.setattr(streams, "RECHECK_SECONDS", 0.1)
    guest = unique("guest")
    await client.create(binding(guest, red.name, "viewer", guest))
    await eventually(lambda: may(client, guest, "watch", "configmaps", red.name))
    async with gateway.session(user=guest) as session:
        listing = k8s.CoreV1Api(session.api_client()).list_namespaced_config_map
        reply = await listing(red.name, watch=True, resource_version="0", _preload_content=False)
        assert b"ADDED" in await reply.content.readline()
        await client.delete("rolebindings", guest, namespace=red.name)
        with pytest.raises(Forbidden):
            await asyncio.wait_for(reply.read(), 30)


async def test_a_kind_that_is_not_served_is_limited_and_audited_too(sandbox, red):
    async with (
        Gateway.connect(sandbox.kubeconfig, rate=0.001, burst=1) as gateway,
        gateway.session(user=red.owner) as session,
    ):
        with pytest.raises(UnknownKind):
            await session.find("gizmos", "a", namespace=red.name)
        with pytest.raises(TooManyRequests):
            await session.find("gizmos", "a", namespace=red.name)
