import pytest

from tests.tenancy.guards import fenced

home = fenced.shared()


@pytest.fixture(scope="module")
def installed(sandbox):
    fenced.as_admin(sandbox, fenced.install)


@pytest.fixture
async def tenant(client, installed):
    """Makes tenants for one test."""
    made = []

    async def make(platform=None, **spec):
        made.append(await fenced.make(client, platform, **spec))
        return made[-1]

    yield make
    for each in made:
        await fenced.remove(client, each)


@pytest.fixture
async def cluster_object(client):
    """Makes objects that are deleted after the test."""
    made = []

    async def make(api_version, kind, name, metadata=None, **content):
        obj = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **content}
        made.append((await client.resolve(obj), name))
        return await client.create(obj)

    yield make
    for kind, name in reversed(made):
        await client.delete(kind, name)
