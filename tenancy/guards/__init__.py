"""The admission policies that close what RBAC, quotas and Pod Security leave open."""

from tenancy.guards.policy import Guard
from tenancy.guards.readiness import await_refusals, require_support, silent_guards
from tenancy.guards.table import GUARDS, manifests

__all__ = ["GUARDS", "Guard", "await_refusals", "manifests", "require_support", "silent_guards"]
