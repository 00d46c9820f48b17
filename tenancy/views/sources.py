"""Which series are the controller's own. Any pod that Prometheus scrapes can export a gauge with our name."""

from collections.abc import Mapping, Sequence

from platformkit.client.batch import each
from platformkit.errors import InputError
from tenancy.api.names import OBJECT_NAME, SYSTEM_NAMESPACE
from tenancy.views.prometheus import Match, Prometheus, selector
from tenancy.views.span import Span

_NAMESPACE_LABELS = ("namespace", "kubernetes_namespace", "k8s_namespace_name")
"""Where scrape configurations put the namespace of the pod that they scraped."""
_STEPS_IN_A_QUERY = 288


async def own_series(prometheus: Prometheus, span: Span, gauges: Sequence[str], match: Mapping[str, str]) -> Match:
    """`match`, narrowed to what was scraped in our namespace, or by a job that records none. Its own labels win."""

    async def values(label: str, among: Match, names: Sequence[str] = gauges) -> set[str]:
        async def in_part(part: Span) -> list[str]:
            seen = (f"count_over_time({selector(name, among)}[{part.end - part.start}s])" for name in names)
            found = await prometheus.at(" or ".join(f"group by ({label}) ({one})" for one in seen), part.end)
            return [labels.get(label, "") for labels, _ in found]

        return set[str]().union(*await each(in_part, span.split(_STEPS_IN_A_QUERY), 3))

    own: Match = {**dict.fromkeys(_NAMESPACE_LABELS, (SYSTEM_NAMESPACE, "")), **match}
    if "job" not in match and len(jobs := await values("job", own)) > 1:
        # Under a job that records no namespace, a pod can claim ours. Prometheus's own `up` shows such a job.
        unplaced = await values("job", {**match, **dict.fromkeys(_NAMESPACE_LABELS, "")}, [*gauges, "up"])
        if not (ours := sorted(job for job in jobs if job not in unplaced or OBJECT_NAME in job)):
            raise InputError(
                f"these gauges come from several jobs ({', '.join(sorted(jobs))[:200]!r}), which record no namespace; "
                "name the controller's, as in --match job=NAME"
            )
        for other in jobs.difference(ours):
            prometheus.warnings.add(f"the series of the job {other[:80]!r} are left out; to read them, match that job")
        own = {**own, "job": ours}
    clusters = set() if "cluster" in match else await values("cluster", {**own, "resource": "cpu"}, gauges[:1])
    if len(clusters - {""}) > 1:  # tenants of the same name would be taken for one
        listed = ", ".join(sorted(clusters))[:200]
        raise InputError(f"these gauges come from several clusters ({listed!r}); name one, as in --match cluster=NAME")
    return own
