"""Tenants in every state: the CLI, the library, a session, the HTTP API and the console say the same of each."""

import asyncio
import html
import json
import re

import pytest

import tenancy
from platformkit import Client, distribution
from platformkit.console.pages import amounts
from platformkit.gateway import Gateway
from tenancy import BudgetRequest, Platform, Subnamespace, Tenant
from tenancy.api.tenant import Totals
from tenancy.operations.provisioning import refresh
from tests.support.commands import run_cli
from tests.support.serve import serving
from tests.support.tenants import pod, subnamespace
from tests.support.waiting import eventually
from tests.tenancy.importing.existing import quota

# The state, the cores of the budget and those in use, and the states of the namespaces that exist.
EXPECTED = {
    "ready": ("Ready", "4", "500m", ["Ready", "Ready"]),
    "audit": ("Audit", "3", "2100m", ["Audit"]),
    "suspended": ("Suspended", "3", "500m", ["Suspended"]),
    "stalled": ("Stalled", "5", "500m", ["Ready"]),
    "orphaned": ("Ready", "3", "0", ["Ready", "Orphaned"]),
    "abandoned": ("Abandoned", "0", "500m", ["Abandoned"]),
    "pending": ("Pending", "3", "0", []),
}
WITH_MEMBERS = ("ready", "audit", "suspended", "stalled", "orphaned")
ADMIN = {"user": "sandbox-admin", "groups": ["system:masters"]}


async def arrange(client):
    def tenant(name, **spec):
        return Tenant.new(name, **{"owners": ["olga"], "budget": {"cpu": 3}} | spec)

    (await distribution.install(client)).or_raise()
    await client.patch(Platform, "default", {"spec": {"profiles": {"lost": {"cpu": 5}}}})
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "audit"}})
    audited = tenant("audit", namespaces=[{"name": "audit", "adopt": True, "enforcement": "audit"}])
    plain = [tenant(name) for name in ("ready", "suspended", "orphaned", "abandoned")]
    requests = [subnamespace(plain[0], "dev", cpu=1), subnamespace(plain[2], "dev", cpu=1)]
    (
        await tenancy.apply(client, [*plain, audited, tenant("stalled", profile="lost", budget=None), *requests])
    ).or_raise()
    for name in ("ready", "suspended", "stalled", "abandoned"):
        await client.create(pod("busy", name, cpu="500m"))
    await client.create(quota("own", {"requests.memory": "1Gi"}), namespace="ready--dev")
    await client.create(pod("busy", "audit", cpu=2))
    await client.create(pod("idle", "audit"))
    await tenancy.request_budget(client, BudgetRequest.new("more", namespace="ready", budget={"cpu": 1}, reason="load"))
    await tenancy.approve_budget(client, (await tenancy.list_budget_requests(client, "ready"))[0])
    await tenancy.add_member(client, "ready", "vic", "viewer", namespaces=["ready--dev"])
    await tenancy.suspend(client, "suspended")
    await tenancy.delete(client, "abandoned", keep_namespaces=True)
    await client.delete(Subnamespace, "dev", namespace="orphaned")
    await client.create(tenant("pending"))
    await client.patch(Platform, "default", {"spec": {"profiles": None}})
    assert (await refresh(client, ["stalled"])).failed


@pytest.fixture(scope="module")
def world(own_sandbox, tmp_path_factory):
    async def make():
        async with Client.connect(own_sandbox.kubeconfig) as client:
            await arrange(client)

    asyncio.run(make())
    with serving(own_sandbox, tmp_path_factory.mktemp("serve")) as server:
        yield server


def facts(view):
    """Of a tenant's JSON."""
    keys = ("name", "state", "message", "budget", "used", "remaining")
    return {key: view[key] for key in keys} | {
        "namespaces": [{key: one[key] for key in (*keys, "expires")} for one in view["namespaces"]]
    }


def text_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


