"""With every guard in force, a real kubelet still does its work in a tenant's namespace, suspended or not."""

import json

import pytest

import tenancy
from tests.node import pods
from tests.support import images
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@pytest.fixture
async def tenant(client):
    # The shortest tokens that a tenant can be held to, and a list of registries, so that these guards have work too.
    made = await new_tenant(client, allow={"tokenHours": 1, "registries": ["registry.example.com"]})
    yield made.name
    await tenancy.delete(client, made.name)


@pytest.fixture(scope="module")
def image(sandbox, tmp_path_factory):
    [name] = sandbox.load(images.busybox(tmp_path_factory.mktemp("image"), name="registry.example.com/busybox:1"))
    return name


@pytest.fixture
def owner(client, tenant):
    return client.impersonate(f"{tenant}-owner")


@pytest.fixture
def as_owner(sandbox, tenant):
    login = f"--kubeconfig={sandbox.kubeconfig_for(f'{tenant}-owner')}"
    return lambda *arguments, **options: sandbox.kubectl(login, "-n", tenant, *arguments, **options)


async def reported(client, namespace, reason):
    async def found():
        events = await client.list("events", namespace=namespace)
        return [e for e in events if e.get("reason") == reason and e["source"].get("component") == "kubelet"]

    return await eventually(found)


def evict(sandbox, namespace, name):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    path = f"/api/v1/namespaces/{namespace}/pods/{name}/eviction"
    sandbox.kubectl("create", "--raw", path, "-f", "-", input=json.dumps(eviction))


async def gone(client, namespace, name):
    async def absent():
        return not await client.find("pods", name, namespace=namespace)

    await eventually(absent)


async def test_a_pod_gets_its_tokens_and_secrets_and_can_be_read_entered_and_debugged(
    client, tenant, owner, as_owner, image
):
    as_owner("create", "secret", "generic", "login", "--from-literal=password=open")
    sources = [{"serviceAccountToken": {"path": "token", "audience": "vault"}}, {"secret": {"name": "login"}}]
    manifest = pods.pod(
        "app",
        tenant,
        {"volumes": [{"name": "given", "projected": {"sources": sources}}]},
        image=image,
        args=["sh", "-c", "echo started; exec httpd -f -p 8080 -h /www"],
        volumeMounts=[{"name": "given", "mountPath": "/given"}],
        readinessProbe={"httpGet": {"port": 8080}, "periodSeconds": 1},
    )
    await pods.start(owner, manifest)
    await reported(client, tenant, "Started")

    assert as_owner("logs", "app").stdout == "started\n"
    assert as_owner("exec", "app", "--", "cat", "/given/password").stdout == "open"
    for path, audiences in ((f"{ACCOUNT}/token", []), ("/given/token", ["vault"])):
        spec = {"token": as_owner("exec", "app", "--", "cat", path).stdout, "audiences": audiences}
        review = await client.create({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": spec})
        assert review["status"]["user"]["username"] == f"system:serviceaccount:{tenant}:default"

    as_owner("debug", "app", "--image", image, "--profile=restricted", "--container=debug", "--", "echo", "debugged")
    await eventually(lambda: as_owner("logs", "app", "--container=debug", check=False).stdout == "debugged\n")

    as_owner("delete", "pod", "app", "--wait=false")
    await gone(client, tenant, "app")


async def test_a_job_finishes_and_a_pod_that_fills_its_disk_is_evicted_by_the_kubelet(client, tenant, owner, image):
    greedy = pods.pod(
        "greedy",
        tenant,
        {"volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1Mi"}}]},
        image=image,
        args=["sh", "-c", "dd if=/dev/zero of=/scratch/big bs=1M count=2; sleep 600"],
        volumeMounts=[{"name": "scratch", "mountPath": "/scratch"}],
    )
    await pods.start(owner, greedy)
    template = {"spec": pods.pod("once", tenant, {"restartPolicy": "Never"}, image=image, args=["true"])["spec"]}
    metadata = {"name": "once", "namespace": tenant}
    await owner.create({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": template}})
    await client.wait("jobs", "once", lambda job: job["status"].get("succeeded"), namespace=tenant)
    await client.wait(
        "pods", "greedy", lambda pod: pod["status"].get("reason") == "Evicted", namespace=tenant, timeout=150
    )


async def test_the_kubelet_goes_on_in_a_suspended_namespace(sandbox, client, tenant, owner, as_owner, image):
    for name in ("restarted", "evicted", "deleted"):
        await pods.start(owner, pods.pod(name, tenant, image=image))
    # This one is stored, and cannot be scheduled until after the suspension.
    await owner.create(pods.pod("late", tenant, {"schedulingGates": [{"name": "test"}]}, image=image))
    await tenancy.suspend(client, tenant)
    await eventually(lambda: as_owner("exec", "restarted", "--", "true", check=False).returncode)

    await client.patch("pods", "late", {"spec": {"schedulingGates": None}}, namespace=tenant)
    await client.wait("pods", "late", pods.is_ready, namespace=tenant)
    assert sandbox.kubectl("-n", tenant, "exec", "late", "--", "cat", f"{ACCOUNT}/token").stdout.count(".") == 2
    assert "late" in [event["involvedObject"]["name"] for event in await reported(client, tenant, "Started")]

    def restarted(pod):
        return pod["status"]["containerStatuses"][0]["restartCount"] == 1 and pods.is_ready(pod)

    sandbox.kubectl("-n", tenant, "exec", "restarted", "--", "kill", "1", check=False)
    await client.wait("pods", "restarted", restarted, namespace=tenant)
    debug = ["--image", image, "--profile=restricted", "--container=debug", "--", "echo", "debugged"]
    sandbox.kubectl("-n", tenant, "debug", "late", *debug)
    await eventually(lambda: as_owner("logs", "late", "--container=debug", check=False).stdout == "debugged\n")

    evict(sandbox, tenant, "evicted")
    await client.delete("pods", "deleted", namespace=tenant)
    await gone(client, tenant, "evicted")
    await gone(client, tenant, "deleted")
    await reported(client, tenant, "Killing")
    # The fixture then deletes the tenant, which waits for the kubelet to end the other two.


@pytest.fixture(autouse=True)
def no_guard_refused_the_kubelet(sandbox):
    log = sandbox.kubeconfig.parent / "kubelet.log"
    start = log.stat().st_size
    yield
    assert [line for line in log.read_bytes()[start:].splitlines() if b"ValidatingAdmissionPolicy" in line] == []
