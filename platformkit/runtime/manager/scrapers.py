"""Who may read private metrics: whoever the API server lets `get` the path /metrics, as for Kubernetes' own."""

import hashlib
import ssl

from aiohttp import web
from cachetools import TTLCache

from platformkit.certificates import issue
from platformkit.client import Client, tls
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest

_REMEMBERED_SECONDS = 60


def self_signed() -> ssl.SSLContext:
    """So that no scraper's token travels in the clear."""
    pair = issue("metrics", signer=issue("metrics-authority"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_key_pair(context, pair.certificate, pair.key)
    return context


class Scrapers:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._allowed: TTLCache[bytes, None] = TTLCache(1000, _REMEMBERED_SECONDS)

    async def require(self, request: web.Request) -> None:
        """Raises the reply for a caller who may not scrape."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token.strip() and token.isascii()):
            raise _unauthorized()
        key = hashlib.sha256(token.encode()).digest()
        if key not in self._allowed:
            try:
                await self._review(token.strip())
            except PlatformkitError:
                raise web.HTTPServiceUnavailable(text="the API server could not be asked about this token\n") from None
            self._allowed[key] = None

    async def _review(self, token: str) -> None:
        login = await self._ask("authentication.k8s.io", "TokenReview", {"token": token})
        if not login.get("authenticated"):
            raise _unauthorized()
        user = login["user"]
        who = {"user": user["username"], **{key: user[key] for key in ("uid", "groups", "extra") if key in user}}
        path = {"nonResourceAttributes": {"verb": "get", "path": "/metrics"}}
        if not (await self._ask("authorization.k8s.io", "SubjectAccessReview", who | path))["allowed"]:
            raise web.HTTPForbidden(text="this account needs a ClusterRole that lets it get the URL /metrics\n")

    async def _ask(self, group: str, kind: str, spec: Manifest) -> Manifest:
        review: Manifest = {"apiVersion": f"{group}/v1", "kind": kind, "spec": spec}
        status: Manifest = (await self._client.create(review))["status"]
        return status


def _unauthorized() -> web.HTTPUnauthorized:
    return web.HTTPUnauthorized(text="send a token that the cluster accepts\n", headers={"WWW-Authenticate": "Bearer"})
