"""Autoscalers that would measure use against a request that nobody chose. Pure."""

from collections.abc import Iterable, Iterator

from platformkit.model import Manifest
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import title_of
from tenancy.checking.workloads import Workload

_DEFAULT_METRIC = {"resource": {"name": "cpu", "target": {"type": "Utilization"}}}
_CAUSE = (
    "it scales by a percentage of a request that is left to the platform's default, so it may go to its maximum; "
    "state the request"
)


def on_default_requests(workloads: Iterable[Workload], namespace: str) -> Iterator[CheckFinding]:
    for workload in workloads:
        if not (autoscaler := workload.autoscaler):
            continue
        for metric in autoscaler["spec"].get("metrics") or [_DEFAULT_METRIC]:
            source = metric.get("resource") or metric.get("containerResource")
            if source and source["target"]["type"] == "Utilization" and (bare := _unstated(workload.pod, source)):
                blank = CheckFinding("autoscaler-request", title_of(autoscaler), namespace, "", "warning")
                yield blank.saying(
                    _CAUSE, f"resources.requests.{source['name']} of {', '.join(bare)} in {workload.title}"
                )


def _unstated(pod: Manifest, source: Manifest) -> list[str]:
    def states(holder: Manifest) -> bool:
        resources = holder.get("resources") or {}
        return any(source["name"] in (resources.get(part) or ()) for part in ("requests", "limits"))

    if "container" not in source and states(pod["spec"]):
        return []
    sidecars = (one for one in pod["spec"].get("initContainers") or () if one.get("restartPolicy") == "Always")
    measured = (
        one for one in (*pod["spec"]["containers"], *sidecars) if source.get("container") in (None, one["name"])
    )
    return [f"container {one['name']}" for one in measured if not states(one)]
