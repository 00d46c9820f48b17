"""Ending access, and the only code that deletes a namespace."""

from platformkit.client import Client, DeadlineExceeded
from platformkit.client.polling import attempts
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES, ROLE_BINDINGS
from platformkit.model.metadata import label, terminating
from platformkit.model.status import now
from tenancy.api import names
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile.contents import held_by_finalizers
from tenancy.reconcile.writer import Writer


def is_abandoned(observed: ObservedTenant) -> bool:
    return all(
        terminating(namespace)
        or (label(namespace, names.STATE_LABEL) == "abandoned" and not observed.within(name, ROLE_BINDINGS))
        for name, namespace in observed.namespaces.items()
    )


async def abandon(writer: Writer, observed: ObservedTenant) -> None:
    """The Tenant is gone: people lose their access; namespaces, limits and workloads stay."""
    if is_abandoned(observed):
        return
    for name, namespace in observed.namespaces.items():
        if terminating(namespace):
            continue
        # First, as the guards then keep an owner from binding themselves again.
        if label(namespace, names.STATE_LABEL) != "abandoned":
            await writer.amend(namespace, {"metadata": {"labels": {names.STATE_LABEL: "abandoned"}}})
        bindings = await writer.client.list(ROLE_BINDINGS, namespace=name)
        # Ours go last: while one is left, the next run knows that this one did not finish.
        for binding in sorted(bindings, key=lambda binding: bool(label(binding, names.MANAGED_LABEL))):
            people = any(subject["kind"] != "ServiceAccount" for subject in binding.get("subjects", []))
            if people or label(binding, names.MANAGED_LABEL):
                await unbind(writer, binding)


async def destroy_namespace(writer: Writer, namespace: Manifest) -> Manifest:
    """Returns it as Terminating. Access ends first: a Terminating namespace can stand for a long time."""
    name = namespace["metadata"]["name"]
    for binding in await writer.client.list(ROLE_BINDINGS, namespace=name):
        await unbind(writer, binding)
    if terminating(namespace):
        return namespace
    await writer.remove(namespace)
    return namespace | {"metadata": namespace["metadata"] | {"deletionTimestamp": now()}}


async def unbind(writer: Writer, binding: Manifest) -> None:
    if binding["metadata"].get("finalizers"):
        # A binding that a finalizer holds back still grants.
        binding = await writer.amend(binding, {"metadata": {"finalizers": None}})
    await writer.remove(binding)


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
        holding = [line for name in left for line in await held_by_finalizers(client, name)]
        cause = "; ".join(holding[:5]) or "no finalizer holds it"
        raise DeadlineExceeded(
            f"access has ended, but {', '.join(left)} is still Terminating after {timeout:g}s: {cause}. "
            "Deletion goes on by itself; `platformkit doctor` says what else holds it up"
        ) from None
