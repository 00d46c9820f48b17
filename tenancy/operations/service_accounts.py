"""The service accounts whose tokens a member may have taken, and making those anew, which ends the tokens."""

import asyncio
from collections.abc import Collection, Iterable

from platformkit.client import AlreadyExists, Client, Forbidden
from platformkit.client.retries import attempts
from platformkit.model.kinds import SERVICE_ACCOUNTS
from rbac import Access, Bindings, Question, Subject
from tenancy.reconcile.role_bindings import reference
from tenancy.reconcile.writer import Writer

_WORKLOADS = {
    "": ["pods", "pods/exec", "replicationcontrollers"],
    "apps": ["daemonsets", "deployments", "replicasets", "statefulsets"],
    "batch": ["cronjobs", "jobs"],
}
# Changing a workload starts a pod too, and a shell in one is as good.
_STARTS_A_POD = [
    Access(verb, resource, group)
    for group, resources in _WORKLOADS.items()
    for resource in resources
    for verb in ("create", "update", "patch")
]
_RENEWS_A_TOKEN = [*_STARTS_A_POD, Access("create", "serviceaccounts/token")]
_GETS_A_TOKEN = [*_RENEWS_A_TOKEN, Access("get", "secrets")]
_SERVER_SET = ("uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "managedFields", "finalizers")
WHAT_RENEWING_DOES = (
    "Making them anew ends all their tokens, CI's too. Running pods stay up, but the API server refuses their token "
    "until they are restarted, or the kubelet renews it, which can take 50 minutes"
)


def with_tokens(bindings: Bindings, member: Subject, namespaces: Iterable[str]) -> set[str]:
    """Those of `namespaces` in which the member can get any service account's token."""
    return {name for name in namespaces if _may(bindings, member, _GETS_A_TOKEN, name)}


async def accounts_that_start_pods(
    client: Client, bindings: Bindings, used: Collection[str], namespaces: Collection[str]
) -> list[Subject]:
    """Those in the `used` namespaces, and in any of `namespaces` that those lead to. A pod always gets a token."""
    found = []
    places = sorted(set(used) & set(namespaces))
    for place in places:  # it grows on the way
        for live in await client.list(SERVICE_ACCOUNTS, namespace=place, transform=reference):
            account = Subject("ServiceAccount", live["metadata"]["name"], place)
            bound = {one.namespace or place for one in bindings if set(one.subjects) & set(account.named_by)}
            if any(_may(bindings, account, _RENEWS_A_TOKEN, name) for name in bound):
                found.append(account)
            places += sorted(with_tokens(bindings, account, bound & set(namespaces)) - set(places))
    return found


def _may(bindings: Bindings, subject: Subject, accesses: list[Access], namespace: str) -> bool:
    return any(bindings.allowing(Question(subject, access, namespace)) for access in accesses)


async def renew(writer: Writer, account: Subject) -> None:
    """A token names its account's UID. Bindings name only the account, and hold for the new one."""
    client = writer.client
    if (live := await client.find(SERVICE_ACCOUNTS, account.name, namespace=account.namespace)) is None:
        return
    anew = live | {"metadata": {key: value for key, value in live["metadata"].items() if key not in _SERVER_SET}}

    async def replace() -> None:
        if live["metadata"].get("finalizers"):
            await client.patch(
                SERVICE_ACCOUNTS, account.name, {"metadata": {"finalizers": None}}, namespace=account.namespace
            )
        await client.delete(SERVICE_ACCOUNTS, account.name, namespace=account.namespace, uid=live["metadata"]["uid"])
        async for _ in attempts(client.timeout, f"room in the quota to make {account} again"):
            try:
                await client.create(anew)
            except AlreadyExists:  # Kubernetes has made `default` again
                await client.patch(SERVICE_ACCOUNTS, account.name, anew, namespace=account.namespace)
            except Forbidden as error:
                if error.refusal.exceeded:
                    continue
                raise
            return

    if not writer.dry_run:
        try:  # what would be refused must be known while the account is still there
            await client.create(anew, dry_run=True)
        except (AlreadyExists, Forbidden) as error:
            if isinstance(error, Forbidden) and not error.refusal.exceeded:
                raise
        await asyncio.shield(replace())
    writer.record("configured", live, anew)
