"""The objects that one owner controls: made, adopted, repaired, replaced and pruned."""

import base64
import contextlib
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from platformkit import telemetry
from platformkit.client import AlreadyExists, Client, Conflict, Forbidden, Invalid
from platformkit.client.codec import is_typed
from platformkit.client.tracing import stamped, traced
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest
from platformkit.model.metadata import annotation, label
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.drift import Repairs, intact
from platformkit.runtime.errors import NotOwned, RetryError
from platformkit.runtime.owned import Owned
from platformkit.runtime.storage import controller_of

log = telemetry.get_logger(__name__)

LABEL = "platformkit.io/controller"
APPLIED = "platformkit.io/applied"
"""Holds the owner's uid and a digest of what was applied, which shows a field that is no longer wanted."""
OWNER = "platformkit.io/owner"
"""Names the owner of a child that outlives it, in place of an owner reference."""

_SERVER_SET = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
# No stored object has this version, so an apply that names it can only create. Unlike a POST, it leaves the
# fields with the Apply manager, so that a later apply can remove them.
_CREATE_ONLY = {"resourceVersion": "1"}


def owner_uid(obj: Manifest) -> tuple[str, ...]:
    reference = controller_of(obj)
    return (reference["uid"],) if reference else ()


def owner_key(child: Manifest, kind: Kind) -> Key | None:
    """The child's owner, if that is of this kind."""
    metadata = child["metadata"]
    if reference := controller_of(child):
        owner_kind, name = _kind_of(reference), reference["name"]
    else:
        owner_kind, _, name = metadata.get("annotations", {}).get(OWNER, "").partition("/")
    if owner_kind != f"{kind.kind}.{kind.group}":
        return None
    return Key(name, metadata.get("namespace") if kind.namespaced else None)


def _kind_of(reference: Manifest) -> str:
    return f"{reference['kind']}.{reference['apiVersion'].rpartition('/')[0]}"


class Overlooked(Conflict):
    """The reconcile looked for a child in the cache, which lacked it. It is there now, so the pass starts again."""


@dataclass(slots=True)
class ChildHistory:
    """What a controller remembers of its children from one pass to the next."""

    repairs: Repairs = field(default_factory=Repairs)
    may_block_deletion: bool = True


