"""The objects that one owner controls: made, repaired and pruned."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence

import orjson

from platformkit.client import Client, Conflict, Invalid
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest, Resource
from platformkit.runtime.cache import Cache, Key
from platformkit.runtime.drift import intact
from platformkit.runtime.errors import NotOwned, RetryError

LABEL = "platformkit.io/controller"
APPLIED = "platformkit.io/applied"
"""Holds the owner's uid and a digest of what was applied, which shows a field that is no longer wanted."""

_SERVER_SET = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
# No stored object has this version, so an apply that names it can only create. Unlike a POST, it leaves the
# fields with the Apply manager, so that a later apply can remove them.
_CREATE_ONLY = "1"


def controller_of(obj: Manifest) -> Manifest | None:
    for reference in obj["metadata"].get("ownerReferences", ()):
        if reference.get("controller"):
            return reference  # type: ignore[no-any-return]
    return None


def _owner_uid(obj: Manifest) -> tuple[str, ...]:
    reference = controller_of(obj)
    return (reference["uid"],) if reference else ()


class Children:
    """Lives for one pass."""

    def __init__(
        self,
        controller: str,
        owner: Manifest,
        client: Client,
        caches: Mapping[Kind, Sequence[Cache]],
        wrote: Callable[[Cache, Manifest], None],
    ) -> None:
        self._controller, self._client, self._caches, self._wrote = controller, client, caches, wrote
        self._namespace, self._uid = owner["metadata"].get("namespace"), owner["metadata"]["uid"]
        self._reference = {
            "apiVersion": owner["apiVersion"],
            "kind": owner["kind"],
            "name": owner["metadata"]["name"],
            "uid": self._uid,
            "controller": True,
        }
        self._applied: set[tuple[Cache, Key]] = set()

    async def apply(self, child: Manifest, cls: type, field_manager: str | None, force: bool) -> Manifest:
        manager = field_manager or self._client.field_manager
        cache, key = self._place(child, cls)
        wanted, mark = self._claim(child, key, manager)
        self._applied.add((cache, key))
        live, cached = cache.get(*key), True
        if live is None:
            try:
                return await self._write(cache, wanted, manager, force, {"resourceVersion": _CREATE_ONLY})
            except Conflict:  # someone else's, or ours with its label taken off
                live, cached = await self._client.find(cache.kind, key.name, namespace=key.namespace), False
                if live is None:
                    raise
        metadata, called = live["metadata"], f'{cache.kind.kind} "{key}"'
        if self._left_by_namesake(live):
            await self._delete(cache, live)
            raise RetryError(f"{called} of an earlier {self._reference['kind']} is being replaced", reason="Replacing")
        if not self._ours(live):
            other = controller_of(live)
            whose = f'belongs to {other["kind"]} "{other["name"]}"' if other else "was not made by this controller"
            raise NotOwned(f"{called} exists and {whose}; delete it, or choose another name", reason="NameTaken")
        marked = metadata.get("annotations", {}).get(mark) == wanted["metadata"]["annotations"][mark]
        if cached and marked and intact(wanted, live, manager):
            return live
        try:
            # With the uid, an object that has replaced ours since the cache saw it is not taken over.
            return await self._write(cache, wanted, manager, force, {"uid": metadata["uid"]})
        except Invalid as error:
            if any(cause.get("field") == "metadata.uid" for cause in error.causes):
                raise Conflict(409, "Conflict", f"{called} was replaced meanwhile") from None
            raise

    async def prune(self) -> None:
        for caches in self._caches.values():
            for cache in caches:
                for key in cache.keys_by(_owner_uid, self._uid):
                    if (cache, key) not in self._applied and (live := cache.get(*key)):
                        await self._delete(cache, live)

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
        live = await self._client.apply(body, field_manager=manager, force=force)
        self._wrote(cache, live)
        return live

    def _place(self, child: Manifest, cls: type) -> tuple[Cache, Key]:
        metadata, said = child.get("metadata") or {}, (child.get("apiVersion"), child.get("kind"))
        kind = next((kind for kind in self._caches if (kind.api_version, kind.kind) == said), None)
        if kind is None:
            name = cls.__name__ if issubclass(cls, Resource) else f"the Kind of {said[1]} in {said[0]}"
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

    def _claim(self, child: Manifest, key: Key, manager: str) -> tuple[Manifest, str]:
        """The child with our label, owner and digest, and the name of the digest's annotation."""
        mark = APPLIED if manager == self._client.field_manager else f"{APPLIED}-{_digest(manager.encode())[:8]}"
        metadata = {name: value for name, value in child["metadata"].items() if value and name not in _SERVER_SET}
        others = [other for other in metadata.get("ownerReferences", ()) if other["uid"] != self._uid]
        annotations = {k: v for k, v in metadata.get("annotations", {}).items() if not k.startswith(APPLIED)}
        metadata["ownerReferences"] = [*others, self._reference]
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
        return wanted, mark

    def _ours(self, live: Manifest) -> bool:
        if reference := controller_of(live):
            # Another controller of the same owner keeps its own children.
            mine = live["metadata"].get("labels", {}).get(LABEL, self._controller) == self._controller
            return bool(mine and reference["uid"] == self._uid)
        return bool(live["metadata"].get("annotations", {}).get(APPLIED, "").startswith(f"{self._uid}/"))

    def _left_by_namesake(self, live: Manifest) -> bool:
        """Made for a deleted owner of our name. The garbage collector would remove it, but may take a while."""
        reference, metadata = controller_of(live), live["metadata"]
        return (
            reference is not None
            and reference["uid"] != self._uid
            and all(reference[field] == self._reference[field] for field in ("apiVersion", "kind", "name"))
            and metadata.get("labels", {}).get(LABEL) == self._controller
            and len(metadata["ownerReferences"]) == 1
        )


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
