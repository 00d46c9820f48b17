"""The one answer to "whose namespace is this?", and to "may this tenant have it?"."""

from collections.abc import Iterable
from typing import Literal

from platformkit.model import Kind, Manifest
from platformkit.model.metadata import annotation, label
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant

Origin = Literal["created", "inherited", "adopted"]
"""Inherited is one that we made for another tenant."""
HNC_PARENT = "hnc.x-k8s.io/subnamespace-of"
"""While a namespace has this annotation, HNC deletes it with its anchor."""


def tenant_of(namespace: Manifest, managed_object: Manifest | None = None) -> str | None:
    """The tenant that a Namespace is labelled for, if that tenant can have it. That label alone claims nothing.

    One that a Tenant has listed carries its own name in a second label, which a copy under another name does not match.
    A namespace that has lost its labels is known by those of a `managed_object` in it, so that it can be repaired.
    """
    name = namespace["metadata"]["name"]
    witnesses = [namespace, *([managed_object] if managed_object else [])]
    tenant = next(filter(None, (label(obj, names.TENANT_LABEL) for obj in witnesses)), None)
    if tenant is None or can_have(tenant, name):
        return tenant
    marks = [(label(obj, names.TENANT_LABEL), label(obj, names.LISTED_LABEL)) for obj in witnesses]
    return tenant if (tenant, name) in marks and can_list(name) else None


def can_list(namespace: str) -> bool:
    """Whether a Tenant may have this name in `spec.namespaces`."""
    return names.SEPARATOR not in namespace and not names.is_system(namespace)


def is_listed(tenant: str, namespace: str) -> bool:
    """Whether a namespace of the tenant came by `spec.namespaces`: it is neither the home nor a Subnamespace's."""
    return namespace != tenant and names.SEPARATOR not in namespace


def origin_of(tenant: str, namespace: Manifest) -> Origin:
    """If a listed namespace has lost the mark, it counts as adopted, which is the more careful guess."""
    found = annotation(namespace, names.ORIGIN_ANNOTATION)
    if found is None:
        return "adopted" if is_listed(tenant, namespace["metadata"]["name"]) else "created"
    return "created" if found == "created" else "inherited" if found == "inherited" else "adopted"


def is_copy(namespace: Manifest) -> bool:
    """Whether a tool has copied one of a tenant's namespaces to a name that the tenant cannot have."""
    is_ours = label(namespace, names.MANAGED_LABEL) and label(namespace, names.TENANT_LABEL)
    return bool(is_ours) and tenant_of(namespace) is None and not names.is_system(namespace["metadata"]["name"])


def has_lost_its_marks(namespace: Manifest) -> bool:
    """Whether someone has replaced its annotations, so that it no longer says if it was adopted."""
    return not any(annotation(namespace, key) for key in (names.ORIGIN_ANNOTATION, names.OWNERS_ANNOTATION))


def is_audited(namespace: Manifest) -> bool:
    return label(namespace, names.ENFORCEMENT_LABEL) == "audit"


def is_being_released(namespace: Manifest) -> bool:
    """`tenant release` has begun. From then on nothing else writes there."""
    return bool(label(namespace, names.RELEASING_LABEL) == namespace["metadata"]["name"])


def can_have(tenant: str, namespace: str) -> bool:
    """Whether this is the tenant's home namespace, or one that a Subnamespace of the tenant would make."""
    named = namespace == tenant or namespace.startswith(subnamespace_prefix(tenant))
    return named and names.SEPARATOR not in tenant and not names.is_system(namespace)


def subnamespace_prefix(tenant: str) -> str:
    return names.namespace_name(tenant, "")


def namespace_for(subnamespace: Manifest) -> str:
    """The namespace that a Subnamespace asks for."""
    return names.namespace_name(subnamespace["metadata"]["namespace"], subnamespace["metadata"]["name"])


def guard_settings(tenant: str, held: Iterable[str] = ()) -> dict[str, str]:
    """The tenant's namespaces, as the annotation that the guards read. A name that is only asked for is not `held`."""
    listed = sorted(name for name in held if not can_have(tenant, name))
    return {names.NAMESPACES_ANNOTATION: ",".join([tenant, f"{subnamespace_prefix(tenant)}*", *listed])}


def why_reserved(namespace: str, platform: Platform) -> str | None:
    """Why no tenant may ever have this namespace, if so."""
    if names.is_system(namespace):
        return f'"{namespace}" is a system namespace, and is never given to a tenant; choose another name'
    if namespace in platform.calling_namespaces:
        return f'"{namespace}" is a trusted namespace, whose pods reach every tenant; choose another name'
    return None


def why_not_made(namespace: str, tenant: Tenant, *, exists: bool) -> str | None:
    """Why a new namespace cannot have this name. One that the tenant had before is made again."""
    had = (*tenant.status.namespaces, *tenant.metadata.annotations.get(names.RESTORED_ANNOTATION, "").split(","))
    if namespace not in names.DNS_ENDINGS or exists or namespace in had:
        return None
    return f'in every pod, a Service NAME in "{namespace}" would answer for NAME.{namespace}; choose another name'


def takeover_notes(namespace: Manifest) -> list[str]:
    """What adopting a namespace does to the tools that manage it now."""
    name = namespace["metadata"]["name"]
    notes = []
    for owner in namespace["metadata"].get("ownerReferences", ()):
        if owner["apiVersion"].startswith("capsule.clastix.io/"):
            notes.append(
                f"adopting {name} takes it out of Capsule's tenant {owner['name']}, and so ends Capsule's enforcement "
                "there, in audit mode too. The bindings, quotas and policies that Capsule made go when that tenant does"
            )
        else:
            notes.append(
                f'once adopted, namespace "{name}" no longer belongs to {owner["kind"]} {owner["name"]}, whose '
                "deletion would have destroyed it; stop the tool that manages that, or it may claim it again"
            )
    if parent := annotation(namespace, HNC_PARENT):
        notes.append(
            f'once adopted, "{name}" is no subnamespace of {parent}, so deleting its anchor does not destroy it'
        )
    return notes


def cluster_object(kind: Kind, name: str, **content: object) -> Manifest:
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": {"name": name}, **content}


def managed_object(kind: Kind, tenant: str, namespace: str, name: str, **content: object) -> Manifest:
    labels = {names.TENANT_LABEL: tenant, names.MANAGED_LABEL: "true"}
    if is_listed(tenant, namespace):
        labels[names.LISTED_LABEL] = namespace
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **content}


def is_kept_binding(obj: Manifest) -> bool:
    return bool(obj["kind"] == "ConfigMap" and obj["metadata"]["name"].startswith(names.KEPT_BINDING_PREFIX))
