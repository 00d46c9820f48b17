"""A schema's names and text in Python source. Whoever wrote the CRD must not get to run code."""

import builtins
import keyword
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

Path = tuple[str, ...]
"""A kind's class, then the fields that lead from it."""

_WORD = re.compile(r"IPv[46]|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+[a-z]*")
# A field of one of these names would hide the type from the annotations below it, or clash in a constructor.
_NOT_FOR_FIELDS = frozenset({"str", "int", "float", "bool", "list", "dict", "self", "cls", *keyword.kwlist})
NOT_FOR_CLASSES = frozenset(vars(builtins))


def field_names(keys: Sequence[str], inherited: Iterable[str]) -> dict[str, str]:
    """`hostIP` is `host_ip`, `max-age` is `max_age`, and `from` is `from_`."""
    taken = {*inherited, *_NOT_FOR_FIELDS}
    # A model reads a field by either of its names, so none may be named like another's key.
    all_keys = set(keys)
    names = {}
    # Of `nat-outgoing` and `natOutgoing`, the one in Kubernetes' own style gets the plain name.
    for key in sorted(keys, key=lambda key: not re.fullmatch("[a-z][a-zA-Z0-9]*", key)):
        name = "_".join(_WORD.findall(key)).lower() or "field"
        if name[0].isdigit() or name.startswith(("model_validate", "model_dump")):
            name = f"field_{name}"
        choices = chain((name, f"{name}_"), (f"{name}_{number}" for number in count(2)))
        names[key] = next(each for each in choices if each not in taken and (each == key or each not in all_keys))
        taken.add(names[key])
    return {key: names[key] for key in keys}


def class_names(path: Path) -> Iterator[str]:
    """From the best on: the field's own name, then with more and more of what it lies in, then with a number."""
    shortest = 2 if len(path) == 2 or path[-1] in ("spec", "status") else 1
    for length in range(min(shortest, len(path)), len(path) + 1):
        if (name := pascal(*path[-length:]))[:1].isalpha():
            yield name
    yield from (f"{pascal(*path)}{number}" for number in count(2))


def pascal(*names: str) -> str:
    return "".join(word[0].upper() + word[1:] for name in names for word in re.findall("[A-Za-z0-9]+", name))


def singular(name: str) -> str:
    """What one item of a list or map is called. It only has to read well."""
    if name.endswith("ies"):
        return f"{name[:-3]}y"
    if name.endswith(("sses", "tches", "xes", "shes", "tatuses", "liases")):
        return name[:-2]
    return name if name.endswith(("ss", "us", "is", "tls", "dns")) else name.removesuffix("s")


_WIDTH = 110


def quoted(text: str) -> str:
    return '"' + _escaped(text).replace('"', '\\"') + '"'


def docstring(text: str, indent: str) -> list[str]:
    """Its lines, indented. None for a blank text."""
    lines = [
        part
        for line in text.strip().splitlines()
        for part in textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False) or [""]
    ]
    if not lines:
        return []
    # A quote can end the string only beside another, or at the very end.
    body = re.sub(r'"(?="|\Z)', r'\\"', "\n".join(map(_escaped, lines)))
    closed = f'"""{body}"""' if len(lines) == 1 else f'"""{body}\n"""'
    return textwrap.indent(closed, indent).split("\n")


def _escaped(text: str) -> str:
    if text.isprintable():
        return text.replace("\\", "\\\\")
    return "".join(each if each.isprintable() and each != "\\" else ascii(each)[1:-1] for each in text)
