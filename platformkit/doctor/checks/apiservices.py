"""Aggregated APIs that do not answer, and whether the backend, its certificate or the front proxy is why."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator

from platformkit.client import ApiError, Forbidden
from platformkit.client.discovery import api_path
from platformkit.doctor import backends
from platformkit.doctor.cluster import API_SERVICES, Cluster
from platformkit.doctor.report import Finding
from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS
from platformkit.model.status import condition_of

_DEADLINE = 10
_FRONT_PROXY = "extension-apiserver-authentication"
_TURNED_AWAY = re.compile(r": 40[13]\b|certificate required|bad certificate|unknown certificate authority")


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    remote = [each for each in await cluster.all(API_SERVICES) if each["spec"].get("service")]
    for findings in await asyncio.gather(*(_check_one(cluster, each) for each in remote)):
        for finding in findings:
            yield finding


async def _check_one(cluster: Cluster, service: Manifest) -> list[Finding]:
    name = service["metadata"]["name"]
    spec = service["spec"]
    available = condition_of(service, "Available")
    subject = f"APIService {name}"
    findings = list(backends.check_ca(subject, spec))
    if available.get("status") != "True":
        error = f"{available.get('message', 'it has not been checked yet')} ({available.get('reason', 'Unknown')})"
    # The server's own check does not verify the certificate, so Available can be true while every request fails.
    elif not (error := await _call(cluster, f"{spec['group']}/{spec['version']}")):
        return findings
    effect = "Until it is back or deleted, no namespace finishes deleting"
    if _TURNED_AWAY.search(error):
        code = "apiservice-request-header"
        step = await _front_proxy_advice(cluster)
        error = f"its server turns the API server away: {error}"
    elif "x509" in error:
        code = "apiservice-certificate"
        step = backends.advice(error)
    else:
        target = "{namespace}/{name}".format_map(spec["service"])
        code = "apiservice-backend"
        step = f"check the Service {target} and its pods; if it was uninstalled, `kubectl delete apiservice {name}`"
    return [*findings, Finding("fault", code, subject, f"{error}. {effect}", step)]


async def _call(cluster: Cluster, api_version: str) -> str:
    try:
        async with asyncio.timeout(_DEADLINE):
            await cluster.without_retries.request("GET", api_path(api_version))
    except ApiError as error:
        return f"discovery answered: {error.status}" + ("" if error.status == 401 else f" {error.message}")
    except TimeoutError:
        return f"discovery gave no answer in {_DEADLINE}s"
    return ""


async def _front_proxy_advice(cluster: Cluster) -> str:
    with contextlib.suppress(Forbidden):
        published = await cluster.client.find(CONFIG_MAPS, _FRONT_PROXY, namespace="kube-system")
        if not (published and published.get("data", {}).get("requestheader-client-ca-file")):
            return "start kube-apiserver with the --requestheader-* and --proxy-client-* flags"
    return (
        f"let its server read the ConfigMap kube-system/{_FRONT_PROXY} and bind it to system:auth-delegator; "
        "check that the API server's proxy client certificate fits the CA and the names in that ConfigMap"
    )
