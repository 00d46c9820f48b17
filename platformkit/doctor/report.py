"""What the doctor found."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import field_serializer
from pydantic.dataclasses import dataclass

from platformkit.model import Manifest
from platformkit.model.results import RESULT, Result, exit_code_of

Severity = Literal["fault", "warning", "skipped"]
SEVERITIES: tuple[Severity, ...] = ("fault", "warning", "skipped")


@dataclass(frozen=True, config=RESULT)
class Finding:
    """One thing that is wrong, or that could not be looked at."""

    severity: Severity
    code: str
    subject: str
    cause: str
    next_step: str


def graded(value: float, *, warning: float, fault: float) -> Severity | None:
    return "fault" if value >= fault else "warning" if value >= warning else None


class Report(Result):
    """Each check's findings, worst first, and the figures that were read on the way."""

    checks: dict[str, list[Finding]] = {}
    measurements: dict[str, int | float | str] = {}

    @property
    def findings(self) -> list[Finding]:
        return [finding for findings in self.checks.values() for finding in findings]

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "fault"]

    @property
    def conclusive(self) -> bool:
        """False if a check broke down, or if the caller may run none."""
        refused = [any(finding.code == "forbidden" for finding in findings) for findings in self.checks.values()]
        return not all(refused) and not any(finding.code == "check-failed" for finding in self.findings)

    def status(self, check: str) -> str:
        return next((finding.severity for finding in self.checks[check]), "ok")

    @property
    def exit_code(self) -> int:
        return exit_code_of([*(finding.severity for finding in self.findings), "" if self.conclusive else "unknown"])

    @field_serializer("checks")
    def _as_a_list(self, checks: dict[str, list[Finding]]) -> list[Manifest]:
        return [{"name": name, "status": self.status(name), "findings": found} for name, found in checks.items()]


STUCK_AFTER = timedelta(seconds=60)
"""Twice a pod's usual grace period."""


def is_stuck(obj: Manifest, since: str = "deletionTimestamp") -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(obj["metadata"][since]) >= STUCK_AFTER
