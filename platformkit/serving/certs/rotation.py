"""Replacing a serving certificate with no failed request, as a pure function of the time.

Each certificate has an authority of its own, whose key is thrown away. At half its life a successor is made and its
authority joins the bundle. Only at three quarters, when every API server has long had that bundle, is it served.
"""

import contextlib
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from platformkit.certificates import issue

_NEXT = ("next.crt", "next.key", "next.from")


def advance(stored: Mapping[str, bytes], host: str, lifetime: timedelta, now: datetime) -> dict[str, bytes]:
    """The Secret's data as it should be at `now`; equal to `stored` if nothing is due."""
    data = dict(stored)
    trusted = [ca for ca in certificates_in(data.get("ca.crt", b"")) if ca.not_valid_after_utc > now]

    def issue_into(slot: str) -> None:
        authority = issue("platformkit-serving", lifetime=lifetime)
        pair = issue(host[:64], signer=authority, hosts=[host], lifetime=lifetime)
        data.update({f"{slot}.crt": pair.certificate, f"{slot}.key": pair.key})
        trusted.extend(certificates_in(authority.certificate))

    def time_left(slot: str) -> timedelta:
        return _remaining_lifetime(data.get(f"{slot}.crt", b""), data.get(f"{slot}.key", b""), trusted, host, now)

    if time_left("next") and (not time_left("tls") or _is_due(data.get("next.from", b""), now)):
        data["tls.crt"] = data.pop("next.crt")
        data["tls.key"] = data.pop("next.key")
    if not time_left("next"):
        data = {key: value for key, value in data.items() if key not in _NEXT}
        if not time_left("tls"):
            issue_into("tls")
        elif time_left("tls") < lifetime / 2:
            issue_into("next")
            data["next.from"] = (now + time_left("tls") / 2).isoformat().encode()
    return data | {"ca.crt": bundle_of(trusted)}


def certificates_in(pem: bytes) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(pem)
    except ValueError:
        return []


def bundle_of(certificates: Iterable[x509.Certificate]) -> bytes:
    """In one order, so that replicas that agree write the same bytes."""
    return b"".join(sorted({certificate.public_bytes(serialization.Encoding.PEM) for certificate in certificates}))


def _is_due(moment: bytes, now: datetime) -> bool:
    try:
        return datetime.fromisoformat(moment.decode()) <= now
    except (ValueError, TypeError):
        return True


def _remaining_lifetime(pem: bytes, key: bytes, trusted: list[x509.Certificate], host: str, now: datetime) -> timedelta:
    """Zero for a pair that is missing, damaged, expired, for another host or signed by none of `trusted`."""
    with contextlib.suppress(ValueError, TypeError, UnsupportedAlgorithm, x509.ExtensionNotFound):
        certificate = x509.load_pem_x509_certificate(pem)
        hosts = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        signer = certificate.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value.key_identifier
        if (
            x509.DNSName(host) in hosts
            and serialization.load_pem_private_key(key, None).public_key() == certificate.public_key()
            and any(signer == x509.SubjectKeyIdentifier.from_public_key(ca.public_key()).digest for ca in trusted)
        ):
            return max(certificate.not_valid_after_utc - now, timedelta())
    return timedelta()
