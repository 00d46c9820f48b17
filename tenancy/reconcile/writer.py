"""Make one object as rendered, under its resourceVersion, and keep the record of it."""

from platformkit.client import AlreadyExists, Client, Conflict, NotFound
from platformkit.model import Change, ChangeSet, Manifest
from platformkit.model.changes import Action
from platformkit.model.metadata import ObjectKey, key_of
from tenancy.planning.diff import patch_for

_CANNOT_CHANGE = {"roleRef", "type", "value", "preemptionPolicy", "immutable"}


class Stale(Exception):
    """The cluster moved since it was read. Read again."""


class Writer:
    def __init__(self, client: Client, *, dry_run: bool = False) -> None:
        self.client = client
        self.dry_run = dry_run
        self.warnings: list[str] = []
        self._changes: dict[ObjectKey, Change] = {}

    @property
    def result(self) -> ChangeSet:
        """One change an object, however many steps it took."""
        return ChangeSet(list(self._changes.values()), list(dict.fromkeys(self.warnings)))

    async def put(self, wanted: Manifest, live: Manifest | None) -> Manifest:
        """Create or correct. Never an apply: that would take a name over in silence, and keep what others added."""
        if live is None:
            written = await self._create(wanted)
        elif not (patch := patch_for(wanted, live)):
            self.record("unchanged", live, wanted)
            return live
        elif _CANNOT_CHANGE & patch.keys():
            await self.remove(live)
            written = await self._create(wanted)
        else:
            written = wanted if self.dry_run else await self._patch(live, patch)
        self.record("configured" if live else "created", live, wanted)
        return written

    async def amend(self, live: Manifest, patch: Manifest) -> Manifest:
        written = live if self.dry_run else await self._patch(live, patch)
        self.record("configured", live, written)
        return written

    async def remove(self, live: Manifest) -> None:
        metadata, kind = live["metadata"], await self.client.resolve(live)
        try:
            if self.dry_run or await self.client.delete(
                kind, metadata["name"], namespace=metadata.get("namespace"), uid=metadata["uid"]
            ):
                self.record("deleted", live, None)
        except Conflict:
            raise Stale from None

    def record(self, action: Action, before: Manifest | None, after: Manifest | None) -> None:
        key = key_of(after or before or {})
        if (earlier := self._changes.get(key)) and earlier.action != "unchanged":
            if action == "unchanged":
                return
            if action != "deleted":
                before, action = earlier.before, "created" if earlier.action == "created" else "configured"
        if key[0] == "Secret":  # a change set gets printed and logged
            self._changes[key] = Change(action, key[0], key[2], key[1])
        else:
            self._changes[key] = Change.of(action, before, after)

    async def _create(self, wanted: Manifest) -> Manifest:
        if self.dry_run:
            return wanted
        try:
            return await self.client.create(wanted)
        except (AlreadyExists, Conflict):
            pass
        kind, namespace, name = key_of(wanted)
        if kind not in ("Namespace", "Secret", "ConfigMap"):
            # The name is reserved for us. If the object has lost our labels, no reading would ever find it.
            where, labels = await self.client.resolve(wanted), wanted["metadata"].get("labels", {})
            live = await self.client.find(where, name, namespace=namespace)
            if live and not labels.items() <= live["metadata"].get("labels", {}).items():
                await self.amend(live, {"metadata": {"labels": labels}})
        raise Stale

    async def _patch(self, live: Manifest, patch: Manifest) -> Manifest:
        _, namespace, name = key_of(live)
        metadata = patch.get("metadata", {}) | {"resourceVersion": live["metadata"]["resourceVersion"]}
        try:
            where = await self.client.resolve(live)
            return await self.client.patch(where, name, patch | {"metadata": metadata}, namespace=namespace)
        except (Conflict, NotFound):
            raise Stale from None
