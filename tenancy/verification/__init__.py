"""Prove that tenants are isolated, from what the live cluster holds and answers."""

from tenancy.verification.findings import Finding, Outcome
from tenancy.verification.report import Report
from tenancy.verification.run import audit_script, verify

__all__ = ["Finding", "Outcome", "Report", "audit_script", "verify"]
