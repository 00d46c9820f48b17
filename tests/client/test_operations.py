import asyncio

import pytest
from aiohttp import web

from examples.widget import Widget
from platformkit import ConfigMap, InputError, Resource
from platformkit.client import (
    AlreadyExists,
    Conflict,
    FieldConflict,
    Forbidden,
    Invalid,
    NotFound,
    UnknownKind,
    Unreachable,
)
from platformkit.client.errors import ApiError, DeadlineExceeded
from platformkit.model import Deployment, Secret, Service, ServiceAccount
from platformkit.model.patch import merge_patch
from tests.support.tenants import pod
from tests.support.waiting import eventually


@pytest.fixture
def ns(sandbox_namespace):
    return sandbox_namespace


async def test_an_object_is_created_read_patched_and_deleted(client, ns):
    made = await client.create(ConfigMap.new("one", namespace=ns, data={"a": "1"}))
    assert made.metadata.uid
    assert (await client.patch(ConfigMap, "one", {"data": {"b": "2"}}, namespace=ns)).data == {"a": "1", "b": "2"}
    assert (await client.get("cm", "one", namespace=ns))["data"] == {"a": "1", "b": "2"}
    assert await client.delete(ConfigMap, "one", namespace=ns) is True
    assert await client.delete(ConfigMap, "one", namespace=ns) is False
    assert await client.find(ConfigMap, "one", namespace=ns) is None
    with pytest.raises(NotFound, match='configmaps "one" not found'):
        await client.get(ConfigMap, "one", namespace=ns)


async def test_the_three_meanings_of_409_are_three_errors(client, ns):
    stale = await client.apply(ConfigMap.new("one", namespace=ns, data={"a": "1"}))
    await client.patch(ConfigMap, "one", {"data": {"b": "2"}}, namespace=ns)
    with pytest.raises(AlreadyExists):
        await client.create(ConfigMap.new("one", namespace=ns))
    with pytest.raises(Conflict):
        await client.replace(stale)
    with pytest.raises(FieldConflict):
        await client.apply(ConfigMap.new("one", namespace=ns, data={"a": "9"}), field_manager="other")


async def test_an_error_carries_the_servers_reason(client, ns):
    with pytest.raises(Invalid) as caught:
        await client.create(ConfigMap.new("Not_A_Name", namespace=ns))
    assert (caught.value.status, caught.value.reason) == (422, "Invalid")
    assert caught.value.causes[0]["field"] == "metadata.name"


async def test_a_misspelt_field_is_refused_not_dropped(client, ns):
    with pytest.raises(ApiError, match="dta"):
        await client.create(ConfigMap.new("one", namespace=ns).to_manifest() | {"dta": {}})


async def test_a_dry_run_stores_nothing(client, ns):
    await client.create(ConfigMap.new("kept", namespace=ns))
    await client.create(ConfigMap.new("one", namespace=ns), dry_run=True)
    await client.apply(ConfigMap.new("two", namespace=ns), dry_run=True)
    await client.delete(ConfigMap, "kept", namespace=ns, dry_run=True)
    assert {found.name for found in await client.list(ConfigMap, namespace=ns)} - {"kube-root-ca.crt"} == {"kept"}


async def test_lists_are_paged_and_selected(client, ns):
    for number in range(7):
        made = ConfigMap.new(f"c{number}", namespace=ns)
        made.metadata.labels["odd"] = str(number % 2)
        await client.create(made)
    pages = [len(page["items"]) async for page in client.pages(ConfigMap, namespace=ns, labels="odd", size=3)]
    assert pages[:3] == [3, 3, 1]
    assert [found.name for found in await client.list(ConfigMap, namespace=ns, labels={"odd": "1"})] == [
        "c1",
        "c3",
        "c5",
    ]


@pytest.mark.parametrize("text", ["🚀 张伟", "a\x85b\u2028c", "\x7f\x9f\ufeff\uffff", 'tab\t"quote" \\ /'])
async def test_any_text_survives_an_apply(client, ns, text):
    assert (await client.apply(ConfigMap.new("one", namespace=ns, data={"a": text}))).data == {"a": text}


async def test_subresources(client, ns):
    pods = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
    await client.create(
        Deployment.new("web", namespace=ns, replicas=0, selector={"matchLabels": {"a": "b"}}, template=pods)
    )
    await client.patch(Deployment, "web", {"spec": {"replicas": 2}}, namespace=ns, subresource="scale")
    assert (await client.get(Deployment, "web", namespace=ns, subresource="scale"))["spec"] == {"replicas": 2}
    await client.create(ServiceAccount.new("robot", namespace=ns))
    token = (await client.post(ServiceAccount, "robot", "token", {"spec": {}}, namespace=ns))["status"]["token"]
    assert (await who(client.with_token(token)))["username"] == f"system:serviceaccount:{ns}:robot"


