import gc
import inspect
import os

import pytest
from hypothesis import HealthCheck, settings
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from platformkit import Client, telemetry
from platformkit.sandbox import Sandbox
from tests.support.commands import ROOT, run_cli
from tests.support.proxy import FaultProxy

LONGEST = {
    "test_docs",
    "test_model",
    "test_helm",
    "test_verify_network",
    "test_console",
    "test_member_removal",
    "test_tenants",
    "test_self_service",
    "test_reorganising",
    "test_sabotage",
    "test_upgrade",
}

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--soak-seconds", type=float, default=20, help="how long the soak injects faults")
    parser.addoption("--soak-seed", type=int, default=1)
    parser.addoption("--model-seconds", type=float, default=0, help="how long the model test starts new episodes")
    parser.addoption("--model-seed", type=int, default=1)
    parser.addoption("--forecast-seeds", default="1-4", help="for which seeds `check` is compared with the cluster")


def pytest_configure(config):
    config.addinivalue_line("markers", "cluster: needs a control plane; set by itself from a test's fixtures")
    # No test, and no program that a test starts, may find the user's own cluster or sandbox.
    os.environ["KUBECONFIG"] = os.environ["PLATFORMKIT_SANDBOX_DIR"] = os.path.join(os.devnull, "absent")  # noqa: PTH118
    for name in [name for name in os.environ if name.startswith(("OTEL_", "KUBERNETES_SERVICE_"))]:
        del os.environ[name]
    os.environ.setdefault("GOGC", "400")  # a control plane then spends memory, of which there is more than time
    gc.set_threshold(20_000, 20, 100)  # likewise for the workers, which decode JSON all the time
    config.addinivalue_line("markers", "slow: minutes long, and left to `make test-all`")
    if version := config.getoption("--sandbox-kubernetes"):
        os.environ["PLATFORMKIT_SANDBOX_KUBERNETES"] = version


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test that uses a sandbox, itself or through any of its fixtures. `make quick` leaves those out.

    Those modules run first, and the longest before them, so that no worker is left alone with one at the end.
    """
    for item in items:
        fixtures = [each.func for stack in item._fixtureinfo.name2fixturedefs.values() for each in stack]
        codes = [inspect.unwrap(function).__code__ for function in (item.function, *fixtures)]
        direct = any("Sandbox" in code.co_names for code in codes)
        about_the_sandbox = item.path.is_relative_to(ROOT / "tests" / "sandbox")
        if direct or about_the_sandbox or {"sandbox", "node_sandbox"} & set(item.fixturenames):
            item.add_marker("cluster")
    with_cluster = {item.path for item in items if item.get_closest_marker("cluster")}
    items.sort(key=lambda item: (item.path.stem not in LONGEST, item.path not in with_cluster))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Neither an unmarked test nor a program that it runs can start a control plane."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("cluster"):
            patch.setattr(Sandbox, "up", lambda _: pytest.fail("this test starts a cluster; add @pytest.mark.cluster"))
            patch.setenv("PLATFORMKIT_SANDBOX_BINARIES", f"{os.devnull}/add-pytest.mark.cluster-to-this-test")
        return (yield)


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
