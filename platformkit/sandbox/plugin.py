"""The pytest plugin: a real control plane for a test session, started by the first test that asks for it."""

import secrets
from collections.abc import Iterator

import pytest

from platformkit.sandbox.sandbox import Sandbox


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("platformkit")
    group.addoption("--sandbox-kubernetes", metavar="VERSION", help="Kubernetes version of the sandbox, such as 1.30")
    group.addoption("--sandbox-binaries", metavar="FOLDER", help="take etcd and Kubernetes from here; fetch nothing")


@pytest.fixture(scope="session")
def sandbox(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sandbox]:
    """A running control plane of this session's own. Connect with `Client.connect(sandbox.kubeconfig)`."""
    with _configured(pytestconfig, tmp_path_factory, node=False) as running:
        yield running


@pytest.fixture(scope="session")
def node_sandbox(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sandbox]:
    """Another control plane, with a node that runs pods. Give it their images with `node_sandbox.load(archive)`."""
    with _configured(pytestconfig, tmp_path_factory, node=True) as running:
        yield running


@pytest.fixture
def sandbox_namespace(sandbox: Sandbox) -> Iterator[str]:
    """The name of a new namespace, deleted after the test."""
    name = f"test-{secrets.token_hex(4)}"
    sandbox.kubectl("create", "namespace", name)
    yield name
    sandbox.kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")


def _configured(config: pytest.Config, folders: pytest.TempPathFactory, *, node: bool) -> Sandbox:
    return Sandbox(
        folders.mktemp("sandbox"),
        kubernetes=config.getoption("--sandbox-kubernetes"),
        binaries=config.getoption("--sandbox-binaries"),
        node=node,
    )
