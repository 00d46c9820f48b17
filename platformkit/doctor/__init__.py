"""Diagnosis of a cluster's extensions and of its API server's load. It talks only to the API server."""

from platformkit.doctor.examination import diagnose
from platformkit.doctor.report import Finding, Report

__all__ = ["Finding", "Report", "diagnose"]