async def who(client):
    review = await client.create({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"})
    return review["status"]["userInfo"]


async def test_impersonation_keeps_every_group_and_any_name(client):
    acting = client.impersonate("张伟", ["one", "cn=two, ou=x"])
    assert await who(acting) == {"username": "张伟", "groups": ["one", "cn=two, ou=x", "system:authenticated"]}
    with pytest.raises(Forbidden):
        await acting.list("nodes")
    assert (await who(client))["username"] == "sandbox-admin"


@pytest.mark.parametrize("name", ["", " alice", "alice\r\nImpersonate-Group: system:masters", None])
async def test_a_name_that_http_would_change_is_never_impersonated(client, name):
    with pytest.raises(InputError):
        client.impersonate(name)


@pytest.mark.parametrize("name", ["", "..", "a/b", "a%2Fb"])
async def test_a_name_cannot_reach_another_path(client, ns, name):
    with pytest.raises(InputError):
        await client.delete(ConfigMap, name, namespace=ns)


async def test_a_name_cannot_add_a_query(client, ns):
    with pytest.raises(NotFound, match=r"x\?watch=1"):
        await client.get(ConfigMap, "x?watch=1", namespace=ns)


async def test_an_unknown_kind_says_so(client):
    with pytest.raises(UnknownKind, match="install its CRD"):
        await client.list("absents")
    with pytest.raises(UnknownKind):
        await client.create({"apiVersion": "example.com/v1", "kind": "Absent", "metadata": {"name": "a"}})


async def test_fifty_updates_at_once_lose_nothing(client, ns):
    await client.create(ConfigMap.new("count", namespace=ns, data={"n": "0"}))

    def add_one(found):
        found.data["n"] = str(int(found.data["n"]) + 1)

    await asyncio.gather(*(client.update(ConfigMap, "count", add_one, namespace=ns) for _ in range(50)))
    assert (await client.get(ConfigMap, "count", namespace=ns)).data == {"n": "50"}


async def test_an_update_keeps_fields_that_the_class_does_not_know(client, ns):
    class Bare(Resource, version="v1", kind="ConfigMap"): ...

    await client.create(ConfigMap.new("one", namespace=ns, data={"a": "1"}))
    await client.update(Bare, "one", lambda found: found.metadata.labels.update(x="y"), namespace=ns)
    stored = await client.get(ConfigMap, "one", namespace=ns)
    assert (stored.data, stored.metadata.labels) == ({"a": "1"}, {"x": "y"})


async def test_an_update_that_changes_nothing_writes_nothing(client, proxy, proxied, ns):
    await client.create(ConfigMap.new("one", namespace=ns))
    await proxied.update(ConfigMap, "one", lambda found: None, namespace=ns)
    assert proxy.writes == []


async def test_a_wait_ends_in_time(client, ns):
    with pytest.raises(DeadlineExceeded, match='ConfigMap "never"'):
        await client.wait(ConfigMap, "never", bool, namespace=ns, timeout=0.1)


async def test_no_error_or_repr_quotes_a_secret(client, ns):
    made = await client.create(Secret.new("s", namespace=ns, data={"key": "aHVudGVyMg=="}))
    assert "aHVudGVyMg" not in repr(made)
    with pytest.raises(ApiError) as caught:
        await client.patch(Secret, "s", {"misspelt": 1}, namespace=ns)
    assert "aHVudGVyMg" not in f"{caught.value} {caught.value.causes}"


async def test_may_answers_for_the_client_and_never_takes_a_namespaces_right_for_the_clusters(client, sandbox, ns):
    sandbox.kubectl("create", "rolebinding", "all", "--clusterrole", "cluster-admin", "--user", "ann", "-n", ns)
    ann = client.impersonate("ann")
    await eventually(lambda: ann.may("create", "pods", namespace=ns, subresource="exec"))
    assert not await ann.may("list", "pods")
    assert not await ann.may("list", "namespaces", namespace=ns)


def test_a_change_from_one_to_true_is_a_change():
    assert merge_patch({"a": {"b": 1, "c": [0]}}, {"a": {"b": True, "c": [False]}}).get("a", {}).keys() == {"b", "c"}


def test_a_new_object_takes_its_spec_whole():
    assert Service.new("a", spec={"type": "NodePort"}) == Service.new("a", type="NodePort")
    assert Widget.new("a", spec=Widget.new("b", size=2).spec) == Widget.new("a", size=2)


async def test_a_followed_log_that_the_node_cuts_is_not_taken_for_the_containers_end(
    client, proxied, proxy, ns, monkeypatch
):
    async def log(_proxy, _request, _seen):
        return web.Response(text="last line\n")

    async def lines():
        return [line async for line in proxied.logs("app", namespace=ns, follow=True)]

    async def set_state(**state):
        container = {"name": "app", "image": "a", "imageID": "a", "ready": False, "restartCount": 0, "state": state}
        await client.patch(
            "pods", "app", {"status": {"containerStatuses": [container]}}, namespace=ns, subresource="status"
        )

    monkeypatch.setattr("platformkit.client.logs.STATUS_LAG_SECONDS", 0.5)
    proxy.inject(log, lambda seen: seen.path.endswith("/log"), times=None)
    await client.wait("serviceaccounts", "default", bool, namespace=ns)
    await client.create(pod("app", ns))
    await set_state(running={})
    with pytest.raises(Unreachable, match="the container still runs"):
        await lines()
    await set_state(terminated={"exitCode": 0})
    assert await lines() == ["last line"]
