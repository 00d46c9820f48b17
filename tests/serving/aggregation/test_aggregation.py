import asyncio
import json
import ssl
from datetime import timedelta
from typing import Annotated

import aiohttp
import pytest

from platformkit.certificates import KeyPair, issue
from platformkit.crd import Column, CustomResource, register
from platformkit.errors import InputError, Refused
from platformkit.model import ConfigMap, Model
from platformkit.model.kinds import CRDS
from platformkit.runtime import Manager
from platformkit.serving import Action, AggregatedApi, Conversion, MutatingWebhook, Spoke, ValidatingWebhook
from platformkit.serving.aggregation.selection import selector
from platformkit.serving.registration import API_SERVICES
from tests.serving.admission.test_webhooks import no_secrets
from tests.serving.conftest import direct, outcome, stand_in_service, trial, until, write_certificate
from tests.serving.conversion.test_conversion import versions
from tests.support.waiting import eventually, unique


class Reset(Model):
    to: int


class Meters:
    def __init__(self, namespace):
        class Meter(CustomResource, group=f"{unique('meters')}.example.com", version="v1", short_names=["mtr"]):
            reading: Annotated[int, Column("Reading")]
            unit: Annotated[str, Column("Unit", wide=True)] = "kWh"

        self.kind, self.namespace, self.calls, self.flowing = Meter, namespace, [], asyncio.Event()
        self.flowing.set()
        self.api = AggregatedApi(Meter, list=self.list, actions=[Action("reset", Reset, self.reset)], timeout=1)
        self.group = Meter.resource_kind.group
        self.path = f"/apis/{self.group}/v1/namespaces/{namespace}/meters"

    async def list(self, call):
        await self.flowing.wait()
        self.calls.append(call)
        # Careless of call.namespace, on purpose.
        rows = [("water", self.namespace, 2), ("gas", self.namespace, 7), ("hidden", "default", 1)]
        return [self.kind(metadata={"name": n, "namespace": ns, "labels": {"of": n}}, reading=r) for n, ns, r in rows]

    async def reset(self, name, body, call):
        if body.to < 0:
            raise Refused("a meter cannot run backwards")
        self.calls.append(call)
        return self.kind.new(name, namespace=call.namespace, reading=body.to)

    async def available(self, client, wanted="True"):
        def reached(service):
            return any(each["status"] == wanted for each in service.get("status", {}).get("conditions", ()))

        return (await client.wait(API_SERVICES, f"v1.{self.group}", reached, timeout=120))["status"]["conditions"][0]


@pytest.fixture
def meters(place):
    return Meters(place)


async def test_plain_kubectl_gets_lists_selects_and_acts(client, servers, kubectl, meters, place):
    async def rows(*arguments):
        return [line.split() for line in (await kubectl("get", *arguments)).stdout.splitlines()]

    async with servers(meters.api).running(client):
        await meters.available(client)
        name = f"meters.{meters.group}"
        table = await eventually(lambda: rows(name, "-n", place))
        assert table == [["NAME", "READING"], ["gas", "7"], ["water", "2"]]
        assert await rows(f"mtr.{meters.group}", "gas", "-n", place, "-owide") == [
            ["NAME", "READING", "UNIT"],
            ["gas", "7", "kWh"],
        ]
        assert await rows(name, "-A", "-l", "of notin (gas)", "--sort-by=.reading", "--no-headers") == [
            ["default", "hidden", "1"],
            [place, "water", "2"],
        ]
        assert (await client.get(meters.kind, "gas", namespace=place)).reading == 7
        assert await client.find(meters.kind, "hidden", namespace=place) is None
        assert [meter.name for meter in await client.list(meters.kind, fields={"metadata.name": "gas"})] == ["gas"]
        assert "does not support delete" in await outcome(client.delete(meters.kind, "gas", namespace=place))
        assert "does not support watch" in await outcome(client.request("GET", meters.path, query={"watch": "true"}))

        async def explained():
            return "reading\t<integer>" in (await kubectl("explain", name)).stdout

        await eventually(explained)
        done = await kubectl("create", "--raw", f"{meters.path}/gas/reset", "-f", "-", input='{"to": 3}')
        assert json.loads(done.stdout)["reading"] == 3
        assert not meters.calls[-1].dry_run

        def reset(body, action="reset", **options):
            return outcome(client.post(meters.kind, "gas", action, body, namespace=place, **options))

        assert await reset({"to": 0}, dry_run=True) == "ok"
        assert meters.calls[-1].dry_run
        assert "cannot run backwards" in await reset({"to": -1})
        assert "too: Extra inputs" in await reset({"too": 1})
        assert "no subresource" in await reset({}, "smash")
    assert await client.find(API_SERVICES, f"v1.{meters.group}") is None


