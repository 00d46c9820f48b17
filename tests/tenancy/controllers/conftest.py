import pytest

from tests.support.commands import run_cli


@pytest.fixture(scope="module")
def installed_sandbox(own_sandbox):
    """A control plane for one module, with the controller's account installed."""
    run_cli("install", "--controller", "--image", "platformkit:test", env=own_sandbox.environment())
    return own_sandbox
