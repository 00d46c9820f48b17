"""The controller that keeps nodes' labels and taints current, as cards and the Platform object change."""

from collections.abc import Iterable

from platformkit.client.codec import encode
from platformkit.kinds.core_v1 import Node
from platformkit.model import Manifest
from platformkit.model.kinds import NODES, RESOURCE_SLICES
from platformkit.nodes.devices import with_slices
from platformkit.nodes.labelling import label_node
from platformkit.runtime import Context, Controller, Index, Watch
from tenancy.api.platform import Platform

RULES = [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "patch"]}]
"""What it needs beyond the rights that a Manager works out."""


def _its_node(resource_slice: Manifest) -> Iterable[str]:
    return filter(None, [resource_slice["spec"].get("nodeName")])


_SLICES_BY_NODE = Index(RESOURCE_SLICES, _its_node)


def controller() -> Controller[Node]:
    everything = Watch(Platform, lambda _, reader: reader.keys(NODES))
    slices = Watch(RESOURCE_SLICES, lambda one, _: _its_node(one), optional=True)
    return Controller(Node, _reconcile, watches=[everything, slices], name="node-labeller", status=False)


async def _reconcile(node: Node, ctx: Context) -> None:
    # With no Platform, as in the middle of a restore, the defaults would strip the labels of the admin's own prefix.
    if platform := ctx.get(Platform, "default"):
        spec = platform.spec
        [whole] = with_slices([encode(node)], ctx.lookup(_SLICES_BY_NODE, node.name))
        done = await label_node(ctx.client, whole, spec.gpu, spec.node_labels, spec.node_pools)
        if done and done.patch:
            ctx.log.info("labelled", labels=done.changes.labels, taints=done.changes.taints)
