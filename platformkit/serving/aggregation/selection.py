"""Label and field selectors, parsed from a list request."""

import re
from collections.abc import Callable, Mapping

from platformkit.errors import InputError
from platformkit.model import Manifest

_SELECTOR_LIMIT = 4096
_WORD = r"[A-Za-z0-9_./-]"
_TERM = re.compile(
    rf" *(?:!(?P<absent>{_WORD}+)|(?P<key>{_WORD}++)"
    rf"(?: *+(?P<sign>==?|!=) *+(?P<value>(?:{_WORD}|:)*)| +(?P<set>in|notin) *\((?P<values>[^()]*)\))?) *(?:,|$)"
)
_FIELDS = ("metadata.name", "metadata.namespace")

Term = tuple[str, set[str] | None, bool]
"""A key, the values that it may have (None: any), and whether the match is negated."""


def selector(query: Mapping[str, str]) -> Callable[[Manifest], bool]:
    labels, fields = (_terms(query.get(parameter, "")) for parameter in ("labelSelector", "fieldSelector"))
    for key, _, _ in fields:
        if key not in _FIELDS:
            raise InputError(f"field label not supported: {key}; use {' or '.join(_FIELDS)}")

    def matches(obj: Manifest) -> bool:
        metadata = obj["metadata"]
        own = {key: metadata.get(key.removeprefix("metadata."), "") for key in _FIELDS}
        return _hold(labels, metadata.get("labels", {})) and _hold(fields, own)

    return matches


def _hold(terms: list[Term], given: Mapping[str, str]) -> bool:
    return all((key in given and (values is None or given[key] in values)) != turned for key, values, turned in terms)


def _terms(text: str) -> list[Term]:
    terms: list[Term] = []
    text = text.strip()
    position = 0
    while position < len(text):
        if len(text) > _SELECTOR_LIMIT or not (term := _TERM.match(text, position)):
            raise InputError("cannot read the selector; write it like a=b,c!=d,e in (f,g),!h")
        values = {term["value"]} if term["sign"] else None
        if term["set"]:
            values = {value.strip() for value in term["values"].split(",")}
        turned = bool(term["absent"]) or term["sign"] == "!=" or term["set"] == "notin"
        terms.append((term["absent"] or term["key"], values, turned))
        position = term.end()
    return terms
