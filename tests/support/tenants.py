from platformkit.model import Pod
from tenancy import Tenant, provision
from tests.support.waiting import unique


async def new_tenant(client, prefix="t", **spec):
    """Provision a tenant with a new name. Its owner is `NAME-owner` unless the spec says otherwise."""
    name = unique(prefix)
    tenant = Tenant.new(name, **{"owners": [f"{name}-owner"]} | spec)
    await provision(client, tenant)
    return tenant


def pod(name, namespace, **requests):
    """A pod that meets restricted Pod Security."""
    security = {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": True,
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    container = {"name": "app", "image": "app:1", "securityContext": security, "resources": {"requests": requests}}
    return Pod.new(name, namespace=namespace, containers=[container])


async def may(client, user, verb, resource, namespace, groups=()):
    attributes = {"verb": verb, "resource": resource, "namespace": namespace}
    spec = {"user": user, "groups": list(groups), "resourceAttributes": attributes}
    review = await client.create({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec})
    return review["status"]["allowed"]
