"""Where the history of use is kept."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

from platformkit import telemetry
from platformkit.api.problems import Rejected
from platformkit.errors import InputError, PlatformkitError
from tenancy.views.prometheus import Prometheus

log = telemetry.get_logger(__name__)

_TIMEOUT = 30


@dataclass(frozen=True)
class PrometheusSettings:
    """The Prometheus that scrapes the controller. It is read with this login, for users who may see the answer."""

    address: str = field(repr=False)
    token: str | None = field(default=None, repr=False)
    match: Mapping[str, str] = field(default_factory=dict)
    """Labels that pick this cluster's series."""
    organisation: str | None = None
    """For Mimir or Cortex: sent as the header X-Scope-OrgID."""


@contextlib.asynccontextmanager
async def connected(settings: PrometheusSettings | None) -> AsyncIterator[Prometheus]:
    """Its address and its faults go to the log, and not to the user."""
    if settings is None:
        raise Rejected(404, "NoPrometheus", "this service has no Prometheus, so it knows no history")
    prometheus = None
    try:
        async with Prometheus.connect(
            settings.address, token=settings.token, organisation=settings.organisation, timeout=_TIMEOUT
        ) as prometheus:
            yield prometheus
    except PlatformkitError as error:
        if prometheus and isinstance(error, InputError):
            raise
        log.error("a query to Prometheus failed", cause=str(error))
        raise Rejected(502, "PrometheusError", "the history could not be read from Prometheus") from None
