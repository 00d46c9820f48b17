"""Reads from a controller's caches. None sends a request, and each gives a copy."""

import builtins
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar, overload

from platformkit import telemetry
from platformkit.client import Unreadable
from platformkit.client.codec import R, Typed, decode, kind_of
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest
from platformkit.runtime.cache import Cache, Key, namespace_of

log = telemetry.get_logger(__name__)

T = TypeVar("T")


class Index(Generic[T]):
    """Finds objects by the values that `values(manifest)` gives. Make each once, at module level."""

    @overload
    def __init__(self: "Index[R]", kind: type[R], values: Callable[[Manifest], Iterable[Hashable]]) -> None: ...
    @overload
    def __init__(self: "Index[Manifest]", kind: Kind, values: Callable[[Manifest], Iterable[Hashable]]) -> None: ...
    def __init__(self, kind: type[Typed] | Kind, values: Callable[[Manifest], Iterable[Hashable]]) -> None:
        self.kind = kind
        self.values = values


class Reader:
    """A class gives typed objects and a `Kind` gives manifests. Lists log and pass over what does not fit the class."""

    def __init__(self, caches: Mapping[Kind, Sequence[Cache]], namespace: str | None = None) -> None:
        self._caches = caches
        self._namespace = namespace

    @overload
    def get(self, kind: type[R], name: str, *, namespace: str | None = None) -> R | None: ...
    @overload
    def get(self, kind: Kind, name: str, *, namespace: str | None = None) -> Manifest | None: ...
    def get(self, kind: type[Typed] | Kind, name: str, *, namespace: str | None = None) -> Any:
        """One object, or None. In a reconcile, the namespace defaults to the reconciled object's."""
        namespace = (namespace or self._namespace) if kind_of(kind).namespaced else None
        for cache in self._of(kind):
            if found := cache.get(name, namespace):
                return decode(kind, found)
        return None

    @overload
    def list(
        self, kind: type[R], *, namespace: str | None = None, labels: Mapping[str, str] | None = None
    ) -> builtins.list[R]: ...
    @overload
    def list(
        self, kind: Kind, *, namespace: str | None = None, labels: Mapping[str, str] | None = None
    ) -> builtins.list[Manifest]: ...
    def list(
        self, kind: type[Typed] | Kind, *, namespace: str | None = None, labels: Mapping[str, str] | None = None
    ) -> Any:
        """Every match, in all watched namespaces unless one is named."""
        return _typed(kind, (obj for cache in self._of(kind) for obj in cache.list(namespace=namespace, labels=labels)))

    def lookup(self, index: Index[T], value: Hashable) -> builtins.list[T]:
        """The objects that `index` files under `value`."""
        caches = self._of(index.kind)
        found = (cache.get(*key) for cache in caches for key in sorted(cache.keys_by(index.values, value)))
        return _typed(index.kind, filter(None, found))

    def keys(self, kind: type[Typed] | Kind, *, namespace: str | None = None) -> builtins.list[Key]:
        """The key of every cached object, or of those in one namespace, for a mapper that wakes them all."""
        found = (sorted(cache.keys_by(namespace_of, namespace)) if namespace else cache for cache in self._of(kind))
        return [*dict.fromkeys(key for keys in found for key in keys)]

    def _of(self, kind: type[Typed] | Kind) -> Sequence[Cache]:
        where = kind_of(kind)
        if where not in self._caches:
            raise InputError(f"{where} is not cached; add Watch({where.kind}) to watches=, or read it with ctx.client")
        return self._caches[where]


def _typed(kind: type[Typed] | Kind, manifests: Iterable[Manifest]) -> list[Any]:
    found: dict[Key, Any] = {}
    for manifest in manifests:
        if (key := Key.of(manifest)) not in found:  # two caches of a kind may overlap
            try:
                found[key] = decode(kind, manifest)
            except Unreadable as error:
                log.warning(str(error), object=str(key))
    return [*found.values()]