@pytest.mark.parametrize(
    ("name", "who"), [*((name, "admin") for name in EXPECTED), *((name, "olga") for name in WITH_MEMBERS)]
)
async def test_every_face_gives_the_same_state_and_figures(own_sandbox, world, name, who):
    flags = [] if who == "admin" else ["--as", who]
    printed = run_cli("tenant", "show", name, "-o", "json", *flags, env=own_sandbox.environment())
    shown = facts(json.loads(printed.stdout))
    states = [one["state"] for one in shown["namespaces"]]
    assert (shown["state"], shown["budget"]["cpu"], shown["used"]["cpu"], states) == EXPECTED[name]

    async with Client.connect(own_sandbox.kubeconfig) as client:
        view = await tenancy.show(client if who == "admin" else client.impersonate(who), name)
        assert facts(view.model_dump()) == shown
        if who == "admin":
            assert shown in [facts(one.model_dump()) for one in await tenancy.list_tenants(client)]
    async with (
        Gateway.connect(own_sandbox.kubeconfig, allow_system=["system:masters"]) as gateway,
        gateway.session(**ADMIN if who == "admin" else {"user": who}) as session,
    ):
        assert facts((await session.tenant(name)).model_dump()) == shown

    browser = world.admin() if who == "admin" else world.browser(who)
    assert facts(browser.get(f"/api/v1/tenants/{name}").json()) == shown
    assert shown in map(facts, browser.get("/api/v1/tenants").json()["items"])

    page = browser.get(f"/tenants/{name}")
    used, budget = (Totals.from_manifest(shown[key]).amounts() for key in ("used", "budget"))
    assert page.status_code == 200 and f"{name} {shown['state']}" in text_of(page.text)
    assert amounts.gauge("cpu", used, budget).text in text_of(page.text)
    for one in shown["namespaces"]:
        row = re.search(rf'<tr id="namespace-{one["name"]}">.*?</tr>', page.text, re.DOTALL)[0]
        assert f">{one['state']}</span>" in row
        assert ("ResourceQuota own holds memory to 1Gi" in row) == (one["name"] == "ready--dev")
        assert browser.get(f"/namespaces/{one['name']}").status_code == 200
    if who == "admin":
        assert f"{name} {shown['state']}" in text_of(browser.get("/").text)


def test_a_member_of_one_namespace_gets_its_figures_from_every_face(own_sandbox, world):
    printed = run_cli("tenant", "show", "ready", "-o", "json", "--as", "vic", env=own_sandbox.environment())
    shown, told = facts(json.loads(printed.stdout)), facts(world.browser("vic").get("/api/v1/tenants/ready").json())
    assert told == shown | {"namespaces": shown["namespaces"][1:]}
    assert (told["budget"]["cpu"], told["used"]["cpu"], told["remaining"]["cpu"]) == ("1", "0", "1")


def test_capacity_counts_a_stalled_tenant_and_one_in_audit_mode(own_sandbox, world):
    printed = json.loads(run_cli("capacity", "-o", "json", env=own_sandbox.environment()).stdout)
    assert world.admin().get("/api/v1/capacity").json() == printed
    cpu = {"resource": "cpu", "offered": None, "budgeted": 21, "requested": 4.1, "spare": None, "idle": None}
    assert printed["resources"][0] == cpu


async def test_a_service_that_may_read_only_tenants_shows_them_as_last_reconciled(own_sandbox, world, tmp_path):
    rights = "--verb=list,watch", "--resource=namespaces,resourcequotas,rolebindings,tenants.platformkit.io"
    own_sandbox.kubectl("create", "clusterrole", "narrow", *rights)
    own_sandbox.kubectl("create", "clusterrolebinding", "narrow", "--clusterrole=narrow", "--user=narrow")
    own_sandbox.kubectl("create", "clusterrole", "as-olga", "--verb=impersonate", "--resource=users")
    own_sandbox.kubectl("create", "clusterrolebinding", "as-olga", "--clusterrole=as-olga", "--user=narrow")
    await eventually(
        lambda: own_sandbox.kubectl("auth", "can-i", "impersonate", "users", "--as=narrow", check=False).returncode == 0
    )
    async with Gateway.connect(own_sandbox.kubeconfig_for("narrow")) as gateway, gateway.session(user="olga") as olga:
        found = {one.name: (one.state, one.budget.cpu, one.used.cpu) for one in await olga.tenants()}
        assert found == {name: EXPECTED[name][:3] for name in WITH_MEMBERS}
        assert [one.state for one in (await olga.tenant("ready")).namespaces] == ["Ready", "Ready"]
