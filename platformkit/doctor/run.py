"""The table of checks, and running it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence

import orjson

from platformkit.client import Client, Forbidden
from platformkit.doctor.checks import (
    admission,
    apiservices,
    cloud,
    conversion,
    crds,
    expiry,
    files,
    gateway,
    gpus,
    installation,
    load,
    namespaces,
)
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import SEVERITIES, Finding, Report
from platformkit.errors import InputError, PlatformkitError
from platformkit.files.documents import Document

Check = Callable[[Cluster], AsyncIterator[Finding]]

CHECKS: dict[str, Check] = {
    "crds": crds.check,
    "manifests": files.check,
    "conversion": conversion.check,
    "admission": admission.check,
    "apiservices": apiservices.check,
    "namespaces": namespaces.check,
    "install": installation.check,
    "expiry": expiry.check,
    "cloud": cloud.check,
    "gateway": gateway.check,
    "gpus": gpus.check,
    "counts": load.check_counts,
    "load": load.check,
}


async def diagnose(
    client: Client, *, documents: Sequence[Document] = (), checks: Sequence[str] = (), window: float = 3
) -> Report:
    """Run every check, or those named, and change nothing: the only writes are dry runs.

    `documents` are checked against what the cluster serves. Load is measured over at least `window` seconds.
    """
    if unknown := [name for name in checks if name not in CHECKS]:
        raise InputError(f"there is no check {unknown[0]!r}; choose from {', '.join(CHECKS)}")
    if "manifests" in checks and not documents:
        raise InputError("the manifests check needs a file; name one with -f")
    names = [name for name in CHECKS if (bool(documents) if name == "manifests" else not checks or name in checks)]
    cluster = Cluster(client, documents, window)
    # If this fails there is no cluster to check, and one error says more than every check skipped.
    cluster.measurements["kubernetesVersion"] = orjson.loads(await client.request("GET", "/version"))["gitVersion"]
    if {"admission", "load"} & set(names):
        await cluster.open_window()
    first = [name for name in names if name != "load"]
    results = dict(zip(first, await asyncio.gather(*(_run(name, cluster) for name in first)), strict=True))
    if "load" in names:  # Last, so that even on an idle cluster there are requests to measure.
        results["load"] = await _run("load", cluster)
    return Report(checks=results, measurements=cluster.measurements)


async def _run(name: str, cluster: Cluster) -> list[Finding]:
    findings = []
    try:
        async for finding in CHECKS[name](cluster):
            findings.append(finding)
    except Forbidden as error:
        findings.append(Finding("skipped", "forbidden", name, str(error), "run it as a user who has that right"))
    except PlatformkitError as error:
        findings.append(
            Finding("skipped", "check-failed", name, str(error), "fix the other findings, and run it again")
        )
    return sorted(dict.fromkeys(findings), key=lambda finding: SEVERITIES.index(finding.severity))
