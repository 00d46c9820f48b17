"""The platform's controller in this process, with the rights that `install --controller` gives it."""

import contextlib

import httpx

from platformkit import distribution
from platformkit.model import ServiceAccount
from tests.support.logins import service_account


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


async def scraper_token(client):
    """Of a new service account that is bound to the role for reading metrics."""
    user, token = await service_account(client)
    binding = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"generateName": "scraper-"},
        "roleRef": {"kind": "ClusterRole", "name": "platformkit-metrics-reader"},
        "subjects": [{"kind": "User", "name": user}],
    }
    await client.create(binding)
    return token


def scrape(address, token=None):
    reply = httpx.get(
        f"https://{address}/metrics",
        headers={"Authorization": f"Bearer {token}"} if token else {},
        verify=False,
        trust_env=False,
        timeout=60,
    )
    return reply.status_code, reply.text
