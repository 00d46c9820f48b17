"""The cluster and the login that a `Configuration` or an `ApiClient` holds."""

from urllib.parse import unquote

from kubernetes_asyncio.client import ApiClient, Configuration

from platformkit.client.errors import ConfigError
from platformkit.client.kubeconfig import Config
from platformkit.model import Manifest

_EXTRA = "impersonate-extra-"


def config_of(given: object, context: str | None) -> Config:
    """Its token is asked for at each request, so its own renewal goes on working. Certificates are read again too."""
    settings = given.configuration if isinstance(given, ApiClient) else given
    if not isinstance(settings, Configuration):
        raise ConfigError(f"a {type(given).__name__} holds no login; give the Configuration or the ApiClient")
    if context:
        raise ConfigError("a Configuration has no contexts; choose one when you load it")
    headers = _headers_of(given)
    headers.pop("authorization", None)
    cluster: Manifest = {
        "server": settings.host,
        "certificate-authority": settings.ssl_ca_cert,
        "insecure-skip-tls-verify": not settings.verify_ssl,
        "tls-server-name": settings.tls_server_name,
        "proxy-url": settings.proxy,
    }
    user: Manifest = {
        "client-certificate": settings.cert_file,
        "client-key": settings.key_file or settings.cert_file,
        "as": headers.pop("impersonate-user", None),
        "as-groups": [headers.pop("impersonate-group")] if "impersonate-group" in headers else None,
        "as-uid": headers.pop("impersonate-uid", None),
        "as-user-extra": {
            unquote(name.removeprefix(_EXTRA)): [headers.pop(name)] for name in list(headers) if name.startswith(_EXTRA)
        }
        or None,
    }
    # Left out in silence, such a header could change whom a proxy takes us for.
    if others := sorted({*headers, *(settings.proxy_headers or ())} - {"user-agent", "accept", "content-type"}):
        raise ConfigError(f"the header {others[0]} cannot be sent; take it off the ApiClient or its Configuration")

    async def authorization() -> str | None:
        token = (await settings.auth_settings()).get("BearerToken", {}).get("value")
        return token or _headers_of(given).get("authorization")

    cluster, user = ({key: value for key, value in part.items() if value is not None} for part in (cluster, user))
    return Config(cluster, user, "default", "kubernetes-asyncio's Configuration", authorization=authorization)


def _headers_of(given: object) -> dict[str, str]:
    if not isinstance(given, ApiClient):
        return {}
    cookie = {"cookie": given.cookie} if given.cookie else {}
    return {name.lower(): value for name, value in given.default_headers.items()} | cookie
