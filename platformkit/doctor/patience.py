"""When waiting has become being stuck."""

from datetime import UTC, datetime, timedelta

from platformkit.model import Manifest

PATIENCE = timedelta(seconds=60)
"""Twice a pod's usual grace period."""


def overdue(obj: Manifest, since: str = "deletionTimestamp") -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(obj["metadata"][since]) >= PATIENCE
