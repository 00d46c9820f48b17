"""The pods and claims that an object makes, and what they request. Pure."""

from collections.abc import Iterator
from fractions import Fraction

from platformkit.model import Kind, Manifest, parse_quantity
from platformkit.model.kinds import CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, JOBS, PODS, REPLICA_SETS, STATEFUL_SETS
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
_NAMES = {(kind.api_version, kind.kind) for kind in KINDS}


def is_workload(obj: Manifest) -> bool:
    """Also for an ownerReference."""
    return (obj["apiVersion"], obj["kind"]) in _NAMES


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


def containers_of(pod: Manifest) -> list[Manifest]:
    return [*pod["spec"].get("containers", ()), *(pod["spec"].get("initContainers") or ())]


def claims_of(workload: Manifest) -> Iterator[Manifest]:
    """Those that the cluster's controllers make from its templates."""
    volumes = template_of(workload)["spec"].get("volumes") or ()
    ephemeral = [volume["ephemeral"]["volumeClaimTemplate"] for volume in volumes if volume.get("ephemeral")]
    for template in (*((workload.get("spec") or {}).get("volumeClaimTemplates") or ()), *ephemeral):
        metadata = {"name": "claim", "annotations": (template.get("metadata") or {}).get("annotations") or {}}
        yield {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": template["spec"]}


def may_land_on(pod: Manifest, key: str, value: str) -> bool:
    """Whether its nodeSelector and required node affinity allow a node with this label."""
    if (pod["spec"].get("nodeSelector") or {}).get(key, value) != value:
        return False
    affinity = (pod["spec"].get("affinity") or {}).get("nodeAffinity") or {}
    terms = (affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or {}).get("nodeSelectorTerms") or [{}]

    def allows(expression: Manifest) -> bool:
        listed = value in (expression.get("values") or ())
        return {"In": listed, "NotIn": not listed, "Exists": True}.get(expression["operator"], False)

    return any(all(allows(one) for one in term.get("matchExpressions") or () if one["key"] == key) for term in terms)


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
