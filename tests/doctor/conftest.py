import pytest

from tests.crd.conftest import group
from tests.doctor.backend import serve

__all__ = ["group"]


@pytest.fixture
async def backend(tmp_path):
    async with serve(tmp_path) as running:
        yield running
