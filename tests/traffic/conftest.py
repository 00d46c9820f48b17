"""Each module here changes the Platform, so it has a control plane of its own."""

import pytest

from tenancy import Platform
from tests.tenancy.controllers.conftest import installed_sandbox

__all__ = ["installed_sandbox"]


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


@pytest.fixture
async def set_platform(client):
    """Sets fields of the Platform's spec, for one test."""
    keys = set()

    async def patch(**spec):
        keys.update(spec)
        await client.patch(Platform, "default", {"spec": spec})

    yield patch
    await patch(**dict.fromkeys(keys))
