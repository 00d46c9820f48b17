import pytest

from tests.support.commands import run_cli


def install(sandbox):
    run_cli("install", "--controller", "--image", "platformkit:test", env=sandbox.environment())


@pytest.fixture(scope="module")
def installed_sandbox(own_sandbox):
    """A control plane for one module, with the controller's account installed."""
    install(own_sandbox)
    return own_sandbox


@pytest.fixture
def installed_again(installed_sandbox):
    """For a test that changes the install."""
    yield
    install(installed_sandbox)
