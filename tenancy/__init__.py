"""Tenants: describe them, provision them, and prove them isolated."""

from tenancy.api.allow import Allow
from tenancy.api.budget import Budget, Slice
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.files import load
from tenancy.operations.overview import NamespaceView, TenantView, list_tenants, show
from tenancy.operations.provisioning import apply, create, install, provision
from tenancy.operations.results import Applied, TenantResult
from tenancy.operations.selfservice import create_namespace, delete_namespace, list_namespaces
from tenancy.operations.suspension import resume, suspend
from tenancy.operations.tenant_deletion import delete
from tenancy.operations.uninstallation import uninstall
from tenancy.planning.manifests import render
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
