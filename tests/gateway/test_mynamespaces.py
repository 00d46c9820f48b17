import json

import pytest

from platformkit.gateway.mynamespaces import MyNamespace, MyNamespaces
from platformkit.runtime import Manager
from platformkit.serving.registration import API_SERVICES
from tenancy import Tenant, list_tenants, provision, verify
from tests.serving import conftest
from tests.serving.conftest import outcome, until
from tests.support.proxy import status
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually, unique

API_SERVICE = "v1alpha1.self.platformkit.io"
kubectl = conftest.kubectl


@pytest.fixture
async def service(client):
    yield (made := MyNamespaces(host="127.0.0.1"))
    await made.unregister(client)


async def test_kubectl_lists_just_the_callers_namespaces_with_role_and_budget(sandbox, client, kubectl, service):
    alice, team = unique("alice"), unique("team")
    owned = await new_tenant(client, "a", owners=[alice], budget={"cpu": 3, "memory": "5Gi"})
    shared = await new_tenant(client, "b", viewers=[f"group:{team}"])
    foreign = await new_tenant(client, "c")
    login = f"--kubeconfig={sandbox.kubeconfig_for(alice, [team])}"

    async def rows():
        return [line.split() for line in (await kubectl(login, "get", "mynamespaces")).stdout.splitlines()]

    assert await client.find(API_SERVICES, API_SERVICE) is None
    async with Manager(name="mynamespaces", services=[service]).running(client):
        heading, first, second = await eventually(rows, timeout=120)
        assert heading[:6] == ["NAME", "TENANT", "ROLE", "STATE", "CPU", "MEMORY"]
        assert first[:6] == [owned.name, owned.name, "owner", "Ready", "3", "5Gi"]
        assert second[:3] == [shared.name, shared.name, "viewer"]
        one = json.loads((await kubectl(login, "get", "mynamespace", owned.name, "-ojson")).stdout)
        assert one["remaining"]["memory"] == "5Gi"

        as_alice = client.impersonate(alice, [team])
        answers = [await outcome(as_alice.get(MyNamespace, name)) for name in (foreign.name, "absent")]
        assert answers[0].replace(foreign.name, "absent") == answers[1] != "ok"
        assert await client.impersonate(unique("stranger")).list(MyNamespace) == []

        listed = await list_tenants(as_alice)
        assert [(view.name, view.namespaces[0].name) for view in listed] == [(t.name, t.name) for t in (owned, shared)]
        assert await list_tenants(client.impersonate(unique("stranger"))) == []

        report = await verify(client, owned.name)
        assert len(report.findings) > len(report.failures)
        assert "mynamespaces" not in repr(report.failures)

        await provision(client, Tenant.new(shared.name, owners=["bob"]))
        await until("not found", lambda: as_alice.get(MyNamespace, shared.name))
    assert await client.find(API_SERVICES, API_SERVICE) is None


async def test_no_answer_is_given_from_a_list_of_members_that_is_out_of_date(client, kubectl, proxy, proxied, service):
    tenant = await new_tenant(client)
    owner = client.impersonate(f"{tenant.name}-owner")

    path = "/apis/self.platformkit.io/v1alpha1/mynamespaces"

    async def out_of_date():
        return "out of date" in (await kubectl("get", "--raw", path, "--as", f"{tenant.name}-owner")).stderr

    async with Manager(name="mynamespaces", services=[service]).running(proxied):
        await until("ok", lambda: owner.get(MyNamespace, tenant.name))
        proxy.inject(status(403), lambda seen: seen.path.endswith("/rolebindings"), times=None)
        proxy.cut_watches()
        await eventually(out_of_date)
        proxy.heal()
        await until("ok", lambda: owner.get(MyNamespace, tenant.name))
