"""Where a server's certificate comes from: a Secret that its replicas share, or files that someone else renews."""

import base64
import codecs
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from platformkit.certificates import KeyPair
from platformkit.client import Client
from platformkit.client.retries import retry_on_conflict
from platformkit.errors import InputError, Refused
from platformkit.model.kinds import SECRETS
from platformkit.serving.certs.rotation import advance, bundle_of, certificates_in
from platformkit.serving.registration import Address
from platformkit.serving.wire import log

_OVERLAP = timedelta(minutes=10)  # the kubelet brings a renewed Secret to each pod in its own time


@dataclass(frozen=True)
class Keys:
    pair: KeyPair
    bundle: bytes
    """The authorities that the API server must trust."""


async def shared_keys(client: Client, address: Address, lifetime: timedelta) -> Keys:
    """Read the Secret, and write it if something is due. Of replicas that race, one wins and the rest read again."""

    async def renew(_: bool) -> dict[str, bytes]:
        found = await client.find(SECRETS, address.secret, namespace=address.namespace)
        if found and not address.owns(found):
            raise Refused(
                f"the Secret {address.namespace}/{address.secret} was not made by this server; "
                "mount it and pass certificate_dir=, or delete it"
            )
        secret = found or address.new(SECRETS, address.secret, type="kubernetes.io/tls")
        stored = {key: base64.b64decode(value) for key, value in secret.get("data", {}).items()}
        data = advance(stored, address.dns_name, lifetime, datetime.now(UTC))
        if data != stored:
            secret["data"] = {key: base64.b64encode(value).decode() for key, value in data.items()}
            await (client.replace(secret) if found else client.create(secret))
        return data

    data = await retry_on_conflict(renew, client.timeout, creates=True)
    return Keys(KeyPair(data["tls.crt"], data["tls.key"]), data["ca.crt"])


class KeyFiles:
    """`tls.crt`, `tls.key` and `ca.crt` in one folder, as cert-manager's Secrets are mounted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._authority = b""
        self._since = datetime.now(UTC)

    def read(self, published: bytes) -> Keys:
        """`published` is the bundle now in the cluster: other replicas may still, or already, need its authorities."""
        now = datetime.now(UTC)
        certificate, key, authority = map(self._file, ("tls.crt", "tls.key", "ca.crt"))
        if (expiry := certificates_in(certificate)[0].not_valid_after_utc) < now:
            log.error("the certificate has expired; renew it", file=str(self._folder / "tls.crt"), at=str(expiry))
        if authority != self._authority:
            self._authority = authority
            self._since = now
        ours = certificates_in(authority)
        newest = max(ca.not_valid_before_utc for ca in ours)
        others = [
            ca
            for ca in certificates_in(published)
            if ca.not_valid_after_utc > now and (now < self._since + _OVERLAP or ca.not_valid_before_utc > newest)
        ]
        return Keys(KeyPair(certificate, key), bundle_of(ours + others))

    def _file(self, name: str) -> bytes:
        path = self._folder / name
        wanted = "certificate_dir must hold tls.crt, tls.key and ca.crt, in PEM"
        try:
            content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; {wanted}") from None
        if name.endswith(".crt") and not certificates_in(content):
            raise InputError(f"{path} holds no certificate; {wanted}")
        return content
