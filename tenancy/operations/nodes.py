"""Apply the Platform's GPU tiers and label rules to a cluster's nodes, or to Nodes in files."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import ConfigDict

from platformkit.client import Client, NotFound
from platformkit.errors import Refused
from platformkit.files.documents import read_documents
from platformkit.model import Manifest, Model, Quantity, Resource
from platformkit.model.kinds import RESOURCE_SLICES
from platformkit.nodes.devices import with_slices
from platformkit.nodes.labelling import label_nodes, read_nodes
from platformkit.nodes.marks import NodePlan, plan
from tenancy.api.platform import Platform
from tenancy.installation.gitops import is_in_git
from tenancy.reconcile.storage import stored_platform


class _Node(Resource, version="v1", kind="Node", namespaced=False):
    """Only what labelling reads, so that a file from any version of Kubernetes will do."""

    model_config = ConfigDict(extra="allow")
    spec: dict[str, Any] = {}


class _Open(Model):
    model_config = ConfigDict(extra="allow")


class _Pool(_Open):
    name: str
    generation: int = 0


class _Capacity(_Open):
    value: Quantity


class _Consumption(_Open):
    counter_set: str
    counters: dict[str, Any] = {}


class _Device(_Open):
    name: str
    attributes: dict[str, dict[str, Any]] = {}
    capacity: dict[str, _Capacity] = {}
    consumes_counters: list[_Consumption] = []


class _SliceSpec(_Open):
    driver: str
    pool: _Pool
    node_name: str | None = None
    devices: list[_Device] | None = None


class _Slice(Resource, group=RESOURCE_SLICES.group, version="v1", kind=RESOURCE_SLICES.kind, namespaced=False):
    spec: _SliceSpec


async def plan_nodes(client: Client) -> list[NodePlan]:
    """What each node is, and what labelling it would change."""
    platform = await stored_platform(client)
    return _plans(await read_nodes(client, platform.spec.gpu), platform)


def plan_nodes_in_files(sources: Sequence[str | os.PathLike[str]]) -> list[NodePlan]:
    """The same for Nodes and ResourceSlices in files. A Platform among them gives the tiers; else the defaults do."""
    nodes = []
    slices = []
    platform = None
    for document in read_documents(sources):
        if document.data.get("kind") == RESOURCE_SLICES.kind:
            slices.append(document.parse(_Slice).to_manifest())
        elif document.data.get("kind") != Platform.resource_kind.kind:
            node = document.parse(_Node).to_manifest()
            if isinstance(status := document.data.get("status"), dict):
                node["status"] = status  # Parsing drops it, and it names the resources that the node offers.
            nodes.append(node)
        elif platform is None:
            platform = document.parse(Platform)
        else:
            raise document.error((), "this is a second Platform; keep one")
    return _plans(with_slices(nodes, slices), platform or Platform.new("default"))


async def relabel(client: Client, *, taint: bool | None = None, dry_run: bool = False) -> list[NodePlan]:
    """Label every node. `taint` is stored in the Platform first, or the controller would undo it."""
    platform = await stored_platform(client)
    spec = platform.spec
    if taint is not None and taint != spec.gpu.taint:
        if is_in_git(platform.to_manifest()):
            raise Refused(f"Helm or GitOps writes the Platform object; set its gpu.taint to {str(taint).lower()} there")
        spec.gpu.taint = taint
        try:
            if not dry_run:
                await client.patch(Platform, "default", {"spec": {"gpu": {"taint": taint}}})
        except NotFound:
            raise Refused("there is no Platform object to keep that choice; run `platformkit install` first") from None
    return await label_nodes(client, spec.gpu, spec.node_labels, spec.node_pools, dry_run=dry_run)


def _plans(nodes: Iterable[Manifest], platform: Platform) -> list[NodePlan]:
    return [plan(node, platform.spec.gpu, platform.spec.node_labels, platform.spec.node_pools) for node in nodes]
