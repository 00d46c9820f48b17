"""Waits for what Kubernetes does a moment after a write. Each raises Conflict if the object changes meanwhile."""

import contextlib

from platformkit.client import Client, Conflict, Forbidden, NotFound
from platformkit.client.retries import attempts
from platformkit.model import Manifest
from platformkit.model.kinds import QUOTAS, RESOURCE_CLAIMS, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from platformkit.model.patch import at_version
from rbac import Access, Question, Subject, review
from tenancy.api.gpus import DEVICES_KEY
from tenancy.planning.observed import enforced, uncounted
from tenancy.reconcile.writer import changed_meanwhile


async def quota_enforced(client: Client, quota: Manifest, timeout: float) -> None:
    """Until admission holds pods to the quota."""
    _, namespace, name = key_of(quota)
    if enforced(quota):
        return
    async for _ in attempts(timeout, f'the quota in "{namespace}" to be enforced; is kube-controller-manager running?'):
        live = await client.find(QUOTAS, name, namespace=namespace)
        if live is None or live["spec"] != quota["spec"]:
            raise changed_meanwhile(quota)
        missing = uncounted(live)
        if missing == []:
            return
        if missing and all(key.startswith("count/") or key.endswith(DEVICES_KEY) for key in missing):
            # Until the quota controller discovers a new CRD, which can take minutes, its kind cannot be created.
            # On Kubernetes without DRA it never counts devices, and there are no claims.
            kinds = {key: key[len("count/") :] if key.startswith("count/") else str(RESOURCE_CLAIMS) for key in missing}
            used = {key: str(await _count(client, kind, namespace)) for key, kind in kinds.items()}
            patch = at_version(live, {"status": {"used": used}})
            with contextlib.suppress(Conflict):
                await client.patch(QUOTAS, name, patch, namespace=namespace, subresource="status")
                return


async def _count(client: Client, kind: str, namespace: str | None) -> int:
    try:
        return len(await client.list(kind, namespace=namespace, transform=lambda _: {}))
    except (NotFound, Forbidden):  # the quota controller corrects the figure when it learns of the kind
        return 0


async def access(client: Client, binding: Manifest, subject: Manifest, timeout: float) -> None:
    """Until the authorizer, which reads bindings from a cache, lets `subject` in."""
    _, namespace, name = key_of(binding)
    member = Subject.from_manifest(subject)
    verb = "list" if binding["roleRef"]["name"].endswith("viewer") else "create"
    question = Question(member, Access(verb, "pods"), namespace)
    async for _ in attempts(timeout, f'{member} to be let into "{namespace}"'):
        if (await review(client, [question]))[0].allowed:
            return
        live = await client.find(ROLE_BINDINGS, name, namespace=namespace)
        if live is None or subject not in live.get("subjects", []):
            raise changed_meanwhile(binding)
