"""Diagnosis of a cluster's extensions and of its API server's load. It talks only to the API server."""

from platformkit.doctor.report import Finding, Report
from platformkit.doctor.run import diagnose

__all__ = ["Finding", "Report", "diagnose"]
