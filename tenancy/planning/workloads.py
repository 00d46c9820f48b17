"""The pods and claims that an object makes, and what they request. Pure."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from platformkit.model import Kind, Manifest, parse_quantity
from platformkit.model.kinds import CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, JOBS, PODS, REPLICA_SETS, STATEFUL_SETS
from platformkit.model.metadata import matches, requirements
from tenancy.api.budget import Amounts, larger, total

KINDS = (
    DEPLOYMENTS,
    STATEFUL_SETS,
    DAEMON_SETS,
    REPLICA_SETS,
    CRON_JOBS,
    JOBS,
    Kind("v1", "ReplicationController", "replicationcontrollers"),
    PODS,
)
UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"
"""A field selector for pods."""
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
_NAMES = {(kind.api_version, kind.kind) for kind in KINDS}


def is_workload(obj: Manifest) -> bool:
    """Also for an ownerReference."""
    return (obj["apiVersion"], obj["kind"]) in _NAMES


def controller_of(obj: Manifest) -> Manifest | None:
    """The ownerReference to whatever would make it again."""
    return next((one for one in obj["metadata"].get("ownerReferences", ()) if one.get("controller")), None)


def has_template(obj: Manifest) -> bool:
    """Whether another project's object holds a pod template where a Deployment does, as Argo's Rollout does."""
    part = obj
    for field in ("spec", "template", "spec"):
        if not isinstance(part := part.get(field, {}), dict):
            return False
    containers = part.get("containers")
    return isinstance(containers, list) and all(
        isinstance(one, dict) and {"name", "image"} <= {*one} for one in containers
    )


def template_of(workload: Manifest) -> Manifest:
    """The `metadata` and `spec` of its pods."""
    spec = workload.get("spec") or {}
    if workload["kind"] == "CronJob":
        spec = spec.get("jobTemplate", {}).get("spec", {})
    template = workload if workload["kind"] == "Pod" else spec.get("template") or {}
    metadata = template.get("metadata") or {}
    kept = {key: metadata[key] for key in ("labels", "annotations") if metadata.get(key)}
    pod = template.get("spec") or {}
    if claims := [claim["metadata"]["name"] for claim in spec.get("volumeClaimTemplates") or ()]:
        # A StatefulSet's controller adds these, and its containers mount them.
        volumes = [volume for volume in pod.get("volumes") or () if volume["name"] not in claims]
        volumes += [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
        pod = pod | {"volumes": volumes}
    return {"metadata": kept, "spec": pod}


def replicas_of(workload: Manifest) -> int:
    """How many pods it runs at once. For a CronJob, in one run; for a DaemonSet, on one node."""
    spec = workload.get("spec") or {}
    if workload["kind"] == "CronJob":
        spec = spec.get("jobTemplate", {}).get("spec", {})
    if workload["kind"] in ("CronJob", "Job"):
        parallelism = spec.get("parallelism", 1)
        return int(min(parallelism, spec.get("completions", parallelism)))
    return int(spec.get("replicas", 1))


def is_queued(workload: Manifest) -> bool:
    """Whether it is a Job, or makes Jobs, to which Kueue adds a node selector as it lets them start."""
    job = (workload.get("spec") or {}).get("jobTemplate", {}) if workload["kind"] == "CronJob" else workload
    return workload["kind"] in ("CronJob", "Job") and QUEUE_LABEL in ((job.get("metadata") or {}).get("labels") or {})


def containers_of(pod: Manifest) -> list[Manifest]:
    return [*pod["spec"].get("containers", ()), *(pod["spec"].get("initContainers") or ())]


def with_containers(pod: Manifest, change: Callable[[Manifest], Manifest]) -> Manifest:
    spec = pod["spec"]
    parts = {part: list(map(change, spec[part])) for part in ("containers", "initContainers") if spec.get(part)}
    return pod | {"spec": spec | parts}


def claims_of(workload: Manifest) -> Iterator[Manifest]:
    """Those that the cluster's controllers make from its templates."""
    volumes = template_of(workload)["spec"].get("volumes") or ()
    ephemeral = [volume["ephemeral"]["volumeClaimTemplate"] for volume in volumes if volume.get("ephemeral")]
    for template in (*((workload.get("spec") or {}).get("volumeClaimTemplates") or ()), *ephemeral):
        given = template.get("metadata") or {}
        metadata = {"name": given.get("name", "claim"), "annotations": given.get("annotations") or {}}
        yield {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": template["spec"]}


def may_land_on(pod: Manifest, labels: Mapping[str, str], *, only: str | None = None) -> bool:
    """Whether its nodeSelector and required node affinity allow a node with these labels; by `only` one, if given."""

    def holds(test: Manifest) -> bool:
        if only not in (None, test["key"]):
            return True
        if test["operator"] not in ("Gt", "Lt"):
            return matches({"matchExpressions": [test]}, labels)
        try:
            value, bound = int(labels.get(test["key"], "")), int(test["values"][0])
        except ValueError:  # the API server takes any text, and the scheduler then finds no node
            return False
        return value > bound if test["operator"] == "Gt" else value < bound

    selected = requirements({"matchLabels": pod["spec"].get("nodeSelector") or {}})
    affinity = (pod["spec"].get("affinity") or {}).get("nodeAffinity") or {}
    terms = (affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or {}).get("nodeSelectorTerms") or [{}]
    return all(map(holds, selected)) and any(all(map(holds, term.get("matchExpressions") or ())) for term in terms)


def runs_a_daemon(node: Manifest, pod: Manifest) -> bool:
    """A DaemonSet's pods tolerate the taints that tell of a node's own state."""
    taints = (one for one in node["spec"].get("taints", ()) if one["effect"] != "PreferNoSchedule")
    is_open = all(one["key"].startswith("node.kubernetes.io/") or _tolerates(pod, one) for one in taints)
    return is_open and may_land_on(pod, node["metadata"].get("labels", {}))


def _tolerates(pod: Manifest, taint: Manifest) -> bool:
    return any(
        one.get("key", "") in ("", taint["key"])
        and one.get("effect", "") in ("", taint["effect"])
        and (one.get("operator") == "Exists" or one.get("value", "") == taint.get("value", ""))
        for one in pod["spec"].get("tolerations") or ()
    )


def limits_of(pod: Manifest) -> Amounts:
    """They add up over containers as requests do."""

    def as_requests(holder: Manifest) -> Manifest:
        return holder | {"resources": {"requests": (holder.get("resources") or {}).get("limits")}}

    return requests_of({"spec": as_requests(with_containers(pod, as_requests)["spec"])})


def requests_of(pod: Manifest) -> Amounts:
    """By resource name, as a quota counts them: a limit stands in for a request that is left out."""
    spec = pod["spec"]
    sidecars: Amounts = {}
    starting: Amounts = {}
    for container in spec.get("initContainers") or ():
        starting = larger(starting, total([sidecars, _asked(container)]))
        if container.get("restartPolicy") == "Always":
            sidecars = total([sidecars, _asked(container)])
    running = total([sidecars, *map(_asked, spec.get("containers", ()))])
    whole = _quantities((spec.get("resources") or {}).get("requests"))
    return total([larger(starting, running) | whole, _quantities(spec.get("overhead"))])


def _asked(container: Manifest) -> Amounts:
    resources = container.get("resources") or {}
    return _quantities(resources.get("limits")) | _quantities(resources.get("requests"))


def _quantities(given: Manifest | None) -> dict[str, Fraction]:
    return {name: parse_quantity(value) for name, value in (given or {}).items()}
