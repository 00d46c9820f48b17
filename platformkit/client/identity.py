"""Who a request runs as."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from platformkit.errors import InputError

Headers = tuple[tuple[str, str], ...]
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True, slots=True)
class Identity:
    """The kubeconfig's own user unless `token` replaces it, perhaps impersonating another."""

    token: str | None = field(default=None, repr=False)
    impersonation: Headers = ()

    def __post_init__(self) -> None:
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError("a bearer token is one word of printable ASCII; this one is empty or is not")


def impersonation(
    user: str, groups: Sequence[str] = (), uid: str | None = None, extra: Mapping[str, Sequence[str]] | None = None
) -> Headers:
    if isinstance(groups, str):
        raise InputError("groups must be a list of names, not one string")
    headers = [("Impersonate-User", user), *(("Impersonate-Group", group) for group in groups)]
    if uid:
        headers.append(("Impersonate-Uid", uid))
    for key, values in (extra or {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    for _, value in headers:
        # An empty user would run as the caller, and HTTP trims spaces, which would make it another name.
        if not isinstance(value, str) or not value or value != value.strip() or not value.isprintable():
            raise InputError(f"cannot impersonate {value!r}: a name is printable text with no space at either end")
    return tuple(headers)
