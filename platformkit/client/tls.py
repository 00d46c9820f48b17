"""TLS contexts that trust what kubectl trusts, built without writing a key to disk."""

import contextlib
import os
import re
import ssl
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")


@dataclass(frozen=True)
class TlsSettings:
    """All in PEM. With no `authority`, the system's authorities are trusted."""

    authority: bytes | None = None
    verify: bool = True
    certificate: bytes | None = None
    key: bytes | None = field(default=None, repr=False)

    @cached_property
    def context(self) -> ssl.SSLContext:
        if self.certificate is None:
            return self.context_without_certificate
        context = self._new_context()
        try:
            load_key_pair(context, self.certificate, self.key or b"")
        except ssl.SSLError:
            raise ValueError("client-key is not the unencrypted PEM key of client-certificate") from None
        return context

    @cached_property
    def context_without_certificate(self) -> ssl.SSLContext:
        return self._new_context()

    def _new_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.verify:
            trust(context, self.authority)
        else:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context


def trust(context: ssl.SSLContext, authority: bytes | None) -> None:
    """Trust every certificate in `authority`, as Go does. By default OpenSSL trusts only self-signed ones."""
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if authority is None:
        context.load_default_certs()
        return
    for certificate in _CERTIFICATE.findall(authority):
        with contextlib.suppress(ssl.SSLError):  # Go skips the entries of a bundle that it cannot parse
            context.load_verify_locations(cadata=certificate.decode())
    if not context.cert_store_stats()["x509"]:
        raise ValueError("the certificate authority holds no PEM certificate")


def load_key_pair(context: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    with _as_file(certificate) as certificate_file, _as_file(key) as key_file:
        context.load_cert_chain(certificate_file, key_file, password="")  # with none, OpenSSL would ask the terminal


@contextlib.contextmanager
def _as_file(content: bytes) -> Iterator[str]:
    """ssl takes keys only from a path. On Linux this one is in memory, so a pod needs no writable disk."""
    if sys.platform == "linux":
        with os.fdopen(os.memfd_create("tls"), "wb", buffering=0) as memory:
            memory.write(content)
            yield f"/proc/self/fd/{memory.fileno()}"
    else:
        with tempfile.NamedTemporaryFile(buffering=0) as private:
            private.write(content)
            yield private.name
