"""Why a workload has no ready pod, in plain words: for `tenant show`, and for the status of a kind that runs pods."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from platformkit.client import Client, Forbidden
from platformkit.client.refusals import parse_refusal
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, EVENTS, PODS
from platformkit.model.metadata import key_of
from platformkit.model.status import condition_of
from tenancy.api.budget import GPUS, SPARE_GPUS
from tenancy.api.gpus import claimed_tier, counted_by
from tenancy.planning.workloads import KINDS
from tenancy.views.pods import waits_for_a_claim, worst_problem

_TOLD_BY_EVENTS = {kind.kind: kind for kind in KINDS if kind not in (DEPLOYMENTS, CRON_JOBS, PODS)}
_LONGEST = 600
_MOST = 20
_FEW = 20


class Obstacle(NamedTuple):
    """Why a workload is not ready."""

    reason: str
    message: str
    stalled: bool = True
    """False if time alone will remove it."""


def _deployment(deployment: Manifest, pods: Iterable[Manifest], _: Obstacle | None) -> Obstacle | None:
    status = deployment.get("status", {})
    wanted = deployment["spec"]["replicas"]
    if early := _not_observed(deployment):
        return early
    total, updated, available = (status.get(key, 0) for key in ("replicas", "updatedReplicas", "availableReplicas"))
    if wanted == total == updated == available:
        return None
    if (failure := condition_of(deployment, "ReplicaFailure")).get("status") == "True":
        return refusal("its pods", failure.get("message", ""))
    progress = f"{available} of {wanted} replicas are available"
    if total > updated:
        progress = f"{updated} of {wanted} replicas are updated, and {total - updated} old ones remain"
    if deployment["spec"].get("paused") and not total == updated == wanted:
        return Obstacle("RolloutPaused", f"{progress}, and the rollout is paused; `kubectl rollout resume` goes on")
    stuck = condition_of(deployment, "Progressing").get("reason") == "ProgressDeadlineExceeded"
    if problem := worst_problem(pods):  # until the deadline it may pass, as when a node is added
        return Obstacle(problem[0], f"{progress}: {problem[1]}", stalled=stuck)
    if stuck:
        return Obstacle("RolloutStuck", f"{progress}, and the rollout has stopped; `kubectl describe pods` says why")
    return Obstacle("RollingOut", progress, stalled=False)


def _stateful_set(stateful_set: Manifest, pods: Iterable[Manifest], refused: Obstacle | None) -> Obstacle | None:
    """It has no deadline, so a pod's problem never counts as stalled."""
    status = stateful_set.get("status", {})
    wanted = stateful_set["spec"]["replicas"]
    if early := _not_observed(stateful_set):
        return early
    total, updated, available = (status.get(key, 0) for key in ("replicas", "updatedReplicas", "availableReplicas"))
    strategy = stateful_set["spec"].get("updateStrategy", {})
    held_back = wanted if strategy.get("type") == "OnDelete" else strategy.get("rollingUpdate", {}).get("partition", 0)
    if wanted == total == available and updated >= wanted - held_back:
        return None
    # An Event outlives its cause, so it counts only while nothing else explains a missing pod.
    if (
        refused
        and total < wanted
        and (available == total or stateful_set["spec"].get("podManagementPolicy") == "Parallel")
    ):
        return refused
    progress = f"{available} of {wanted} replicas are available"
    if available >= wanted:
        progress = f"{updated} of {wanted} replicas are updated"
    return _waiting("RollingOut", progress, pods)


def _job(job: Manifest, pods: Iterable[Manifest], refused: Obstacle | None) -> Obstacle | None:
    status = job.get("status", {})
    if condition_of(job, "Complete").get("status") == "True":
        return None
    if (failed := condition_of(job, "Failed")).get("status") == "True":
        return Obstacle("JobFailed", f"{failed.get('message') or 'the Job failed'}; `kubectl logs` shows its output")
    if job["spec"].get("suspend"):
        return Obstacle("JobSuspended", "the Job is suspended")
    active, succeeded = status.get("active", 0), status.get("succeeded", 0)
    wanted = job["spec"].get("completions", 1)
    if refused and not (active or status.get("uncountedTerminatedPods") or succeeded >= wanted):
        # After a pod has failed, the Job may only be waiting to retry, and the refusal may be an old one.
        return refused._replace(stalled=not status.get("failed"))
    return _waiting("JobRunning", f"{succeeded} of {wanted} pods have succeeded, and {active} are active", pods)


def _other(workload: Manifest, pods: Iterable[Manifest], refused: Obstacle | None) -> Obstacle | None:
    """A DaemonSet, or a ReplicaSet or ReplicationController that stands alone."""
    status = workload.get("status", {})
    if workload["kind"] == DAEMON_SETS.kind:
        keys = ("desiredNumberScheduled", "currentNumberScheduled", "numberAvailable")
        wanted, total, available = (status.get(key, 0) for key in keys)
    else:
        wanted, total, available = (
            workload["spec"]["replicas"],
            status.get("replicas", 0),
            status.get("availableReplicas", 0),
        )
    if refused and total < wanted:
        return refused
    return _waiting("RollingOut", f"{available} of {wanted} pods are available", pods) if available < wanted else None


JUDGES: dict[str, Callable[[Manifest, Iterable[Manifest], Obstacle | None], Obstacle | None]] = {
    "Deployment": _deployment,
    "StatefulSet": _stateful_set,
    "Job": _job,
    **dict.fromkeys(("DaemonSet", "ReplicaSet", "ReplicationController"), _other),
}
"""By kind. Each gets the workload, its pods' summaries, and the last refusal of a pod that an Event told of."""


