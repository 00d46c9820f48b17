"""Each tenant's budget and use, as Prometheus gauges."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tenancy.api.budget import Amounts


class Usage(Collector):
    def __init__(self) -> None:
        self.tenants: dict[str, tuple[Amounts, Amounts]] = {}
        """The budget and the use of each tenant, as of its last reconcile."""

    def collect(self) -> Iterator[Metric]:
        for side, (name, text) in enumerate((("budget", "What it may request"), ("used", "What it requests now"))):
            family = GaugeMetricFamily(
                f"platformkit_tenant_{name}", f"{text}, in cores, bytes or a count", labels=("tenant", "resource")
            )
            for tenant, amounts in list(self.tenants.items()):
                for key in amounts[0] | amounts[1]:
                    family.add_metric((tenant, key), float(amounts[side].get(key, 0)))
            yield family
