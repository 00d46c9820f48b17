"""An object that no controller has seen must not look healthy to kstatus, which takes a missing status for that."""

from typing import Annotated

import pytest

from platformkit.crd import Immutable, Rule, definition, diff, register
from platformkit.model import Status
from platformkit.model.kinds import CRDS
from tests.crd.kinds import kind, manifest, model


class Optional(Status):
    id: Annotated[str | None, Immutable()] = None


class Defaulted(Status):
    id: Annotated[str, Immutable()] = ""


async def test_a_new_object_says_that_no_generation_was_observed(client, group):
    cls = kind(model(), group=group, status=Status)
    await register(client, cls)
    assert (await client.create(manifest(cls, "a", {})))["status"] == {"observedGeneration": -1}


async def test_a_crd_from_before_the_default_takes_it_without_force(client, group):
    cls = kind(model(), group=group, status=Optional)
    old = definition(cls)
    del old["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]["default"]
    await client.create(old)
    assert [(found.field, found.breaking) for found in await diff(client, cls)] == [("status", False)]
    await register(client, cls)
    assert "'observedGeneration': -1" in str(await client.get(CRDS, f"things.{group}"))


@pytest.mark.parametrize(
    ("status", "rules"),
    [(Optional, []), (Defaulted, []), (Optional, [Rule("!has(self.status) || has(self.status.id)", "no id")])],
)
async def test_the_default_never_stands_in_the_way_of_the_first_status(client, group, status, rules):
    cls = kind(model(), group=group, status=status, rules=rules)
    await register(client, cls)
    await client.create(manifest(cls, "a", {}))
    await client.patch(cls, "a", {"spec": {}, "metadata": {"labels": {"a": "b"}}}, namespace="default")
    written = await client.patch(cls, "a", {"status": {"id": "x"}}, namespace="default", subresource="status")
    assert written["status"]["id"] == "x"
