"""The guard on what a pod requests, which is all that the budget counts."""

from tenancy.guards.policy import WORKLOADS, Guard, Rule, on, setting, settings
from tenancy.planning.settings import STANDARD


def _stated(holder: str, resource: str) -> str:
    """CEL for an optional. A limit stands in for a request that is left out."""
    return f"{holder}.?resources.?requests[?{resource}].or({holder}.?resources.?limits[?{resource}])"


def _number(amount: str) -> str:
    return f"quantity(string({amount})).asApproximateFloat()"


_POD = "variables.new.spec"
_CHARGED = _number(f"{_stated('c', 'pair[0]')}.orValue(pair[1])")
_WHOLE = _number(f"{_stated(_POD, 'pair[0]')}.value()")
_IS_SIDECAR = "c.?restartPolicy.orValue('') == 'Always'"


def _sum(containers: str) -> str:
    return f"([0.0] + {containers}.map(c, {_CHARGED})).sum()"


REQUESTS = Guard(
    "requests",
    "fairness",
    "A pod that requests no CPU, memory or ephemeral storage at all, by stating 0",
    [on("", "pods", operations=["CREATE"]), on("", "pods/resize", operations=["UPDATE"])],
    [
        # The pod as a whole: a 0 beside a container that is charged dodges nothing.
        Rule(
            "zero",
            f"""{setting("requests")} != '{STANDARD}' || ['cpu', 'memory', 'ephemeral-storage'].all(name,
            string({_stated(_POD, "name")}.orValue('0')) != '0'
            || variables.charged.exists(c, string({_stated("c", "name")}.orValue('')) != '0'))""",
            "a pod that requests 0 would run outside the budget; state what it needs, or leave the request out",
        ),
        # The server calls such a pod invalid before any policy sees it, so this only ever warns of a template.
        Rule(
            "pod-level",
            f"""!has({_POD}.resources) || variables.willBeFilledIn || variables.defaults.all(pair,
            !{_stated(_POD, "pair[0]")}.hasValue() || variables.charged.all(c, {_stated("c", "pair[0]")}.hasValue())
            || ([{_sum(f"{_POD}.containers")}] + variables.init.filter(c, !({_IS_SIDECAR})).map(c, {_CHARGED}))
            .max() + {_sum(f"variables.init.filter(c, {_IS_SIDECAR})")} <= {_WHOLE} * 1.000001)""",
            "its containers' default requests add up to more than the pod's own; give each container and init "
            "container resources: {requests: {cpu: 0, memory: 0}}, and the pod's own are charged",
            liftable=False,
        ),
    ],
    {
        "init": f"{_POD}.?initContainers.orValue([])",
        "charged": f"{_POD}.containers + variables.init",
        "defaults": f"{settings('default-requests')}.map(pair, pair.split('='))",
    },
    shares=WORKLOADS,
)
