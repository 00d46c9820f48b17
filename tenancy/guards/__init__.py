"""The admission policies that close what RBAC, quotas and Pod Security leave open. None of these names is public."""

from tenancy.guards.policy import Guard as Guard
from tenancy.guards.table import GUARDS as GUARDS
from tenancy.guards.table import manifests as manifests
