"""The admission policies that close what RBAC, quotas and Pod Security leave open."""
