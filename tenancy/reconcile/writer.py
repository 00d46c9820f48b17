"""Writes one object under its resourceVersion, and keeps the list of changes.

Each write raises Conflict if the cluster has changed since it was read.
"""

from collections.abc import Callable

from platformkit.client import AlreadyExists, ApiError, Client, Conflict, NotFound, UnknownKind
from platformkit.client.retries import retry_on_conflict
from platformkit.model import Change, ChangeSet, Manifest
from platformkit.model.metadata import ObjectKey, key_of
from platformkit.model.patch import at_version, merge_patch
from platformkit.model.results import Action
from tenancy.planning.diff import patch_for

_CANNOT_CHANGE = {"roleRef", "type", "value", "preemptionPolicy", "immutable"}


def changed_meanwhile(obj: Manifest) -> Conflict:
    kind, _, name = key_of(obj)
    return Conflict(409, "Conflict", f'{kind} "{name}" has changed since it was read')


class Writer:
    def __init__(self, client: Client, *, dry_run: bool = False) -> None:
        self.client = client
        self.dry_run = dry_run
        self.warnings: list[str] = []
        self._changes: dict[ObjectKey, Change] = {}

    @property
    def result(self) -> ChangeSet:
        """One change an object, however many steps it took."""
        return ChangeSet(changes=list(self._changes.values()), warnings=list(dict.fromkeys(self.warnings)))

    async def put(self, wanted: Manifest, live: Manifest | None) -> Manifest:
        """Create or correct. Never an apply: that would take a name over in silence, and keep what others added."""
        if live is None:
            written = await self._create(wanted)
        elif not (patch := patch_for(wanted, live)):
            self.record("unchanged", live, wanted)
            return live
        elif _CANNOT_CHANGE & patch.keys():
            await self.delete(live)
            written = await self._create(wanted)
        else:
            written = wanted if self.dry_run else await self._patch(live, patch)
        self.record("configured" if live else "created", live, wanted)
        return written

    async def patch(self, live: Manifest, patch: Manifest) -> Manifest:
        written = merged(live, patch) if self.dry_run else await self._patch(live, patch)
        self.record("configured", live, written)
        return written

    async def edit(self, obj: Manifest, patch_of: Callable[[Manifest], Manifest]) -> None:
        """Read the object again, and send the patch that `patch_of` gives for it, if any. A conflict is retried."""
        _, namespace, name = key_of(obj)

        async def write(_: bool) -> None:
            live = await self.client.get(await self.client.resolve(obj), name, namespace=namespace)
            if patch := patch_of(live):
                await self.patch(live, patch)

        await retry_on_conflict(write, self.client.timeout)

    async def edit_spec(self, obj: Manifest, edit: Callable[[Manifest], Manifest]) -> None:
        """Patch the object's spec, as it is now, to what `edit` makes of it."""

        def patch_of(live: Manifest) -> Manifest:
            patch = merge_patch(live["spec"], edit(live["spec"]))
            return {"spec": patch} if patch else {}

        await self.edit(obj, patch_of)

    async def delete(self, live: Manifest) -> None:
        _, namespace, name = key_of(live)
        kind = await self.client.resolve(live)
        if self.dry_run or await self.client.delete(kind, name, namespace=namespace, uid=live["metadata"]["uid"]):
            self.record("deleted", live, None)

    def record(self, action: Action, before: Manifest | None, after: Manifest | None) -> None:
        key = key_of(after or before or {})
        if (earlier := self._changes.get(key)) and earlier.action != "unchanged":
            if action == "unchanged":
                return
            if action != "deleted":
                before = earlier.before
                action = "created" if earlier.action == "created" else "configured"
        if key[0] == "Secret":  # a change set gets printed and logged
            self._changes[key] = Change(action, key[0], key[2], key[1])
        else:
            self._changes[key] = Change.of(action, before, after)

    def keep(self, change: Change) -> None:
        """Add what another run did, unless this one has already changed that object."""
        key = (change.kind, change.namespace, change.name)
        if key not in self._changes or self._changes[key].action == "unchanged":
            self._changes[key] = change

    async def _create(self, wanted: Manifest) -> Manifest:
        if self.dry_run:
            return wanted
        try:
            return await self.client.create(wanted)
        except AlreadyExists:
            await self._restore_labels(wanted)
        except ApiError as error:
            namespace_is_gone = isinstance(error, NotFound) and not isinstance(error, UnknownKind)
            if not (namespace_is_gone or any(cause.get("reason") == "NamespaceTerminating" for cause in error.causes)):
                raise
        raise changed_meanwhile(wanted)

    async def _restore_labels(self, wanted: Manifest) -> None:
        """The name is reserved for us. If the object has lost our labels, no list would ever find it."""
        kind, namespace, name = key_of(wanted)
        if kind not in ("Namespace", "Secret", "ConfigMap"):
            labels = wanted["metadata"].get("labels", {})
            live = await self.client.find(await self.client.resolve(wanted), name, namespace=namespace)
            if live and not labels.items() <= live["metadata"].get("labels", {}).items():
                await self.patch(live, {"metadata": {"labels": labels}})

    async def _patch(self, live: Manifest, patch: Manifest) -> Manifest:
        _, namespace, name = key_of(live)
        try:
            kind = await self.client.resolve(live)
            return await self.client.patch(kind, name, at_version(live, patch), namespace=namespace)
        except NotFound:
            raise changed_meanwhile(live) from None


def merged(obj: Manifest, patch: Manifest) -> Manifest:
    result = obj | {key: merged(obj.get(key, {}), new) if isinstance(new, dict) else new for key, new in patch.items()}
    return {key: value for key, value in result.items() if value is not None}


def same_spec(one: Manifest | None, other: Manifest | None) -> bool:
    """Whether two readings are of one generation of one Tenant, or both found none."""
    versions = [obj and (obj["metadata"]["uid"], obj["metadata"]["generation"]) for obj in (one, other)]
    return versions[0] == versions[1]
