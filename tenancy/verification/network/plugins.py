"""Signs that the network plugin enforces no NetworkPolicy, which need no packet."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from platformkit.client import Client
from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS, DAEMON_SETS
from tenancy.api import names
from tenancy.verification.findings import NETWORK, Finding, Outcome, named

NOT_ENFORCED = "this network plugin does not enforce NetworkPolicies, so tenants' pods can reach each other"
_ENFORCERS = ("calico", "canal", "cilium", "antrea", "kube-router", "kube-network-policies", "azure-npm", "weave-npc")
_TRY = "`platformkit verify --network` settles it with packets"


def plugins_without_policies(
    daemon_sets: Iterable[Manifest], tenants_namespaces: Collection[str]
) -> Iterator[tuple[Manifest, str]]:
    """Each with its fix. It goes by the plugins' usual names and images."""
    found = [one for one in daemon_sets if one["metadata"]["namespace"] not in tenants_namespaces]
    if any(word in _described(one) for one in found for word in _ENFORCERS):
        return
    for one in found:
        arguments = [word for container in _containers(one) for word in container.get("args", ())]
        if one["metadata"]["name"] == "aws-node" and "--enable-network-policy=true" not in arguments:
            yield one, 'set enableNetworkPolicy: "true" on the VPC CNI add-on'
        elif "flannel" in _described(one):
            yield one, "add a plugin that enforces them, such as Calico"


async def check_plugin(client: Client, tenants_namespaces: Collection[str]) -> list[Finding]:
    """For a run whose own packets showed nothing."""
    sign = Finding("network/plugin", Outcome.UNKNOWN, NOT_ENFORCED, reaches=NETWORK)
    found = [
        replace(sign, object=named(plugin), fix=f"{fix}; {_TRY}")
        for plugin, fix in plugins_without_policies(await client.list(DAEMON_SETS), tenants_namespaces)
    ]
    record = await client.find(CONFIG_MAPS, names.VERIFY_RESULT, namespace=names.SYSTEM_NAMESPACE)
    last = record.get("data", {}).get("network") if record else None
    if record and last == "crossed":
        message = "packets crossed between tenants in the last recorded run that sent any"
        return [
            replace(
                sign,
                message=message,
                object=named(record),
                fix="`platformkit verify --network --record` settles it with packets, and stores the result",
            )
        ]
    return found


def _containers(daemon_set: Manifest) -> list[Manifest]:
    containers: list[Manifest] = daemon_set["spec"]["template"]["spec"]["containers"]
    return containers


def _described(daemon_set: Manifest) -> str:
    return " ".join(
        [daemon_set["metadata"]["name"], *(one["image"].rpartition("/")[2] for one in _containers(daemon_set))]
    )
