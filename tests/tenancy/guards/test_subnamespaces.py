import json

import pytest

from platformkit.model.kinds import NAMESPACES
from tenancy.api.names import TENANT_LABEL
from tenancy.guards.samples import subnamespace, with_metadata
from tests.support.tenants import new_tenant
from tests.support.waiting import unique
from tests.tenancy.guards.fenced import refused


async def test_a_subnamespace_in_a_subnamespace_is_sent_to_the_home_namespace(client, home, cluster_object):
    nested = f"{home.name}--dev"
    await cluster_object("v1", NAMESPACES.kind, nested, {"labels": {TENANT_LABEL: home.name}})
    with refused("subnamespaces", f"in the home namespace, {home.name}$"):
        await client.create(with_metadata(subnamespace("deeper"), namespace=nested))


async def test_a_name_may_fill_the_63_characters_and_not_pass_them(client, home):
    owner, room = home.member(client), 63 - len(f"{home.name}--")
    assert await home.tries(owner, subnamespace("a" * room))
    with refused("subnamespaces", f"at most {room}$"):
        await home.tries(owner, subnamespace("a" * (room + 1)))


async def test_a_generated_name_is_measured_as_generated(client, home):
    generated = subnamespace("") | {"metadata": {"generateName": "a" * (61 - len(home.name))}}
    with refused("subnamespaces", "would pass 63"):
        await home.tries(home.member(client), generated)


@pytest.mark.parametrize("length", [61, 63])
async def test_a_tenant_whose_name_leaves_no_room_is_told_so(client, tenant, length):
    fenced = await tenant(name=unique("long").ljust(length, "g"))
    with refused("subnamespaces", "leaves no room"):
        await fenced.tries(fenced.member(client), subnamespace("a"))


@pytest.mark.parametrize("verb", [["create"], ["apply"], ["apply", "--server-side"]], ids=" ".join)
async def test_a_namespaces_role_with_no_value_is_refused_and_the_tenants_own_is_not(client, sandbox, verb):
    home = (await new_tenant(client)).name

    def send(kind, spec):
        metadata = {"name": "blank", "namespace": home}
        text = json.dumps({"apiVersion": "platformkit.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
        return sandbox.kubectl(*verb, "--dry-run=server", "-f", "-", input=text, check=False)

    for kind, spec in (
        ("Subnamespace", {"developers": None}),
        ("Tenant", {"owners": ["a"], "namespaces": [{"name": "x", "viewers": None}]}),
    ):
        assert "has no value" in send(kind, spec).stderr
    entries = [{"name": "x", "viewers": []}]
    assert send("Tenant", {"owners": ["a"], "developers": None, "viewers": None, "namespaces": entries}).returncode == 0
