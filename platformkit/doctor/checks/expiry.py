"""Namespaces, Memberships and approvals whose time has passed, and that are still there."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from tenancy.planning.overdue import overdue
from tenancy.reconcile.observe import observe


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    for name, observed in (await observe(cluster.client)).items():
        for message in overdue(observed, datetime.now(UTC)):
            yield Finding(
                "warning", "overdue", f"tenant {name}", message, "see that `platformkit controller` is running"
            )
