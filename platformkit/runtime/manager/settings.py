"""How one process runs a manager. Each field is also a flag of `Manager.main`."""

from collections.abc import Sequence
from dataclasses import dataclass

from platformkit.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings:
    namespaces: Sequence[str] = ()
    """Watch only these. None named means all."""
    leader_elect: bool = False
    lease_namespace: str | None = None
    """The client's namespace by default: in a pod, its own."""
    lease_seconds: float = 15
    health_address: str | None = None
    """Where to serve /healthz and /readyz, as HOST:PORT or :PORT."""
    metrics_address: str | None = None
    shutdown_seconds: float = 25
    """How long running reconciles get to finish."""
    watch_idle_seconds: float = 60
    """A watch that is silent for this long is opened again."""

    def __post_init__(self) -> None:
        if isinstance(self.namespaces, str) or not all(self.namespaces):
            raise InputError("namespaces must be a list of names, none of them empty")
        if self.lease_seconds < 1 or self.watch_idle_seconds < 2 or self.shutdown_seconds < 0:
            raise InputError("a lease lasts at least 1s, a watch may idle for at least 2s, and no time is negative")
        for address in filter(None, (self.health_address, self.metrics_address)):
            host_and_port(address)


def host_and_port(address: str) -> tuple[str | None, int]:
    host, colon, port = address.rpartition(":")
    if not (colon and port.isdecimal() and int(port) < 2**16):
        raise InputError(f"{address!r} is not an address to listen on; write it like :8081 or 127.0.0.1:8081")
    return host.strip("[]") or None, int(port)
