"""One run of a manager: its tasks, the order they start and stop in, and whether it is ready."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Protocol

from platformkit import telemetry
from platformkit.client import Client, UnknownKind
from platformkit.client.codec import kind_of, selectors
from platformkit.client.retries import attempts, backoff
from platformkit.crd import CustomResource, register
from platformkit.errors import PlatformkitError
from platformkit.model import Kind
from platformkit.runtime.cache import Cache
from platformkit.runtime.children import LABEL
from platformkit.runtime.controller import Controller, Watch
from platformkit.runtime.dispatcher import Dispatcher
from platformkit.runtime.events import Recorder
from platformkit.runtime.manager import permissions
from platformkit.runtime.manager.leader import Election
from platformkit.runtime.manager.pacing import PacedLoop, pause_for
from platformkit.runtime.manager.settings import Settings
from platformkit.runtime.metrics import Metrics
from platformkit.runtime.owned import by_kind
from platformkit.runtime.reconciliation import Wiring
from platformkit.runtime.status import status_class
from platformkit.runtime.storage import Budget, identity_of

log = telemetry.get_logger(__name__)

_RECHECK_SECONDS = 2


class Service(Protocol):
    """Something that runs beside the controllers, such as a webhook server. It starts first and stops last.

    If it has a `started` asyncio.Event, the manager is not ready until that is set. If it has `rules`, they join
    the manager's RBAC. If its `leader_only` is true, it runs only while the controllers do, and its client stops
    writing when leadership is lost.
    """

    async def run(self, client: Client, /) -> None:
        """Run until cancelled. To end in any other way ends the manager with an error."""


def _leader_only(service: Service) -> bool:
    return bool(getattr(service, "leader_only", False))


class Running:
    """A manager at work."""

    def __init__(
        self,
        name: str,
        controllers: Sequence[Controller[Any]],
        crds: Sequence[type[CustomResource]],
        services: Sequence[Service],
        rules: permissions.Rules,
        client: Client,
        settings: Settings,
        metrics: Metrics,
        private_metrics: bool = False,
    ) -> None:
        self._private_metrics = private_metrics
        self._name = name
        self._crds = crds
        self._services = services
        self._rules = rules
        self._client = client
        self._settings = settings
        self._metrics = metrics
        self._election: Election | None = None
        if settings.leader_elect:
            election = Election(client, name, settings.lease_namespace or client.namespace, settings.lease_seconds)
            self._metrics.families["leader_election_master_status"].labels(name).set_function(lambda: election.leading)
            self._election = election
        self._leaders_client = client.before_each_write(self._election.check) if self._election else client
        self._caches: dict[tuple[object, ...], Cache] = {}
        self._dispatchers = [self._wire(controller) for controller in controllers]
        self._unmet: dict[str, str] = {"rights": "checking its rights"}
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._tasks: dict[str, list[asyncio.Task[None]]] = {"work": [], "lease": [], "support": []}

    @property
    def leading(self) -> bool:
        return self._election is None or self._election.leading

    def problems(self) -> list[str]:
        """Why it is not ready, as /readyz says it. A replica that waits for the lease is ready."""
        found = [*self._unmet.values(), self._election.problem if self._election else None]
        for cache in self._caches.values():
            found.append(cache.problem or (None if cache.synced.is_set() else f"listing {cache.kind}"))
        for dispatcher in self._dispatchers:
            found += dispatcher.problems.values()
        for service in self._services:
            is_due = self.leading or not _leader_only(service)
            if is_due and (started := getattr(service, "started", None)) and not started.is_set():
                found.append(f"starting {type(service).__name__}")
        return ["shutting down"] if self._stopping.is_set() else [*dict.fromkeys(filter(None, found))]

    async def ready(self, timeout: float = 60) -> None:
        """Wait until there are no problems, or raise DeadlineExceeded with them."""
        async for _ in attempts(timeout, lambda: f"{self._name} to be ready: {'; '.join(self.problems())}"):
            if not self.problems():
                return

    def metrics(self) -> str:
        """What /metrics serves."""
        return self._metrics.render().decode()

    def stop(self) -> None:
        """Begin a clean shutdown."""
        self._stopping.set()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        if isinstance(loop, PacedLoop) and not self._services:  # a webhook's caller must never wait for a pause
            loop.pace(self._pause)
        async with contextlib.AsyncExitStack() as stack:
            if self._settings.health_address or self._settings.metrics_address:
                from platformkit.runtime.manager.endpoints import serving

                reviewer = self._client if self._private_metrics else None
                await stack.enter_async_context(serving(self._settings, self.problems, self._metrics.render, reviewer))
            stack.push_async_callback(self._shut_down)
            for service in itertools.filterfalse(_leader_only, self._services):
                self._spawn("support", type(service).__name__, service.run(self._client))
            self._spawn("work", "the start", self._start(), forever=False)
            await self._stopping.wait()
        if self._failure:
            raise self._failure

    def _pause(self) -> float:
        traffic = self._client._connection.transport.traffic
        queued = running = 0
        for dispatcher in self._dispatchers:
            queued += len(dispatcher.queue)
            running += len(dispatcher.queue.running)
        return pause_for(queued=queued, running=running, requests=traffic.requests, round_trip=traffic.round_trip)

    async def _start(self) -> None:
        checking = self._retry("rights", self._check_rights)
        self._spawn("support", "the check of rights", checking, forever=False)
        if self._crds:
            await self._retry("crds", self._register)
        # A replica that waits keeps its caches warm, and so can take over at once.
        for cache in self._caches.values():
            self._spawn("support", f"the watch of {cache.kind}", cache.run())
        if self._election:
            await self._election.win()
            self._spawn("lease", "the lease", self._election.hold())
        for dispatcher in self._dispatchers:
            self._spawn("work", "a controller", dispatcher.run())
        for service in filter(_leader_only, self._services):
            self._spawn("work", type(service).__name__, service.run(self._leaders_client))

    async def _shut_down(self) -> None:
        log.info("shutting down")
        try:
            await self._cancel("work")
            grace = self._settings.shutdown_seconds if self._stopping.is_set() and self.leading else 0
            await asyncio.gather(*(dispatcher.drain(grace) for dispatcher in self._dispatchers))
        finally:
            await self._cancel("lease")
            if self._election:
                await self._election.release()
            await self._cancel("support")

    async def _cancel(self, stage: str) -> None:
        tasks = self._tasks[stage]
        self._tasks[stage] = []
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)

    def _spawn(self, stage: str, what: str, work: Coroutine[Any, Any, None], *, forever: bool = True) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            error = None if task.cancelled() else task.exception()
            if error is None and forever and task in self._tasks[stage]:
                error = PlatformkitError(f"{what} stopped by itself; stopping, so as to be restarted")
            if error:  # exit if a background task dies
                self._failure = self._failure or error
                self.stop()

        task = asyncio.create_task(work, name=what)
        task.add_done_callback(ended)
        self._tasks[stage].append(task)

    async def _retry(self, topic: str, step: Callable[[], Awaitable[None]]) -> None:
        """Repeat a step of the start until it works. Meanwhile its error is why we are not ready."""
        for attempt in itertools.count():
            try:
                await step()
                self._unmet.pop(topic, None)
                return
            except PlatformkitError as error:
                if self._unmet.get(topic) != str(error):
                    log.warning(f"not ready: {error}")
                self._unmet[topic] = str(error)
            await asyncio.sleep(backoff(attempt, 0.5, _RECHECK_SECONDS))

    async def _check_rights(self) -> None:
        if lacking := await permissions.missing(self._client, self._rules):
            raise PlatformkitError(f"RBAC does not let it {', '.join(lacking)}; grant that to its account")

    async def _register(self) -> None:
        for cls in self._crds:
            kind = cls.resource_kind
            try:
                await self._client.resolve({"apiVersion": kind.api_version, "kind": kind.kind})
            except UnknownKind:
                log.info(f"registering the CRD {kind}")
                await register(self._client, cls)

    def _wire(self, controller: Controller[Any]) -> Dispatcher:
        client = self._leaders_client
        budget = None if controller.cache_bytes is None else Budget(controller.cache_bytes)
        primary = self._share(Watch(controller.kind, labels=controller.labels, transform=controller.transform), budget)
        treatment = by_kind(controller.owns)
        owned = {
            kind: self._share(Watch(kind, labels={LABEL: controller.name}, optional=one.optional), budget)
            for kind, one in treatment.items()
        }
        watched = [(watch, cache) for watch in controller.watches for cache in self._share(watch)]
        unselected = []
        if controller.labels and controller.finalize:
            unselected = self._share(Watch(controller.kind, transform=identity_of))
        # The caches that we write through come first, so a read never misses our own write.
        readable: dict[Kind, list[Cache]] = {}
        for cache in dict.fromkeys([*primary, *(c for cs in owned.values() for c in cs), *(c for _, c in watched)]):
            readable.setdefault(cache.kind, []).append(cache)
        status = status_class(controller.kind) if controller.status else None
        wiring = Wiring(
            controller,
            client,
            Recorder(client, controller.name),
            primary,
            unselected,
            owned,
            treatment,
            readable,
            status,
        )
        return Dispatcher(wiring, watched, self._metrics)

    def _share(self, watch: Watch, budget: Budget | None = None) -> list[Cache]:
        """A cache for each namespace, shared with every controller that selects and transforms the same."""
        kind = kind_of(watch.kind)
        found = []
        scopes = [watch.namespace] if watch.namespace else [*dict.fromkeys(self._settings.namespaces)]
        for scope in scopes if scopes and kind.namespaced else [None]:
            key = (kind, scope, watch.transform, watch.optional, budget, *selectors(watch.labels, watch.fields).items())
            if key not in self._caches:
                self._caches[key] = Cache(
                    self._client,
                    kind,
                    namespace=scope,
                    labels=watch.labels,
                    fields=watch.fields,
                    idle=self._settings.watch_idle_seconds,
                    transform=watch.transform,
                    optional=watch.optional,
                    _budget=budget,
                )
            found.append(self._caches[key])
        return found
