"""The controller that keeps nodes' labels and taints current, as cards and the Platform object change."""

from platformkit.client.codec import encode
from platformkit.kinds.core_v1 import Node
from platformkit.model.kinds import NODES
from platformkit.nodes.labelling import label_node
from platformkit.runtime import Context, Controller, Watch
from tenancy.api.platform import Platform

RULES = [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "patch"]}]
"""What it needs beyond the rights that a Manager works out."""


def controller() -> Controller[Node]:
    everything = Watch(Platform, lambda _, reader: reader.keys(NODES))
    return Controller(Node, _reconcile, watches=[everything], name="node-labeller", status=False)


async def _reconcile(node: Node, ctx: Context) -> None:
    # With no Platform, as in the middle of a restore, the defaults would strip the labels of the admin's own prefix.
    if platform := ctx.get(Platform, "default"):
        spec = platform.spec
        done = await label_node(ctx.client, encode(node), spec.gpu, spec.node_labels, spec.node_pools)
        if done and done.patch:
            ctx.log.info("labelled", labels=done.changes.labels, taints=done.changes.taints)
