"""From the bytes of a YAML or JSON file to plain values, as kubectl would read them, within fixed limits."""

import json
import math
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import yaml

from platformkit.errors import InputError

MAX_DEPTH = 100
MAX_ALIASED = 200_000
"""Values that one file's aliases may stand for. Every 100 characters of text count as one."""
MAX_VALUES = 5_000_000
"""In one file. Estimated before parsing, as the count of its lines, its commas or its opening brackets."""
MAX_ENTRIES = 200_000
"""In one list or mapping, and documents in one file."""
MAX_TEXT = 3 * 2**20
"""Characters in one value. The API server takes no larger request."""
_MAX_VALUES_FOR_LINES = 300_000
"""Finding a field's line takes a second, slower parse. In a larger file, errors give the document's line."""

FieldPath = tuple[int | str, ...]

_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit; flatten it"
_TOO_MANY = f"more than {MAX_ENTRIES:,} documents, or entries in one list or mapping, which is the limit; split it"
_TOO_LONG = f"a value is longer than {MAX_TEXT >> 20} MiB, which is the limit; shorten it"
_NO_TAGS = "a YAML tag (!) is not supported; remove it, or put the text in quotes"
_INVISIBLE = {"\t": "indent with spaces, not tabs", "\xa0": "replace the non-breaking spaces with plain ones"}
_WORDS: dict[str, object] = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"), (None, "null"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None, "~": None}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|(0)[oO]?[0-7]+|[1-9][0-9]*|0)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq", "timestamp")} | {
    None,
    "!",
}
_SPACE = re.compile(r"\s*")


class _OverLimit(Exception):
    pass


class Source:
    """One file. Lines are looked up only when asked for, which a correct file never needs."""

    def __init__(self, name: str, content: bytes, *, any_size: bool = False, repeats: bool = False) -> None:
        """With `any_size`, only the limits on one value, on nesting and on aliases hold.

        With `repeats`, the last of two equal keys counts, as for Helm and kubectl. Many charts print a label twice.
        """
        self._repeats = repeats
        self.name = name
        self.most_entries = math.inf if any_size else MAX_ENTRIES
        self._most_values = math.inf if any_size else MAX_VALUES
        self._content = content
        self._json: list[tuple[int, str]] = []
        self._trees: dict[int, yaml.Node | None] = {}
        self._yaml_starts: list[int] = []
        count = content.count
        self._values = max(count(b"\n"), count(b"\r"), count(b","), count(b"{") + count(b"["))

    @property
    def has_field_lines(self) -> bool:
        return self._values <= _MAX_VALUES_FOR_LINES

    def documents(self) -> list[Any]:
        if self._values > self._most_values:
            raise InputError(f"{self.name}: more than {MAX_VALUES:,} lines or values, which is the limit; split it")
        try:
            return self._read_json()
        except RecursionError:
            raise InputError(f"{self.name}: {_TOO_DEEP}") from None
        except _OverLimit as error:
            raise InputError(f"{self.name}: {error}") from None
        except ValueError:
            self._json = []  # it is YAML, or broken JSON, whose fault the YAML parser names with its line
        try:
            return list(
                _Builder(self.name, self._content, self.most_entries, self._repeats).documents(self._yaml_starts)
            )
        except yaml.MarkedYAMLError as error:
            raise InputError(self._explain(error)) from None
        except UnicodeDecodeError:  # libyaml passes on a bad %-escape in a tag
            raise InputError(f"{self.name}: {_NO_TAGS}") from None
        except yaml.reader.ReaderError as error:
            raise InputError(
                f"{self.name}: not text at byte {error.position} ({error.reason}); save the file as UTF-8"
            ) from None

    def line(self, document: int, path: FieldPath) -> int:
        """Of the field at `path`, or else of the nearest field around it."""
        if not self.has_field_lines:
            return 1 + (self._json[document][0] if self._json else self._yaml_starts[document])
        offset, node = self._tree(document)
        line = node.start_mark.line if node and node.start_mark else 0
        for step in path:
            found = None
            if isinstance(node, yaml.MappingNode):
                found = next((pair for pair in node.value if pair[0].value == step), None)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and 0 <= step < len(node.value):
                found = node.value[step], node.value[step]
            if found is None:
                break
            line = found[0].start_mark.line
            node = found[1]
        return int(offset + line + 1)

    def _read_json(self) -> list[Any]:
        """One value or several in a row, as jq prints them. Far faster than YAML, which also lacks `\\ud83d`."""
        text = self._content.decode(json.detect_encoding(self._content))
        values = []
        decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_number, parse_constant=str)
        end = line = 0
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            line += text.count("\n", end, start)
            value, end = decoder.raw_decode(text, start)
            _check_limits(value, self.most_entries)
            values.append(value)
            if len(values) > self.most_entries:
                raise _OverLimit(_TOO_MANY)
            self._json.append((line, text[start:end]))
            line += text.count("\n", start, end)
        return values

    def _tree(self, document: int) -> tuple[int, yaml.Node | None]:
        if not self._json:
            return 0, next(iter(self._yaml_trees[document : document + 1]), None)
        offset, text = self._json[document]
        if document not in self._trees:
            try:
                self._trees[document] = yaml.compose(re.sub(r"\\u[dD]", r"\\u0", text), yaml.CSafeLoader)
            except yaml.YAMLError:
                self._trees[document] = None
        return offset, self._trees[document]

    @cached_property
    def _yaml_trees(self) -> list[yaml.Node]:
        try:
            return list(yaml.compose_all(self._content, yaml.CSafeLoader))
        except yaml.YAMLError:  # PyYAML refuses an anchor that is defined again, which YAML allows
            return []

    def _explain(self, error: yaml.MarkedYAMLError) -> str:
        # Never the text of the line: it may be part of a Secret.
        line = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):  # libyaml's own limit, met while it looks ahead
            return f"{self.name}:{line + 1}: {_TOO_DEEP}"
        start = error.context_mark.line if error.context_mark else line
        context = f" {error.context} that starts on line {start + 1}" if start != line else ""
        near = b"".join(self._content.splitlines()[max(line - 1, 0) : line + 1])
        unseen = (fix for mark, fix in _INVISIBLE.items() if mark.encode() in near)
        fix = next(unseen, "check the indentation, quotes and brackets there")
        return f"{self.name}:{line + 1}: not valid YAML or JSON ({error.problem}{context}); {fix}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("repeated key")
    return mapping


