"""A session's calls that stay open: watches, waits and logs. Each counts against the user's `watches`."""

import contextlib
import functools
from collections.abc import AsyncGenerator, Callable
from typing import Any, overload

from platformkit import telemetry
from platformkit.client import Unreadable, WaitTimedOut
from platformkit.client.codec import AnyKind, R, Selector, decode
from platformkit.client.discovery import path
from platformkit.client.logs import ending_with_container, log_lines, log_query
from platformkit.gateway.caller import _Caller, require
from platformkit.gateway.failures import NotReady
from platformkit.gateway.streams import Event, Stream, while_allowed
from platformkit.model import Kind, Manifest, Pod
from platformkit.model.status import READY_TYPES, condition_of, ready_condition, stalled_condition

log = telemetry.get_logger(__name__)


class _Following(_Caller):
    @overload
    def watch(
        self,
        kind: type[R],
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Stream[Event[R]]: ...
    @overload
    def watch(
        self,
        kind: Kind | str,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Stream[Event[Manifest]]: ...
    def watch(
        self,
        kind: AnyKind,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Stream[Event[Any]]:
        """Every match, then each change, until closed. Within a minute of the user's losing access, it raises.

        `await` it to have a refusal raised before the first event is asked for. An object that does not fit the
        class is left out, and handed to `on_unreadable` or else logged.
        """
        report = on_unreadable or (lambda error: log.warning("a watch left an object out", cause=str(error)))

        async def events() -> AsyncGenerator[Event[Any] | None, None]:
            async with contextlib.AsyncExitStack() as stack:
                with self._call("watch", kind, None, namespace):
                    where = await self._resolve(kind, namespace)
                    stack.enter_context(self._limits.watching(self.user))
                    watch = self._client.watch(where, namespace=namespace, labels=labels, fields=fields)
                    await stack.enter_async_context(contextlib.aclosing(watch))
                    change, obj = await anext(watch)
                    await require(self._client, "watch", where, namespace=namespace)  # so far it has only listed
                yield None
                while True:
                    try:
                        present = decode(kind, obj) if change in ("ADDED", "MODIFIED") else None
                    except Unreadable as error:
                        report(error)
                    else:
                        yield Event(change, obj["metadata"].get("name", ""), present)
                    change, obj = await anext(watch)

        return Stream(events())

    @overload
    async def wait(
        self,
        kind: type[R],
        name: str,
        until: Callable[[R], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> R: ...
    @overload
    async def wait(
        self,
        kind: Kind | str,
        name: str,
        until: Callable[[Manifest], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> Manifest: ...
    async def wait(
        self,
        kind: AnyKind,
        name: str,
        until: Callable[[Any], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> Any:
        """The object, once `until` is true of it; by default, once its present spec is Ready, Available or Complete.

        Raises NotReady, with the object's own reason, on a timeout or as soon as its present spec is Stalled.
        """
        last: Manifest = {}

        def reached(obj: Manifest) -> bool:
            last.update(obj)
            ready = ready_condition(obj)
            if until(decode(kind, obj)) if until else ready and ready.status == "True":
                return True
            if stalled := stalled_condition(obj):
                why = ": ".join(filter(None, (stalled.reason, stalled.message)))
                raise NotReady(f'{where.kind} "{name}" is stalled: {why or "it gives no reason"}')
            return False

        with self._call("wait", kind, name, namespace), self._limits.watching(self.user):
            where = await self._resolve(kind, namespace)
            try:
                return decode(kind, await self._client.wait(where, name, reached, namespace=namespace, timeout=timeout))
            except NotReady:
                raise
            except WaitTimedOut as error:
                why = condition_of(last, *READY_TYPES).get("message") if last else "it does not exist"
                raise NotReady(f"{error}: {why}" if why else str(error)) from None

    def logs(
        self,
        pod: str,
        *,
        namespace: str,
        container: str | None = None,
        follow: bool = False,
        tail: int | None = None,
        since_seconds: int | None = None,
        previous: bool = False,
        timestamps: bool = False,
    ) -> Stream[str]:
        """A container's log, line by line as it arrives. Within a minute of the user's losing access, it raises.

        `await` it to have a refusal raised before the first line is asked for.
        """

        async def lines() -> AsyncGenerator[str | None, None]:
            async with contextlib.AsyncExitStack() as stack:
                with self._call("get", Pod, pod, namespace, subresource="log"):
                    pods = await self._resolve(Pod, namespace)
                    query = log_query(container, follow, tail, since_seconds, previous, timestamps)
                    stack.enter_context(self._limits.streaming(self.user, self._directory.tenant_of))
                    body = self._client.stream(path(pods, namespace, pod, "log"), query=query)
                    chunks = await stack.enter_async_context(body)
                    ending = ending_with_container(self._client, path(pods, namespace, pod), query)
                    await stack.enter_async_context(ending)
                yield None
                check_access = functools.partial(require, self._client, "get", pods, pod, namespace, "log")
                allowed = await stack.enter_async_context(contextlib.aclosing(while_allowed(chunks, check_access)))
                async with contextlib.aclosing(log_lines(allowed)) as found:
                    async for line in found:
                        yield line

        return Stream(lines())
