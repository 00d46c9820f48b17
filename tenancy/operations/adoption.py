"""What an admin should know about a namespace that is adopted."""

from platformkit.client import ApiError, Client
from platformkit.model import Ingress, Kind, PersistentVolumeClaim, Secret, Service
from platformkit.model.internal import NETWORK_POLICIES, ROLE_BINDINGS, label
from tenancy.api import names

_GUARDED = (
    Service.resource_kind,
    Ingress.resource_kind,
    NETWORK_POLICIES,
    PersistentVolumeClaim.resource_kind,
    Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
)


async def rule_breakers(client: Client, namespace: str) -> list[str]:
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
