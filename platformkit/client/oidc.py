"""`auth-provider: oidc`: use the kubeconfig's ID token, and refresh it when it expires."""

import base64
import contextlib
import time

import orjson

from platformkit import telemetry
from platformkit.client import kubeconfig_file
from platformkit.client.errors import ConfigError
from platformkit.client.kubeconfig import Config, read_pem
from platformkit.model import Manifest

log = telemetry.get_logger(__name__)

_EXPIRY_MARGIN_SECONDS = 10


class OidcLogin:
    """Many providers accept a refresh token only once, so it is spent only when its successor can be saved."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._settings: Manifest = config.user["auth-provider"].get("config", {})
        self._saved = self._settings

    def id_token(self) -> tuple[str, float]:
        """A token, and when to ask again. Blocks."""
        name = self._config.user["auth-provider"].get("name")
        if name != "oidc":
            raise ConfigError(
                f'the auth-provider "{name}" of {self._config.source} is not supported, here or in kubectl; '
                "use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin"
            )
        for required in ("idp-issuer-url", "client-id"):
            if required not in self._settings:
                raise ValueError(f"auth-provider.config has no {required}")
        self._reload()
        if self._expires() <= time.time():
            assert self._config.user_file
            with kubeconfig_file.refresh_lock(self._config.user_file):
                self._reload()
                if self._expires() <= time.time():
                    self._refresh()
        return self._settings["id-token"], self._expires()

    def _expires(self) -> float:
        """The signature is the API server's to check."""
        try:
            claims = self._settings["id-token"].split(".")[1]
            return float(orjson.loads(base64.urlsafe_b64decode(claims + "=="))["exp"]) - _EXPIRY_MARGIN_SECONDS
        except (LookupError, ValueError, TypeError):
            return 0

    def _reload(self) -> None:
        """Take the tokens that kubectl, or another process, has saved since we last looked."""
        assert self._config.user_file
        with contextlib.suppress(ConfigError):  # kubectl rewrites the file in place, so it may be half written
            stored = self._settings_in(kubeconfig_file.read(self._config.user_file))
            if stored is not None and _tokens(stored) != _tokens(self._saved):
                self._settings = self._saved = self._settings | _tokens(stored)

    def _refresh(self) -> None:
        from platformkit.client.oidc_provider import refresh  # imported late: Authlib and requests load slowly

        file = self._config.user_file
        assert file
        if not self._settings.get("refresh-token"):
            raise ConfigError(f"{self._config.source} has no valid id-token and no refresh-token; log in again")
        kubeconfig_file.check_writable(file)
        reply = refresh(self._settings, read_pem(self._settings, "idp-certificate-authority"))
        issued = {"id-token": reply.get("id_token"), "refresh-token": reply.get("refresh_token")}
        tokens = {key: value for key, value in issued.items() if value and isinstance(value, str)}
        self._settings = self._settings | tokens

        def store(document: Manifest) -> None:
            stored = self._settings_in(document)
            if stored is not None and _tokens(stored) == _tokens(self._saved):  # otherwise a newer login is there
                stored.update(tokens)

        try:
            kubeconfig_file.update(file, store)
            self._saved = self._settings
        except ConfigError as error:
            log.warning("the new OIDC tokens were not saved; you may have to log in again", cause=str(error))
        if "id-token" not in tokens:
            raise ConfigError(f"the provider of {self._config.source} sent no id_token; log in with the scope openid")

    def _settings_in(self, document: Manifest) -> Manifest | None:
        """None if the user is gone, or now belongs to another provider or client."""
        with contextlib.suppress(LookupError, TypeError, AttributeError):
            users = [entry for entry in document["users"] if str(entry.get("name", "")) == self._config.user_name]
            stored: Manifest = users[0]["user"]["auth-provider"]["config"]
            if all(str(stored[key]) == self._settings[key] for key in ("idp-issuer-url", "client-id")):
                return stored
        return None


def _tokens(settings: Manifest) -> dict[str, str]:
    return {key: str(settings.get(key) or "") for key in ("id-token", "refresh-token")}
