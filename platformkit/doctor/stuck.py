"""When an object that waits, such as for its deletion, counts as stuck."""

from datetime import UTC, datetime, timedelta

from platformkit.model import Manifest

STUCK_AFTER = timedelta(seconds=60)
"""Twice a pod's usual grace period."""


def is_stuck(obj: Manifest, since: str = "deletionTimestamp") -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(obj["metadata"][since]) >= STUCK_AFTER
