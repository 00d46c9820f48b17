"""What is wrong with a namespace: it stays Terminating, its name captures hosts, or its default requests are low."""

import contextlib
import re
from collections.abc import AsyncIterator

from platformkit.client import ApiError
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding, Severity, is_stuck
from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import annotation
from platformkit.model.status import condition_of
from tenancy.api import names
from tenancy.planning.settings import STANDARD

_REMAINING = re.compile(r"([a-z0-9.-]+) has \d+ resource instances")
_FAILURES = {
    "NamespaceDeletionDiscoveryFailure": "repair or delete the APIService of that group",
    "NamespaceDeletionGroupVersionParsingFailure": "repair or delete the APIService of that group",
    "NamespaceDeletionContentFailure": "repair the webhook or policy that the message names",
}
_FINALIZERS = (
    "see what the finalizer's controller would delete, and then start it; removing the finalizer by hand skips that "
    "clean-up. If it is Capsule, run `platformkit install` first, so that it deletes no adopted namespace"
)


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    for namespace in await cluster.all(NAMESPACES):
        if (name := namespace["metadata"]["name"]) in names.DNS_ENDINGS:
            cause = f"in every pod, a Service NAME in it answers for NAME.{name}"
            step = "move what is in it to a namespace of another name, and delete it"
            yield Finding("fault", "namespace-captures-hosts", f"namespace {name}", cause, step)
        if annotation(namespace, names.REQUESTS_ANNOTATION) not in (None, STANDARD):
            cause = (
                "a container that states no request still gets an earlier release's low default, and is undercharged"
            )
            step = "run `platformkit install`, which raises it or says what is in the way"
            yield Finding("warning", "low-default-requests", f"namespace {name}", cause, step)
        if since := namespace["metadata"].get("deletionTimestamp"):
            severity: Severity = "fault" if is_stuck(namespace) else "warning"
            holds = [hold async for hold in _holds(cluster, namespace)]
            if severity == "fault" and not holds:
                holds = [("nothing is recorded as holding it", "check that kube-controller-manager runs")]
            subject = f"namespace {namespace['metadata']['name']}"
            for cause, step in holds:
                yield Finding(severity, "namespace-stuck", subject, f"Terminating since {since}: {cause}", step)


async def _holds(cluster: Cluster, namespace: Manifest) -> AsyncIterator[tuple[str, str]]:
    for name, step in _FAILURES.items():
        if (failure := condition_of(namespace, name)).get("status") == "True":
            yield failure["message"], step
    if (content := condition_of(namespace, "NamespaceContentRemaining")).get("status") == "True":
        left = []
        for resource in _REMAINING.findall(content["message"]):
            with contextlib.suppress(ApiError):  # The condition still names the kinds.
                left += await _objects(cluster, resource.rstrip("."), namespace["metadata"]["name"])
        held = condition_of(namespace, "NamespaceFinalizersRemaining").get("status") == "True"
        step = _FINALIZERS if held else "a pod goes when its node confirms that it stopped: check the node"
        yield f"it waits for {some(left)}" if left else content["message"], step
    if foreign := [name for name in namespace["spec"].get("finalizers", ()) if name != "kubernetes"]:
        yield f"its spec has the finalizer {some(foreign)}", _FINALIZERS
    if own := namespace["metadata"].get("finalizers"):
        yield f"it has the finalizer {some(own)}", _FINALIZERS


async def _objects(cluster: Cluster, resource: str, namespace: str) -> list[str]:
    named = []
    for obj in await cluster.without_retries.list(resource, namespace=namespace):
        finalizers = obj["metadata"].get("finalizers")
        named.append(
            f"{obj['kind']} {obj['metadata']['name']}" + (f" (finalizer {some(finalizers)})" if finalizers else "")
        )
    return named
