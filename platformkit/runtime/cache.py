"""The objects of one kind, kept current by a watch."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import orjson

from platformkit import telemetry
from platformkit.client import Client, NotFound
from platformkit.errors import PlatformkitError
from platformkit.model import Kind, Manifest, Resource

log = telemetry.get_logger(__name__)

Indexer = Callable[[Manifest], Iterable[Hashable]]
Transform = Callable[[Manifest], Manifest]
Listener = Callable[[Manifest | None, Manifest | None], None]

_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "generation", "deletionTimestamp")


class Key(NamedTuple):
    """Names one object. The namespace is None for a cluster-scoped one."""

    name: str
    namespace: str | None = None

    @classmethod
    def of(cls, obj: Manifest) -> "Key":
        metadata = obj["metadata"]
        return cls(metadata["name"], metadata.get("namespace"))

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


class Cache:
    """Use `async with Cache(client, kind).running() as cache`, or run `run()` as a task of your own.

    Objects are held as JSON text: a fraction of the memory, no work for the garbage collector, and every read is
    a copy that the reader may change.
    """

    def __init__(
        self,
        client: Client,
        kind: type[Resource] | Kind,
        *,
        namespace: str | None = None,
        labels: str | Mapping[str, str] | None = None,
        fields: str | Mapping[str, str] | None = None,
        idle: float = 60,
        transform: Transform | None = None,
    ) -> None:
        self.kind = kind_of(kind)
        self.namespace = namespace if self.kind.namespaced else None
        self.synced = asyncio.Event()
        """Set once the first list is in and the watch is open."""
        self.problem: str | None = None
        """Why the cache is not following the cluster at this moment."""
        self._client, self._labels, self._fields, self._idle = client, labels, fields, idle
        self._transform = transform
        self._objects: dict[Key, str] = {}
        self._indexes: dict[Indexer, dict[Hashable, set[Key]]] = {}
        self._listeners: list[Listener] = []
        self._watched_to = 0
        self._ahead: dict[Key, list[int]] = {}  # versions that we wrote and the watch has yet to bring

    async def run(self) -> None:
        """Follow the cluster until cancelled. Faults are retried, and shown in `problem`."""
        await self._follow(self._report)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Enters once synced. A fault before that is raised; later ones are retried."""

        def report(error: PlatformkitError | None) -> None:
            if error and not self.synced.is_set():
                raise error
            self._report(error)

        tasks = [asyncio.create_task(self._follow(report)), asyncio.create_task(self.synced.wait())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
            yield self
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def __len__(self) -> int:
        return len(self._objects)

    def __iter__(self) -> Iterator[Key]:
        return iter(list(self._objects))

    def get(self, name: str, namespace: str | None = None) -> Manifest | None:
        text = self._objects.get((name, namespace))  # type: ignore[call-overload]
        return None if text is None else orjson.loads(text)

    def list(self, *, namespace: str | None = None, labels: Mapping[str, str] | None = None) -> list[Manifest]:
        """Matches in order of name, found by index."""
        terms: list[tuple[Indexer, Hashable]] = [(_Label(key), value) for key, value in (labels or {}).items()]
        if namespace is not None:
            terms.append((_namespace, namespace))
        matches = sorted((self.keys_by(*term) for term in terms), key=len)
        keys = matches[0].intersection(*matches[1:]) if matches else self._objects
        return [orjson.loads(self._objects[key]) for key in sorted(keys)]

    def keys_by(self, indexer: Indexer, value: Hashable) -> set[Key]:
        """The objects for which `indexer` gives `value`. An index is built on first use, and then kept current."""
        index = self._indexes.get(indexer)
        if index is None:
            index = self._indexes[indexer] = {}
            for key, text in self._objects.items():
                _reindex(index, indexer, key, None, orjson.loads(text))
        return set(index.get(value, ()))

    def subscribe(self, listener: Listener) -> None:
        """Call `listener(old, new)` after each change. `old` is None for a new object, `new` for a deleted one."""
        self._listeners.append(listener)

    def remember(self, obj: Manifest) -> None:
        """Take the reply to a write, so that no read is older than it. The object must match the selectors."""
        key, version = Key.of(obj), _version(obj)
        # If the watch is past it, it has brought this version, or a later one, or the deletion.
        if version > self._watched_to and version > self._ahead.get(key, (0,))[-1]:
            self._ahead.setdefault(key, []).append(version)
            # A copy: the transform may change what it is given, and the reply is the caller's.
            self._store(key, self._transformed(orjson.loads(orjson.dumps(obj))) if self._transform else obj)

    async def _follow(self, report: Callable[[PlatformkitError | None], None]) -> None:
        watch = self._client.watch(
            self.kind,
            namespace=self.namespace,
            labels=self._labels,
            fields=self._fields,
            idle=self._idle,
            on_problem=report,
        )
        async with contextlib.aclosing(watch) as events:
            async for change, obj in events:
                if change == "SYNCED":
                    self._listed(_version(obj))
                else:
                    self._observe(obj, deleted=change == "DELETED")

    def _observe(self, obj: Manifest, *, deleted: bool) -> None:
        key, version = Key.of(obj), _version(obj)
        self._watched_to = max(self._watched_to, version)
        written = self._ahead.get(key)
        if written and version < written[-1]:
            if version and version not in written:  # another's change: our reply holds it, but it is news
                shown = self._transformed(obj)
                self._tell(shown, shown)
            return
        if written and self._ahead.pop(key)[-1] == version and not deleted:
            return
        self._store(key, None if deleted else self._transformed(obj))

    def _transformed(self, obj: Manifest) -> Manifest:
        if self._transform is None:
            return obj
        identity = {field: obj["metadata"][field] for field in _IDENTITY if field in obj["metadata"]}
        try:
            obj = self._transform(obj)
        except Exception:  # one odd object must not stop the cache
            log.exception("a transform failed", kind=str(self.kind), object=identity["name"])
        obj.setdefault("metadata", {}).update(identity)
        return obj

    def _listed(self, version: int) -> None:
        self._watched_to = version
        # Written by us before the list was taken, and not in it: deleted unseen.
        for key in [key for key, written in self._ahead.items() if written[-1] <= version]:
            del self._ahead[key]
            self._store(key, None)
        self.synced.set()

    def _store(self, key: Key, new: Manifest | None) -> None:
        old = self.get(*key)
        if new is not None:
            self._objects[key] = orjson.dumps(new).decode()  # orjson's own bytes keep their spare room
        elif self._objects.pop(key, None) is None:
            return
        for indexer, index in self._indexes.items():
            _reindex(index, indexer, key, old, new)
        self._tell(old, new)

    def _tell(self, old: Manifest | None, new: Manifest | None) -> None:
        for listener in self._listeners:
            try:
                listener(old, new)
            except Exception:
                log.exception("a listener failed", kind=str(self.kind), object=str(Key.of(new or old or {})))

    def _report(self, error: PlatformkitError | None) -> None:
        cause = "the cluster does not serve it; install its CRD" if isinstance(error, NotFound) else error
        problem = f"cannot watch {self.kind}: {cause}" if error else None
        if problem and not self.problem:
            log.warning(problem)
        elif self.problem and not problem:
            log.info(f"watching {self.kind} again")
        self.problem = problem


def kind_of(kind: type[Resource] | Kind) -> Kind:
    return kind if isinstance(kind, Kind) else kind.resource_kind


@dataclass(frozen=True, slots=True)
class _Label:
    key: str

    def __call__(self, obj: Manifest) -> tuple[str, ...]:
        value = obj["metadata"].get("labels", {}).get(self.key)
        return () if value is None else (value,)


def _namespace(obj: Manifest) -> tuple[str | None]:
    return (obj["metadata"].get("namespace"),)


def _version(obj: Manifest) -> int:
    """0 where there is none, or an aggregated API's is not a number: such objects are only ever read from the watch."""
    text = obj["metadata"].get("resourceVersion", "")
    return int(text) if text.isdecimal() else 0


def _reindex(
    index: dict[Hashable, set[Key]], indexer: Indexer, key: Key, old: Manifest | None, new: Manifest | None
) -> None:
    before, after = _values(indexer, key, old), _values(indexer, key, new)
    for value in before - after:
        if keys := index.get(value):
            keys.discard(key)
            if not keys:
                del index[value]
    for value in after - before:
        index.setdefault(value, set()).add(key)


def _values(indexer: Indexer, key: Key, obj: Manifest | None) -> set[Hashable]:
    try:
        return set() if obj is None else set(indexer(obj))
    except Exception:  # one odd object must not stop the cache
        log.exception("an index function failed", object=str(key))
        return set()
