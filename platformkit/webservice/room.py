"""Whether a WebService fits its namespace. The cluster would store one that does not, and leave it without pods."""

from platformkit.client import Client, Forbidden, NotFound
from platformkit.errors import FieldRefused, InputError, Refused
from platformkit.model import Manifest
from platformkit.model.kinds import DEPLOYMENTS
from platformkit.webservice import children
from platformkit.webservice.api import WebService
from platformkit.workloads import Site
from tenancy.api import names
from tenancy.api.budget import GPUS, spell
from tenancy.checking import room
from tenancy.checking.reading import read_contents
from tenancy.planning import settings
from tenancy.planning.cost import Proposal
from tenancy.reconcile.summary import read_settings

_FIELDS = {"cpu": "spec.resources.cpu", "memory": "spec.resources.memory", "limits.memory": "spec.resources.memory"}


async def require_room(client: Client, service: WebService, before: WebService | None = None) -> None:
    """Refuse a service, or a change to one, that would add more than is free, as `check` counts it.

    A change is never refused for a resource of which it asks no more than `before`, so a service can be corrected.
    """
    namespace = service.namespace or ""
    try:
        tenant, platform, _ = await read_settings(client, namespace)
        contents = await read_contents(client, namespace)
        live = await client.find(DEPLOYMENTS, service.name, namespace=namespace)
        proposal = Proposal(
            settings.in_namespace(tenant, tenant.entry(namespace)), platform, namespace, requests=contents.request_level
        )

        def shortfalls(one: WebService) -> list[room.Shortfall]:
            return room.shortfalls([room.Change(_deployment(one, proposal), DEPLOYMENTS, live)], contents, proposal)

        earlier = {short.key: short.added for short in shortfalls(before)} if before else {}
        found = [short for short in shortfalls(service) if short.added > earlier.get(short.key, 0)]
    except (Forbidden, NotFound, Refused, InputError):
        return  # the write, or else the service's status, says what is wrong
    for key, added, free in sorted(found, key=lambda short: short.key not in _FIELDS):
        unit = key.removeprefix("limits.")
        raise FieldRefused(
            _FIELDS.get(key, "spec.gpu.count" if key.startswith(GPUS) else "spec.replicas"),
            f"this needs {spell(unit, added)} more of {unit.removeprefix('count/')}, and the namespace has "
            f"{spell(unit, free)} free; ask for less, or for more budget",
        )


def _deployment(service: WebService, proposal: Proposal) -> Manifest:
    """As the controller would make it. GPUs that are asked for by memory count only once it has chosen their tier."""
    site = Site(proposal.tenant.name, proposal.namespace)
    gpu = service.spec.gpu
    without_gpu = service.model_copy(update={"spec": service.spec.model_copy(update={"gpu": None})})
    placement = children.base_pod(without_gpu, site)
    if gpu and (tier := proposal.platform.spec.gpu.tier(gpu.tier or service.status.gpu_tier or "")):
        placement.pod["priorityClassName"] = names.gpu_class(tier.name)
        placement.pod["containers"][0]["resources"]["limits"][tier.resource] = gpu.count
    return children.deployment(service, site, placement)