def _not_observed(workload: Manifest) -> Obstacle | None:
    status = workload.get("status", {})
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return Obstacle("RollingOut", f"waiting for the {workload['kind']} to take up the change", stalled=False)
    return None


def _waiting(reason: str, progress: str, pods: Iterable[Manifest]) -> Obstacle:
    if problem := worst_problem(pods):
        return Obstacle(problem[0], f"{progress}: {problem[1]}", stalled=False)
    return Obstacle(reason, progress, stalled=False)


def refusal(subject: str, message: str) -> Obstacle:
    """The API server's refusal of `subject`, without the parts that mean nothing to a tenant."""
    found = parse_refusal(message[:4096])
    if not found.exceeded:
        return Obstacle("Refused", f"the cluster refused {subject}: {found.detail}")
    counted = counted_by(found.by)

    def named(key: str) -> str:
        if counted.startswith(SPARE_GPUS):
            return f"spare {counted.removeprefix(SPARE_GPUS)} GPUs"
        tier = claimed_tier(key) or counted.removeprefix(GPUS)
        return f"{tier} GPUs" if tier else key.removeprefix("requests.").removeprefix("count/")

    shortfalls = "; ".join(
        f"{named(key)}: needs {requested} more, with {used} of {limit} in use"
        for key, requested, used, limit in found.exceeded
    )
    advice = f"ask for less, or for a larger {'allow.spareGpus' if counted.startswith(SPARE_GPUS) else 'budget'}"
    return Obstacle("OverBudget", f"the namespace's budget has no room for {subject} ({shortfalls}); {advice}")


async def refused_pods(client: Client, namespaces: Collection[str], *, claims: bool = False) -> dict[str, list[str]]:
    """By namespace, the workloads whose pods are being refused now, and why; as far as the caller may read.

    With `claims`, also the pods whose resource claims are.
    """
    found: dict[str, list[str]] = {name: [] for name in namespaces}

    def if_refused(workload: Manifest, refused: Obstacle | None = None) -> Manifest | None:
        obstacle = JUDGES[workload["kind"]](workload, (), refused)
        if not (obstacle and obstacle.reason in ("Refused", "OverBudget")):
            return None
        kind, namespace, name = key_of(workload)
        return {"namespace": namespace, "line": f"{kind} {name}: {obstacle.message}"[:_LONGEST]}

    async def read(scope: str | None) -> None:
        failures = await client.list(DEPLOYMENTS, namespace=scope, transform=if_refused)
        # The other kinds say it only in Events, which outlast the trouble.
        events = await client.list(EVENTS, namespace=scope, fields={"reason": "FailedCreate"}, transform=_from_event)
        latest = {one["key"]: one for one in sorted(events, key=lambda event: event["time"])}
        for (kind, namespace, name), event in latest.items():
            if namespace in found and sum(one["namespace"] == namespace for one in failures) < _MOST:
                live = await client.find(_TOLD_BY_EVENTS[kind], name, namespace=namespace)
                owners = [owner["kind"] for owner in live["metadata"].get("ownerReferences", ())] if live else []
                if live and live["metadata"]["uid"] == event["uid"] and DEPLOYMENTS.kind not in owners:
                    failures += filter(None, [if_refused(live, event["refusal"])])
        failures += await _refused_claims(client, scope) if claims else ()
        for failure in failures:
            found.get(failure["namespace"], []).append(failure["line"])

    async def read_if_allowed(scope: str | None) -> None:
        with contextlib.suppress(Forbidden):
            await read(scope)

    is_wide = len(namespaces) > _FEW and await client.may("list", EVENTS)
    scopes: Sequence[str | None] = [None] if is_wide else list(namespaces)
    await each(read_if_allowed, scopes, width=8)
    return {name: lines[:_MOST] for name, lines in found.items()}


async def _refused_claims(client: Client, scope: str | None) -> list[Manifest]:
    def if_waiting(pod: Manifest) -> Manifest | None:
        return {"uid": pod["metadata"]["uid"], "key": key_of(pod)} if waits_for_a_claim(pod) else None

    def cause(event: Manifest) -> Manifest:
        return {event["involvedObject"].get("uid"): refusal("its claim", event.get("message", "")).message}

    if not (waiting := await client.list(PODS, namespace=scope, fields={"spec.nodeName": ""}, transform=if_waiting)):
        return []
    events = await client.list(
        EVENTS, namespace=scope, fields={"reason": "FailedResourceClaimCreation"}, transform=cause
    )
    causes = {uid: message for event in events for uid, message in event.items()}
    return [
        {"namespace": pod["key"][1], "line": f"Pod {pod['key'][2]}: {causes[pod['uid']]}"[:_LONGEST]}
        for pod in waiting
        if pod["uid"] in causes
    ]


def _from_event(event: Manifest) -> Manifest | None:
    about = event["involvedObject"]
    if about.get("kind") not in _TOLD_BY_EVENTS or not re.fullmatch(
        r"[a-z0-9][-.a-z0-9]{0,252}", about.get("name", "")
    ):
        return None
    return {
        "key": (about["kind"], event["metadata"]["namespace"], about["name"]),
        "uid": about.get("uid"),
        "time": event.get("lastTimestamp") or event["metadata"]["creationTimestamp"],
        "refusal": refusal("its pods", event.get("message", "")[: 2 * _LONGEST]),
    }
