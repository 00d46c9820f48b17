"""The trees of the Hierarchical Namespace Controller, as teams."""

from collections import defaultdict
from collections.abc import Mapping

from platformkit.client import Client
from platformkit.errors import some
from platformkit.model import Kind, Manifest
from platformkit.model.metadata import annotation
from tenancy.importing.draft import Team
from tenancy.importing.snapshot import list_if_served

TOOL = "HNC"
WARNINGS = [
    "Moving here ends HNC's enforcement: once it is stopped, nothing propagates objects or holds a tree to its "
    "HierarchicalResourceQuota. Where an entry has `enforcement: audit`, nothing is refused in its place.",
    "Before you apply this, stop HNC's controller and remove its webhook configurations. While it runs, deleting a "
    "SubnamespaceAnchor deletes its namespace, and it puts back the inherited bindings of a member whom you remove.",
]

_GROUP = "hnc.x-k8s.io"
_HIERARCHIES = Kind(f"{_GROUP}/v1alpha2", "HierarchyConfiguration", "hierarchyconfigurations")
_QUOTAS = Kind(f"{_GROUP}/v1alpha2", "HierarchicalResourceQuota", "hierarchicalresourcequotas")
_CONFIGURATIONS = Kind(f"{_GROUP}/v1alpha2", "HNCConfiguration", "hncconfigurations", False)


async def read(client: Client, namespaces: Mapping[str, Manifest]) -> list[Team]:
    """Raises NotFound if HNC is not installed."""
    hierarchies = await client.list(_HIERARCHIES)
    quotas = await list_if_served(client, _QUOTAS)
    return teams(hierarchies, quotas, await list_if_served(client, _CONFIGURATIONS), namespaces)


def manages(namespace: Manifest) -> bool:
    """Whether it has a parent. HNC labels a namespace with its depth below each ancestor."""
    labels = namespace["metadata"].get("labels", {})
    has_ancestor = any(key.endswith(f".tree.{_GROUP}/depth") and depth != "0" for key, depth in labels.items())
    return has_ancestor or bool(annotation(namespace, f"{_GROUP}/subnamespace-of"))


def teams(
    hierarchies: list[Manifest],
    quotas: list[Manifest],
    configurations: list[Manifest],
    namespaces: Mapping[str, Manifest],
) -> list[Team]:
    """One for each root that has a child."""
    specs = {one["metadata"]["namespace"]: one.get("spec") or {} for one in hierarchies}
    parents = {}
    for name, namespace in namespaces.items():
        if parent := annotation(namespace, f"{_GROUP}/subnamespace-of") or specs.get(name, {}).get("parent"):
            parents[name] = parent
    trees: dict[str, set[str]] = defaultdict(set)
    for name in parents:
        root = _root(name, parents, namespaces)
        trees[root] |= {root, name}
    propagated = ["roles", "rolebindings"] + [
        resource["resource"]
        for configuration in configurations
        for resource in (configuration.get("spec") or {}).get("resources") or ()
        if resource.get("mode", "Propagate") in ("Propagate", "AllowPropagate")
    ]
    found = []
    for root, tree in sorted(trees.items()):
        team = Team(root, sorted(tree), f"HNC's tree {root}", copied_quota_labels=(f"{_GROUP}/hrq",))
        team.no_equal.append(f"the propagation of {', '.join(propagated)}: the copies stay, and nothing renews them")
        if root in parents:
            team.no_equal.append(f"the parent {parents[root]} of {root}: it is missing, or is its own descendant")
        if nested := [f"{name} under {parents[name]}" for name in sorted(tree - {root}) if parents[name] != root]:
            team.no_equal.append(f"nesting ({some(nested)}): a tenant's namespaces are all on one level")
        _add_metadata(team, specs)
        _add_quotas(team, quotas)
        found.append(team)
    return found


def _root(name: str, parents: Mapping[str, str], namespaces: Mapping[str, Manifest]) -> str:
    """Of a cycle, its first name."""
    path = [name]
    while (parent := parents.get(path[-1], "")) in namespaces:
        if parent in path:
            return min(path[path.index(parent) :])
        path.append(parent)
    return path[-1]


def _add_metadata(team: Team, specs: Mapping[str, Manifest]) -> None:
    for name in team.namespaces:
        for part in ("labels", "annotations"):
            managed = {pair["key"]: pair["value"] for pair in specs.get(name, {}).get(part) or ()}
            if name == team.name:
                team.metadata[part] = managed
            elif managed:
                team.no_equal.append(f"the managed {part} of {name} ({some(managed)}): they stay as they are now")


def _add_quotas(team: Team, quotas: list[Manifest]) -> None:
    for quota in quotas:
        namespace = quota["metadata"]["namespace"]
        if namespace == team.name:
            team.shared_quotas.append(quota.get("spec") or {})
        elif namespace in team.namespaces:
            name = quota["metadata"]["name"]
            team.no_equal.append(f"HierarchicalResourceQuota/{name} in {namespace}: no budget is for a part of a tree")
