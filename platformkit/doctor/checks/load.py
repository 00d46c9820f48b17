"""How the API server is doing, and whether webhooks, etcd or queues take the time."""

import contextlib
from collections.abc import AsyncIterator, Iterator

from platformkit.client import ApiError
from platformkit.doctor import metrics
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.metrics import Metrics
from platformkit.doctor.report import Finding, graded
from platformkit.doctor.webhooks import registered
from platformkit.errors import some
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, NAMESPACES

MANY_WEBHOOKS = 50
MANY_BINDINGS = 1000
_WRITES = ("POST", "PUT", "PATCH", "APPLY", "DELETE")
_SINGLE = ("GET", *_WRITES)
# A list is as slow as it is long, which says nothing of etcd's health.
_ETCD_SINGLE = ("get", "create", "update", "delete")
_LOGS_AND_PROXIES = ("log", "exec", "attach", "portforward", "proxy")


async def check_counts(cluster: Cluster) -> AsyncIterator[Finding]:
    webhooks = cluster.measurements["admissionWebhooks"] = len(await registered(cluster))
    if webhooks > MANY_WEBHOOKS:
        cause = f"there are {webhooks}; a write waits for each mutating one that it matches, in turn"
        step = "remove those of uninstalled tools, and move simple checks to ValidatingAdmissionPolicy"
        yield Finding("warning", "many-webhooks", "admission webhooks", cause, step)
    bindings = cluster.measurements["clusterRoleBindings"] = len(await cluster.all(CLUSTER_ROLE_BINDINGS))
    if bindings > MANY_BINDINGS:
        cause = f"there are {bindings}, and the authorizer walks them on every request"
        step = "bind groups in place of users, and use RoleBindings for rights in one namespace"
        yield Finding("warning", "many-bindings", "ClusterRoleBindings", cause, step)


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    with contextlib.suppress(ApiError):  # On an idle cluster nothing else would reach etcd.
        await cluster.client.get(NAMESPACES, "default")
    window = await cluster.window()
    recent = _without_streams(window.recent)
    figures = {
        "windowSeconds": window.seconds,
        "requestsPerSecond": recent.total(f"{metrics.REQUESTS}_count") / window.seconds,
        "requestsInFlight": window.latest.total(metrics.IN_FLIGHT),
        "readP99Seconds": recent.p99(metrics.REQUESTS, verb="GET"),
        "listP99Seconds": recent.p99(metrics.REQUESTS, verb="LIST"),
        "writeP99Seconds": recent.p99(metrics.REQUESTS, verb=_WRITES),
        "etcdMeanSeconds": recent.mean(metrics.ETCD, operation=_ETCD_SINGLE),
        "webhookMeanSeconds": recent.mean(metrics.WEBHOOKS),
        "cpuCores": recent.total(metrics.CPU) / window.seconds,
        "heapMiB": window.latest.total(metrics.HEAP) / 2**20,
    }
    cluster.measurements |= {name: round(value, 4) for name, value in figures.items() if value is not None}
    for finding in _findings(recent):
        yield finding


def _without_streams(counted: Metrics) -> Metrics:
    """A request for a log lasts as long as its reader likes."""
    streams = {("subresource", name) for name in _LOGS_AND_PROXIES}
    return Metrics(
        {
            name: {labels: value for labels, value in values.items() if not labels & streams}
            for name, values in counted.series.items()
        }
    )


def _findings(recent: Metrics) -> Iterator[Finding]:
    etcd = recent.mean(metrics.ETCD, operation=_ETCD_SINGLE) or 0
    if severity := graded(etcd, warning=0.1, fault=0.5):
        cause = f"reading or writing one object takes it {etcd:.2f}s on average, where milliseconds are usual"
        yield Finding(severity, "etcd-slow", "etcd", cause, "check its disk's latency, its CPU and its database's size")
    # One second at the 99th percentile is Kubernetes' own objective for a request on one object.
    if (p99 := recent.p99(metrics.REQUESTS, verb=_SINGLE) or 0) > 1:
        where, step = _culprit(recent)
        yield Finding("warning", "requests-slow", "API server", f"requests take up to {p99:g}s; {where}", step)
    if throttled := recent.by(metrics.THROTTLED, "flow_schema"):
        cause = (
            f"it turned {sum(throttled.values()):.0f} requests away with 429, in the flows {some(sorted(throttled))}"
        )
        step = "slow down the client that floods that FlowSchema, or give its priority level more shares"
        yield Finding("warning", "requests-throttled", "API server", cause, step)


def _culprit(recent: Metrics) -> tuple[str, str]:
    webhooks = recent.by(f"{metrics.WEBHOOKS}_sum", "name") | recent.by(f"{metrics.CONVERSIONS}_sum", "crd_name")
    slowest = max(webhooks, key=webhooks.__getitem__, default="")
    spent = {
        "webhooks": (sum(webhooks.values()), f"start with the webhook {slowest}, which took the longest"),
        "etcd": (recent.total(f"{metrics.ETCD}_sum", operation=_ETCD_SINGLE), "check etcd's disk and CPU"),
        "queues": (recent.total(f"{metrics.QUEUED}_sum"), "find the client that floods the API server"),
    }
    shares = ", ".join(f"{name} {seconds:.1f}s" for name, (seconds, _) in spent.items())
    most = max(spent, key=lambda name: spent[name][0])
    if spent[most][0] < recent.total(f"{metrics.REQUESTS}_sum", verb=_SINGLE) / 3:
        return f"most of the time goes to the API server itself ({shares})", "check its CPU and memory"
    return f"most of the time goes to {most} ({shares})", spent[most][1]
