"""Waits for what Kubernetes does a moment after a write."""

import contextlib

from platformkit.client import AlreadyExists, Client, Conflict, Forbidden, NotFound
from platformkit.client.polling import attempts
from platformkit.model import Manifest, ServiceAccount
from platformkit.model.kinds import QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from rbac import Access, Question, Subject, review
from tenancy.planning.observed import uncounted
from tenancy.reconcile.writer import Stale


async def quota_enforced(client: Client, quota: Manifest, timeout: float) -> Manifest:
    """The quota, once admission holds pods to it."""
    _, namespace, name = key_of(quota)
    if uncounted(quota) == []:
        return quota
    async for _ in attempts(timeout, f'the quota in "{namespace}" to be enforced; is kube-controller-manager running?'):
        live = await client.find(QUOTAS, name, namespace=namespace)
        if live is None or live["spec"] != quota["spec"]:
            raise Stale
        missing = uncounted(live)
        if missing and all(key.startswith("count/") for key in missing):
            # Until the quota controller discovers a new CRD, which can take minutes, its kind cannot be created.
            used = {key: str(await _count(client, key.removeprefix("count/"), namespace)) for key in missing}
            patch = {"metadata": {"resourceVersion": live["metadata"]["resourceVersion"]}, "status": {"used": used}}
            with contextlib.suppress(Conflict):
                return await client.patch(QUOTAS, name, patch, namespace=namespace, subresource="status")
        elif missing == []:
            quota = live
            break
    return quota


async def _count(client: Client, kind: str, namespace: str | None) -> int:
    try:
        return len(await client.list(kind, namespace=namespace))
    except (NotFound, Forbidden):  # the quota controller corrects the figure when it learns of the kind
        return 0


async def default_account(client: Client, namespace: str) -> None:
    """No pod is admitted without it, and Kubernetes makes them one at a time, so behind many tenants it comes late."""
    with contextlib.suppress(AlreadyExists, Forbidden):  # Forbidden: a full quota, which is asked before the name
        await client.create(ServiceAccount.new("default", namespace=namespace))


async def access(client: Client, binding: Manifest, subject: Manifest, timeout: float) -> None:
    """Until the authorizer, which reads bindings from a cache, lets `subject` in."""
    member, namespace = Subject.from_manifest(subject), binding["metadata"]["namespace"]
    verb = "list" if binding["roleRef"]["name"].endswith("viewer") else "create"
    question = Question(member, Access(verb, "pods"), namespace)
    async for _ in attempts(timeout, f'{member} to be let into "{namespace}"'):
        if (await review(client, [question]))[0].allowed:
            return
        if (
            live := await client.find(ROLE_BINDINGS, binding["metadata"]["name"], namespace=namespace)
        ) is None or subject not in live.get("subjects", []):
            raise Stale
