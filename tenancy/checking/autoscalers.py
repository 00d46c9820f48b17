"""Autoscalers that would measure use against a request that nobody chose. Pure."""

from collections.abc import Iterable, Iterator

from platformkit.model import Manifest
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import title_of
from tenancy.planning import workloads

_DEFAULT_METRIC = {"resource": {"name": "cpu", "target": {"type": "Utilization"}}}


def on_default_requests(
    autoscalers: Iterable[Manifest], scaled: Iterable[Manifest], namespace: str
) -> Iterator[CheckFinding]:
    pods = {title_of(workload): workloads.template_of(workload) for workload in scaled}
    for autoscaler in autoscalers:
        target = "{kind}/{name}".format_map(autoscaler["spec"]["scaleTargetRef"])
        for metric in (autoscaler["spec"].get("metrics") or [_DEFAULT_METRIC]) if target in pods else ():
            source = metric.get("resource") or metric.get("containerResource")
            if source and source["target"]["type"] == "Utilization" and (bare := _unstated(pods[target], source)):
                message = (
                    f"it scales {target} by a percentage of the {source['name']} request, which {', '.join(bare)} "
                    f"leaves to the namespace's default; state resources.requests.{source['name']} there"
                )
                yield CheckFinding("autoscaler-request", title_of(autoscaler), namespace, message, "warning")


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
