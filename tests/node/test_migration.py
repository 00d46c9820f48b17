"""A team's namespaces come in from Capsule and go out again, while its pods keep answering."""

import pytest

import tenancy
from tenancy.importing.run import import_from
from tenancy.installation.install import ensure_installed
from tenancy.operations.impact import check_tenant
from tests.node import pods
from tests.support import images
from tests.support.tenants import may
from tests.support.waiting import eventually, unique
from tests.tenancy.importing import existing

KINDS = ("rolebindings", "resourcequotas", "limitranges", "networkpolicies")


@pytest.fixture
async def capsule(client):
    await existing.stand_in_crd(client, existing.CAPSULE, "Tenant", "tenants", "Cluster")
    spec = {"owners": [{"kind": "User", "name": "ann"}]}
    made = await client.create(existing.obj(existing.CAPSULE, "Tenant", unique("shop"), spec=spec))
    yield made
    await client.delete("customresourcedefinitions", "tenants.capsule.clastix.io")
    name = made["metadata"]["name"]
    for namespace in (f"{name}-dev", f"{name}-prod"):
        if await client.find("namespaces", namespace):
            await client.delete("namespaces", namespace)
    if await client.find("namespaces", name):
        await tenancy.delete(client, name)


def workload(name, **container):
    """As most are written: with no security settings, and no requests."""
    spec = {"containers": [{"name": "app", "image": images.BUSYBOX, **container}], "terminationGracePeriodSeconds": 1}
    return existing.deployment(name, {"spec": spec})


async def ready_pod(client, namespace, app, other_than=None):
    async def found():
        listed = await client.list("pods", namespace=namespace, labels={"app": app})
        return [
            pod["metadata"]["name"] for pod in listed if pods.is_ready(pod) and pod["metadata"]["name"] != other_than
        ]

    return (await eventually(found, 90))[0]


async def state_of(client, name):
    namespace = (await client.get("namespaces", name))["metadata"]
    objects = [one for kind in KINDS for one in await client.list(kind, namespace=name)]
    content = {one["metadata"]["uid"]: (one.get("spec"), one.get("subjects")) for one in objects}
    return namespace["labels"], namespace.get("annotations"), content


async def test_import_audit_check_enforce_and_release_with_no_outage(sandbox, client, capsule):
    await ensure_installed(client)
    name = capsule["metadata"]["name"]
    dev = f"{name}-dev"
    prod = f"{name}-prod"
    marks = {
        "ownerReferences": existing.owned_by(capsule),
        "labels": {"pod-security.kubernetes.io/enforce": "baseline"},
    }
    service = existing.obj("v1", "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 8080}]})
    await existing.namespace(
        client, workload("web"), workload("spare"), service, existing.bound("admin", "ann"), name=prod, **marks
    )
    await ready_pod(client, prod, "web")
    address = (await client.get("services", "web", namespace=prod))["spec"]["clusterIP"]
    ask = f'printf "GET / HTTP/1.0\\r\\n\\r\\n" | nc -w 5 {address} 8080 | grep hello'
    loop = (
        f"trap exit TERM; until {ask}; do sleep 0.1; done 2>/dev/null; while :; do {ask} || echo lost; sleep 0.1; done"
    )
    bindings = existing.bound("admin", "ann"), existing.bound("edit", "dan")
    await existing.namespace(client, workload("visitor", command=["sh", "-c", loop]), *bindings, name=dev, **marks)
    visitor = await ready_pod(client, dev, "visitor")

    def answers():
        return sandbox.kubectl("logs", "-n", dev, visitor).stdout.splitlines()

    async def all_is_well():
        """A deleted pod comes back, access is as it was, and every request so far was answered."""
        heard = len(answers())
        old = await ready_pod(client, prod, "spare")
        await client.delete("pods", old, namespace=prod)
        await ready_pod(client, prod, "spare", other_than=old)
        await eventually(lambda: len(answers()) > heard)
        assert set(answers()) == {"hello"}
        rights = [await may(client, user, "get", "secrets", where) for user in ("ann", "dan") for where in (dev, prod)]
        assert rights == [True, True, True, False]

    await eventually(answers)
    before = [await state_of(client, one) for one in (dev, prod)]
    [draft] = (await import_from(client, "capsule", name)).drafts
    assert [await state_of(client, one) for one in (dev, prod)] == before

    await tenancy.provision(client, draft.tenant)
    await client.delete("tenants.capsule.clastix.io", name)  # it no longer owns the namespaces
    await all_is_well()
    assert [str(one) for one in await check_tenant(client, name) if one.outcome != "warning"] == []

    await tenancy.provision(client, existing.enforced(draft.tenant))
    assert await client.find("networkpolicies", "platformkit", namespace=prod)
    await all_is_well()

    await tenancy.release(client, name)
    await all_is_well()
    assert [await state_of(client, one) for one in (dev, prod)] == before
