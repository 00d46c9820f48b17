"""Choose the proxy for a URL by kubectl's rules, which differ from urllib's."""

import contextlib
import ipaddress
import os
import re

from yarl import URL

from platformkit.client.errors import ConfigError

SOCKS = "socks5h"  # the proxy resolves names, in kubectl also for socks5://
_HOST_AND_PORT = re.compile(r"(?:\[(.+)\]|([^:]+))(?::(\d*))?")


def proxy_for(address: str, proxy_url: str | None = None) -> URL | None:
    """The kubeconfig's `proxy_url`, else the environment's proxy unless NO_PROXY exempts `address`."""
    target = URL(address)
    proxy = proxy_url or ("" if _is_exempt(target) else _variable(f"{target.scheme}_proxy"))
    if not proxy:
        return None
    try:
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
    except ValueError:
        raise ConfigError("proxy-url or HTTPS_PROXY is not a URL; write it as http://HOST:PORT") from None
    if url.scheme not in ("http", "https", "socks5", "socks5h"):
        raise ConfigError(f"a {url.scheme} proxy is not supported; use an http, https or socks5 one")
    return url.with_scheme(SOCKS) if url.scheme == "socks5" else url


def is_loopback(host: str) -> bool:
    return host == "localhost" or _in_network(host, "127.0.0.0/8") or _in_network(host, "::1")


def _variable(name: str) -> str:
    return os.getenv(name.upper()) or os.getenv(name) or ""


def _is_exempt(target: URL) -> bool:
    host = target.raw_host or ""
    entries = (entry.strip() for entry in _variable("no_proxy").lower().split(","))
    return is_loopback(host) or any(_matches(entry, host, target.port) for entry in entries if entry)


def _matches(entry: str, host: str, port: int | None) -> bool:
    if entry == "*" or _in_network(host, entry):
        return True
    parts = _HOST_AND_PORT.fullmatch(entry)
    if not parts or (parts[3] and parts[3] != str(port)):
        return False
    name = parts[1] or parts[2]
    if _in_network(host, host):  # an address never matches as a domain
        return _in_network(host, name)
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return host == name or host.endswith(f".{name}")


def _in_network(host: str, network: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    return False
