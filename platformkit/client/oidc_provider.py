"""Requests to an OIDC provider, through Authlib. The provider's certificate is always checked."""

import re
import ssl
from typing import Any

import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError
from requests.adapters import HTTPAdapter
from yarl import URL

from platformkit.client.errors import ConfigError
from platformkit.client.proxies import is_loopback, proxy_for
from platformkit.client.tls import TlsSettings
from platformkit.model import Manifest

_TIMEOUT_SECONDS = 15


class _Adapter(HTTPAdapter):
    """Applies our trust and proxy rules to every request, redirects included."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """requests would add its own bundle of authorities to the context."""

    def send(self, request: Any, *arguments: Any, **options: Any) -> requests.Response:
        url = URL(request.url)
        if url.scheme != "https" and not is_loopback(url.host or ""):
            raise ConfigError(f"a refresh token is never sent to {url.origin()}; use the provider's https address")
        proxy = proxy_for(request.url)
        return super().send(request, timeout=_TIMEOUT_SECONDS, proxies={url.scheme: str(proxy)} if proxy else {})


def refresh(settings: Manifest, authority: bytes | None) -> Manifest:
    """Spend the refresh token in an `auth-provider`'s settings, and return the provider's reply."""
    issuer = settings["idp-issuer-url"].rstrip("/")
    provider = f"the OIDC provider {URL(issuer).host}"
    secret = settings.get("client-secret")
    adapter = _Adapter(TlsSettings(authority).context)
    # Errors never quote the provider or requests: their text may hold a token or a proxy's password.
    try:
        with OAuth2Session(settings["client-id"], secret) as session:
            session.trust_env = False
            session.mount("https://", adapter)
            session.mount("http://", adapter)
            discovery = session.request("GET", f"{issuer}/.well-known/openid-configuration", withhold_token=True)
            endpoint = discovery.json()["token_endpoint"]

            def exchange(method: Any) -> Manifest:
                auth = session.client_auth(method)
                return dict(
                    session.refresh_token(endpoint, settings["refresh-token"], auth=auth, allow_redirects=False)
                )

            # Like kubectl, try the client's credentials both in the header and in the form.
            try:
                return exchange("client_secret_basic" if secret else "none")
            except (OAuthError, requests.HTTPError, ValueError):
                return exchange("client_secret_post" if secret else "client_secret_basic")
    except OAuthError as error:
        code = error.error if re.fullmatch(r"(invalid|unauthorized|unsupported)_[a-z_]+", str(error.error)) else "error"
        raise ConfigError(f"{provider} refused the refresh token ({code}); log in again") from None
    except requests.exceptions.SSLError:
        raise ConfigError(f"the certificate of {provider} cannot be trusted; set idp-certificate-authority") from None
    except (requests.ConnectionError, requests.Timeout):
        raise ConfigError(f"cannot reach {provider}; check idp-issuer-url and the network") from None
    except (requests.RequestException, ValueError, LookupError, TypeError):
        raise ConfigError(f"{provider} sent no valid OIDC reply; check idp-issuer-url, or try again") from None
