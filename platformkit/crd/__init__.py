"""CRDs from classes: define, register, compare and migrate."""

from platformkit.crd.comparison import Difference, diff
from platformkit.crd.manifests import definition, tenant_roles
from platformkit.crd.markers import Column, Immutable, ListType, Rule, Scale
from platformkit.crd.migration import Migration, migrate
from platformkit.crd.registration import register
from platformkit.crd.resource import CustomResource, DefinitionError

__all__ = [
    "Column",
    "CustomResource",
    "DefinitionError",
    "Difference",
    "Immutable",
    "ListType",
    "Migration",
    "Rule",
    "Scale",
    "definition",
    "diff",
    "migrate",
    "register",
    "tenant_roles",
]
