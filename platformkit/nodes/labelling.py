"""Write the labels and the taints to a cluster's nodes."""

from collections.abc import Sequence

from platformkit.client import Client, NotFound
from platformkit.client.retries import retry_on_conflict
from platformkit.model import Manifest
from platformkit.model.kinds import NODES
from platformkit.model.patch import at_version
from platformkit.nodes.marks import NodePlan, plan
from platformkit.nodes.settings import GpuSettings, LabelRule, NodePool


async def label_nodes(
    client: Client,
    settings: GpuSettings,
    rules: Sequence[LabelRule] = (),
    pools: Sequence[NodePool] | None = None,
    *,
    dry_run: bool = False,
) -> list[NodePlan]:
    """Bring every node up to date, and return what was done to each."""
    nodes = await client.list(NODES)
    plans = [await label_node(client, node, settings, rules, pools, dry_run=dry_run) for node in nodes]
    return [done for done in plans if done]


async def label_node(
    client: Client,
    node: Manifest,
    settings: GpuSettings,
    rules: Sequence[LabelRule] = (),
    pools: Sequence[NodePool] | None = None,
    *,
    dry_run: bool = False,
) -> NodePlan | None:
    """Bring one node up to date; None if it has left the cluster. A current node costs no request."""
    name = node["metadata"]["name"]

    async def write(again: bool) -> NodePlan:
        live = await client.get(NODES, name) if again else node
        if (planned := plan(live, settings, rules, pools)).patch:
            # Taints are written as a whole list, and an admin may just have set a label: fail if the node has changed.
            await client.patch(NODES, name, at_version(live, planned.patch), dry_run=dry_run)
        return planned

    try:
        return await retry_on_conflict(write, client.timeout)
    except NotFound:
        return None
