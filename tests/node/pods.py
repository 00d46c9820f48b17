"""Pods that really run."""

import json

from tests.support import images
from tests.support.waiting import eventually

RESTRICTED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def pod(name, namespace, spec=None, **container):
    """A BusyBox pod that meets restricted Pod Security, and serves "hello" on port 8080."""
    container = {
        "name": "app",
        "image": images.BUSYBOX,
        "securityContext": RESTRICTED,
        "resources": {"requests": {"cpu": "1m", "memory": "8Mi"}},
    } | container
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, "labels": {"app": name}},
        "spec": {"containers": [container], "terminationGracePeriodSeconds": 1} | (spec or {}),
    }


def is_ready(manifest):
    conditions = manifest.get("status", {}).get("conditions", ())
    return any(condition["type"] == "Ready" and condition["status"] == "True" for condition in conditions)


async def start(client, manifest):
    """Create a pod, and return it once it is ready."""
    name = manifest["metadata"]["name"]
    namespace = manifest["metadata"]["namespace"]

    async def has_account():
        return await client.list("serviceaccounts", namespace=namespace)

    async def ready():
        found = await client.get("pods", name, namespace=namespace)
        return is_ready(found) and found

    await eventually(has_account)
    await client.create(manifest)
    return await eventually(ready, 90)


def fetch(sandbox, namespace, name, host, port):
    """The page at `host`, as the pod `name` gets it; empty if it gets none."""
    script = 'printf "GET / HTTP/1.0\\r\\n\\r\\n" | nc -w 2 "$0" "$1"'
    result = sandbox.kubectl("exec", "-n", namespace, name, "--", "sh", "-c", script, host, str(port), check=False)
    return result.stdout.partition("\n\n")[2]


def apply(sandbox, *manifests):
    sandbox.kubectl("apply", "-f", "-", input=json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))
