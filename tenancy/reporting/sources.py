"""Which series are the controller's own. Any pod that Prometheus scrapes can export a gauge with our name."""

from collections.abc import Mapping, Sequence

from platformkit.client.internal import each
from platformkit.errors import InputError
from tenancy.api.names import OBJECT_NAME, SYSTEM_NAMESPACE
from tenancy.reporting.prometheus import Match, Prometheus, selector
from tenancy.reporting.span import Span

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

    is_placed = not match.keys().isdisjoint(_NAMESPACE_LABELS)
    own: Match = match if is_placed else {**dict.fromkeys(_NAMESPACE_LABELS, (SYSTEM_NAMESPACE, "")), **match}
    clusters = set() if "cluster" in match else await values("cluster", {**own, "resource": "cpu"}, gauges[:1])
    if len(clusters - {""}) > 1:  # tenants of the same name would be taken for one
        listed = ", ".join(sorted(clusters))[:200]
        raise InputError(f"these gauges come from several clusters ({listed!r}); name one, as in --match cluster=NAME")
    if is_placed or "job" in match:
        return own
    unplaced = await values("job", {**dict.fromkeys(_NAMESPACE_LABELS, ""), **match})
    every = await values("job", own) if unplaced else set()
    if len(every) < 2:
        return own
    if not (ours := sorted(job for job in every if job not in unplaced or OBJECT_NAME in job)):
        raise InputError(
            f"these gauges come from several jobs ({', '.join(sorted(every))[:200]!r}), which record no namespace; "
            "name the controller's, as in --match job=NAME"
        )
    if others := sorted(every.difference(ours)):
        prometheus.warnings.add(f"the series of the job {others[0][:80]!r} are left out; to read them, match that job")
    return {**own, "job": ours}
