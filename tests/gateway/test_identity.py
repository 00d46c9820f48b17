import asyncio
import dataclasses
import json
import time

import pytest

from platformkit import ConfigMap, InputError, PlatformkitError
from platformkit.client import ConfigError, Forbidden, Unauthorized
from platformkit.gateway import Failure, Gateway
from tests.support.proxy import status
from tests.support.waiting import unique


async def failure_of(call):
    with pytest.raises(PlatformkitError) as caught:
        await call
    return Failure.of(caught.value)


async def enter(gateway, **login):
    async with gateway.session(**login) as user:
        return user


@pytest.mark.parametrize(
    "login",
    [{}, {"token": ""}, {"token": " "}, {"token": "wrong"}, {"token": "a\r\nb: c"}, {"user": ""}, {"groups": ["a"]}],
)
async def test_with_no_good_login_there_is_no_session(gateway, login):
    failure = await failure_of(enter(gateway, **login))
    assert (failure.status, failure.headers) == (401, {"WWW-Authenticate": "Bearer"})


async def test_a_login_that_could_be_read_two_ways_is_refused(gateway, red):
    for login in ({"token": red.token, "user": "a"}, {"token": "", "user": "a"}, {"user": "a", "groups": "devs"}):
        with pytest.raises(InputError):
            await enter(gateway, **login)


async def test_system_names_are_impersonated_only_if_allowed(sandbox, gateway, red):
    for login in ({"user": "system:admin"}, {"user": red.robot}, {"user": "a", "groups": ["b", "system:masters"]}):
        with pytest.raises(Forbidden):
            await enter(gateway, **login)
    async with Gateway.connect(sandbox.kubeconfig, allow_system=["system:serviceaccount:default:*"]) as lenient:
        assert [tenant.name for tenant in await (await enter(lenient, user=red.robot)).tenants()] == [red.name]
        with pytest.raises(Forbidden):
            await enter(lenient, user=red.robot, groups=iter(["system:masters"]))


async def test_concurrent_sessions_never_mix(gateway, red, blue):
    async def write(login, team, namespace):
        async with gateway.session(**login) as user:
            assert [tenant.name for tenant in await user.tenants()] == [team.name]
            try:
                await user.apply(ConfigMap.new("mixed", namespace=namespace), dry_run=True)
            except Forbidden as refusal:
                assert f'User "{user.user}"' in refusal.message
                return False
            return True

    cases = [
        (login, team, target.name)
        for team in (red, blue)
        for login in ({"token": team.token}, {"user": team.owner}, {"user": unique("dev"), "groups": ["x", team.group]})
        for target in (red, blue)
    ] * 15
    assert await asyncio.gather(*(write(*case) for case in cases)) == [team.name == ns for _, team, ns in cases]


async def test_another_tenants_name_is_answered_like_one_that_does_not_exist(gateway, red, blue):
    async def answers(user, name):
        calls = (
            user.tenant(name),
            user.list(ConfigMap, namespace=name),
            user.get("resourcequotas", "platformkit", namespace=name),
            user.get("tenants", name),
            user.get("namespaces", name),
            user.apply(ConfigMap.new("it", namespace=name)),
            user.delete(ConfigMap, "it", namespace=name),
            user.wait(ConfigMap, "it", namespace=name),
            anext(user.watch(ConfigMap, namespace=name)),
            user.create_namespace(name, "dev"),
            user.delete_namespace(name, "dev"),
        )
        told = [dataclasses.asdict(await failure_of(call)) for call in calls]
        return json.dumps([*told, await user.may("get", "pods", namespace=name)]).replace(name, "NAME")

    async with gateway.session(token=red.token) as user:
        assert await answers(user, blue.name) == await answers(user, "no-such-tenant")


async def test_a_token_is_reviewed_once_for_many_sessions_and_then_again(proxy, red):
    async with Gateway.connect(proxy.kubeconfig) as gateway:
        proxy.requests.clear()
        for _ in range(3):
            await (await enter(gateway, token=red.token)).tenants()
        asked = [seen.path.rpartition("/")[2] for seen in proxy.requests]
        who, is_admin = (name for name in asked if name != "v1")  # v1 is discovery
        assert (who, is_admin) == ("selfsubjectreviews", "selfsubjectaccessreviews")
        proxy.inject(status(401), lambda seen: red.token in seen.headers["Authorization"])
        gateway._logins._known.expire(time.monotonic() + 11)
        with pytest.raises(Unauthorized):
            await enter(gateway, token=red.token)


async def test_a_proxy_that_logs_in_for_everyone_is_refused_at_the_start(sandbox, proxy, teams):
    admin = json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]

    async def log_in(proxy, request, seen):
        seen.headers = {**seen.headers, "Authorization": f"Bearer {admin}"}
        return await proxy.forward(request, seen)

    proxy.inject(log_in, times=None)
    with pytest.raises(ConfigError, match="accepted a made-up token"):
        async with Gateway.connect(proxy.kubeconfig):
            pass


async def test_the_services_own_troubles_are_not_blamed_on_the_user_or_shown(least_rights, proxy, red):
    async with Gateway.connect(least_rights) as gateway:
        user = await enter(gateway, user=red.owner)
        failures = [await failure_of(user.apply(ConfigMap.new(unique("no"), namespace=red.name)))]
    async with Gateway.connect(proxy.kubeconfig) as gateway:
        user = await enter(gateway, user=red.owner)
        proxy.inject(status(401), lambda seen: "configmaps" in seen.path, times=None)
        failures.append(await failure_of(user.list(ConfigMap, namespace=red.name)))
    assert {(f.status, f.message) for f in failures} == {(500, "the service could not do this; tell the platform team")}
