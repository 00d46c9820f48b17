"""Members, as the kinds list them."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field

from platformkit.errors import InputError
from rbac import Subject
from rbac.subjects import MAX_LENGTH


def parse_member(text: str) -> Subject:
    if (subject := Subject.parse(text)).is_everyone:
        raise InputError(f"{text} would let other tenants in; name a user, or a group of the tenant's own")
    return subject


def _member(text: str) -> str:
    parse_member(text)
    return text


Members = list[Annotated[str, Field(min_length=1, max_length=MAX_LENGTH), AfterValidator(_member)]]
DelegatedMember = Annotated[str, Field(min_length=1, max_length=253), AfterValidator(_member)]
"""One that an owner names. It is shorter, as the controller must hold whatever a tenant can write."""


def require_one_each(texts: Iterable[str]) -> None:
    """For names that are being typed. A distinguished name, or a group's, may hold commas; a list of people may not."""
    for text in texts:
        is_group = text.startswith("group:") and text.count("group:") == 1
        if "=" not in text and (";" in text or ("," in text and not is_group)):
            raise InputError(f"{text[:80]!r} reads as several members; name each one by itself")
