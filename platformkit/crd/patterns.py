"""Patterns that make the API server refuse the text that pydantic cannot read as a duration, a URL or an address."""

import re
from collections.abc import Sequence

MARK = "^(?:)"
"""Starts every pattern that comes from a field's type. It matches no text; `crd diff` knows these patterns by it."""


def whole(pattern: str) -> str:
    return f"{MARK}({pattern})$"


def _one_or_more_of(*parts: str) -> str:
    """In this order. RE2 has no lookahead with which to say "not empty"."""
    choices = (part + "".join(f"({rest})?" for rest in parts[index + 1 :]) for index, part in enumerate(parts))
    return f"({'|'.join(choices)})"


_DAYS = _one_or_more_of(*(f"[0-9]{{1,6}}{unit}" for unit in "YMWD"))
_HOURS = "T" + _one_or_more_of("[0-9]{1,6}H", "[0-9]{1,6}M", r"[0-9]{1,8}(\.[0-9]+)?S")
_MINUTE = "([01][0-9]|2[0-3]):[0-5][0-9]"
_SECOND = r":[0-5][0-9]([.,][0-9]+)?"
_ZONE = f"([Zz]|[+-]{_MINUTE})"
_YEAR = "([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"
_LEAP = "(0[48]|[2468][048]|[13579][26])"
_DAY = "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = f"({_YEAR}-{_DAY}|([0-9]{{2}}{_LEAP}|{_LEAP}00)-02-29)"
_HEX = "[0-9a-fA-F]"
_OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
_IPV4 = rf"{_OCTET}(\.{_OCTET}){{3}}"
_PORT = "([0-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])"
_SPACE = r"\t-\r\x{85}\p{Z}"
_UNICODE_CLASSES = {"d": r"\p{Nd}", "s": _SPACE, "w": r"\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}"}


def _ipv6() -> str:
    """RFC 3986's grammar: `::` stands for at least one of the eight groups."""
    group = f"{_HEX}{{1,4}}"
    last_two = f"({group}:{group}|{_IPV4})"
    tails = [*(f"({group}:){{{count}}}{last_two}" for count in range(5, -1, -1)), group, ""]
    heads = ["", *(f"(({group}:){{0,{count}}}{group})?" for count in range(7))]
    shortened = "|".join(f"{head}::{tail}" for head, tail in zip(heads, tails, strict=True))
    return f"(({group}:){{6}}{last_two}|{shortened})"


def _ipv4_network() -> str:
    """An address with no bit set beyond its prefix."""
    choices = [f"{_IPV4}(/32)?"]
    for length in range(32):
        full, bits = divmod(length, 8)
        partial = "|".join(map(str, range(0, 256, 256 >> bits)))
        choices.append(rf"({_OCTET}\.){{{full}}}({partial})(\.0){{{3 - full}}}/{length}")
    return "|".join(choices)


def _base64(letters: str) -> str:
    return f"({letters}{{4}})*({letters}{{2}}==|{letters}{{3}}=)?"


def _uuid(version: str, variant: str) -> str:
    groups = (f"{_HEX}{{8}}", f"{_HEX}{{4}}", f"{version}{_HEX}{{3}}", f"{variant}{_HEX}{{3}}", f"{_HEX}{{12}}")
    return f"{'-'.join(groups)}|{''.join(groups)}"


_SCOPED_IPV6 = f"{_ipv6()}(%[-0-9A-Za-z_.]+)?"
_IPV4_INTERFACE = f"{_IPV4}(/(3[0-2]|[12]?[0-9]))?"
_IPV6_INTERFACE = f"{_SCOPED_IPV6}(/(12[0-8]|1[01][0-9]|[1-9]?[0-9]))?"

