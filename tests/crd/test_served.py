"""One kind with every feature, as the real API server and kubectl see it."""

import asyncio
from typing import Annotated, Any, Literal

import pytest
from pydantic import ConfigDict, Field

from platformkit.client import BadRequest, Client, Invalid
from platformkit.crd import Column, CustomResource, Immutable, ListType, Rule, Scale, diff, register
from platformkit.model import Model, Quantity, Status
from tests.crd.kinds import manifest, new_group
from tests.support.waiting import unique


class Port(Model):
    port_name: str = Field(max_length=20)
    number: Annotated[int, Immutable()] = 80


class Disk(Model):
    type: Literal["disk"] = "disk"
    size: Quantity
    fast: bool = False


class Bucket(Model):
    type: Literal["bucket"] = "bucket"
    url: str


class Placement(Model):
    namespace: Annotated[str | None, Immutable()] = None


class Open(Model):
    model_config = ConfigDict(extra="allow")
    known: int = 0


class Range(Model):
    low: int
    high: int


class CrateSpec(Model):
    replicas: Annotated[int, Column("Wanted"), Scale()] = Field(1, ge=0, lt=10)
    """How many copies run."""
    engine: Annotated[str, Immutable()] = "a"
    placement: Placement | None = None
    ports: Annotated[list[Port], ListType("map", "port_name")] = Field(default_factory=list, max_length=8)
    tags: set[str] = Field(default_factory=lambda: {"new"})
    store: Annotated[Disk | Bucket, Field(discriminator="type")] | None = None
    surge: Annotated[int, Field(ge=0)] | Annotated[str, Field(pattern="%$")] = 1
    memory: Quantity = "1Gi"
    limits: dict[Annotated[str, Field(pattern=f"^{'[a-z]?' * 30}$")], int] = {}
    by_port: dict[int, str] = {}
    extra: dict[str, Any] = {}
    open: Open | None = None
    window: Annotated[Range, Rule("self.low <= self.high", "low is above high")] | None = None


class CrateStatus(Status):
    replicas: Annotated[int, Scale()] = 0
    selector: Annotated[str, Scale()] = ""


class Crate(
    CustomResource,
    group=new_group(),
    version="v1",
    short_names=["crt"],
    categories=["cargo"],
    rules=[Rule("self.metadata.name != 'reserved'", "that name is reserved")],
):
    """Holds cargo."""

    spec: CrateSpec = CrateSpec()
    status: CrateStatus = CrateStatus()


@pytest.fixture(scope="module", autouse=True)
def registered(sandbox):
    async def run():
        async with Client.connect(sandbox.kubeconfig) as client:
            await register(client, Crate)

    asyncio.run(run())
    yield
    sandbox.kubectl("delete", "crd", str(Crate.resource_kind), "--wait=false")


async def test_the_server_fills_in_the_defaults_of_the_class(client):
    bare = manifest(Crate, unique("c"), None)
    del bare["spec"]
    stored = await client.create(bare)
    assert stored["spec"] == CrateSpec().to_manifest()
    assert stored["status"]["observedGeneration"] == -1


async def test_a_registered_class_has_no_difference_and_no_write(client, proxy, proxied):
    assert await diff(client, Crate) == []
    assert (await register(proxied, Crate)).changed == []
    assert proxy.writes == []


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"replicas": 10}, "less than 10"),
        ({"replica": 1}, "unknown field"),
        ({"tags": ["a", "a"]}, "Duplicate"),
        ({"ports": [{"portName": "a"}, {"portName": "a"}]}, "Duplicate"),
        ({"ports": [{}]}, "Required"),
        ({"memory": "1GB"}, "spec.memory"),
        ({"surge": -1}, "spec.surge"),
        ({"surge": "many"}, "spec.surge"),
        ({"limits": {"A": 1}}, "each key must match"),
        ({"byPort": {"http": "a"}}, "each key must match"),
        ({"window": {"low": 2, "high": 1}}, "low is above high"),
        ({"store": {"size": "1Gi"}}, "spec.store.type: Required"),
        ({"store": {"type": "disk"}}, "spec.store"),
        ({"store": {"type": "bucket", "url": "u", "fast": True}}, "spec.store"),
    ],
)
async def test_the_server_holds_what_the_class_says(client, spec, words):
    with pytest.raises((Invalid, BadRequest), match=words):
        await client.create(manifest(Crate, "bad", spec), dry_run=True)


async def test_a_rule_on_the_class_sees_the_name(client):
    with pytest.raises(Invalid, match="that name is reserved"):
        await client.create(Crate.new("reserved"), dry_run=True)


@pytest.mark.parametrize(
    "spec",
    [
        {"store": {"type": "bucket", "url": "u"}, "surge": "25%"},
        {"store": {"type": "disk", "size": "1Gi", "fast": False}, "surge": 3},
        {"extra": {"a": {"b": [1, {"c": None}]}}, "open": {"known": 1, "other": {"deep": True}}},
    ],
)
async def test_unions_and_free_form_fields_come_back_whole(client, spec):
    stored = await client.apply(manifest(Crate, unique("c"), spec))
    assert {key: stored["spec"][key] for key in spec} == spec


@pytest.mark.parametrize(
    ("start", "patch"),
    [
        ({}, {"engine": "b"}),
        ({"ports": [{"portName": "a"}]}, {"ports": [{"portName": "a", "number": 81}]}),
        ({"placement": {"namespace": "a"}}, {"placement": {"namespace": "b"}}),
        ({"placement": {"namespace": "a"}}, {"placement": {"namespace": None}}),
        ({"placement": {"namespace": "a"}}, {"placement": None}),
        ({}, {"placement": {"namespace": "a"}}),
    ],
)
async def test_an_immutable_field_cannot_be_changed_added_or_removed(client, start, patch):
    await client.create(manifest(Crate, name := unique("c"), start))
    await client.patch(Crate, name, {"spec": {"replicas": 2}})
    with pytest.raises(Invalid, match="cannot be"):
        await client.patch(Crate, name, {"spec": patch})


async def test_kubectl_scales_lists_and_explains_it(client, sandbox):
    await client.create(Crate.new(name := unique("c")))

    def observe(crate):
        crate.status.set_condition("Ready", True, "Up")
        crate.status.replicas, crate.status.selector = 1, "app=c"

    await client.update(Crate, name, observe, subresource="status")
    sandbox.kubectl("scale", str(Crate.resource_kind), name, "--replicas=3")
    assert (await client.get(Crate, name, subresource="scale"))["status"] == {"replicas": 1, "selector": "app=c"}
    header, row = sandbox.kubectl("get", f"crt.{Crate.resource_kind.group}", name).stdout.splitlines()
    assert (header.split(), row.split()[:3]) == (["NAME", "WANTED", "READY", "AGE"], [name, "3", "True"])
    assert name in sandbox.kubectl("get", "cargo").stdout
    explained = sandbox.kubectl("explain", "crates", "--api-version", Crate.resource_kind.api_version).stdout
    assert "Holds cargo." in explained
    assert "How many copies run." in sandbox.kubectl("explain", "crates.spec.replicas").stdout
