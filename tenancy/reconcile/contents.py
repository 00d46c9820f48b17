"""What is in a namespace: before it is deleted, while it will not go, and when it is adopted."""

from collections import Counter

from platformkit.client import ApiError, Client, Forbidden, NotFound
from platformkit.client.batch import each
from platformkit.model import Ingress, Kind, Manifest, PersistentVolumeClaim, Secret, Service
from platformkit.model.kinds import NETWORK_POLICIES, ROLE_BINDINGS
from platformkit.model.metadata import label
from tenancy.api import names

_PUT_THERE_BY_KUBERNETES = {("ConfigMap", "kube-root-ca.crt"), ("ServiceAccount", "default")}
_GUARDED = (
    Service.resource_kind,
    Ingress.resource_kind,
    NETWORK_POLICIES,
    PersistentVolumeClaim.resource_kind,
    Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
)


async def _everything(client: Client, namespace: str) -> list[Manifest]:
    async def read(kind: Kind) -> list[Manifest]:
        try:
            return await client.list(kind, namespace=namespace)
        except (Forbidden, NotFound):  # a member reads every kind that a member can make
            return []

    kinds = [kind for kind in await client.kinds("deletecollection") if kind.namespaced and kind.kind != "Event"]
    return [obj for found in await each(read, kinds) for obj in found]


async def count_contents(client: Client, namespace: str) -> dict[str, int]:
    """How many objects of each kind the tenant has put there."""
    return Counter(
        obj["kind"]
        for obj in await _everything(client, namespace)
        if not label(obj, names.MANAGED_LABEL)
        and (obj["kind"], obj["metadata"]["name"]) not in _PUT_THERE_BY_KUBERNETES
    )


async def held_by_finalizers(client: Client, namespace: str) -> list[str]:
    return [
        f"{obj['kind']} {namespace}/{obj['metadata']['name']} waits for its finalizer {', '.join(finalizers)}"
        for obj in await _everything(client, namespace)
        if (finalizers := obj["metadata"].get("finalizers"))
    ]


async def misfits(client: Client, namespace: str) -> list[str]:
    """What an adopted namespace holds that a tenant could not have made. Admission never looks back at it."""
    found = [
        f"RoleBinding {namespace}/{binding['metadata']['name']} was kept, and still grants {binding['roleRef']['name']}"
        for binding in await client.list(ROLE_BINDINGS, namespace=namespace)
        if not label(binding, names.MANAGED_LABEL)
    ]
    found += [
        f"Secret {namespace}/{secret.name} was kept, and holds a token that never expires"
        for secret in await client.list(Secret, namespace=namespace, fields="type=kubernetes.io/service-account-token")
    ]
    for kind in _GUARDED:
        for obj in await client.list(kind, namespace=namespace, labels=f"!{names.MANAGED_LABEL}"):
            metadata = {key: obj["metadata"][key] for key in ("name", "namespace")}
            # What the cluster filled in would be refused for the wrong reason.
            spec = {
                key: value for key, value in obj["spec"].items() if key not in ("clusterIP", "clusterIPs", "volumeName")
            }
            if kind.kind == "Service":
                spec["ports"] = [port | {"nodePort": None} for port in spec.get("ports", [])]
            try:
                await client.create(obj | {"metadata": metadata, "spec": spec, "status": None}, dry_run=True)
            except ApiError as error:
                if "ValidatingAdmissionPolicy" in error.message:
                    rule = error.message.partition("denied request: ")[2]
                    found.append(f"{kind.kind} {namespace}/{metadata['name']} was kept, and breaks a rule: {rule}")
    return found
