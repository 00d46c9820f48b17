"""What a Deployment's status means for its WebService, in plain words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from platformkit.model import Manifest
from platformkit.model.internal import condition_of
from platformkit.webservice.pods import worst_problem
from tenancy.internal import names

# The pod's name is new at each try. Left in, it would change the status without end.
_POD = re.compile(r'^pods? "[^"]*" is (?:forbidden|invalid): ', re.IGNORECASE)
_POLICY = re.compile(r"^.*?ValidatingAdmissionPolicy '[^']*' with binding '[^']*' denied request: ")
_QUOTA = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")


class Obstacle(NamedTuple):
    """Why a WebService is not ready."""

    reason: str
    message: str
    stalled: bool = True
    """False if time alone will remove it."""


def obstacle(deployment: Manifest, pods: Iterable[Manifest] = ()) -> Obstacle | None:
    """None once every replica runs the present spec and is available. `pods` are their summaries."""
    status = deployment.get("status", {})
    wanted = deployment["spec"]["replicas"]
    if status.get("observedGeneration", 0) < deployment["metadata"]["generation"]:
        return Obstacle("RollingOut", "waiting for the Deployment to take up the change", stalled=False)
    total, updated, available = (status.get(key, 0) for key in ("replicas", "updatedReplicas", "availableReplicas"))
    if 0 < wanted == total == updated == available:
        return None
    if (failure := condition_of(deployment, "ReplicaFailure")).get("status") == "True":
        return refusal("its pods", failure.get("message", ""))
    progress = f"{available} of {wanted} replicas are available"
    if total > updated:
        progress = f"{updated} of {wanted} replicas are updated, and {total - updated} old ones remain"
    stuck = condition_of(deployment, "Progressing").get("reason") == "ProgressDeadlineExceeded"
    if problem := worst_problem(pods):  # until the deadline it may pass, as when a node is added
        return Obstacle(problem[0], f"{progress}: {problem[1]}", stalled=stuck)
    if stuck:
        return Obstacle("RolloutStuck", f"{progress}, and the rollout has stopped; `kubectl describe pods` says why")
    return Obstacle("RollingOut", progress, stalled=False)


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
