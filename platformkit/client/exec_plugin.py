"""Run a kubeconfig's `exec` credential plugin."""

import asyncio
import base64
import math
import os
import shutil
import sys
from dataclasses import dataclass, field
from datetime import datetime

import orjson

from platformkit.client.errors import ConfigError
from platformkit.client.kubeconfig import Config, read_pem
from platformkit.errors import InputError
from platformkit.files.syntax import Source
from platformkit.model import Manifest

_TIMEOUT_SECONDS = 600  # a plugin may wait for a login in the browser: kubelogin does for three minutes
_CLUSTER_FIELDS = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")


@dataclass(frozen=True)
class ExecCredential:
    token: str = field(repr=False)
    certificate: bytes | None
    key: bytes | None = field(repr=False)
    expires: float


async def run_plugin(config: Config) -> ExecCredential:
    plugin = config.user["exec"]
    name = f'the credential plugin "{plugin["command"]}"'
    mode = plugin.get("interactiveMode")
    interactive = mode != "Never" and sys.stdin is not None and sys.stdin.isatty()
    if mode == "Always" and not interactive:
        raise ConfigError(f"{name} has interactiveMode: Always; run this in a terminal")
    spec: Manifest = {"interactive": interactive}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = _cluster_info(config.cluster)
    request = {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}
    environment = {item["name"]: item.get("value", "") for item in plugin.get("env", [])}
    try:
        process = await asyncio.create_subprocess_exec(
            shutil.which(plugin["command"]) or plugin["command"],  # kubectl searches its own PATH, not the plugin's
            *plugin.get("args", []),
            env=os.environ | environment | {"KUBERNETES_EXEC_INFO": orjson.dumps(request).decode()},
            stdin=None if interactive else asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
        )
    except FileNotFoundError:
        hint = " ".join(plugin.get("installHint", "install it, or put it on PATH").split())
        raise ConfigError(f"{name} was not found; {''.join(filter(str.isprintable, hint))}") from None
    try:
        output, _ = await asyncio.wait_for(process.communicate(), _TIMEOUT_SECONDS)
    except TimeoutError:
        raise ConfigError(f"{name} gave no answer; run it by hand to see why") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise ConfigError(f"{name} exited with {process.returncode}; log in again")
    try:
        return _parse(output)
    except (InputError, ValueError, LookupError, TypeError, AttributeError):
        raise ConfigError(f"{name} printed no ExecCredential; run it by hand") from None


def _parse(output: bytes) -> ExecCredential:
    status = Source("output", output).documents()[0]["status"]
    token = (status.get("token") or "").strip()
    certificate = key = None
    if status.get("clientCertificateData") or not token:
        certificate = status["clientCertificateData"].encode()
        key = status["clientKeyData"].encode()
    expiry = status.get("expirationTimestamp")
    return ExecCredential(token, certificate, key, datetime.fromisoformat(expiry).timestamp() if expiry else math.inf)


def _cluster_info(cluster: Manifest) -> Manifest:
    info = {key: cluster[key] for key in _CLUSTER_FIELDS if key in cluster}
    if authority := read_pem(cluster, "certificate-authority"):
        info["certificate-authority-data"] = base64.b64encode(authority).decode()
    for extension in cluster.get("extensions", []):
        if extension.get("name") == "client.authentication.k8s.io/exec":
            info["config"] = extension.get("extension")
    return info
