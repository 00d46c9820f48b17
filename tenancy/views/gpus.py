"""Which of the nodes' GPUs are held, by budgeted or by spare pods, and which are idle."""

from collections import Counter
from collections.abc import Iterable, Sequence

from platformkit.client import Client, Forbidden
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import PODS, RESOURCE_CLAIMS
from platformkit.model.results import Result
from platformkit.nodes.devices import Device, at_once, devices_of
from tenancy.api.budget import GPUS
from tenancy.api.platform import Platform
from tenancy.planning.capacity import allocatable, why_unschedulable
from tenancy.planning.cost import is_spare
from tenancy.planning.workloads import UNFINISHED, requests_of
from tenancy.reconcile.observe import FEW


class NodeGpus(Result):
    """One schedulable node's cards of one tier."""

    node: str
    tier: str
    offered: int
    spare: int
    """Held by spare pods."""
    idle: int
    """Held by no pod, whether a tenant's or not."""

    @property
    def held(self) -> int:
        """By pods that are not spare."""
        return self.offered - self.spare - self.idle


async def read_gpus(client: Client, nodes: Sequence[Manifest], platform: Platform) -> list[NodeGpus] | None:
    """None if the caller may not list all pods. A quota also counts those that wait for a card, so it cannot tell."""
    usable = {node["metadata"]["name"]: node for node in nodes if not why_unschedulable(node)}
    offers = [
        (name, tier, int(count))
        for name, node in sorted(usable.items())
        for key, count in allocatable(node, platform).items()
        if count and key.startswith(GPUS) and (tier := platform.spec.gpu.tier(key.removeprefix(GPUS)))
    ]
    resources = {name: tier.resource for name, tier, _ in offers if not tier.driver}
    held = Counter[tuple[str, bool]]()
    allocated: set[tuple[str, str, str]] = set()

    def note_pod(pod: Manifest) -> None:
        if (name := pod["spec"].get("nodeName")) in resources:
            held[name, is_spare(pod)] += int(requests_of(pod).get(resources[name], 0))

    def note_claim(claim: Manifest) -> None:
        results = claim.get("status", {}).get("allocation", {}).get("devices", {}).get("results", ())
        allocated.update((one["driver"], one["pool"], one["device"]) for one in results if not one.get("adminAccess"))

    places = [f",spec.nodeName={name}" for name in resources] if len(resources) <= FEW else [""]
    try:
        await each(lambda place: client.list(PODS, fields=UNFINISHED + place, transform=note_pod), places, width=8)
        if any(tier.driver for _, tier, _ in offers):
            await client.list(RESOURCE_CLAIMS, transform=note_claim)
    except Forbidden:
        return None
    found = []
    for name, tier, count in offers:
        spare = 0 if tier.driver else held[name, True]
        idle = max(count - spare - held[name, False], 0)
        if tier.driver:
            free = _free(devices_of(usable[name], platform.spec.gpu.tiers), allocated)
            idle = sum(one.tier == tier.name for one in at_once(free))
        found.append(NodeGpus(node=name, tier=tier.name, offered=count, spare=spare, idle=idle))
    return found


def _free(devices: Sequence[Device], allocated: set[tuple[str, str, str]]) -> list[Device]:
    taken = [one for one in devices if (one.driver, one.pool, one.name) in allocated]
    parts = {part for one in taken for part in one.parts}
    return [one for one in devices if one not in taken and parts.isdisjoint(one.parts)]


def idle_by_tier(gpus: Iterable[NodeGpus]) -> dict[str, int]:
    idle = Counter[str]()
    for one in gpus:
        idle[one.tier] += one.idle
    return dict(idle)
