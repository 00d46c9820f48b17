"""Browsers' logins: kept in a cookie, renewed, and ended.

Many providers take a refresh token once, and end the whole login if it comes again. Within a replica, requests that
carry the same token share one renewal. Between replicas the browser is the lock: renew.js renews early, from one tab at
a time, and what a page fetches in the background never renews.
"""

import asyncio
import dataclasses
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from cachetools import FIFOCache
from starlette.requests import Request

from platformkit import telemetry
from platformkit.api.problems import Rejected
from platformkit.console.login.cookies import Cookie, TooLarge
from platformkit.console.login.provider import Provider, ProviderError, ProviderRefused, Tokens
from platformkit.console.settings import Settings

log = telemetry.get_logger(__name__)

LONGEST_SECONDS = 12 * 3600
_TO_FINISH_SECONDS = 600
# For requests that left the browser before it had the renewed cookie.
_REMEMBERED_SECONDS = 30
_REMEMBERED_LOGOUTS = 10_000
PROVIDER_FAILED = "The login provider gave no usable answer. Try again, or tell the platform team."


class TryAgain(Rejected):
    """The login is not over, but cannot be used at this moment."""

    def __init__(self, message: str) -> None:
        super().__init__(503, "Unavailable", message, {"Retry-After": "2"})


@dataclass(frozen=True)
class Login:
    """Either `tokens`, or in the sandbox a `user` and `groups`."""

    tokens: Tokens | None = None
    user: str | None = None
    groups: tuple[str, ...] = ()
    csrf_token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    ends: float = field(default_factory=lambda: time.time() + LONGEST_SECONDS)

    @property
    def credentials(self) -> dict[str, Any]:
        """For `Gateway.session`."""
        return {"token": self.tokens.id_token} if self.tokens else {"user": self.user, "groups": self.groups}

    @property
    def renew_at(self) -> float:
        """When a page should ask for renewal: halfway through the ID token's life."""
        if self.tokens is None:
            return self.ends
        return (self.tokens.issued + self.tokens.expires) / 2 if self.tokens.refresh_token else self.tokens.expires

    @property
    def expired(self) -> bool:
        """Whether the ID token would be too old by the time that the API server reads it."""
        if self.tokens is None:
            return False
        return time.time() > self.tokens.expires - min(10, (self.tokens.expires - self.tokens.issued) / 4)


class Logins:
    def __init__(self, settings: Settings) -> None:
        self.provider = Provider(settings.oidc, f"{settings.origin}/login/callback") if settings.oidc else None
        self.started = Cookie(settings, "started", _TO_FINISH_SECONDS)
        """What a login at the provider needs when it comes back."""
        self.picker_csrf_token = secrets.token_urlsafe()
        self._cookie = Cookie(settings, "login", LONGEST_SECONDS)
        self._renewals: dict[str, asyncio.Task[Tokens]] = {}
        self._logged_out = FIFOCache[str, None](_REMEMBERED_LOGOUTS)

    def read(self, request: Request) -> Login | None:
        stored = self._cookie.read(request)
        if stored is None:
            return None
        tokens = stored["tokens"] and Tokens(**stored["tokens"])
        login = Login(tokens, stored["user"], tuple(stored["groups"]), stored["csrf_token"], stored["ends"])
        return None if self.has_ended(login) else login

    def has_ended(self, login: Login) -> bool:
        """Other replicas know of no logout. There, a copy of the cookie lasts until its ID token expires."""
        ran_out = login.tokens is not None and login.expired and not login.tokens.refresh_token
        return ran_out or login.ends < time.time() or login.csrf_token in self._logged_out

    def write(self, request: Request, login: Login) -> None:
        self._cookie.write(request, dataclasses.asdict(login))

    async def renew(self, request: Request, login: Login) -> Login | None:
        """None if the login is over. The cookie then stays, since another replica may just have replaced it."""
        if not (self.provider and login.tokens and login.tokens.refresh_token):
            return None
        key = login.tokens.id_token
        if key not in self._renewals:
            self._renewals[key] = asyncio.create_task(self.provider.refresh(login.tokens))
            self._renewals[key].add_done_callback(lambda task: self._forget_later(key, task))
        try:
            # The token is spent even if this request is cancelled.
            renewed = dataclasses.replace(login, tokens=await asyncio.shield(self._renewals[key]))
            self.write(request, renewed)
        except (ProviderRefused, TooLarge) as error:
            log.info("a login was not renewed", cause=str(error))
            return None
        except ProviderError as error:
            log.warning("a login was not renewed", cause=str(error))
            raise TryAgain(PROVIDER_FAILED) from None
        return renewed

    async def end(self, request: Request, login: Login | None) -> bool:
        """Clear the cookie. False if its tokens could not be revoked."""
        self._cookie.clear(request)
        if login:
            self._logged_out[login.csrf_token] = None
        if not (self.provider and login and (tokens := login.tokens)):
            return True
        if renewal := self._renewals.pop(tokens.id_token, None):
            await asyncio.wait([renewal])
            tokens = tokens if renewal.exception() else renewal.result()
        try:
            await self.provider.revoke(tokens)
        except ProviderError as error:
            log.warning("a login's tokens were not revoked", cause=str(error))
            return False
        return True

    def _forget_later(self, key: str, task: asyncio.Task[Tokens]) -> None:
        failed = task.cancelled() or task.exception()
        task.get_loop().call_later(0 if failed else _REMEMBERED_SECONDS, self._renewals.pop, key, None)
