"""Turn a kubeconfig's user into a header and a TLS context, and renew them when they expire.

As in kubectl, the header comes from the first of `tokenFile`, `token`, `username` and `auth-provider`, and a client
certificate is sent beside it. An `exec` plugin runs only if the user has none of these.
"""

import asyncio
import base64
import math
import ssl
import time
from dataclasses import dataclass, field
from pathlib import Path

from platformkit.client.errors import ConfigError
from platformkit.client.exec_plugin import run_plugin
from platformkit.client.kubeconfig import Config, read_pem
from platformkit.client.oidc import OidcLogin
from platformkit.client.tls import TlsSettings

_REREAD_SECONDS = 60  # the kubelet rotates a token file long before its token expires
_STATIC_CREDENTIALS = {"token", "tokenFile", "username", "client-certificate", "client-certificate-data"}


@dataclass(frozen=True)
class Login:
    authorization: str | None = field(repr=False)
    settings: TlsSettings
    expires: float

    @property
    def tls(self) -> ssl.SSLContext:
        return self.settings.context

    @property
    def tls_without_certificate(self) -> ssl.SSLContext:
        """For requests that carry someone else's token: the server would prefer our certificate to the token."""
        return self.settings.context_without_certificate


class Credentials:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._login: Login | None = None
        self._token: str = config.user.get("token", "")
        self._oidc = OidcLogin(config) if "auth-provider" in config.user else None
        self._renewing = asyncio.Lock()

    async def current(self, rejected: Login | None = None) -> Login:
        """A login that has not expired, and is newer than the one that the server `rejected`."""
        login = self._login
        if login is not None and login is not rejected and time.time() < login.expires:
            return login
        async with self._renewing:
            if self._login is None or self._login is login:
                try:
                    self._login = await self._log_in()
                except (OSError, ValueError) as error:
                    raise ConfigError(
                        f"cannot load the credentials of {self._config.source}: {error}; check the kubeconfig"
                    ) from None
            return self._login

    async def header(self, login: Login) -> str | None:
        """The Authorization header for one request."""
        if not (self._config.authorization and self._config.server.startswith("https:")):
            return login.authorization
        header = await self._config.authorization()
        if header and not header.isprintable():
            raise ConfigError(f"the token of {self._config.source} holds a line break or another control character")
        return header

    async def _log_in(self) -> Login:
        cluster = self._config.cluster
        user = self._config.user
        if not self._config.server.startswith("https:"):
            return Login(None, TlsSettings(), math.inf)  # like kubectl, send no credentials over plain HTTP
        authority = read_pem(cluster, "certificate-authority")
        if "exec" in user and not _STATIC_CREDENTIALS & user.keys():
            issued = await run_plugin(self._config)
            header = f"Bearer {issued.token}" if issued.token else None
            certificate = issued.certificate
            key = issued.key
            expires = issued.expires
        else:
            certificate = read_pem(user, "client-certificate")
            key = None if certificate is None else read_pem(user, "client-key")
            header, expires = await self._header()
            if {"tokenFile", "client-certificate"} & user.keys():
                expires = min(expires, time.time() + _REREAD_SECONDS)
        if header and not header.isprintable():
            raise ValueError("the token holds a line break or another control character")
        settings = TlsSettings(authority, not cluster.get("insecure-skip-tls-verify"), certificate, key)
        if self._login and self._login.settings == settings:
            settings = self._login.settings  # connections are pooled by context, so a new token keeps them
        _ = settings.context  # a bad key fails here, not in a request
        return Login(header, settings, expires)

    async def _header(self) -> tuple[str | None, float]:
        """The Authorization header, and when it expires."""
        user = self._config.user
        if "tokenFile" in user:
            self._read_token(Path(user["tokenFile"]))
        if self._token:
            return f"Bearer {self._token.strip()}", math.inf
        if "username" in user:
            pair = f"{user['username']}:{user.get('password', '')}"
            return f"Basic {base64.b64encode(pair.encode()).decode()}", math.inf
        if self._oidc:
            # A thread cannot be cancelled between spending the refresh token and saving the new one.
            token, expires = await asyncio.to_thread(self._oidc.id_token)
            return f"Bearer {token}", expires
        return None, math.inf

    def _read_token(self, file: Path) -> None:
        """While the file is missing or empty, the last token stays in use, as in kubectl."""
        try:
            self._token = file.read_text().strip() or self._token
        except OSError:
            if not self._token:
                raise
        if not self._token:
            raise ValueError(f"{file} is empty")
