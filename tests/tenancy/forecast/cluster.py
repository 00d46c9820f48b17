"""A cluster with a service mesh, GPU nodes and an operator's kind, and what really becomes of workloads in it."""

import asyncio
import base64
import contextlib
import http.server
import json
import ssl
import threading

from platformkit.certificates import issue
from platformkit.client import ApiError
from platformkit.model import parse_quantity
from platformkit.model.metadata import annotation, terminating
from tenancy.checking.judge import Judge
from tenancy.guards import samples
from tenancy.installation.install import ensure_installed
from tenancy.operations.nodes import relabel
from tests.support.waiting import eventually, unique
from tests.tenancy.importing.existing import obj, stand_in_crd

FLEET = "fleet.example.com/v1"
ENDS = "test/ends"
"""On a pod that succeeds at once."""
SAFE = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True, "runAsUser": 1000}
SAFE |= {"seccompProfile": {"type": "RuntimeDefault"}}
_PROXY = {"name": "mesh", "image": "mesh", "securityContext": SAFE}
INJECTED = {
    "sidecar": ("containers", _PROXY | {"resources": {"requests": {"cpu": "400m", "memory": "64Mi"}}}),
    "bare": ("containers", _PROXY),
    "root": ("initContainers", _PROXY | {"securityContext": {"runAsUser": 0}}),
    "net-admin": ("initContainers", _PROXY | {"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}),
    "shy": ("initContainers", _PROXY | {"securityContext": {"privileged": True}}),
}
"""By a namespace's label `mesh`. The shy one leaves dry runs alone."""
GPU_NODES = {"l4": ("large", "24576"), "a100": ("2xlarge", "81920")}


class _Injector(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        mode = self.path.strip("/").partition("?")[0]
        part, container = INJECTED[mode]
        there = request["object"]["spec"].get(part, [])
        response = {"uid": request["uid"], "allowed": True}
        if not (mode == "shy" and request["dryRun"]) and all(one["name"] != "mesh" for one in there):
            patch = [{"op": "add", "path": f"/spec/{part}", "value": [*there, container]}]
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        body = json.dumps(review | {"response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mesh(folder):
    """Yields the configuration of its webhooks."""
    authority = issue("mesh-ca")
    pair = issue("mesh", signer=authority, hosts=["127.0.0.1"])
    (folder / "pair.pem").write_bytes(pair.certificate + pair.key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "pair.pem")
    _Injector.protocol_version = "HTTP/1.1"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Injector) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        trust = base64.b64encode(authority.certificate).decode()
        hooks = [
            {
                "name": f"{mode}.mesh.example.com",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "NoneOnDryRun",
                "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}/{mode}", "caBundle": trust},
                "namespaceSelector": {"matchLabels": {"mesh": mode}},
                "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
            }
            for mode in INJECTED
        ]
        yield obj("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mesh", webhooks=hooks)
        server.shutdown()


async def furnish(client, webhook):
    await client.create(webhook)
    await ensure_installed(client)
    room = {"cpu": "2000", "memory": "4Ti", "ephemeral-storage": "4Ti", "pods": "5000", "nvidia.com/gpu": "500"}
    for name, (_, memory) in GPU_NODES.items():
        status = {"allocatable": room, "capacity": room, "conditions": [{"type": "Ready", "status": "True"}]}
        node = obj("v1", "Node", name, status=status)
        await client.create(samples.with_metadata(node, labels={"nvidia.com/gpu.memory": memory, "card": name}))
        await client.patch("nodes", name, {"spec": {"taints": None}})
    await relabel(client)
    standard = obj("storage.k8s.io/v1", "StorageClass", "standard", provisioner="example.com/none")
    is_default = {"storageclass.kubernetes.io/is-default-class": "true"}
    await client.create(samples.with_metadata(standard, annotations=is_default))
    await client.create(obj("scheduling.k8s.io/v1", "PriorityClass", "low", value=-1))
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    await stand_in_crd(client, FLEET, "Fleet", "fleets", "Namespaced", subresources={"scale": scale})
    await Judge(client).require_ready()


async def report_pods_ready(client):
    """In place of kubelets. Nothing binds a volume here, so a pod that waits for one counts as placed."""
    async for event in client.watch("pods"):
        pod = event.object
        if event.type in ("SYNCED", "DELETED") or pod["status"]["phase"] != "Pending":
            continue
        if pod["spec"].get("nodeName") or any("persistentVolumeClaim" in v for v in pod["spec"].get("volumes", ())):
            ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            status = {"phase": "Succeeded"} if annotation(pod, ENDS) else ready
            where = {"namespace": pod["metadata"]["namespace"], "subresource": "status", "patch_type": "strategic"}
            with contextlib.suppress(ApiError):  # it is gone
                await client.patch("pods", pod["metadata"]["name"], {"status": status}, **where)


async def _unfinished(client, namespace):
    """The workloads that lack a ready pod, or are in the middle of a rollout, each with a pod that it would make."""
    pods = [pod for pod in await client.list("pods", namespace=namespace) if not terminating(pod)]
    scalers = await client.list("horizontalpodautoscalers", namespace=namespace)
    least = {one["spec"]["scaleTargetRef"]["name"]: one["spec"]["minReplicas"] for one in scalers}
    found = {}
    for kind in ("deployments", "statefulsets", "replicasets", "jobs"):
        for one in await client.list(kind, namespace=namespace):
            name, spec = one["metadata"]["name"], one["spec"]
            owners = [owner["kind"] for owner in one["metadata"].get("ownerReferences", ())]
            if "Deployment" in owners or spec.get("suspend") or one["status"].get("succeeded"):
                continue
            marks = spec["template"]["metadata"]
            own = [pod for pod in pods if pod["metadata"]["labels"].get("app") == marks["labels"]["app"]]
            version = marks.get("annotations", {}).get("version")
            ready = [
                pod for pod in own if pod["status"]["phase"] == "Running" and annotation(pod, "version") == version
            ]
            wanted = max(spec.get("replicas", spec.get("parallelism")), least.get(name, 0))
            if not len(own) == len(ready) == wanted:
                claims = [
                    {"name": claim["metadata"]["name"], "emptyDir": {}}
                    for claim in spec.get("volumeClaimTemplates", ())
                ]
                found[name] = (spec["template"]["spec"] | ({"volumes": claims} if claims else {}), own)
    return found


async def _why_stuck(client, namespace, spec, pods):
    for pod in pods:
        if any(
            one.get("reason") == "Unschedulable" and "selector" in one["message"]
            for one in pod["status"].get("conditions", ())
        ):
            return "no node"
    try:
        await client.with_warnings(lambda _: None).create(
            obj("v1", "Pod", "next", spec=spec), namespace=namespace, dry_run=True
        )
    except ApiError as error:
        return str(error)
    for event in await client.list("events", namespace=namespace, fields={"reason": "FailedCreate"}):
        if "persistentvolumeclaims" in event["message"]:
            return event["message"]
    return None


async def recount(client, namespace):
    """The quotas that are overdrawn. While pods come and go, Kubernetes' count can end up wrong either way."""
    quotas = await client.list("resourcequotas", namespace=namespace)

    async def is_right():
        nudge = await client.create(obj("v1", "ConfigMap", unique("nudge")), namespace=namespace)
        await client.delete("configmaps", nudge["metadata"]["name"], namespace=namespace)
        pods = await client.list("pods", namespace=namespace, fields="status.phase!=Succeeded")
        used = (await client.get("resourcequotas", "platformkit", namespace=namespace))["status"]["used"]
        return used["pods"] == str(len(pods))

    if any("pods" in one["spec"]["hard"] for one in quotas if one["metadata"]["name"] == "platformkit"):
        await eventually(is_right)
    for name, spec in ((one["metadata"]["name"], one["spec"]) for one in quotas if "labels" not in one["metadata"]):
        await client.delete("resourcequotas", name, namespace=namespace)
        await add_quota(client, namespace, obj("v1", "ResourceQuota", name, spec=spec))
    return [
        f"{key} of {one['metadata']['name']}"
        for one in await client.list("resourcequotas", namespace=namespace)
        for key, used in one["status"]["used"].items()
        if parse_quantity(used) > parse_quantity(one["status"]["hard"][key])
    ]


async def add_quota(client, namespace, quota):
    await client.create(quota, namespace=namespace)
    name = quota["metadata"]["name"]
    await client.wait("resourcequotas", name, lambda found: found["status"].get("used"), namespace=namespace)


async def comes_up(client, namespace):
    """Returns once every workload has all of its pods, and fails the test if one never does."""
    missing = {}

    async def is_up():
        nonlocal missing
        missing = await _unfinished(client, namespace)
        return not missing

    try:
        await eventually(is_up, 40)
    except TimeoutError:
        reasons = {name: await _why_stuck(client, namespace, *found) for name, found in missing.items()}
        raise AssertionError(f"these never came up: {reasons}") from None
    overdrawn = await recount(client, namespace)
    assert not overdrawn, f"these came up only as a count lagged: {overdrawn}"


async def what_stops(client, namespace):
    """Why a workload stays without a pod, or None once all have theirs. A quota's count lags, so it must stay so."""
    stuck_for = 0

    async def verdict():
        nonlocal stuck_for
        if not (missing := await _unfinished(client, namespace)):
            return await recount(client, namespace) or [None]
        reasons = [await _why_stuck(client, namespace, *found) for found in missing.values()]
        stuck_for = stuck_for + 1 if all(reasons) else 0
        await asyncio.sleep(0.2)
        return reasons if stuck_for > 4 else None

    return (await eventually(verdict))[0]
