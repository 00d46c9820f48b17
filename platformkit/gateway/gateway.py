"""The one long-lived object of a platform service."""

import contextlib
import math
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Self

from cachetools import TTLCache

from platformkit.client import Client
from platformkit.client.kubeconfig import Kubeconfig
from platformkit.errors import InputError
from platformkit.gateway.directory import Directory
from platformkit.gateway.limits import Limits
from platformkit.gateway.logins import Logins
from platformkit.gateway.session import Common, Session
from platformkit.gateway.shared_watches import SharedWatches

if TYPE_CHECKING:
    from kubernetes_asyncio.client import ApiClient, Configuration

_ADMIN_SECONDS = 10


class Gateway:
    """One pool of connections and one cache for all users. Open it with `async with Gateway.connect() as gateway`."""

    def __init__(self, logins: Logins, common: Common) -> None:
        self._logins = logins
        self._common = common

    @classmethod
    @contextlib.asynccontextmanager
    async def connect(
        cls,
        kubeconfig: "Kubeconfig | Configuration | ApiClient" = None,
        *,
        context: str | None = None,
        field_manager: str = "platformkit-gateway",
        timeout: float = 30,
        rate: float = 20,
        burst: int = 100,
        watches: int = 20,
        allow_system: Sequence[str] = (),
        streams: int = 2000,
    ) -> AsyncIterator[Self]:
        """Find the cluster as `Client.connect` does.

        Each user may make `rate` calls a second, `burst` at once, and hold `watches` watches, waits and logs.
        All users together may hold `streams` logs and streams of the HTTP API.
        `allow_system` lists the `system:` users and groups that may be impersonated, with * for any text.
        """
        limits = Limits(rate, burst, watches, streams=streams)
        async with Client.connect(kubeconfig, context=context, field_manager=field_manager, timeout=timeout) as service:
            logins = Logins(service, allow_system)
            await logins.check_tokens_count()
            async with Directory(service).running() as directory:
                yield cls(logins, Common(limits, directory, SharedWatches(service), TTLCache(math.inf, _ADMIN_SECONDS)))

    @property
    def problem(self) -> str | None:
        """Why the cache is not following the cluster at this moment. For a readiness probe."""
        return self._common.directory.problem

    @contextlib.asynccontextmanager
    async def session(
        self,
        *,
        token: str | None = None,
        user: str | None = None,
        groups: Sequence[str] = (),
        address: str | None = None,
    ) -> AsyncIterator[Session]:
        """Act as the bearer of `token`, or as a `user` whom the service has authenticated. Neither is Unauthorized.

        With `address`, the caller's IP address, rejected tokens are counted against it.
        """
        if token is None:
            who, client = self._logins.by_name(user or "", groups)
        elif user is None and not groups:
            who, client = await self._logins.by_token(token, address)
        else:
            raise InputError("a session takes a token, or a user and groups, not both")
        yield Session(who, client, self._common)
