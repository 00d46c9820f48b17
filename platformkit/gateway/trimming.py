"""What the directory keeps of each object. A tenant can make any of its own 1.5 MB."""

import orjson

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label
from rbac.roles import ROLES
from tenancy.api import names

_ROLE_OF = {f"platformkit:{role}": role for role in ROLES}
_SUBJECT_BYTES = 8192
_NAMESPACE_LABELS = (names.TENANT_LABEL, names.STATE_LABEL, names.LISTED_LABEL)


def _role_of(binding: Manifest) -> str | None:
    """Which of the shared roles a RoleBinding grants, if any."""
    return _ROLE_OF.get(binding["roleRef"]["name"]) if binding["roleRef"]["kind"] == "ClusterRole" else None


def trim_binding(binding: Manifest) -> Manifest:
    """All subjects of the platform's own bindings, which the guards protect, and the first of a tenant's."""
    if (role := _role_of(binding)) is None:
        return _identity(binding)
    subjects = binding.get("subjects") or []
    if not label(binding, names.MANAGED_LABEL):
        room = _SUBJECT_BYTES
        subjects = [subject for subject in subjects if (room := room - len(orjson.dumps(subject))) >= 0]
    return _identity(binding) | {"role": role, "subjects": subjects}


def trim_namespace(namespace: Manifest) -> Manifest:
    trimmed = _identity(namespace)
    labels = {key: value for key in _NAMESPACE_LABELS if (value := label(namespace, key))}
    trimmed["metadata"]["labels"] = labels
    # The controller's record is the time, then the Subnamespace's UID.
    expires = (annotation(namespace, names.EXPIRES_ANNOTATION) or "")[:64].partition(" ")[0]
    return trimmed | {"expires": expires.replace("+00:00", "Z") or None}


def trim_quota(quota: Manifest) -> Manifest:
    return _identity(quota) | {"spec": quota.get("spec", {}), "status": quota.get("status", {})}


def trim_tenant(tenant: Manifest) -> Manifest:
    status = {"budget": tenant.get("status", {}).get("budget")}
    return _identity(tenant) | {"status": status, "created": tenant["metadata"].get("creationTimestamp")}


def _identity(obj: Manifest) -> Manifest:
    metadata = obj["metadata"]
    kept = {key: metadata[key] for key in ("name", "namespace", "deletionTimestamp") if key in metadata}
    return {"kind": obj["kind"], "metadata": kept}
