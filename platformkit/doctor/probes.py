"""Making the API server call an admission webhook, by a dry run of a write that the webhook matches."""

import asyncio
import contextlib
from collections.abc import Sequence

import orjson

from platformkit.client import ApiError, DeadlineExceeded
from platformkit.client.discovery import path
from platformkit.doctor.cluster import API_SERVICES, Cluster
from platformkit.doctor.webhooks import Webhook
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES

_NAME = "platformkit-doctor"
_AT_ONCE = 8
_KINDS_TRIED = 4
_POD = {
    "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    "containers": [
        {
            "name": "probe",
            "image": "probe",
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
    ],
}
_TEMPLATE = {"metadata": {"labels": {"app": _NAME}}, "spec": _POD}
_WORKLOAD = {"selector": {"matchLabels": {"app": _NAME}}, "template": _TEMPLATE}
# A validating webhook is called only for an object that is valid. Other kinds borrow the spec of a stored one.
_SAMPLES: dict[str, Manifest] = {
    "configmaps": {},
    "pods": {"spec": _POD},
    "secrets": {},
    "serviceaccounts": {},
    "namespaces": {},
    "services": {"spec": {"ports": [{"port": 80}]}},
    "persistentvolumeclaims": {
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    },
    "ingresses.networking.k8s.io": {"spec": {"rules": [{"host": f"{_NAME}.invalid"}]}},
    **{f"{plural}.apps": {"spec": _WORKLOAD} for plural in ("deployments", "statefulsets", "daemonsets")},
}


async def call_all(cluster: Cluster, webhooks: Sequence[Webhook]) -> dict[str, str]:
    """Try to have each webhook called. Returns the API server's error for those that it failed to call, by name."""
    # An aggregated server may not honour a dry run, so nothing is sent to one.
    remote = {each["spec"].get("group") for each in await cluster.all(API_SERVICES) if each["spec"].get("service")}
    kinds = [kind for kind in await cluster.without_retries.kinds("patch") if kind.group not in remote]
    kinds.sort(key=lambda kind: str(kind) not in _SAMPLES)
    live = [each["metadata"] for each in await cluster.all(NAMESPACES) if not each["metadata"].get("deletionTimestamp")]
    failures: dict[str, str] = {}
    slots = asyncio.Semaphore(_AT_ONCE)

    async def call(webhook: Webhook) -> None:
        namespaces = [each["name"] for each in live if webhook.selects("namespaceSelector", each.get("labels", {}))]
        matched = [kind for kind in kinds if webhook.operations(kind) and (namespaces or not kind.namespaced)]
        async with slots:
            for kind in matched[:_KINDS_TRIED]:
                try:
                    await _write(cluster, webhook, kind, namespaces)
                except _NothingToWrite:
                    continue
                except DeadlineExceeded:
                    pass  # The metrics say which webhook took the time.
                except ApiError as error:
                    if error.refusal.cause == "failed-webhook":
                        failures[error.refusal.by] = error.refusal.detail
                    elif error.refusal.cause != "webhook":
                        continue  # Refused before it reached a webhook.
                return

    await asyncio.gather(*map(call, webhooks))
    return failures


class _NothingToWrite(Exception):
    pass


async def _write(cluster: Cluster, webhook: Webhook, kind: Kind, namespaces: list[str]) -> None:
    creates = "CREATE" in webhook.operations(kind)
    body = _SAMPLES.get(str(kind))
    stored = None
    if not creates or body is None:
        stored = await _stored(cluster, kind, namespaces)
    labels = webhook.wanted_labels()
    if creates:
        body = body if body is not None else {"spec": stored["spec"]} if stored and "spec" in stored else {}
        home = stored["metadata"].get("namespace") if stored else namespaces[0] if kind.namespaced else None
        metadata = {"name": _NAME, "namespace": home, "labels": labels}
        sample = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **body}
        await cluster.without_retries.create(sample, dry_run=True)
    elif stored:
        name = stored["metadata"]["name"]
        home = stored["metadata"].get("namespace")
        await cluster.without_retries.patch(kind, name, {"metadata": {"labels": labels}}, namespace=home, dry_run=True)
    else:
        raise _NothingToWrite


async def _stored(cluster: Cluster, kind: Kind, namespaces: list[str]) -> Manifest | None:
    if str(kind) == "secrets":
        return None  # Nobody's Secret is read, or sent to a webhook, for the sake of a probe.
    for namespace in (None, *namespaces[:1]) if kind.namespaced else (None,):
        with contextlib.suppress(ApiError):
            page = orjson.loads(
                await cluster.without_retries.request("GET", path(kind, namespace), query={"limit": "20"})
            )
            items: list[Manifest] = page.get("items") or []
            for item in items:
                if not kind.namespaced or item["metadata"]["namespace"] in namespaces:
                    return item
    return None
