"""Prometheus metrics under controller-runtime's names, so that its dashboards and alerts work."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import Metric
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from platformkit.runtime.queue import Queue


class RenderedGauges(Collector):
    """Gauges with too many series to format at each scrape. `families` gives each one's help text and label names.

    prometheus_client formats every line anew, which for 5,000 tenants holds the event loop for seconds. Here a line is
    formatted when it is set, and a scrape only joins them.
    """

    def __init__(self, families: Mapping[str, tuple[str, Sequence[str]]]) -> None:
        self._families = families
        self._lines: dict[str, dict[str, bytes]] = {name: {} for name in families}

    def replace(self, gauge: str, owner: str, values: Mapping[tuple[str, ...], float]) -> None:
        """Set all of one owner's series of a gauge, by their labels' values."""
        if not values:
            self._lines[gauge].pop(owner, None)
            return
        names = self._families[gauge][1]
        lines = (f"{gauge}{{{_labels(names, labels)}}} {float(value)}\n" for labels, value in values.items())
        self._lines[gauge][owner] = "".join(lines).encode()

    def chunks(self) -> Iterator[bytes]:
        """Prometheus's text format."""
        for gauge, (text, _) in self._families.items():
            yield f"# HELP {gauge} {text}\n# TYPE {gauge} gauge\n".encode()
            yield from self._lines[gauge].values()

    def collect(self) -> Iterable[Metric]:
        return text_string_to_metric_families(b"".join(self.chunks()).decode())


def _labels(names: Sequence[str], values: Sequence[str]) -> str:
    return ",".join([f'{name}="{_escaped(value)}"' for name, value in zip(names, values, strict=True)])


def _escaped(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_RESULTS = ("success", "error", "requeue", "requeue_after")
_ONE = ("controller",)
_QUEUE = ("controller", "name")

FAMILIES: dict[str, tuple[type[Counter | Gauge | Histogram], tuple[str, ...], str]] = {
    "controller_runtime_reconcile_total": (Counter, (*_ONE, "result"), "Reconciles, by result"),
    "controller_runtime_reconcile_errors_total": (Counter, _ONE, "Reconciles that failed"),
    "controller_runtime_terminal_reconcile_errors_total": (Counter, _ONE, "Failures that are not retried"),
    "controller_runtime_reconcile_timeouts_total": (Counter, _ONE, "Reconciles that ran out of time"),
    "controller_runtime_reconcile_time_seconds": (Histogram, _ONE, "Length of a reconcile"),
    "controller_runtime_max_concurrent_reconciles": (Gauge, _ONE, "Workers"),
    "controller_runtime_active_workers": (Gauge, _ONE, "Workers in use"),
    "workqueue_depth": (Gauge, _QUEUE, "Keys that wait for a worker"),
    "workqueue_adds_total": (Counter, _QUEUE, "Keys queued"),
    "workqueue_retries_total": (Counter, _QUEUE, "Keys queued again after a failure"),
    "workqueue_queue_duration_seconds": (Histogram, _QUEUE, "Time that a key waited"),
    "workqueue_work_duration_seconds": (Histogram, _QUEUE, "Time that a key was worked on"),
    "workqueue_unfinished_work_seconds": (Gauge, _QUEUE, "Summed age of running reconciles"),
    "workqueue_longest_running_processor_seconds": (Gauge, _QUEUE, "Age of the oldest running reconcile"),
    "leader_election_master_status": (Gauge, ("name",), "1 on the leader"),
}


class Metrics:
    """One manager's registry."""

    def __init__(self, collectors: Iterable[Collector]) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._rendered: list[RenderedGauges] = []
        for collector in collectors:
            if isinstance(collector, RenderedGauges):
                self._rendered.append(collector)
            else:
                self._registry.register(collector)
        self.families: dict[str, Any] = {
            name: cls(name, text, labels, registry=self._registry, **{"buckets": _BUCKETS} if cls is Histogram else {})  # type: ignore[arg-type]
            for name, (cls, labels, text) in FAMILIES.items()
        }

    def of(self, controller: str, workers: int, queue: Queue) -> "ControllerMetrics":
        return ControllerMetrics(self.families, controller, workers, queue)

    def render(self) -> bytes:
        chunks = (chunk for gauges in self._rendered for chunk in gauges.chunks())
        return b"".join([generate_latest(self._registry), *chunks])


class ControllerMetrics:
    def __init__(self, families: dict[str, Any], controller: str, workers: int, queue: Queue) -> None:
        def series(name: str) -> Any:
            return families[name].labels(*[controller] * len(FAMILIES[name][1]))

        def ages() -> list[float]:
            return [time.monotonic() - since for since in queue.running.values()]

        self.errors = series("controller_runtime_reconcile_errors_total")
        self.terminal = series("controller_runtime_terminal_reconcile_errors_total")
        self.timeouts = series("controller_runtime_reconcile_timeouts_total")
        self.retries = series("workqueue_retries_total")
        self.waited = series("workqueue_queue_duration_seconds")
        queue.on_add = series("workqueue_adds_total").inc
        self._times = series("controller_runtime_reconcile_time_seconds"), series("workqueue_work_duration_seconds")
        total = families["controller_runtime_reconcile_total"]
        self._results = {result: total.labels(controller, result) for result in _RESULTS}
        series("controller_runtime_max_concurrent_reconciles").set(workers)
        series("controller_runtime_active_workers").set_function(lambda: len(queue.running))
        series("workqueue_depth").set_function(lambda: len(queue))
        series("workqueue_unfinished_work_seconds").set_function(lambda: sum(ages()))
        series("workqueue_longest_running_processor_seconds").set_function(lambda: max(ages(), default=0))

    def finished(self, result: str, seconds: float) -> None:
        self._results[result].inc()
        for histogram in self._times:
            histogram.observe(seconds)
