"""Several users, and objects that are not as a session expects, in one namespace."""

import contextlib

import pytest

from platformkit import ConfigMap
from platformkit.client import DeadlineExceeded, FieldConflict, Forbidden
from platformkit.crd import register
from platformkit.gateway.trimming import trim_binding
from platformkit.model import Resource
from tests.runtime.kinds import Gadget
from tests.support.waiting import eventually, unique


class Counter(Resource, version="v1", kind="ConfigMap"):
    data: dict[str, int]


@pytest.mark.parametrize("other", ["dave", "d" * 200])
async def test_one_users_apply_does_not_wipe_anothers_object(gateway, red, other):
    name = unique("shared")
    async with gateway.session(user=red.owner) as owner, gateway.session(user=other, groups=[red.group]) as developer:
        await owner.apply(ConfigMap.new(name, namespace=red.name, data={"a": "1"}))
        with pytest.raises(FieldConflict):
            await developer.apply(ConfigMap.new(name, namespace=red.name, data={"a": "2"}))
        merged = await developer.apply(ConfigMap.new(name, namespace=red.name, data={"b": "2"}))
    assert merged.data == {"a": "1", "b": "2"}


async def test_an_object_stored_under_the_shared_manager_can_still_be_changed(client, gateway, red):
    name = unique("old")
    await client.apply(ConfigMap.new(name, namespace=red.name, data={"a": "1"}), field_manager="platformkit-gateway")
    async with gateway.session(user=red.owner) as owner:
        assert (await owner.apply(ConfigMap.new(name, namespace=red.name, data={"a": "2"}))).data == {"a": "2"}


async def test_an_awaited_watch_is_refused_at_once(gateway, red, blue):
    async with gateway.session(user=red.owner) as owner:
        with pytest.raises(Forbidden):
            await owner.watch(ConfigMap, namespace=blue.name)


async def test_an_object_that_does_not_fit_ends_no_watch(client, gateway, red):
    labels = {"test": unique("fit")}
    for name, value in {"a-bad": "many", "b-good": "1"}.items():
        metadata = {"name": name, "namespace": red.name, "labels": labels}
        await client.apply(ConfigMap(metadata=metadata, data={"value": value}))
    problems = []
    async with gateway.session(user=red.owner) as owner:
        events = await owner.watch(Counter, namespace=red.name, labels=labels, on_unreadable=problems.append)
        async with contextlib.aclosing(events):
            assert [(await anext(events)).name for _ in range(2)] == ["b-good", ""]
    assert [problem.manifest["metadata"]["name"] for problem in problems] == ["a-bad"]


async def test_a_wait_ends_when_the_present_spec_is_stalled(client, sandbox, gateway, sandbox_namespace):
    ns = sandbox_namespace
    await register(client, Gadget)
    sandbox.kubectl("create", "rolebinding", "all", "--clusterrole=cluster-admin", "--user=erin", "-n", ns)
    await client.create(Gadget.new("g", namespace=ns, size=1))
    stalled = {"type": "Stalled", "status": "True", "reason": "TooBig", "message": "choose a smaller size"}
    status = {"status": {"observedGeneration": 1, "conditions": [stalled]}}
    await client.patch(Gadget, "g", status, namespace=ns, subresource="status")
    async with gateway.session(user="erin") as erin:
        with pytest.raises(DeadlineExceeded, match="is stalled: TooBig: choose a smaller size"):
            await erin.wait(Gadget, "g", namespace=ns)
        await client.patch(Gadget, "g", {"spec": {"size": 2}}, namespace=ns)
        with pytest.raises(DeadlineExceeded, match="gave up"):
            await erin.wait(Gadget, "g", namespace=ns, timeout=0.1)


async def test_the_directory_keeps_little_of_a_huge_binding(client, gateway, red):
    guest = unique("guest")
    binding = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": guest, "namespace": red.name, "annotations": {"a": "x" * 200_000}},
        "roleRef": {"kind": "ClusterRole", "name": "platformkit:viewer"},
        "subjects": [{"kind": "User", "name": name} for name in (guest, *(f"{n:0200}" for n in range(2000)))],
    }
    stored = await client.create(binding)
    async with gateway.session(user=guest) as session:
        await eventually(session.namespaces)
        assert [(found.tenant, found.role) for found in await session.namespaces()] == [(red.name, "viewer")]
    await client.delete("rolebindings", guest, namespace=red.name)
    assert len(str(trim_binding(stored))) < 10_000
