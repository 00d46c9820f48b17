import asyncio
import contextlib

from platformkit.model import Pod, parse_quantity
from platformkit.model.kinds import QUOTAS
from tenancy import Subnamespace, Tenant, provision
from tests.support.waiting import eventually, unique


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


async def hard(client, namespace, key="requests.cpu"):
    return (await client.get(QUOTAS, "platformkit", namespace=namespace))["status"]["hard"][key]


def subnamespace(tenant, name, **budget):
    return Subnamespace.new(name, namespace=tenant.name, budget=budget)


def changed(tenant, **spec):
    """The same tenant, with these fields of its spec replaced."""
    return Tenant.new(tenant.name, **tenant.spec.to_manifest() | spec)


@contextlib.asynccontextmanager
async def budget_never_passed(client, tenant, cpu):
    """Follows every version of the tenant's quotas, and fails if the cores they ever cover pass `cpu`."""
    covered, sums, last = {}, [], set()

    async def follow():
        async for event in client.watch(QUOTAS, labels={"platformkit.io/tenant": tenant}):
            quota = event.object
            if event.type != "SYNCED" and quota["metadata"]["name"] == "platformkit":
                parts = (quota["spec"]["hard"], *quota.get("status", {}).values())
                amount = max(parse_quantity(part.get("requests.cpu", 0)) for part in parts)
                covered[quota["metadata"]["namespace"]] = 0 if event.type == "DELETED" else amount
                sums.append((sum(covered.values()), dict(covered)))
                last.add(quota["metadata"].get("labels", {}).get("test"))

    task = asyncio.create_task(follow())
    try:
        await eventually(lambda: sums)
        yield
        # Events come in order, so once this one is in, all before it are.
        await client.patch(QUOTAS, "platformkit", {"metadata": {"labels": {"test": "end"}}}, namespace=tenant)
        await eventually(lambda: "end" in last)
    finally:
        task.cancel()
    assert [split for total, split in sums if total > cpu] == []


def binding(name, namespace, role, *users):
    return {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": name, "namespace": namespace},
        "roleRef": {"kind": "ClusterRole", "name": f"platformkit:{role}"},
        "subjects": [{"kind": "User", "name": user} for user in users],
    }