NAIVE_DATETIME = whole(f"{_DATE}[Tt ]{_MINUTE}({_SECOND})?")
BYTE_SIZE = whole(r"[0-9]{0,18}\.?[0-9]{1,18} ?(?i:([kmgtpe]i?)?(b|bit))?")
BY_FORMAT = {
    name: whole(pattern)
    for name, pattern in {
        "duration": f"[+-]?(P({_DAYS}({_HOURS})?|{_HOURS})|{_MINUTE}{_SECOND}|[0-9]{{1,6}}(d| days?))",
        "time": f"{_MINUTE}({_SECOND})?{_ZONE}?",
        "date": _DATE,
        "date-time": f"{_DATE}[Tt]{_MINUTE}{_SECOND}{_ZONE}",
        "uuid": _uuid(_HEX, _HEX),
        **{f"uuid{version}": _uuid(str(version), "[89abAB]") for version in range(1, 9)},
        "ipv4": _IPV4,
        "ipv6": _SCOPED_IPV6,
        "ipvanyaddress": f"{_IPV4}|{_SCOPED_IPV6}",
        "ipv4interface": _IPV4_INTERFACE,
        "ipv6interface": _IPV6_INTERFACE,
        "ipvanyinterface": f"{_IPV4_INTERFACE}|{_IPV6_INTERFACE}",
        "ipv4network": _ipv4_network(),
        "base64": _base64("[A-Za-z0-9+/]"),
        "base64url": _base64("[-A-Za-z0-9_]"),
    }.items()
}
"""By the format that pydantic gives a type."""


def url(schemes: Sequence[str], *, host_required: bool, several_hosts: bool) -> str:
    # A host whose last label is a number is read as an IPv4 address.
    host = rf"(([-\w]+\.)*[A-Za-z_][-\w]*\.?|{_IPV4}|\[{_ipv6()}\])(:{_PORT})?"
    hosts = f"{host}(,{host})*" if several_hosts else host
    login = r"([-\w.~%!$&'()*+;=:]+@)?"
    scheme = "|".join(name.replace("+", r"\+") for name in schemes if name != "file") if schemes else None
    choices = []
    if scheme != "":
        # Any scheme but file, which takes no login or port.
        other = r"[a-eg-z][-a-z0-9+.]*|f([a-hj-z0-9][-a-z0-9+.]*)?"
        choices.append(f"({scheme or other})://{login}{hosts}([/?#].*)?")
    if not host_required and (not schemes or "file" in schemes):
        choices.append(r"file://([a-z][-a-z0-9]*)?/.*")
    # These schemes imply a host, whatever follows them.
    hostless = [
        name.replace("+", r"\+") for name in schemes if name not in ("http", "https", "ws", "wss", "ftp", "file")
    ]
    if not host_required and (hostless or not schemes):
        names = "|".join(hostless) or r"[a-egi-vx-z][-a-z0-9+.]*|hdfs"
        choices.append(rf"({names}):(///.*|/?[^/\s].*)")
    return whole("|".join(choices))


def stripped_length(least: int) -> str:
    """Text that has `least` characters once the white space around it is gone."""
    letter = f"[^{_SPACE}]"
    return whole(f"(?s).*{letter}.*" if least == 1 else f"(?s).*{letter}.{{{min(least - 2, 1000)},}}{letter}.*")


def with_unicode_classes(pattern: str) -> str:
    r"""Spell out `\d`, `\s` and `\w`, which cover all of Unicode in pydantic and only ASCII in the API server."""

    def in_brackets(found: re.Match[str]) -> str:
        return _UNICODE_CLASSES.get(found[1], found[0])

    def spell(found: re.Match[str]) -> str:
        letter = found[1]
        if letter is None:
            # A class such as [\s\S] has a half that cannot be spelt inside brackets.
            return found[0] if re.search(r"\\[DSW]", found[0]) else re.sub(r"\\(.)", in_brackets, found[0])
        members = _UNICODE_CLASSES.get(letter.lower())
        return f"[{'^' if letter.isupper() else ''}{members}]" if members else found[0]

    return re.sub(r"\\(.)|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]", spell, pattern)
