"""Tenants: describe them, provision them, and prove them isolated."""

from tenancy.allow import Allow
from tenancy.budget import Budget, Slice
from tenancy.files import load
from tenancy.overview import NamespaceView, TenantView, list_tenants, show
from tenancy.platform import Platform
from tenancy.provisioning import apply, create, install, provision, resume, suspend
from tenancy.removal import delete, uninstall
from tenancy.rendering import render
from tenancy.results import Applied, TenantResult
from tenancy.selfservice import create_namespace, delete_namespace, list_namespaces
from tenancy.subnamespace import Subnamespace
from tenancy.tenant import Tenant
from tenancy.verification import Report, verify

__all__ = [
    "Allow",
    "Applied",
    "Budget",
    "NamespaceView",
    "Platform",
    "Report",
    "Slice",
    "Subnamespace",
    "Tenant",
    "TenantResult",
    "TenantView",
    "apply",
    "create",
    "create_namespace",
    "delete",
    "delete_namespace",
    "install",
    "list_namespaces",
    "list_tenants",
    "load",
    "provision",
    "render",
    "resume",
    "show",
    "suspend",
    "uninstall",
    "verify",
]
