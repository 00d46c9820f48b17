import asyncio

import pytest

from platformkit.client import Invalid
from platformkit.crd import definition
from platformkit.model import Deployment
from platformkit.model.kinds import CRDS
from platformkit.webservice import WebService
from platformkit.webservice.children import merge
from tests.support.waiting import eventually

MANY = {f"K{n}": "v" for n in range(600)}


def unbounded(schema, path):
    """A quantity's pattern is its bound."""
    keyword = {"string": "maxLength", "array": "maxItems", "object": "maxProperties"}.get(schema.get("type"))
    closed = "properties" in schema and not schema.get("x-kubernetes-preserve-unknown-fields")
    if keyword and keyword not in schema and not closed:
        yield path
    below = {word: schema[word] for word in ("items", "additionalProperties") if word in schema}
    for name, inner in (schema.get("properties", {}) | below).items():
        yield from unbounded(inner, f"{path}.{name}")


def test_every_field_has_a_bound():
    schema = definition(WebService)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert list(unbounded(schema["properties"]["spec"], "spec")) == []


async def test_the_api_server_holds_the_bounds(team):
    for spec in (
        {"env": MANY},
        {"env": {"K" * 400: "v"}},
        {"env": {"K": "v" * 40_000}},
        {"podOverrides": {"spec": MANY}},
    ):
        with pytest.raises(Invalid):
            await team.deploy(**spec)


async def test_an_object_stored_before_the_bounds_still_runs(client, team, controllers):
    async def set_bound(keys):
        path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/env/maxProperties"
        patch = [{"op": "replace", "path": path, "value": keys}]
        await client.patch(CRDS, str(WebService.resource_kind), patch, patch_type="json")

    async def admitted(name="shop", dry_run=False):
        try:
            old = WebService.new(name, namespace=team.name, image="shop:1", replicas=1, env=MANY)
            return await team.client.create(old, dry_run=dry_run)
        except Invalid:
            return None

    async def refused():
        return not await admitted("another", dry_run=True)

    await set_bound(len(MANY))
    try:
        await eventually(admitted)
    finally:
        await set_bound(500)
    await eventually(refused)
    await team.edit(image="shop:2", nodeSelector={"disk": "ssd"})
    deployment = await team.wait(Deployment, lambda live: live.spec.template.spec.node_selector)
    assert len(deployment.spec.template.spec.containers[0].env) == len(MANY)
    await team.wait(WebService, lambda live: live.status.observed_generation == 2)
    await team.client.delete(WebService, "shop", namespace=team.name)


async def test_overrides_nested_too_deep_to_cache_harm_no_other_service(sandbox, team, controllers):
    deep = '{"a":' * 400 + "1" + "}" * 400
    body = WebService.new(
        "deep", namespace=team.name, image="x", pod_overrides={"spec": {"x": "DEEP"}}
    ).model_dump_json(exclude_none=True)
    created = await asyncio.to_thread(sandbox.kubectl, "create", "-f", "-", input=body.replace('"DEEP"', deep))
    assert created.returncode == 0
    await team.deploy(replicas=1)
    await team.wait(Deployment)
    await team.wait(WebService, lambda live: live.status.condition("Ready"), "deep")
    await team.client.delete(WebService, "deep", namespace=team.name)


def test_one_container_named_again_and_again_is_not_merged_without_end():
    over = [{"name": "app", "env": [{"name": f"K{n}"}]} for n in range(100)]
    merged = merge({"containers": [{"name": "app"}]}, {"containers": over})["containers"]
    assert len(merged[0]["env"]) == 4 and len(merged) == 97
