"""Hosts of one label under the base domain, `NAME--NAMESPACE`, which one wildcard certificate covers.

NAME has no double hyphen, so the first one in the label says where the namespace begins, and no two namespaces share a
host. A tenant's name has none either, so the label is never a tenant's domain.
"""

import hashlib
import re
from collections.abc import Iterable

from tenancy.api.names import GROUP, MAX_NAME, NAME_PATTERN, SEPARATOR
from tenancy.api.platform import Platform

_LONGEST_NAMESPACE = 45


def host_suffix(namespace: str, platform: Platform) -> str:
    """What ends each of a namespace's hosts. Empty if there is no base domain."""
    if len(namespace) > _LONGEST_NAMESPACE:  # no tenant's namespace has three hyphens in a row
        namespace = f"{namespace[:14].rstrip('-')}---{_digest(namespace, 28)}"
    return f"{SEPARATOR}{namespace}.{platform.spec.base_domain}" if platform.spec.base_domain else ""


def host_setting(namespace: str, platform: Platform) -> dict[str, str]:
    """The namespace's annotation from which the guards read its suffix."""
    return {f"{GROUP}/host-suffix": host_suffix(namespace, platform)}


def one_label_host(name: str, suffix: str) -> str:
    room = MAX_NAME - suffix.index(".")
    # Browsers read a label that starts with xn-- as Punycode.
    if len(name) > room or not re.fullmatch(NAME_PATTERN, name) or name == "xn":
        name = f"{re.sub('-+', '-', name)[: room - 9].rstrip('-')}-{_digest(name, 8)}"
    return name + suffix


def is_one_label_host(host: str, platform: Platform) -> bool:
    """Whether it is of the form that only its namespace may use, and that no allowance gives."""
    first, _, rest = host.partition(".")
    return SEPARATOR in first and rest == platform.spec.base_domain


def in_domains(host: str, domains: Iterable[str]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
