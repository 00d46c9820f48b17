"""Conversion webhooks. Reading one object in each version makes the API server call them."""

import asyncio
import time
from collections.abc import AsyncIterator

import orjson

from platformkit.client import DeadlineExceeded, Forbidden, NotFound, ServerError, TooManyRequests
from platformkit.client.discovery import path
from platformkit.doctor import backends
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding, graded
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import CRDS

_DEADLINE = 15


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    hooked = [crd for crd in await cluster.all(CRDS) if crd["spec"].get("conversion", {}).get("webhook")]
    for findings in await asyncio.gather(*(_check_one(cluster, crd) for crd in hooked)):
        for finding in findings:
            yield finding


async def _check_one(cluster: Cluster, crd: Manifest) -> list[Finding]:
    subject = f"conversion webhook of {crd['metadata']['name']}"
    config = crd["spec"]["conversion"]["webhook"]["clientConfig"]
    findings = [*backends.check_ca(subject, config), *await backends.check_service(cluster, subject, config)]
    if any(finding.code == "webhook-unreachable" for finding in findings):
        return findings
    return findings + await _read(cluster, subject, crd)


async def _read(cluster: Cluster, subject: str, crd: Manifest) -> list[Finding]:
    spec = crd["spec"]
    seconds = []
    found = False
    for version in (version["name"] for version in spec["versions"] if version["served"]):
        kind = Kind(f"{spec['group']}/{version}", spec["names"]["kind"], spec["names"]["plural"])
        start = time.monotonic()
        try:
            async with asyncio.timeout(_DEADLINE):
                page = await cluster.without_retries.request("GET", path(kind, None), query={"limit": "1"})
        except Forbidden as error:
            return [Finding("skipped", "forbidden", subject, str(error), "run it as a user who has that right")]
        except NotFound:
            continue  # The check of CRDs says why.
        except (ServerError, TooManyRequests, DeadlineExceeded, TimeoutError) as error:
            cause = f"objects cannot be read as {version}: {str(error) or f'timeout after {_DEADLINE}s'}"
            return [Finding("fault", "webhook-unreachable", subject, cause, backends.advice(cause))]
        seconds.append(time.monotonic() - start)
        found = found or bool(orjson.loads(page)["items"])
    if not found:
        cause = "there is no object to convert, so it was not called"
        return [Finding("skipped", "webhook-not-called", subject, cause, "create an object, and run this again")]
    # One version needs no conversion, so the quickest read is what the network and etcd cost.
    extra = max(seconds) - min(seconds)
    if severity := graded(extra, warning=0.5, fault=1):
        cause = f"converting one object took {extra:.1f}s"
        return [Finding(severity, "webhook-slow", subject, cause, "give its server more CPU, and make no calls in it")]
    return []
