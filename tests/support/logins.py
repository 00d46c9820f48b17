"""Other ways to log in to a sandbox."""

import json

from platformkit.model import ServiceAccount
from tests.support.waiting import unique

REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


async def whoami(client):
    """As the API server sees it."""
    return (await client.create(REVIEW))["status"]["userInfo"]


async def service_account(client, namespace="default", name=None):
    """The user name and a token of a new service account."""
    name = name or unique("robot")
    await client.apply(ServiceAccount.new(name, namespace=namespace))
    request = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}}
    reply = await client.post(ServiceAccount, name, "token", request, namespace=namespace)
    return f"system:serviceaccount:{namespace}:{name}", reply["status"]["token"]


def kubeconfig_like(original, path, *, user=None, cluster=None, context=None):
    """A copy with `user` in place of its own, and with `cluster` and `context` laid over its own."""
    config = json.loads(original.read_text())
    if user is not None:
        config["users"][0]["user"] = user
    config["clusters"][0]["cluster"] |= cluster or {}
    config["contexts"][0]["context"] |= context or {}
    path.write_text(json.dumps(config))
    return path
