"""CRDs that are not served, that cannot be deleted, or that hold objects in an old version."""

from collections.abc import AsyncIterator, Iterator

from platformkit.crd.comparison import stored_version
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding, is_stuck
from platformkit.model import Manifest
from platformkit.model.kinds import CRDS
from platformkit.model.status import condition_of


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    for crd in await cluster.all(CRDS):
        for finding in findings(crd):
            yield finding


def findings(crd: Manifest) -> Iterator[Finding]:
    name = crd["metadata"]["name"]
    spec = crd["spec"]
    subject = f"CRD {name}"
    names = condition_of(crd, "NamesAccepted")
    established = condition_of(crd, "Established")
    if crd["metadata"].get("deletionTimestamp"):
        yield Finding(
            "fault" if is_stuck(crd) else "warning",
            "crd-terminating",
            subject,
            "it is being deleted and takes no new objects; it waits for those that it has",
            f"run `kubectl get {name} -A -o yaml`, and start the controller that owns their finalizers",
        )
    elif names.get("status") == "False":
        cause = f"its names were not accepted: {names.get('message')}"
        yield Finding("fault", "crd-not-established", subject, cause, "rename it, or delete the CRD that has the name")
    elif established.get("status") != "True":
        yield Finding(
            "fault" if is_stuck(crd, "creationTimestamp") else "warning",
            "crd-not-established",
            subject,
            f"it is not established: {established.get('message') or 'the API server has not looked at it yet'}",
            "wait a few seconds; if it stays so, read the API server's log",
        )
    elif not any(version["served"] for version in spec["versions"]):
        cause = 'no version is served, so kubectl says "no matches for kind"'
        yield Finding("fault", "crd-not-served", subject, cause, "set served: true on a version")
    stored = stored_version(spec)["name"]
    if old := [version for version in crd.get("status", {}).get("storedVersions") or () if version != stored]:
        cause = (
            f"it stores {stored}, but objects may be left in {', '.join(old)}, which cannot be dropped until they move"
        )
        yield Finding("warning", "crd-old-stored-version", subject, cause, f"run `platformkit crd migrate {name}`")
