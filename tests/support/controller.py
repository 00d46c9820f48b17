"""The platform's controller in this process, with the rights that `install --controller` gives it."""

import contextlib

from platformkit import distribution
from platformkit.model import ServiceAccount


async def controller_token(client):
    request = {"spec": {"expirationSeconds": 86400}}
    reply = await client.post(ServiceAccount, "platformkit", "token", request, namespace="platformkit-system")
    return reply["status"]["token"]


@contextlib.asynccontextmanager
async def controller(client, **options):
    """Runs as the installed service account, on `client`'s connections."""
    account = client.with_token(await controller_token(client))
    async with distribution.manager().running(account, **options) as running:
        yield running


def ready(obj):
    return obj.status.ready and obj.status.observed_generation == obj.metadata.generation