def _check_limits(value: Any, most_entries: float) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if any(type(each) is str and len(each) > MAX_TEXT for each in level):
            raise _OverLimit(_TOO_LONG)
        parents = [each for each in level if type(each) is dict or type(each) is list]
        if not parents:
            return
        if max(map(len, parents)) > most_entries:
            raise _OverLimit(_TOO_MANY)
        level = [child for parent in parents for child in (parent.values() if type(parent) is dict else parent)]
    raise _OverLimit(_TOO_DEEP)


class _Builder:
    """Builds values from libyaml's events. PyYAML's loaders lose repeated keys, have no limits, and are slower."""

    def __init__(self, name: str, content: bytes, most_entries: float, repeats: bool) -> None:
        self._repeats = repeats
        self._name = name
        self._most_entries = most_entries
        self._next = yaml.CSafeLoader(content).get_event
        self._anchors: dict[str, Any] = {}
        self._aliased = 0

    def documents(self, starts: list[int]) -> Iterator[Any]:
        """Each document's value. Its first line is added to `starts`."""
        while (event := self._next()) is not None:
            if type(event) is yaml.DocumentStartEvent:
                if len(starts) == self._most_entries:
                    raise self._error(event, _TOO_MANY)
                self._anchors = {}
                first: Any = self._next()
                starts.append(first.start_mark.line)
                yield self._value(first, 1)

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self._error(event, "an alias with no finished &anchor above it; if it is text, put it in quotes")
            return self._copy(self._anchors[event.anchor], event, depth)
        if event.tag not in _TAGS:
            raise self._error(event, _NO_TAGS)
        value: Any
        if kind is yaml.ScalarEvent:
            if len(event.value) > MAX_TEXT:
                raise self._error(event, _TOO_LONG)
            as_text = event.style if event.tag is None else event.tag.endswith(("str", "!"))
            value = event.value if as_text else _plain(event.value)
        elif depth > MAX_DEPTH:
            raise self._error(event, _TOO_DEEP)
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(depth)
        else:
            value = []
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                if len(value) == self._most_entries:
                    raise self._error(item, _TOO_MANY)
                value.append(self._value(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        keys: dict[str, Any] = {}
        key: Any
        while type(key := self._next()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                raise self._error(key, "a key must be text; if this is a template's {{ }}, render the file first")
            if len(keys) == self._most_entries:
                raise self._error(key, _TOO_MANY)
            # Two objects with no --- between them would lose the first in silence.
            may_repeat = self._repeats and not (depth == 1 and key.value == "kind")
            if (first := keys.setdefault(key.value, key)) is not key and not may_repeat:
                fix = "put a line of --- between objects" if key.value in ("apiVersion", "kind") else "keep one"
                raise self._error(
                    key, f"the key {key.value[:80]!r} is repeated from line {first.start_mark.line + 1}; {fix}"
                )
            value = self._value(self._next(), depth + 1)
            if key.value != "<<" or key.style:
                mapping[key.value] = value
                continue
            for merged in value if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise self._error(key, "<< merges a mapping; give it an alias of one")
                for name, item in merged.items():
                    mapping.setdefault(name, item)
        return mapping

    def _copy(self, value: Any, alias: Any, depth: int) -> Any:
        self._aliased += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if self._aliased > MAX_ALIASED:
            raise self._error(alias, f"aliases expand to over {MAX_ALIASED:,} values, which is the limit; use fewer")
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise self._error(alias, _TOO_DEEP)
        if isinstance(value, list):
            return [self._copy(item, alias, depth + 1) for item in value]
        self._aliased += sum(map(len, value)) // 100
        return {key: self._copy(item, alias, depth + 1) for key, item in value.items()}

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self._name}:{event.start_mark.line + 1}: {message}")


def needs_quotes(text: str) -> bool:
    """Whether it would be read as a number, a boolean or null without them."""
    return not isinstance(_plain(text), str)


def _plain(text: str) -> object:
    """An unquoted value. As in kubectl, and unlike PyYAML, `y` is true, `1e3` a number, and dates and `1:30` text."""
    if text in _WORDS:
        return _WORDS[text]
    return _number(text) if text[0] in "0123456789+-." and len(text) <= 100 else text


@lru_cache(maxsize=1024)
def _number(text: str) -> object:
    digits = text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer[1] else 0)
    if not (_FLOAT.fullmatch(digits) and math.isfinite(number := float(digits))):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number  # to kubectl, 3.0 is 3
