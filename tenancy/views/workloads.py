"""What the status of a Deployment, StatefulSet or Job means, in plain words. Pure."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from platformkit.client.denials import POLICY_DENIED
from platformkit.model import Manifest
from platformkit.model.status import condition_of
from tenancy.api import names
from tenancy.views.pods import worst_problem

# The pod's name is new at each try. Left in, it would change the status without end.
_POD = re.compile(r'^(?:[^"]*: )?(?:pods?|persistentvolumeclaims?) "[^"]*" is (?:forbidden|invalid): ', re.IGNORECASE)
_POLICY = re.compile(rf"^.*?{POLICY_DENIED}")
_QUOTA = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")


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
    if refused and available == total < wanted:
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
    ended = status.get("failed") or status.get("uncountedTerminatedPods") or succeeded >= wanted
    if refused and not active and not ended:
        return refused
    return _waiting("JobRunning", f"{succeeded} of {wanted} pods have succeeded, and {active} are active", pods)


JUDGES: dict[str, Callable[[Manifest, Iterable[Manifest], Obstacle | None], Obstacle | None]] = {
    "Deployment": _deployment,
    "StatefulSet": _stateful_set,
    "Job": _job,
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
    message = message[:4096]  # it can quote all that the tenant wrote
    if not (quota := _QUOTA.search(message)):
        return Obstacle("Refused", f"the cluster refused {subject}: {_POLICY.sub('', _POD.sub('', message))}")
    asked, used, limit = (dict(pair.partition("=")[::2] for pair in part.split(",")) for part in quota.groups()[1:])
    tier = quota[1].removeprefix(names.gpu_class("")) if quota[1].startswith(names.gpu_class("")) else None
    shortfalls = "; ".join(
        f"{f'{tier} GPUs' if tier else key.removeprefix('requests.').removeprefix('count/')}: "
        f"needs {amount} more, with {used.get(key)} of {limit.get(key)} in use"
        for key, amount in asked.items()
    )
    advice = "ask for less, or for a larger budget"
    return Obstacle("OverBudget", f"the namespace's budget has no room for {subject} ({shortfalls}); {advice}")