class Children:
    """Lives for one pass."""

    def __init__(
        self,
        controller: str,
        owner: Manifest,
        client: Client,
        caches: Mapping[Kind, Sequence[Cache]],
        treatment: Mapping[Kind, Owned],
        history: ChildHistory,
        wrote: Callable[[Cache, Manifest], None],
    ) -> None:
        self._controller = controller
        self._client = client
        self._caches = caches
        self._treatment = treatment
        self._history = history
        self._wrote = wrote
        self._namespace = owner["metadata"].get("namespace")
        self._uid = owner["metadata"]["uid"]
        self._reference = {
            "apiVersion": owner["apiVersion"],
            "kind": owner["kind"],
            "name": owner["metadata"]["name"],
            "uid": self._uid,
            "controller": True,
        }
        self._name = f"{_kind_of(owner)}/{owner['metadata']['name']}"
        self.kinds_read: set[Kind] = set()
        """Those that the reconcile has looked for in the caches."""
        self._applied: set[tuple[Cache, Key]] = set()
        self._contested: RetryError | None = None

    async def apply(self, child: Manifest, cls: type, field_manager: str | None, force: bool, once: bool) -> Manifest:
        manager = field_manager or self._client.field_manager
        cache, key = self._place(child, cls)
        owned = self._treatment[cache.kind]
        wanted, mark = self._claim(child, key, manager, owned)
        self._applied.add((cache, key))
        # A new digest is a change in any case, so the trace may ride on it. Without force, it could conflict.
        changed = stamped(wanted) if force and field_manager is None and traced(cache.kind) else wanted
        live = await cache.fetch(*key)
        cached = live is not None
        if live is None:
            try:
                return await self._create(cache, changed, manager, force)
            except Conflict:  # someone else's, or ours with its label taken off
                live = await self._client.find(cache.kind, key.name, namespace=key.namespace)
                if live is None:
                    raise
        metadata = live["metadata"]
        called = f'{cache.kind.kind} "{key}"'
        if self._belongs_to_earlier_owner(live) and not owned.outlive:
            if owned.is_pruned:
                await self._delete(cache, live)
            raise RetryError(f"{called} of an earlier {self._reference['kind']} is being replaced", reason="Replacing")
        # With the uid, an object that has replaced ours since the cache saw it is not taken over.
        only_if = {"uid": metadata["uid"]}
        if not (self._ours(live) or self._belongs_to_earlier_owner(live)):
            other = _owner_named(live)
            if other or not owned.adopt:
                whose = f"belongs to {other}" if other else "was not made by this controller"
                raise NotOwned(f"{called} exists and {whose}; delete it, or choose another name", reason="NameTaken")
            if "deletionTimestamp" in metadata:
                raise RetryError(f"{called} is being deleted, and will be made anew", reason="Replacing")
            only_if["resourceVersion"] = metadata["resourceVersion"]  # of two owners that race for it, one wins
        if not cached and cache.kind in self.kinds_read:
            # The reconcile took it for absent, so `child` may hold a new password in place of the stored one.
            await self._mark(cache, live, wanted)
            raise Overlooked(409, "Conflict", f"{called} exists, and was not in the cache")
        if once:
            return await self._mark(cache, live, wanted)
        if owned.outlive and controller_of(live):  # an apply would leave a reference that another manager set
            live = await self._mark(cache, live, wanted)
            metadata = live["metadata"]
        applied_before = metadata.get("annotations", {}).get(mark) == wanted["metadata"]["annotations"][mark]
        if applied_before and cached and intact(wanted, live, manager):
            return live
        if applied_before and (pause := self._history.repairs.pause(metadata["uid"])):
            self._contested = RetryError(_contest(called, live, manager), reason="Contested", after=pause)
            return live
        try:
            written = await self._write(cache, wanted if applied_before else changed, manager, force, only_if)
        except Invalid as error:
            if any(cause.get("field") == "metadata.uid" for cause in error.causes):
                raise Conflict(409, "Conflict", f"{called} was replaced meanwhile") from None
            # An admission policy's refusal names no field, and is not ours to get round.
            immutable = any(cause.get("field") for cause in error.causes)
            # Never for a repair: a webhook that edits each new child would have it replaced for ever.
            if not (owned.recreate and immutable) or applied_before or field_manager:
                raise
            return await self._recreate(cache, live, changed, manager, force)
        if applied_before and written["metadata"]["resourceVersion"] != metadata["resourceVersion"]:
            self._history.repairs.record(metadata["uid"])
        return written

    async def finish(self, *, prune: bool) -> None:
        """With `prune`, delete the children that were not applied. Raises if a repair had to be put off."""
        for kind, caches in self._caches.items():
            for cache in caches if prune and self._treatment[kind].is_pruned else ():
                for key in cache.keys_by(owner_uid, self._uid):
                    if (cache, key) not in self._applied and (live := cache.get(*key)):
                        await self._delete(cache, live)
        if self._contested:
            raise self._contested

    async def _mark(self, cache: Cache, live: Manifest, wanted: Manifest) -> Manifest:
        """Give a live object our label and owner, and change nothing else."""
        metadata = live["metadata"]
        references = metadata.get("ownerReferences", [])
        owner = wanted["metadata"]["annotations"].get(OWNER)
        if owner:
            references = [other for other in references if not other.get("controller")]
        elif not controller_of(live):
            references = [other for other in references if other["uid"] != self._uid] + [self._reference]
        marks = (self._controller, owner, references)
        if marks == (label(live, LABEL), annotation(live, OWNER), metadata.get("ownerReferences", [])):
            return live
        patch = {
            "resourceVersion": metadata["resourceVersion"],
            "labels": {LABEL: self._controller},
            "annotations": {OWNER: owner},
            "ownerReferences": references or None,
        }
        name, namespace = Key.of(live)
        marked = await self._client.patch(cache.kind, name, {"metadata": patch}, namespace=namespace)
        self._wrote(cache, marked)
        return marked

    async def _create(self, cache: Cache, wanted: Manifest, manager: str, force: bool) -> Manifest:
        with telemetry.expecting(Conflict):
            return await self._write(cache, wanted, manager, force, _CREATE_ONLY)

    async def _recreate(self, cache: Cache, live: Manifest, wanted: Manifest, manager: str, force: bool) -> Manifest:
        # The server finds the name taken only once it has validated and admitted the object. So any other refusal
        # is raised here, and a child is never deleted for one that cannot be made.
        with contextlib.suppress(AlreadyExists):
            await self._client.create(wanted, dry_run=True)
        await self._delete(cache, live)
        try:
            return await self._create(cache, wanted, manager, force)
        except Conflict:
            message = f'{cache.kind.kind} "{Key.of(live)}" is being deleted, and will be made anew'
            raise RetryError(message, reason="Replacing") from None

    async def _delete(self, cache: Cache, live: Manifest) -> None:
        metadata = live["metadata"]
        if "deletionTimestamp" not in metadata:
            # Only the very version that was judged ours: it may have been orphaned since.
            await self._client.delete(
                cache.kind,
                metadata["name"],
                namespace=metadata.get("namespace"),
                uid=metadata["uid"],
                resource_version=metadata["resourceVersion"],
            )

    async def _write(self, cache: Cache, wanted: Manifest, manager: str, force: bool, only_if: Manifest) -> Manifest:
        body = wanted | {"metadata": wanted["metadata"] | only_if}
        try:
            live = await self._client.apply(body, field_manager=manager, force=force)
        except Forbidden as error:
            # Refused by OwnerReferencesPermissionEnforcement. A child matters more than foreground deletion.
            reference = (wanted["metadata"]["ownerReferences"] or [{}])[-1]
            if error.refusal.cause != "owner-reference" or not reference.pop("blockOwnerDeletion", None):
                raise
            if "RESTMapping" not in error.message:  # that one passes, once the server knows the owner's new CRD
                log.warning("foreground deletion will not wait for children; grant update on the owner's finalizers")
                self._history.may_block_deletion = False
            live = await self._client.apply(body, field_manager=manager, force=force)
        self._wrote(cache, live)
        return live

    def _place(self, child: Manifest, cls: type) -> tuple[Cache, Key]:
        metadata = child.get("metadata") or {}
        said = (child.get("apiVersion"), child.get("kind"))
        kind = next((kind for kind in self._caches if (kind.api_version, kind.kind) == said), None)
        if kind is None:
            name = cls.__name__ if is_typed(cls) else f"the Kind of {said[1]} in {said[0]}"
            raise InputError(f"controller {self._controller} does not own this kind; add {name} to owns=")
        if not metadata.get("name"):
            raise InputError(f"a child {kind.kind} needs metadata.name, and the same one on every pass")
        key = Key(metadata["name"], (metadata.get("namespace") or self._namespace) if kind.namespaced else None)
        if self._namespace and key.namespace != self._namespace:
            raise InputError(f'{kind.kind} "{key}" cannot be a child: Kubernetes keeps it to its owner\'s namespace')
        for cache in self._caches[kind]:
            if (key.namespace or not kind.namespaced) and cache.namespace in (None, key.namespace):
                return cache, key
        raise InputError(f'the child {kind.kind} "{key}" needs a metadata.namespace that the manager watches')

    def _claim(self, child: Manifest, key: Key, manager: str, owned: Owned) -> tuple[Manifest, str]:
        """The child with our label, owner and digest, and the name of the digest's annotation."""
        mark = APPLIED if manager == self._client.field_manager else f"{APPLIED}-{_digest(manager.encode())[:8]}"
        metadata = {name: value for name, value in child["metadata"].items() if value and name not in _SERVER_SET}
        others = [other for other in metadata.get("ownerReferences", ()) if other["uid"] != self._uid]
        annotations = {k: v for k, v in metadata.get("annotations", {}).items() if not k.startswith(APPLIED)}
        annotations.pop(OWNER, None)
        metadata["ownerReferences"] = others if owned.outlive else [*others, self._reference]
        if owned.outlive:
            annotations[OWNER] = self._name
        metadata["labels"] = metadata.get("labels", {}) | {LABEL: self._controller}
        metadata["annotations"] = annotations
        if key.namespace:
            metadata["namespace"] = key.namespace
        wanted = child | {"metadata": metadata}
        wanted.pop("status", None)
        if wanted["kind"] == "Secret" and "stringData" in wanted:  # never stored, so never seen intact or removed
            encoded = {k: base64.b64encode(v.encode()).decode() for k, v in (wanted.pop("stringData") or {}).items()}
            wanted["data"] = (wanted.get("data") or {}) | encoded
        annotations[mark] = f"{self._uid}/{_digest(orjson.dumps(wanted, option=orjson.OPT_SORT_KEYS))}"
        # Not in the digest: a new annotation would give every older Deployment a new generation.
        if self._history.may_block_deletion and not owned.outlive:
            metadata["ownerReferences"][-1] = self._reference | {"blockOwnerDeletion": True}
        return wanted, mark

    def _ours(self, live: Manifest) -> bool:
        # Another controller of the same owner keeps its own children.
        mine = label(live, LABEL) in (None, self._controller)
        if reference := controller_of(live):
            return bool(mine and reference["uid"] == self._uid)
        if owner := annotation(live, OWNER):
            return mine and owner == self._name
        return bool(live["metadata"].get("annotations", {}).get(APPLIED, "").startswith(f"{self._uid}/"))

    def _belongs_to_earlier_owner(self, live: Manifest) -> bool:
        """Made for a deleted owner of our name. The garbage collector would remove it, but may take a while."""
        reference = controller_of(live)
        metadata = live["metadata"]
        return (
            reference is not None
            and reference["uid"] != self._uid
            and all(reference[part] == self._reference[part] for part in ("apiVersion", "kind", "name"))
            and metadata.get("labels", {}).get(LABEL) == self._controller
            and len(metadata["ownerReferences"]) == 1
        )


def _owner_named(live: Manifest) -> str | None:
    if reference := controller_of(live):
        return f'{reference["kind"]} "{reference["name"]}"'
    return annotation(live, OWNER)


def _contest(called: str, live: Manifest, manager: str) -> str:
    entries = [entry for entry in live["metadata"].get("managedFields", ()) if "subresource" not in entry]
    others = [entry for entry in entries if entry.get("manager") != manager]
    latest = max(others, key=lambda entry: entry.get("time", "")).get("manager") if others else None
    who = f'the field manager "{latest}"' if latest else "someone"
    return (
        f"{who} keeps changing {called}, so it is repaired less and less often; let only one of the two set the field"
    )


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
