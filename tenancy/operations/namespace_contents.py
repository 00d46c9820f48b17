"""What is in a namespace: before it is deleted, and while it will not go."""

from collections import Counter
from dataclasses import dataclass

from platformkit.client import Client, DeadlineExceeded, Forbidden, NotFound
from platformkit.client.retries import attempts, each
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import label
from tenancy.api import names

_PUT_THERE_BY_KUBERNETES = {("ConfigMap", "kube-root-ca.crt"), ("ServiceAccount", "default")}


@dataclass(frozen=True)
class Contents:
    counts: dict[str, int]
    """How many objects of each kind the tenant has put there."""
    unread: list[str]
    """The kinds that the caller may not list."""


async def _everything(client: Client, namespace: str, unread: list[str]) -> list[Manifest]:
    async def read(kind: Kind) -> list[Manifest]:
        try:
            return await client.list(
                kind, namespace=namespace, transform=lambda obj: {"kind": kind.kind, "metadata": obj["metadata"]}
            )
        except Forbidden:
            unread.append(kind.kind)
        except NotFound:
            pass
        return []

    kinds = [kind for kind in await client.kinds("deletecollection") if kind.namespaced and kind.kind != "Event"]
    return [obj for found in await each(read, kinds) for obj in found]


async def read_contents(client: Client, namespace: str) -> Contents:
    unread: list[str] = []
    counts = Counter(
        obj["kind"]
        for obj in await _everything(client, namespace, unread)
        if not label(obj, names.MANAGED_LABEL)
        and (obj["kind"], obj["metadata"]["name"]) not in _PUT_THERE_BY_KUBERNETES
    )
    return Contents(counts, sorted(set(unread)))


async def _held_by_finalizers(client: Client, namespace: str) -> list[str]:
    return [
        f"{obj['kind']} {namespace}/{obj['metadata']['name']} waits for its finalizer {', '.join(finalizers)}"
        for obj in await _everything(client, namespace, [])
        if (finalizers := obj["metadata"].get("finalizers"))
    ]


async def await_deletion(client: Client, namespaces: list[Manifest], timeout: float) -> None:
    left = {namespace["metadata"]["name"]: namespace["metadata"]["uid"] for namespace in namespaces}
    try:
        async for _ in attempts(timeout, "namespaces to be deleted"):
            for name, uid in list(left.items()):
                live = await client.find(NAMESPACES, name)
                if live is None or live["metadata"]["uid"] != uid:
                    del left[name]
            if not left:
                return
    except DeadlineExceeded:
        holding = [line for name in left for line in await _held_by_finalizers(client, name)]
        cause = "; ".join(holding[:5]) or "no finalizer holds it"
        raise DeadlineExceeded(
            f"access has ended, but {', '.join(left)} is still Terminating after {timeout:g}s: {cause}. "
            "Deletion goes on by itself; `platformkit doctor` says what else holds it up"
        ) from None
