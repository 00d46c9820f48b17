import os

import pytest
from hypothesis import HealthCheck, settings
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from platformkit import Client, telemetry
from platformkit.sandbox import Sandbox
from tests.support.commands import run_cli
from tests.support.proxy import FaultProxy

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--soak-seconds", type=float, default=20, help="how long the soak injects faults")
    parser.addoption("--soak-seed", type=int, default=1)


def pytest_configure(config):
    # No test, and no program that a test starts, may find the user's own cluster or sandbox.
    os.environ["KUBECONFIG"] = os.environ["PLATFORMKIT_SANDBOX_DIR"] = os.path.join(os.devnull, "absent")  # noqa: PTH118
    for name in [name for name in os.environ if name.startswith(("OTEL_", "KUBERNETES_SERVICE_"))]:
        del os.environ[name]
    if version := config.getoption("--sandbox-kubernetes"):
        os.environ["PLATFORMKIT_SANDBOX_KUBERNETES"] = version


@pytest.fixture
async def client(sandbox):
    """The admin of the session's control plane."""
    async with Client.connect(sandbox.kubeconfig) as connected:
        yield connected


@pytest.fixture(scope="module")
def own_sandbox(tmp_path_factory):
    """A control plane for one module, whose tests would harm the shared one."""
    with Sandbox(tmp_path_factory.mktemp("own-sandbox")) as running:
        yield running


@pytest.fixture
def proxy(sandbox, tmp_path):
    with FaultProxy(sandbox, tmp_path) as running:
        yield running


@pytest.fixture
async def proxied(proxy):
    """The admin, through `proxy`."""
    async with Client.connect(proxy.kubeconfig) as connected:
        yield connected


@pytest.fixture
def cli(sandbox):
    """Runs the installed command against the session's control plane."""
    return lambda *arguments, **options: run_cli(*arguments, **{"env": sandbox.environment()} | options)


@pytest.fixture
def tracer(monkeypatch):
    """Tracing in this process, for this test only."""
    provider = TracerProvider(shutdown_on_exit=False)
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    monkeypatch.setattr(telemetry, "_tracer", provider.get_tracer("test"))
    return telemetry._tracer
