"""An `ApiClient` whose requests go through our transport, as the client or the session that made it."""

import asyncio
import http.client
import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import unquote

import aiohttp
import orjson
from kubernetes_asyncio.client import ApiClient, ApiException, Configuration
from kubernetes_asyncio.client.rest import RESTResponse

from platformkit import telemetry
from platformkit.client.codec import serialize
from platformkit.client.connection import Call, Connection
from platformkit.client.errors import ApiError, LoginRejected, WrappedApiError
from platformkit.client.request import Request
from platformkit.client.transport import end_stream
from platformkit.errors import InputError
from platformkit.model import Kind
from platformkit.model.kinds import WELL_KNOWN
from platformkit.version import __version__

_LONGEST_LINE = 2**21  # a watch's event holds a whole object
_HEADERS = {"accept", "content-type", "user-agent"}
_STREAMS = ("log", "exec", "attach", "portforward", "proxy")
_VERBS = {"POST": "create", "PUT": "replace", "PATCH": "patch", "DELETE": "delete"}
# A namespace's own subresources are not kinds in it.
_PATH = re.compile(
    r"/(?:api|apis/(?P<group>[^/]+))/(?P<version>[^/]+)(?:/namespaces/(?P<namespace>[^/]+)(?!/(?:status|finalize)$))?"
    r"/(?P<plural>[^/]+)(?:/(?P<name>[^/]+))?(?:/(?P<subresource>[^/]+).*)?"
)


class _ApiException(ApiException, WrappedApiError):
    def __init__(self, error: ApiError, call: Call, request: Request) -> None:
        details = {"name": call.name, "kind": getattr(call.kind, "plural", None), "causes": error.causes}
        status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": error.status}
        status |= {"reason": error.reason, "message": error.message, "details": details}
        super().__init__(error.status, http.client.responses.get(error.status, error.reason))
        self.error = error
        self.flag = None
        self.body = orjson.dumps(status)
        self.headers = request.reply.headers if request.reply else None


class ForwardingApiClient(ApiClient):
    """It holds no credential and no connection of its own."""

    def __init__(
        self,
        connection: Connection,
        around: Callable[[Call], AbstractContextManager[object]],
        open_stream: Callable[[Call, Request], Awaitable[aiohttp.ClientResponse]],
    ) -> None:
        # The base class would open a pool of connections.
        self.configuration = Configuration(connection.transport.server)
        self.client_side_validation = True
        self.default_headers = {"User-Agent": f"platformkit/{__version__}"}
        self.cookie = ""
        self._connection = connection
        self._around = around
        self._open_stream = open_stream

    async def close(self) -> None: ...

    async def request(
        self,
        method: str,
        url: str,
        query_params: Any = None,
        headers: Any = None,
        post_params: Any = None,
        body: Any = None,
        _preload_content: bool = True,
        _request_timeout: Any = None,
    ) -> Any:
        server = self._connection.transport.server
        query = [(key, str(value)) for key, value in query_params or ()]
        headers = {name.lower(): value for name, value in (headers or {}).items()}
        request = Request(method, url.removeprefix(server), self._connection.identity, query)
        call = _call_of(method, request.path, dict(query), body)
        try:
            title = f"{call.verb} {call.kind.kind}" if isinstance(call.kind, Kind) else "request"
            with self._around(call), telemetry.span(title, {"url.path": request.path}):
                if not url.startswith(f"{server}/"):
                    raise InputError(f"this ApiClient sends requests only to {server}; leave its host as it is")
                if others := sorted(headers.keys() - _HEADERS):
                    raise InputError(f"this ApiClient keeps its own login, and cannot send the header {others[0]}")
                request.accept = headers.get("accept") or request.accept
                request.content_type = headers.get("content-type") or request.content_type
                if body is not None:
                    is_yaml = request.content_type.endswith("yaml")
                    request.body = body if isinstance(body, bytes) else serialize(body, as_yaml=is_yaml)
                if call.verb in ("create", "replace", "patch") and "fieldManager" not in dict(query):
                    query.append(("fieldManager", self._connection.field_manager))
                timeout = _request_timeout if isinstance(_request_timeout, int | float) else None
                if method == "GET" and (call.verb == "watch" or call.subresource in _STREAMS or not _preload_content):
                    request.buffer_bytes = _LONGEST_LINE
                    reply = await self._open_stream(call, request)
                    if timeout and reply.connection:
                        timer = asyncio.get_running_loop().call_later(timeout, end_stream, reply, TimeoutError())
                        reply.connection.add_callback(timer.cancel)
                    return RESTResponse(reply, await reply.read()) if _preload_content else reply
                request.repeatable = _is_repeatable(call, request)
                data = await self._connection.exchange(request, timeout)
        except ApiError as error:
            raise error if isinstance(error, LoginRejected) else _ApiException(error, call, request) from None
        assert request.reply
        return RESTResponse(request.reply, data) if _preload_content else request.reply


def _call_of(method: str, path: str, query: dict[str, str], body: object) -> Call:
    found = _PATH.fullmatch(path)
    if not found:
        return Call(_VERBS.get(method, "get"), path)
    parts = {key: value and unquote(value) for key, value in found.groupdict().items()}
    is_watch = query.get("watch", "0").lower() not in ("0", "false") or parts["plural"] == "watch"
    verb = _VERBS.get(method) or ("watch" if is_watch else "get" if parts["name"] else "list")
    metadata = body.get("metadata") if isinstance(body, dict) else None
    # As for RBAC, a list or a watch of one name is a request for that name.
    selected = re.search(r"(?:^|,)metadata\.name==?([^,]+)", query.get("fieldSelector", ""))
    name = parts["name"] or (metadata.get("name") if isinstance(metadata, dict) else selected and selected[1])
    version = "/".join(filter(None, (parts["group"], parts["version"])))
    known = (kind for kind in WELL_KNOWN.values() if (kind.api_version, kind.plural) == (version, parts["plural"]))
    kind = next(known, Kind(version, parts["plural"], parts["plural"], bool(parts["namespace"])))
    dry_run = "dryRun" in query or (method == "DELETE" and isinstance(body, dict) and bool(body.get("dryRun")))
    return Call(verb, kind, name, parts["namespace"], parts["subresource"], dry_run)


def _is_repeatable(call: Call, request: Request) -> bool:
    """As for our own verbs: a generated name would make a second object, and a JSON patch can append."""
    if call.subresource in _STREAMS:
        return False
    if call.verb == "create":
        return call.dry_run or bool(call.name and not call.subresource)
    return call.dry_run or "json-patch" not in request.content_type
