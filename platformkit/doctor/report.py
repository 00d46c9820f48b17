"""What the doctor found."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from platformkit.model import Manifest

Severity = Literal["fault", "warning", "skipped"]
SEVERITIES: tuple[Severity, ...] = ("fault", "warning", "skipped")


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong, or that could not be looked at."""

    severity: Severity
    code: str
    subject: str
    cause: str
    next_step: str

    def to_dict(self) -> Manifest:
        fields = {"severity": self.severity, "code": self.code, "subject": self.subject}
        return fields | {"cause": self.cause, "nextStep": self.next_step}


def graded(value: float, *, warning: float, fault: float) -> Severity | None:
    return "fault" if value >= fault else "warning" if value >= warning else None


def some(names: list[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


@dataclass(slots=True)
class Report:
    """Each check's findings, worst first, and the figures that were read on the way."""

    checks: dict[str, list[Finding]] = field(default_factory=dict)
    measurements: dict[str, float | str] = field(default_factory=dict)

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

    def to_dict(self) -> Manifest:
        checks = [
            {"name": name, "status": self.status(name), "findings": [finding.to_dict() for finding in findings]}
            for name, findings in self.checks.items()
        ]
        return {"checks": checks, "measurements": self.measurements}


STUCK_AFTER = timedelta(seconds=60)
"""Twice a pod's usual grace period."""


def is_stuck(obj: Manifest, since: str = "deletionTimestamp") -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(obj["metadata"][since]) >= STUCK_AFTER
