"""The controller that keeps nodes' labels and taints current, as cards and the Platform object change."""

from platformkit.model import Node
from platformkit.nodes.labelling import label_node
from platformkit.runtime import Context, Controller, Watch
from tenancy.api.platform import Platform

RULES = [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "patch"]}]
"""What it needs beyond the rights that a Manager works out."""


def controller() -> Controller[Node]:
    everything = Watch(Platform, lambda _, reader: reader.keys(Node))
    return Controller(Node, _reconcile, watches=[everything], name="node-labeller")


async def _reconcile(node: Node, ctx: Context) -> None:
    # With no Platform, as in the middle of a restore, the defaults would strip the labels of the admin's own prefix.
    if platform := ctx.get(Platform, "default"):
        spec = platform.spec
        done = await label_node(ctx.client, node, spec.gpu, spec.node_labels, spec.node_pools)
        if done and done.patch:
            ctx.log.info("labelled", labels=done.labels, taints=done.taints)
