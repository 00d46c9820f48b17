"""From what a service was handed, a token or a name, to a user and a client that acts as that user."""

import asyncio
import contextlib
import hashlib
import ipaddress
import secrets
import weakref
from collections.abc import AsyncIterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from cachetools import LRUCache, TTLCache

from platformkit.client import Client, ConfigError, Forbidden, Unauthorized
from platformkit.errors import InputError
from platformkit.gateway.limits import Buckets
from rbac import Subject

BURST = 20
PER_MINUTE = 20
AT_ONCE = 4
_REMEMBERED_TOKENS = 50_000


class FailedLogins:
    """A token that was accepted the last time is never held up, so nobody logs out those who share their address."""

    def __init__(self) -> None:
        self._failures = Buckets(PER_MINUTE / 60, BURST)
        self._accepted = LRUCache[bytes, None](_REMEMBERED_TOKENS)
        self._turns: weakref.WeakValueDictionary[str, asyncio.Semaphore] = weakref.WeakValueDictionary()

    @contextlib.asynccontextmanager
    async def counting(self, address: str | None, token_hash: bytes) -> AsyncIterator[None]:
        """Around the request that asks whose a token is."""
        if address is None:
            yield
            return
        network = _network(address)
        async with contextlib.AsyncExitStack() as stack:
            if token_hash not in self._accepted:
                # Or a thousand at once would all be sent before the first had failed.
                await stack.enter_async_context(self._turns.setdefault(network, asyncio.Semaphore(AT_ONCE)))
                self._failures.refuse_if_empty(network, "failed logins from your address")
            try:
                yield
            except Unauthorized:
                self._accepted.pop(token_hash, None)
                self._failures.take(network)
                raise
        self._accepted[token_hash] = None


def _network(address: str) -> str:
    """One host has a whole /64 of IPv6 addresses to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


# As long as the API server itself remembers a token.
_REMEMBERED_SECONDS = 10


class User(NamedTuple):
    name: str
    groups: tuple[str, ...]
    impersonated: bool
    token_hash: bytes = b""
    """Two tokens of one user can carry different rights."""


class Logins:
    def __init__(self, service: Client, allow_system: Sequence[str]) -> None:
        if isinstance(allow_system, str):
            raise InputError("allow_system must be a list of names, not one string")
        self._service = service
        self._allow_system = tuple(allow_system)
        self._known: TTLCache[bytes, User] = TTLCache(_REMEMBERED_TOKENS, _REMEMBERED_SECONDS)
        self._failed = FailedLogins()

    async def check_tokens_count(self) -> None:
        """A proxy that logs in on our behalf would make every token, good or bad, the service itself."""
        try:
            await self.by_token(secrets.token_urlsafe())
        except Unauthorized:
            return
        raise ConfigError(
            f"{self._service.server} accepted a made-up token, so users would act as someone else; "
            "connect to the API server itself, not through a proxy that logs in"
        )

    async def by_token(self, token: str, address: str | None = None) -> tuple[User, Client]:
        try:
            client = self._service.with_token(token)
        except InputError:
            raise _nobody("the token is empty or malformed") from None
        key = hashlib.sha256(token.encode()).digest()
        if known := self._known.get(key):
            return known, client
        # Asked as the user, so the service needs no right to review tokens.
        async with self._failed.counting(address, key):
            info = await client.whoami()
        user = User(info["username"], tuple(info.get("groups") or ()), impersonated=False, token_hash=key)
        if user.name == "system:anonymous":
            raise _nobody("the token did not reach the API server")
        self._known[key] = user
        return user, client

    def by_name(self, name: str, groups: Sequence[str]) -> tuple[User, Client]:
        if not name:
            raise _nobody("no token or user was given")
        groups = groups if isinstance(groups, str) else tuple(groups)  # what is checked must be what is sent
        client = self._service.impersonate(name, groups)
        for given in (name, *groups):
            if given.startswith("system:") and not any(fnmatchcase(given, allowed) for allowed in self._allow_system):
                raise Forbidden(
                    403, "Forbidden", f'"{given}" is a name of the cluster\'s own, and may not be used here'
                )
        # The API server adds a service account's groups only where none are named.
        implied = ("system:authenticated",) if groups else Subject("User", name).groups
        return User(name, (*groups, *implied), impersonated=True), client


def _nobody(why: str) -> Unauthorized:
    return Unauthorized(401, "Unauthorized", why)
