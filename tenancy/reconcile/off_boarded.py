"""The list of those who are off-boarded. It is a ConfigMap that no file of the admin's holds, so no sync undoes it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from platformkit.client import Client
from platformkit.client.retries import retry_on_conflict
from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS
from tenancy.api import names
from tenancy.planning.membership import member_name, subjects_of
from tenancy.reconcile.writer import Writer


@dataclass
class OffBoarded:
    """Stored as lines, so that no slip in one of them lets the others back in."""

    members: dict[str, list[str]] = field(default_factory=dict)
    """Each one, with the namespaces whose service accounts they could use, until those are made anew."""
    readmitted: list[str] = field(default_factory=list)
    """So that a backup from before does not off-board them again."""

    @classmethod
    def of(cls, config_map: Manifest | None) -> Self:
        data = (config_map or {}).get("data", {})
        lines = (line.partition("\t") for line in data.get("members", "").splitlines() if line)
        return cls({member: places.split() for member, _, places in lines}, data.get("readmitted", "").splitlines())

    @property
    def member_names(self) -> frozenset[str]:
        return _member_names(tuple(self.members))

    def to_manifest(self) -> Manifest:
        members = ("\t".join(filter(None, [one, " ".join(places)])) for one, places in sorted(self.members.items()))
        return {
            "apiVersion": CONFIG_MAPS.api_version,
            "kind": CONFIG_MAPS.kind,
            "metadata": {"name": names.OFF_BOARDED, "namespace": names.SYSTEM_NAMESPACE},
            "data": {"members": "\n".join(members), "readmitted": "\n".join(self.readmitted)},
        }


@functools.lru_cache(maxsize=1)  # the controller asks in every pass
def _member_names(members: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(member_name, subjects_of(members)))


async def read_off_boarded(client: Client) -> OffBoarded:
    return OffBoarded.of(await client.find(CONFIG_MAPS, names.OFF_BOARDED, namespace=names.SYSTEM_NAMESPACE))


async def edit_off_boarded(writer: Writer, edit: Callable[[OffBoarded], None]) -> OffBoarded:
    async def write(_: bool) -> OffBoarded:
        live = await writer.client.find(CONFIG_MAPS, names.OFF_BOARDED, namespace=names.SYSTEM_NAMESPACE)
        found = OffBoarded.of(live)
        edit(found)
        if found != OffBoarded.of(live):
            await writer.put(found.to_manifest(), live)
        return found

    return await retry_on_conflict(write, writer.client.timeout, creates=True)