async def test_only_the_front_proxy_is_believed_and_every_request_is_reviewed(
    sandbox, client, servers, meters, place, tmp_path
):
    keys = sandbox.kubeconfig.parent

    def login(name, authority):
        signer = KeyPair((keys / f"{authority}.crt").read_bytes(), (keys / f"{authority}.key").read_bytes())
        pair = issue(name, signer=signer)
        (path := tmp_path / f"{name}-{authority}").write_bytes(pair.certificate + pair.key)
        return [path]

    admin = {"X-Remote-User": "mallory", "X-Remote-Group": "system:masters"}
    proxy = login("front-proxy", "front-proxy-ca")
    async with servers(meters.api).running(client) as server:

        async def code(path=meters.path, method="GET", **options):
            return (await direct(server, method, path, **options))[0]

        for path in (meters.path, f"/apis/{meters.group}/v1"):
            assert await code(path, headers=admin) == 401
            assert await code(path, headers=admin, login=login("another", "front-proxy-ca")) == 401
            assert await code(path, login=proxy) == 401
            assert await code(path, headers={"X-Remote-User": "system:anonymous"}, login=proxy) == 403
        with pytest.raises((aiohttp.ClientError, ssl.SSLError)):
            await code(headers=admin, login=login("front-proxy", "ca"))
        assert meters.calls == []
        assert await code(headers=admin, login=proxy) == 200

        rule = {"apiGroups": [meters.group], "resources": ["meters"], "verbs": ["list"]}
        shared = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "read", "namespace": place}}
        await client.create(shared | {"kind": "Role", "rules": [rule]})
        grant = {"roleRef": {"kind": "Role", "name": "read"}, "subjects": [{"kind": "Group", "name": "读者"}]}
        await client.create(shared | {"kind": "RoleBinding"} | grant)
        await meters.available(client)
        await until("ok", lambda: client.impersonate("bob", ["a, b", "读者"]).list(meters.kind, namespace=place))
        assert meters.calls[-1].user.groups == ["a, b", "读者", "system:authenticated"]
        bob = {
            "headers": {"X-Remote-User": "bob", "X-Remote-Group": "读者", "X-Remote-Extra-A%2fb": "c"},
            "login": proxy,
        }
        assert await code(**bob) == 200
        assert meters.calls[-1].user.extra == {"a/b": ["c"]}
        assert await code(f"/apis/{meters.group}/v1/meters", **bob) == 403
        assert await code(f"{meters.path}/gas", **bob) == 403
        assert await code(f"{meters.path}/gas/reset", "POST", json={"to": 1}, **bob) == 403


async def test_kubectl_says_so_when_the_api_is_expired_slow_or_down(client, servers, kubectl, meters, home, tmp_path):
    async def complaint():
        return (await kubectl("get", "--raw", meters.path)).stderr

    async def says(text):
        return text in await complaint()

    authority = write_certificate(tmp_path, home, lifetime=timedelta(days=-1))
    options = await stand_in_service(client, home)
    async with servers(meters.api, certificate_dir=tmp_path, refresh=0.1, **options).running(client):
        await eventually(lambda: says("ServiceUnavailable"))
        write_certificate(tmp_path, home, authority)
        await until("ok", lambda: client.request("GET", meters.path))
        meters.flowing.clear()
        assert "ran out of time" in await complaint()
    assert "ServiceUnavailable" in await complaint()


async def test_the_rules_grant_all_that_a_server_needs_and_no_one_elses_objects(client, servers, meters, home, place):
    old, new, up, down = versions(f"{unique('convert')}.example.com")
    scope = {"namespace_labels": {"watched": home}}
    webhooks = [each(ConfigMap, no_secrets, **scope) for each in (MutatingWebhook, ValidatingWebhook)]
    conversion = Conversion(new, Spoke(old, to_hub=up, from_hub=down))
    server = servers(meters.api, conversion, *webhooks, **await stand_in_service(client, home))
    rights = Manager(name=home, services=[server]).rbac(namespace=home, account="hooks")
    service = server.service({"app": "hooks"})
    await client.create(service | {"metadata": {"name": "trial", "namespace": home}}, dry_run=True)
    pod = client.impersonate(f"system:serviceaccount:{home}:hooks")
    try:
        for manifest in rights:
            await client.apply(manifest)
        await until("not found", lambda: pod.get(CRDS, str(new.resource_kind)))
        async with Manager(name=home, services=[server]).running(pod):
            await until("keep passwords", lambda: trial(client, place, password="x"))
            await until("ok", lambda: client.create(old.new("a", namespace=place, address="a:1"), dry_run=True))
            await until("ok", lambda: client.request("GET", meters.path))
        assert "forbidden" in await outcome(pod.get(API_SERVICES, "v1.apps"))
        assert "forbidden" in await outcome(pod.get("secrets", "other", namespace=home))
    finally:
        await client.delete(CRDS, str(new.resource_kind))
        for manifest in rights:
            metadata = manifest["metadata"]
            await client.delete(await client.resolve(manifest), metadata["name"], namespace=metadata.get("namespace"))


async def test_a_group_that_a_crd_serves_is_not_taken_over(client, servers, meters):
    await register(client, meters.kind)
    try:
        with pytest.raises(Refused, match=r"the APIService .* exists"):
            await servers(meters.api).run(client)
    finally:
        await client.delete(CRDS, str(meters.kind.resource_kind))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("", True), ("a", True), ("!a", False), ("a=1", True), ("a == 2", False), ("a!=1", False), ("z!=1", True),
     ("e=", True), ("z=", False), ("a in (2, 1),x.io/b=y", True), ("a notin (1)", False), ("z notin (1), a", True)],
)  # fmt: skip
def test_label_selectors_mean_what_they_do_in_kubernetes(text, wanted):
    assert selector({"labelSelector": text})({"metadata": {"labels": {"a": "1", "x.io/b": "y", "e": ""}}}) is wanted


@pytest.mark.parametrize(
    "query", [{"labelSelector": "a in (1"}, {"labelSelector": "a b"}, {"fieldSelector": "spec.a=1"}]
)
def test_a_selector_that_cannot_be_honoured_is_refused(query):
    with pytest.raises(InputError):
        selector(query)
