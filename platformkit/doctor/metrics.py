"""The API server's own figures."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families

REQUESTS = "apiserver_request_duration_seconds"
ETCD = "etcd_request_duration_seconds"
WEBHOOKS = "apiserver_admission_webhook_admission_duration_seconds"
CONVERSIONS = "apiserver_crd_conversion_webhook_duration_seconds"
QUEUED = "apiserver_flowcontrol_request_wait_duration_seconds"
WEBHOOK_REJECTIONS = "apiserver_admission_webhook_rejection_count"
WEBHOOK_FAIL_OPEN = "apiserver_admission_webhook_fail_open_count"
THROTTLED = "apiserver_flowcontrol_rejected_requests_total"
IN_FLIGHT = "apiserver_current_inflight_requests"
CPU = "process_cpu_seconds_total"
HEAP = "go_memstats_heap_inuse_bytes"
STARTED = "process_start_time_seconds"

# The page runs to megabytes, and the parser is slow.
_WANTED = (
    *(f"{name}_{part}" for name in (ETCD, WEBHOOKS, CONVERSIONS, QUEUED) for part in ("sum", "count")),
    *(REQUESTS, WEBHOOK_REJECTIONS, WEBHOOK_FAIL_OPEN, THROTTLED, IN_FLIGHT, CPU, HEAP, STARTED),
)
Labels = frozenset[tuple[str, str]]
Match = str | Collection[str]


@dataclass(frozen=True, slots=True)
class Metrics:
    series: dict[str, dict[Labels, float]]

    @classmethod
    def parse(cls, page: bytes) -> "Metrics":
        lines = [
            line
            for line in page.decode(errors="replace").split("\n")
            # A request for no resource is discovery, a health check, or our own reading of this page.
            if line.startswith(_WANTED) and not (line.startswith(REQUESTS) and ',resource="",' in line)
        ]
        series: dict[str, dict[Labels, float]] = defaultdict(dict)
        for family in text_string_to_metric_families("\n".join(lines)):
            for sample in family.samples:
                series[sample.name][frozenset(sample.labels.items())] = sample.value
        return cls(dict(series))

    def since(self, earlier: "Metrics") -> "Metrics":
        return Metrics(
            {
                name: {labels: value - earlier.series.get(name, {}).get(labels, 0) for labels, value in values.items()}
                for name, values in self.series.items()
            }
        )

    def total(self, metric: str, /, **match: Match) -> float:
        return sum(value for _, value in self._matching(metric, match))

    def by(self, metric: str, label: str, /, **match: Match) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for labels, value in self._matching(metric, match):
            totals[labels.get(label, "")] += value
        return {key: total for key, total in totals.items() if total}

    def mean(self, histogram: str, /, **match: Match) -> float | None:
        count = self.total(f"{histogram}_count", **match)
        return self.total(f"{histogram}_sum", **match) / count if count else None

    def p99(self, histogram: str, /, **match: Match) -> float | None:
        """The upper edge of the bucket that holds it, or of the last one that has an edge."""
        buckets = sorted((float(edge), n) for edge, n in self.by(f"{histogram}_bucket", "le", **match).items())
        if not buckets:
            return None
        edge = next(edge for edge, count in buckets if count >= 0.99 * buckets[-1][1])
        return edge if math.isfinite(edge) else 60.0

    def _matching(self, metric: str, match: dict[str, Match]) -> Iterator[tuple[dict[str, str], float]]:
        allowed = {label: {values} if isinstance(values, str) else values for label, values in match.items()}
        for pairs, value in self.series.get(metric, {}).items():
            labels = dict(pairs)
            if all(labels.get(label) in values for label, values in allowed.items()):
                yield labels, value


@dataclass(frozen=True, slots=True)
class Window:
    """What one API server counted between two readings."""

    seconds: float
    recent: Metrics
    latest: Metrics
