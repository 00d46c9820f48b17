"""Turn a kubeconfig's user into a header and a TLS context, and renew them when they expire."""

import asyncio
import base64
import math
import os
import ssl
import sys
import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

import aiohttp
import orjson

from platformkit.client.errors import ConfigError
from platformkit.client.kubeconfig import Config
from platformkit.model import Manifest

_REREAD_SECONDS = 60  # the kubelet rotates a token file long before its token expires
_PROVIDER_SECONDS = 30  # an OIDC provider is asked for a new token
_PLUGIN_SECONDS = 120  # a plugin may wait for a login in the browser


@dataclass(frozen=True)
class Login:
    authorization: str | None = field(repr=False)
    certificate: tuple[str, str | None] | None
    ca_file: str | None
    verify: bool
    expires: float

    @cached_property
    def tls(self) -> ssl.SSLContext:
        return self._context(self.certificate)

    @cached_property
    def tls_without_certificate(self) -> ssl.SSLContext:
        """For requests that carry someone else's token: beside a token, the server believes the certificate."""
        return self._context(None) if self.certificate else self.tls

    def _context(self, certificate: tuple[str, str | None] | None) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.ca_file)
        # Python 3.13 turns this on, and it rejects the CAs of many older clusters that kubectl accepts.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not self.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if certificate:
            context.load_cert_chain(*certificate)
        return context


class Credentials:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._login: Login | None = None
        self._file_token = ""
        self._renewing = asyncio.Lock()

    async def current(self, rejected: Login | None = None) -> Login:
        """A login that has not expired, and is newer than the one that the server `rejected`."""
        login = self._login
        if login is not None and login is not rejected and time.time() < login.expires:
            return login
        async with self._renewing:
            if self._login is None or self._login is login:
                self._login = await self._log_in()
            return self._login

    async def _log_in(self) -> Login:
        # Imported late: it loads 845 generated modules.
        from kubernetes_asyncio.client import Configuration
        from kubernetes_asyncio.config import ConfigException
        from kubernetes_asyncio.config.kube_config import KubeConfigLoader

        config, user = self._config, dict(self._config.user)
        renewable = {"tokenFile", "client-certificate", "auth-provider"} & user.keys()
        expires = time.time() + _REREAD_SECONDS if renewable else math.inf
        try:
            if "tokenFile" in user:
                user["token"] = self._read_token(Path(user["tokenFile"]))
            if (plugin := user.pop("exec", None)) and "token" not in user:
                issued, expires = await _run_plugin(plugin, config.cluster)
                user |= issued
            loaded = Configuration()
            loader = KubeConfigLoader(
                {
                    "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
                    "clusters": [{"name": "it", "cluster": config.cluster | {"server": config.server}}],
                    "users": [{"name": "it", "user": user}],
                },
                active_context="it",
            )
            await asyncio.wait_for(loader.load_and_set(loaded), _PROVIDER_SECONDS)
            header = loaded.api_key.get("BearerToken", "").strip()
            if not header.isprintable():
                raise ValueError("the token holds a line break or another control character")
            login = Login(
                # Like kubectl, send no credentials over plain HTTP.
                header if header and config.server.startswith("https:") else None,
                (loaded.cert_file, loaded.key_file) if loaded.cert_file else None,
                loaded.ssl_ca_cert,
                loaded.verify_ssl,
                expires,
            )
            same_tls = self._login and not login.certificate and not self._login.certificate
            # Connections are pooled by context, so a new token keeps the old one. A bad key fails here.
            vars(login)["tls"] = self._login.tls if self._login and same_tls else login.tls
        except (ConfigException, OSError, ValueError, KeyError, TypeError, aiohttp.ClientError) as error:
            raise ConfigError(
                f"cannot load the credentials of {config.source}: {str(error) or 'no answer'}; check the kubeconfig"
            ) from None
        return login

    def _read_token(self, file: Path) -> str:
        """A file that is caught in mid-rotation leaves the last token in use, as in kubectl."""
        try:
            self._file_token = file.read_text().strip() or self._file_token
        except OSError:
            if not self._file_token:
                raise
        if not self._file_token:
            raise ValueError(f"{file} is empty")
        return self._file_token


async def _run_plugin(plugin: Manifest, cluster: Manifest) -> tuple[Manifest, float]:
    """Run an exec plugin. kubernetes-asyncio's runner hides login prompts, has no deadline and no cluster info."""
    command = plugin["command"]
    interactive = plugin.get("interactiveMode") != "Never" and sys.stdin is not None and sys.stdin.isatty()
    spec: Manifest = {"interactive": interactive}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = _cluster_info(cluster)
    request = {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}
    environment = {item["name"]: str(item["value"]) for item in plugin.get("env") or []}
    try:
        process = await asyncio.create_subprocess_exec(
            command,
            *map(str, plugin.get("args") or []),
            env=os.environ | environment | {"KUBERNETES_EXEC_INFO": orjson.dumps(request).decode()},
            stdin=None if interactive else asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
        )
    except FileNotFoundError:
        hint = " ".join((plugin.get("installHint") or "install it, or put it on PATH").split())
        raise ConfigError(f'the credential plugin "{command}" was not found; {hint}') from None
    try:
        output, _ = await asyncio.wait_for(process.communicate(), _PLUGIN_SECONDS)
    except TimeoutError:
        raise ConfigError(f'the credential plugin "{command}" gave no answer; run it by hand to see why') from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise ConfigError(f'the credential plugin "{command}" exited with {process.returncode}; log in again')
    try:
        status = orjson.loads(output)["status"]
        user = {"token": status["token"]} if status.get("token") else {}
        if status.get("clientCertificateData") or not user:
            user["client-certificate-data"] = base64.b64encode(status["clientCertificateData"].encode())
            user["client-key-data"] = base64.b64encode(status["clientKeyData"].encode())
        expiry = status.get("expirationTimestamp")
        return user, datetime.fromisoformat(expiry).timestamp() if expiry else math.inf
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ConfigError(f'the credential plugin "{command}" printed no ExecCredential; run it by hand') from None


def _cluster_info(cluster: Manifest) -> Manifest:
    info = {key: value for key, value in cluster.items() if key not in ("certificate-authority", "extensions")}
    if "certificate-authority" in cluster:
        authority = Path(cluster["certificate-authority"]).read_bytes()
        info.setdefault("certificate-authority-data", base64.b64encode(authority).decode())
    for extension in cluster.get("extensions", []):
        if extension["name"] == "client.authentication.k8s.io/exec":
            info["config"] = extension["extension"]
    return info
