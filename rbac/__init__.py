"""RBAC."""
