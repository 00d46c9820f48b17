"""What tenants do every day, with the real scheduler, controllers and helm. The tests play the kubelet."""

import subprocess
from pathlib import Path

import pytest

from platformkit.client import BadRequest, Forbidden
from platformkit.model.kinds import NAMESPACES
from platformkit.sandbox.binaries import fetch
from tenancy.api.names import STATE_LABEL
from tenancy.guards.samples import manifest, pod, token_request
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import passes


@pytest.fixture
def node(client, cluster_object):
    async def make(labels=None, taints=(), **resources):
        name, room = (
            unique("node"),
            {"cpu": "8", "memory": "16Gi", "ephemeral-storage": "50Gi", "pods": "50", **resources},
        )
        await cluster_object(
            "v1", "Node", name, {"labels": labels or {}}, status={"capacity": room, "allocatable": room}
        )
        await client.patch("nodes", name, {"spec": {"taints": list(taints)}})
        return name

    return make


async def test_an_ordinary_chart_installs_runs_upgrades_and_goes(
    client, sandbox, tenant, node, cluster_object, tmp_path
):
    await node()
    fenced = await tenant()
    here, owner, kubeconfig = (
        {"namespace": fenced.name},
        fenced.member(client),
        sandbox.kubeconfig_for(f"{fenced.name}-owner"),
    )
    reserved = {
        "claimRef": {"name": "data-db-0", **here},
        "csi": {"driver": "example.com", "volumeHandle": fenced.name},
    }
    await cluster_object(
        "v1",
        "PersistentVolume",
        fenced.name,
        spec=reserved | {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]},
    )

    def run(*command):
        environment = {"KUBECONFIG": str(kubeconfig), "HOME": str(tmp_path)}
        done = subprocess.run(
            [*command, "-n", fenced.name], env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr

    helm = fetch("helm", ["kubernetes-helm"]) / "helm"
    release = ("shop", Path(__file__).parent / "chart", "--set", f"host={fenced.name}.apps.example.com")
    run(helm, "install", *release)
    sandbox.kubectl(
        "create", "job", "report", "--from=cronjob/report", "-n", fenced.name, f"--as={fenced.name}-developer"
    )

    async def scheduled():
        pods = [p for p in await owner.list("pods", **here) if p["spec"].get("nodeName")]
        return sorted(p["metadata"]["labels"]["app"] for p in pods) == ["db", "report", "shop", "shop"] and pods

    for number, running in enumerate(await eventually(scheduled), 1):  # the autoscaler asks for the second shop
        assert running["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "100m"
        address, phase = (
            f"192.0.2.{number}",
            "Succeeded" if running["metadata"]["labels"]["app"] == "report" else "Running",
        )
        status = {
            "phase": phase,
            "podIP": address,
            "podIPs": [{"ip": address}],
            "conditions": [{"type": "Ready", "status": "True"}],
        }
        kubelet = client.impersonate(f"system:node:{running['spec']['nodeName']}", ["system:nodes"])
        await kubelet.patch("pods", running["metadata"]["name"], {"status": status}, subresource="status", **here)

    async def sliced():
        return sum(len(found.get("endpoints") or []) for found in await owner.list("endpointslices", **here)) == 2

    await eventually(sliced)
    await owner.wait("endpoints", "shop", lambda found: found.get("subsets"), **here)
    await owner.wait("jobs", "report", lambda job: job["status"].get("succeeded"), **here)
    await owner.patch("statefulsets", "db", {"spec": {"replicas": 0}}, subresource="scale", **here)
    run(helm, "upgrade", *release, "--set", "image=nginx:2")
    run(helm, "uninstall", "shop")
    assert await owner.list("deployments", **here) == []


async def test_a_kubelet_runs_an_admins_daemon_set_even_once_the_tenant_is_suspended(client, tenant, node):
    pool = {"pool": unique("pool")}
    kubelet = client.impersonate(f"system:node:{await node(pool)}", ["system:nodes"])
    fenced = await tenant()
    here, template = {"namespace": fenced.name}, {"metadata": {"labels": pool}, "spec": pod(nodeSelector=pool)["spec"]}
    spec = {"selector": {"matchLabels": pool}, "template": template}
    await client.create(fenced.place(manifest("apps/v1", "DaemonSet", spec=spec)))

    async def scheduled():
        return [found["metadata"] for found in await client.list("pods", **here) if found["spec"].get("nodeName")]

    async def stopped():
        return not await passes(fenced.tries(fenced.member(client), manifest("v1", "ConfigMap")))

    [running] = await eventually(scheduled)
    await client.patch(NAMESPACES, fenced.name, {"metadata": {"labels": {STATE_LABEL: "suspended"}}})
    await eventually(stopped)
    mounted = token_request(
        3607, boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": running["name"], "uid": running["uid"]}
    )
    assert await eventually(lambda: passes(kubelet.post("serviceaccounts", "default", "token", mounted, **here)))
    await kubelet.patch("pods", running["name"], {"status": {"phase": "Running"}}, subresource="status", **here)


async def test_logs_exec_and_port_forward_get_as_far_as_the_missing_kubelet(client, home):
    developer, viewer = home.member(client, "developer"), home.member(client, "viewer")
    await developer.create(home.place(pod(nodeSelector={"no": "node"}), "shell"))
    path = f"/api/v1/namespaces/{home.name}/pods/shell"
    assert await viewer.request("GET", f"{path}/log") == b""
    for door, query in [("exec", {"command": "sh", "stdout": "true"}), ("portforward", {"ports": "80"})]:
        with pytest.raises(BadRequest, match="does not have a host"):
            await developer.request("POST", f"{path}/{door}", query=query)
        with pytest.raises(Forbidden):
            await viewer.request("POST", f"{path}/{door}", query=query)


async def test_gpu_pods_land_on_their_own_tier_up_to_its_budget(client, tenant, node):
    label, taint = "gpu.platformkit.io/tier", {"key": "gpu.platformkit.io/gpu", "effect": "NoSchedule"}
    pool = {"pool": unique("pool")}
    nodes = {tier: await node({label: tier, **pool}, [taint], **{"nvidia.com/gpu": "8"}) for tier in ("small", "large")}
    fenced = await tenant({"gpu": {"taint": True}}, budget={"gpus": {"small": 2, "large": 1}})
    developer = fenced.member(client, "developer")

    def start(tier, name):
        placed = {"priorityClassName": f"platformkit-gpu-{tier}", "nodeSelector": {label: tier, **pool}}
        wanted = pod(
            {"resources": {"limits": {"nvidia.com/gpu": 1}}}, tolerations=[taint | {"operator": "Exists"}], **placed
        )
        return developer.create(fenced.place(wanted, name))

    for tier, name in nodes.items():
        await start(tier, tier)
        placed = await client.wait("pods", tier, lambda found: found["spec"].get("nodeName"), namespace=fenced.name)
        assert placed["spec"]["nodeName"] == name
    with pytest.raises(Forbidden, match="exceeded quota: platformkit-gpu-large"):
        await start("large", "second")


async def test_namespaces_finish_deleting_whatever_their_state(client, tenant):
    names = []
    for state in (None, "suspended", "abandoned"):
        fenced = await tenant()
        await client.create(fenced.place(pod(nodeSelector={"no": "node"})))
        await client.patch(NAMESPACES, fenced.name, {"metadata": {"labels": {STATE_LABEL: state}}})
        await client.delete(NAMESPACES, fenced.name)
        names.append(fenced.name)

    async def gone():
        return not any([await client.find(NAMESPACES, name) for name in names])

    assert await eventually(gone, timeout=180)
