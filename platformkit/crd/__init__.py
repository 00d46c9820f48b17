"""CRDs from classes: define, register, compare and migrate."""

from platformkit.crd.manifests import TENANT_COUNT, definition, tenant_roles
from platformkit.crd.markers import Column, Immutable, ListType, Rule, Scale
from platformkit.crd.registration import register
from platformkit.crd.resource import CustomResource, DefinitionError

__all__ = [
    "TENANT_COUNT",
    "Column",
    "CustomResource",
    "DefinitionError",
    "Immutable",
    "ListType",
    "Rule",
    "Scale",
    "definition",
    "register",
    "tenant_roles",
]
