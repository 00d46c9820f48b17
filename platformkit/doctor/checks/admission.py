"""Admission webhooks that fail, are slow, or could lock the cluster."""

from collections.abc import AsyncIterator, Iterator

from platformkit.doctor import backends, metrics, probes
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.metrics import Metrics
from platformkit.doctor.report import Finding, graded
from platformkit.doctor.webhooks import Webhook, registered
from platformkit.errors import PlatformkitError, some
from platformkit.model.kinds import CONFIG_MAPS, DEPLOYMENTS, LEASES, NAMESPACES, NODES, PODS, SECRETS

_SYSTEM_KINDS = [LEASES, PODS, CONFIG_MAPS, SECRETS, DEPLOYMENTS]


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    webhooks = await registered(cluster)
    reachable = []
    if not webhooks:
        return
    for webhook in webhooks:
        config = webhook.spec["clientConfig"]
        findings = [
            *backends.check_ca(str(webhook), config),
            *await backends.check_service(cluster, str(webhook), config),
        ]
        if not any(finding.code == "webhook-unreachable" for finding in findings):
            reachable.append(webhook)
        for finding in findings:
            yield finding
    labels = {each["metadata"]["name"]: each["metadata"].get("labels", {}) for each in await cluster.all(NAMESPACES)}
    for webhook in webhooks:
        for finding in _too_broad(webhook, labels):
            yield finding
    errors = await probes.call_all(cluster, reachable)
    try:
        window = await cluster.window()
    except PlatformkitError:
        for webhook in reachable:
            if webhook.fails_closed and (error := errors.get(webhook.spec["name"])):
                yield _failing(webhook, error)
        raise
    uncalled = []
    # An error gives only a name, which two webhooks can share. Where the metrics saw the failure, they say which.
    counted = {webhook.spec["name"] for webhook in reachable if _failures(webhook, window.recent)}
    for webhook in reachable:
        error = errors.get(webhook.spec["name"])
        if error and webhook.fails_closed and webhook.spec["name"] not in counted:
            findings = [_failing(webhook, error)]  # the metrics may be those of another API server than the probe's
        elif window.recent.total(f"{metrics.WEBHOOKS}_count", **webhook.series):
            findings = list(_calls(webhook, window.recent, error))
        else:
            uncalled.append(webhook.spec["name"])
            findings = list(_history(webhook, window.latest))
        for finding in findings:
            yield finding
    if uncalled:
        cause = f"no dry run and no other request reached {some(uncalled)}"
        step = "write an object that it matches while this runs; a longer window gives more time"
        yield Finding("skipped", "webhook-not-called", "admission", cause, step)


def _too_broad(webhook: Webhook, namespaces: dict[str, dict[str, str]]) -> Iterator[Finding]:
    if not webhook.fails_closed or webhook.spec.get("matchConditions") or not webhook.selects("objectSelector", {}):
        return
    home = webhook.spec["clientConfig"].get("service", {}).get("namespace")
    blocked = ["nodes"] if webhook.operations(NODES) else []
    for namespace, kinds in (("kube-system", _SYSTEM_KINDS), (home, [PODS])):
        if namespace in namespaces and webhook.selects("namespaceSelector", namespaces[namespace]):
            blocked += [f"{kind.plural} in {namespace}" for kind in kinds if webhook.operations(kind)]
    if blocked:
        yield Finding(
            "warning",
            "webhook-too-broad",
            str(webhook),
            f"it fails closed over {', '.join(dict.fromkeys(blocked))}: while it is down, the cluster cannot heal",
            "narrow its rules, and leave out kube-system and its own namespace with a namespaceSelector",
        )


def _failures(webhook: Webhook, counted: Metrics) -> float:
    closed = counted.total(metrics.WEBHOOK_REJECTIONS, error_type="calling_webhook_error", **webhook.series)
    return closed + counted.total(metrics.WEBHOOK_FAIL_OPEN, **webhook.series)


def _failing(webhook: Webhook, error: str) -> Finding:
    effect = "are refused" if webhook.fails_closed else "go through unchecked"
    cause = f"calls to it fail, so the writes that it matches {effect}: {error}"
    return Finding("fault", "webhook-unreachable", str(webhook), cause, backends.advice(error))


def _calls(webhook: Webhook, recent: Metrics, error: str | None) -> Iterator[Finding]:
    seconds = recent.mean(metrics.WEBHOOKS, **webhook.series) or 0
    limit = webhook.spec["timeoutSeconds"]
    if failed := _failures(webhook, recent):
        counted = f"{failed:.0f} failed just now" + (f", at its timeout of {limit}s" if seconds >= 0.9 * limit else "")
        yield _failing(webhook, error or counted)
    elif severity := graded(seconds, warning=0.5, fault=1):
        cause = f"a call takes {seconds:.1f}s, of the {limit}s that it may; every write that it matches waits for it"
        step = "give its server more CPU or replicas, make no calls in it, or narrow its rules"
        yield Finding(severity, "webhook-slow", str(webhook), cause, step)


def _history(webhook: Webhook, ever: Metrics) -> Iterator[Finding]:
    """The counters run from the API server's start, so what they show may be over."""
    calls = ever.total(f"{metrics.WEBHOOKS}_count", **webhook.series)
    seconds = ever.mean(metrics.WEBHOOKS, **webhook.series) or 0
    step = "write an object that it matches, to see whether that is still so"
    if (failed := _failures(webhook, ever)) > calls / 10:
        cause = f"{failed:.0f} of {calls:.0f} calls have failed since the API server started"
        yield Finding("warning", "webhook-unreachable", str(webhook), cause, step)
    elif seconds >= 0.5:
        cause = f"calls have taken {seconds:.1f}s on average since the API server started"
        yield Finding("warning", "webhook-slow", str(webhook), cause, step)
