"""The one answer to "whose namespace is this?"."""

from platformkit.model import Manifest
from platformkit.model.metadata import label
from tenancy.api import names


def tenant_of(namespace: Manifest) -> str | None:
    """The tenant that a Namespace is labelled for, if that tenant can have it. A label alone claims nothing."""
    tenant = label(namespace, names.TENANT_LABEL)
    return tenant if tenant and can_have(tenant, namespace["metadata"]["name"]) else None


def can_have(tenant: str, namespace: str) -> bool:
    """Whether this is the tenant's home namespace, or one that a Subnamespace of the tenant would make."""
    named = namespace == tenant or namespace.startswith(names.namespace_name(tenant, ""))
    return named and names.SEPARATOR not in tenant and not names.is_system(namespace)
