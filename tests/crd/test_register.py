import asyncio
import base64
import json
from typing import Annotated

import pytest
from pydantic import Field

from platformkit.certificates import issue
from platformkit.client import Forbidden
from platformkit.crd import DefinitionError, Rule, Scale, register
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.errors import Refused
from platformkit.model import Status
from platformkit.model.kinds import CLUSTER_ROLES, CRDS, ROLE_BINDINGS
from tests.crd.kinds import kind, model
from tests.support.waiting import eventually


class Counted(Status):
    replicas: Annotated[int, Scale()] = 0


async def test_replicas_can_register_at_once(client, group):
    cls = kind(model(), group=group)
    results = await asyncio.gather(*(register(client, cls) for _ in range(4)))
    assert sorted(change.action for result in results for change in result) == ["created", *["unchanged"] * 3]
    assert await client.resolve(f"things.{group}") == cls.resource_kind


async def test_a_rule_that_does_not_compile_is_refused_by_field(client, group):
    spec = model(ports=(list[Annotated[model(port_name=str), Rule("self.port_name != ''", "m")]], Field(max_length=3)))
    with pytest.raises(DefinitionError, match=r"spec\.ports\[\]: compilation failed.*undefined field 'port_name'"):
        await register(client, kind(spec, group=group))


async def test_a_dry_run_changes_nothing(client, group):
    changes = await register(client, kind(model(), group=group), tenants=True, dry_run=True)
    assert [change.action for change in changes] == ["created"] * 3
    assert await client.find(CRDS, f"things.{group}") is None


async def test_a_breaking_change_is_refused_unless_forced(client, group):
    await register(client, kind(model(a=int, b=int), group=group))
    smaller = kind(model(a=int), group=group)
    with pytest.raises(Refused, match=r"v1 spec\.b: removed"):
        await register(client, smaller)
    assert (await client.get(CRDS, f"things.{group}"))["metadata"]["generation"] == 1
    forced = await register(client, smaller, force=True)
    assert [change.action for change in forced] == ["configured"]
    assert "spec.b: removed" in forced.warnings[0]


async def test_not_even_force_drops_a_version_that_holds_objects(client, group):
    await register(client, kind(model(), group=group))
    with pytest.raises(Refused, match="crd migrate"):
        await register(client, kind(model(), group=group, version="v2"), force=True)


async def test_a_name_that_another_crd_holds_is_reported(client, group):
    await register(client, kind(model(), group=group, short_names=["dup"]))
    with pytest.raises(Refused, match='"dup" is already in use'):
        await register(client, kind(model(), group=group, name="Other", short_names=["dup"]))


async def test_versions_of_one_shape_need_no_conversion_and_the_old_one_warns(client, group):
    old = kind(model(size=int), group=group, version="v1beta1", deprecated="use v1")
    new = kind(model(size=(int, Field(ge=0))), group=group)
    await register(client, new, old)
    warnings = []
    await client.with_warnings(warnings.append).create(old.new("a", size=3))
    assert warnings == ["use v1"]
    assert (await client.get(new, "a")).spec.size == 3


async def test_versions_of_two_shapes_need_a_webhook_and_apply_keeps_it(client, group):
    old, new = kind(model(a=int), group=group, version="v1beta1"), kind(model(b=int), group=group)
    with pytest.raises(Refused, match="no conversion webhook"):
        await register(client, new, old)

    def webhook(**reach):
        config = {"url": "https://127.0.0.1:1/convert", **reach}
        return {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": config}}

    live = webhook(caBundle=base64.b64encode(issue("ca").certificate).decode())
    await register(client, new, old, conversion=live)
    grown = kind(model(b=int, c=(int, 0)), group=group)
    for conversion in (None, webhook()):
        await register(client, grown, old, conversion=conversion)
        assert (await client.get(CRDS, f"things.{group}"))["spec"]["conversion"] == live
    with pytest.raises(Refused, match="no conversion webhook"):
        await register(client, grown, old, conversion={"strategy": "None"})


async def test_a_granted_kind_is_usable_at_home_only_and_its_status_nowhere(client, group, sandbox_namespace):
    cls = kind(model(replicas=(Annotated[int, Scale()], 1)), group=group, status=Counted)
    await register(client, cls, tenants=True, tenant_count=7)
    for again in ({}, {"tenants": True}):
        await register(client, cls, **again)
        assert (await client.get(CRDS, f"things.{group}"))["metadata"]["labels"] == {TENANT_COUNT: "7"}
    rbac, home = "rbac.authorization.k8s.io", sandbox_namespace
    for role in ("owner", "developer", "viewer"):
        name, selector = f"{role}.{group}", {"matchLabels": {f"platformkit.io/aggregate-to-{role}": "true"}}
        head = {"apiVersion": f"{rbac}/v1", "metadata": {"name": name}}
        await client.create(head | {"kind": "ClusterRole", "aggregationRule": {"clusterRoleSelectors": [selector]}})
        await client.wait(CLUSTER_ROLES, name, lambda filled: group in json.dumps(filled["rules"]))
        binding = {"kind": ROLE_BINDINGS.kind, "metadata": {"name": name, "namespace": home}}
        binding |= {"subjects": [{"kind": "User", "name": role}], "roleRef": {"kind": "ClusterRole", "name": name}}
        await client.create(head | binding)
    owner, developer, viewer = map(client.impersonate, ("owner", "developer", "viewer"))

    async def viewer_may_list():
        try:
            return await viewer.list(cls, namespace=home) == []
        except Forbidden:
            return False

    await eventually(viewer_may_list)
    await owner.create(cls.new("a", namespace=home))
    await developer.patch(cls, "a", {"spec": {"replicas": 2}}, namespace=home, subresource="scale")
    assert (await viewer.get(cls, "a", namespace=home)).spec.replicas == 2
    for refused in (
        lambda: owner.create(cls.new("a", namespace="default")),
        lambda: owner.patch(cls, "a", {"status": {"replicas": 9}}, namespace=home, subresource="status"),
        lambda: viewer.delete(cls, "a", namespace=home),
    ):
        with pytest.raises(Forbidden):
            await refused()
