import pytest

from tenancy.checking.judge import Judge
from tenancy.installation.install import ensure_installed
from tests.tenancy.guards.fenced import as_admin


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    """Not the shared one, where other tests would meet these bindings, and a second kind called Tenant."""

    async def install(client):
        await ensure_installed(client)
        await Judge(client).require_ready()

    as_admin(own_sandbox, install)
    return own_sandbox
