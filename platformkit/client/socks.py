"""Connections through a SOCKS5 proxy, such as `ssh -D`. Imported only when a kubeconfig names one."""

import ssl
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from yarl import URL


class SocksConnector(ProxyConnector):
    """Fails with aiohttp's own errors. The proxy resolves names, as it does for kubectl."""

    def __init__(self, proxy: URL, limit: int) -> None:
        credentials = {"username": proxy.user, "password": proxy.password}
        super().__init__(proxy.host or "", proxy.port or 1080, rdns=True, limit=limit, **credentials)  # type: ignore[arg-type]

    async def connect(self, req: aiohttp.ClientRequest, *arguments: Any, **options: Any) -> Connection:
        try:
            return await super().connect(req, *arguments, **options)
        except ssl.SSLCertVerificationError as error:
            raise aiohttp.ClientConnectorCertificateError(req.connection_key, error) from None
        except (ProxyConnectionError, ProxyError, ProxyTimeoutError, OSError, EOFError) as error:
            raise aiohttp.ClientConnectorError(req.connection_key, OSError(0, str(error))) from None
