"""The controller that exports the last result of the scheduled `verify`, and when the next is due, as metrics."""

from collections.abc import Iterator
from datetime import datetime

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS
from platformkit.runtime import Context, Controller, PermanentError, Watch
from tenancy.api import names
from tenancy.api.platform import Platform

_OUTCOMES = ("holds", "breached", "unknown")


class LastVerify(Collector):
    """Nothing is exported without a schedule, so that no alert outlasts the CronJob."""

    def __init__(self) -> None:
        self._metrics: list[Metric] = []

    def update(self, schedule: Manifest | None, result: Manifest | None) -> None:
        if schedule is None:
            self._metrics = []
            return
        finished = _seconds(result["data"]["finished"]) if result else 0
        due = max(finished, _seconds(schedule["metadata"]["creationTimestamp"])) + int(
            schedule["data"]["maxAgeSeconds"]
        )
        metrics = [GaugeMetricFamily("platformkit_verify_due_timestamp_seconds", "When a result is overdue", due)]
        if result:
            outcome = GaugeMetricFamily("platformkit_verify_outcome", "1 for that of the last run", labels=["outcome"])
            for name in _OUTCOMES:
                outcome.add_metric([name], name == result["data"]["outcome"])
            last = GaugeMetricFamily("platformkit_verify_last_run_timestamp_seconds", "When it finished", finished)
            metrics += [outcome, last]
        self._metrics = list(metrics)

    def collect(self) -> Iterator[Metric]:
        yield from self._metrics


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def controller(last: LastVerify) -> Controller[Platform]:
    async def reconcile(_: Platform, ctx: Context) -> None:
        schedule, result = (
            ctx.get(CONFIG_MAPS, name, namespace=names.SYSTEM_NAMESPACE)
            for name in (names.VERIFY_SCHEDULE, names.VERIFY_RESULT)
        )
        try:
            last.update(schedule, result)
        except (KeyError, ValueError) as error:
            message = f"ConfigMap {names.VERIFY_SCHEDULE} or {names.VERIFY_RESULT} was edited, and cannot be read"
            raise PermanentError(f"{message}: {error!r}") from None

    watch = Watch(CONFIG_MAPS, lambda *_: ["default"], labels=names.VERIFY_LABEL, namespace=names.SYSTEM_NAMESPACE)
    return Controller(Platform, reconcile, name="verify", watches=[watch], status=False)
