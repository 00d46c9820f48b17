import pytest

from platformkit.model.kinds import CLUSTER_ROLES, CRDS
from tests.crd.kinds import new_group


@pytest.fixture
async def group(client):
    """An API group of the test's own, whose CRDs and roles go with it."""
    name = new_group()
    yield name
    for kind in (CRDS, CLUSTER_ROLES):
        for obj in await client.list(kind):
            if name in obj["metadata"]["name"]:
                await client.delete(kind, obj["metadata"]["name"])
