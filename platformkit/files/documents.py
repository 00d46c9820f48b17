"""The one reader of users' YAML and JSON files. Every error names the file, the line, the field and the fix."""

import copy
import difflib
import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from platformkit.errors import InputError
from platformkit.files.syntax import MAX_ENTRIES, FieldPath, Source
from platformkit.model import Manifest, Resource
from platformkit.model.metadata import LAST_APPLIED
from platformkit.model.resource import field_path

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 128 * 2**20
_SUFFIXES = (".yaml", ".yml", ".json")
_SHOWN = 20
_MAX_WITHOUT_KIND = 1000
_SERVER_SET = (
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
)
_MAPPING = "must be a mapping; write `key: value` lines under it"
_FIXES = {
    "missing": "is missing; add it",
    "list_type": "must be a list; write it as [a, b]",
    "dict_type": _MAPPING,
    "model_type": _MAPPING,
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes",
    "bool_type": "must be true or false, without quotes",
    "json_invalid": "holds a \\u escape that is only half a character; remove it",
}


@dataclass(frozen=True, slots=True)
class Document:
    """One object from a user's file."""

    data: Manifest = field(repr=False)
    _source: Source
    _index: int
    _prefix: FieldPath

    def place(self, path: Sequence[int | str] = ()) -> str:
        """`file:line` of a field, such as `("spec", "owners", 0)`, or of the object."""
        place = f"{self._source.name}:{self._source.line(self._index, (*self._prefix, *path))}"
        return place if self._source.has_field_lines or not self._prefix else f"{place}: {field_path(self._prefix)}"

    def error(self, path: Sequence[int | str], message: str) -> InputError:
        if len(message) > 600:  # it quotes a huge value; the fix is at its end
            message = f"{message[:100]}...{message[-200:]}"
        return InputError(": ".join(filter(None, (self.place(path), field_path(tuple(path))[:200], message))))

    def kind_among(self, kinds: Collection[str], fix: str) -> str:
        """Its kind, or an InputError that ends with `fix`."""
        kind = self.data.get("kind")
        if not isinstance(kind, str) or kind not in kinds:
            raise self._wrong("kind", fix)
        return kind

    def parse(self, cls: type[M]) -> M:
        """The object as a `cls`, without an export's status and server-set metadata; or all problems, one a line."""
        data = self.data
        if issubclass(cls, Resource):
            self._check_kind(cls)
            data = _as_written(data)
        try:
            parsed = _validate(cls, data)
        except ValidationError as error:
            problems = error.errors(include_url=False)
            found = dict(_explain(cls, data, problem) for problem in problems[:_SHOWN])
            lines = [str(self.error(path, message)) for path, message in found.items()]
            more = [f"{self.place()}: and {len(problems) - _SHOWN} more"] if len(problems) > _SHOWN else []
            raise InputError("\n".join(lines + more)) from None
        if isinstance(parsed, Resource) and not (parsed.name or parsed.metadata.generate_name):
            raise self.error(("metadata", "name"), _FIXES["missing"])
        return parsed

    def _check_kind(self, cls: type[Resource]) -> None:
        for key, wanted in (("kind", cls.resource_kind.kind), ("apiVersion", cls.resource_kind.api_version)):
            if self.data.get(key) != wanted:
                raise self._wrong(key, f"expected `{key}: {wanted}`")

    def _wrong(self, key: str, fix: str) -> InputError:
        given = self.data.get(key)
        state = "is missing" if given is None else f"is {given!r:.80}"
        return self.error((key,), f"{state}; {fix}")


def read_documents(
    sources: Sequence[str | os.PathLike[str]], *, any_size: bool = False, repeats: bool = False
) -> list[Document]:
    """Every object in these files, folders (not their subfolders, as in kubectl) and `-`, with Lists opened.

    `any_size` is for a file that we printed, which is as large as the cluster. `repeats` is as for `Source`.
    """
    return documents_of(_read(name, any_size, repeats) for source in sources for name in _files(os.fspath(source)))


def documents_of(sources: Iterable[Source]) -> list[Document]:
    documents: list[Document] = []
    names = []
    blank = True
    for source in sources:
        names.append(source.name)
        values = [(index, value) for index, value in enumerate(source.documents()) if value is not None]
        blank = blank and not values
        objects = (found for index, value in values for found in _objects(value, source, index, ()))
        documents += _within_limits(objects, source.name, source.most_entries)
    if blank:
        raise InputError(f"no objects in {', '.join(names) or 'the input'}; give YAML or JSON that holds at least one")
    return documents


def _within_limits(objects: Iterator[Document], name: str, most: float) -> Iterator[Document]:
    without_kind = 0
    for count, document in enumerate(objects, 1):
        if count > most:
            raise InputError(f"{name}: more than {MAX_ENTRIES:,} objects, which is the limit; split it")
        # Callers would explain each of these, which takes far longer than reading them.
        without_kind += "kind" not in document.data
        if without_kind > _MAX_WITHOUT_KIND:
            raise InputError(
                f"{name}: more than {_MAX_WITHOUT_KIND:,} objects have no kind, which is the limit; "
                "check that this is a file of Kubernetes objects"
            )
        yield document


def _files(name: str) -> list[str]:
    if not name:
        raise InputError("a file's name is empty; name a file, a folder, or - for standard input")
    try:
        if name == "-" or not Path(name).is_dir():
            return [name]
        paths = [path for path in Path(name).iterdir() if path.suffix.lower() in _SUFFIXES and not path.is_dir()]
    except OSError as error:
        raise _unreadable(name, error) from None
    # Editors and archivers leave hidden twins beside files.
    if found := sorted(str(path) for path in paths if not path.name.startswith(".")):
        return found
    raise InputError(f"{name} holds no .yaml, .yml or .json file; subfolders are not read, so name them too")


def _read(name: str, any_size: bool, repeats: bool) -> Source:
    most = -1 if any_size else MAX_BYTES + 1
    try:
        if name == "-":
            name = "<stdin>"
            content = sys.stdin.buffer.read(most)
        else:
            with Path(name).open("rb") as file:
                content = file.read(most)
    except OSError as error:
        raise _unreadable(name, error) from None
    if len(content) == most:
        raise InputError(f"{name} is larger than {MAX_BYTES >> 20} MiB, which is the limit; split it")
    return Source(name, content, any_size=any_size, repeats=repeats)


def _unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"cannot read {name}: {error.strerror}; check the path")


def _objects(value: Any, source: Source, index: int, prefix: FieldPath) -> Iterator[Document]:
    if isinstance(value, list) and not prefix:
        for position, item in enumerate(value):
            yield from _objects(item, source, index, (position,))
    elif not isinstance(value, dict):
        place = f"{source.name}:{source.line(index, prefix)}"
        raise InputError(f"{place}: this is not an object; write `key: value` lines, starting with apiVersion and kind")
    elif isinstance(kind := value.get("kind"), str) and kind.endswith("List") and "items" in value:
        if not isinstance(items := value["items"] or [], list):
            raise Document(value, source, index, prefix).error(("items",), _FIXES["list_type"])
        # In the server's own lists, such as a NodeList, only the list says what the items are.
        implied = {} if kind == "List" else {"apiVersion": value.get("apiVersion"), "kind": kind.removesuffix("List")}
        for position, item in enumerate(items):
            whole = implied | item if isinstance(item, dict) else item
            yield from _objects(whole, source, index, (*prefix, "items", position))
    else:
        yield Document(value, source, index, prefix)


def _as_written(data: Manifest) -> Manifest:
    data = {key: value for key, value in data.items() if key != "status"}
    if isinstance(data.get("metadata"), dict):
        metadata = data["metadata"] = {key: value for key, value in data["metadata"].items() if key not in _SERVER_SET}
        if isinstance(annotations := metadata.get("annotations"), dict):
            metadata["annotations"] = {key: value for key, value in annotations.items() if key != LAST_APPLIED}
    return data


def _validate(cls: type[M], data: Manifest) -> M:
    try:
        # Through JSON, where strict still lets text be a date or an enum, and never lets `true` be 1.
        return cls.model_validate_json(json.dumps(data), strict=True, by_name=False)
    except ValidationError as error:
        blanks = [p["loc"] for p in error.errors() if p["input"] is None and p["type"] != "extra_forbidden"]
        # To the API server, a key with nothing after it is a key that is not there.
        data = copy.deepcopy(data)
        dropped = False
        for location in blanks:
            path, parent = _follow(data, location)
            if path and isinstance(parent, dict) and parent[path[-1]] is None:
                del parent[path[-1]]
                dropped = True
        if not dropped:
            raise
    return cls.model_validate_json(json.dumps(data), strict=True, by_name=False)


def _follow(node: Any, location: FieldPath) -> tuple[FieldPath, Any]:
    """The steps that exist in the data (pydantic adds the names of union members), and what holds the last."""
    path = []
    parent = None
    for step in location:
        in_list = isinstance(node, list) and isinstance(step, int) and step < len(node)
        if in_list or (isinstance(node, dict) and step in node):
            path.append(step)
            parent = node
            node = node[step]
    return tuple(path), parent


def _explain(cls: type[BaseModel], data: Manifest, problem: ErrorDetails) -> tuple[FieldPath, str]:
    kind = problem["type"]
    location = problem["loc"]
    value = problem["input"]
    path = (*_follow(data, location[:-1])[0], location[-1]) if kind == "missing" else _follow(data, location)[0]
    if location == ("metadata",) and isinstance(value, dict) and value.get("name") is None:
        return ("metadata", "name"), _FIXES["missing"]  # whatever a class's own check says of no name
    if kind == "extra_forbidden":
        return path, f"unknown field; {_suggest(cls, path)}"
    if kind == "string_type" and isinstance(value, int | float):
        return (
            path,
            f"must be text, and is read as a {'boolean' if type(value) is bool else 'number'}; put it in quotes",
        )
    if kind == "string_type":
        stray = "remove the space after the colon, or put it in quotes" if isinstance(value, dict) else "give one value"
        return path, f"must be text; {stray}"
    return path, _FIXES.get(kind) or problem["msg"].removeprefix("Value error, ").removeprefix("Input ")


def _suggest(cls: type[BaseModel], path: FieldPath) -> str:
    annotation: Any = cls
    for step in path[:-1]:
        annotation = _fields(annotation).get(str(step), annotation)
    fields = _fields(annotation)
    key = str(path[-1])[:80]
    by_lower = {name.lower(): name for name in fields}
    for name, inner in fields.items():
        if name != "status" and key in _fields(inner):
            return f"it belongs under {name}"
    if close := difflib.get_close_matches(key.lower(), by_lower, 1):
        return f"did you mean {by_lower[close[0]]}?"
    return f"the fields here are {', '.join(name for name in fields if name not in _SERVER_SET)}"


def _fields(annotation: Any) -> dict[str, Any]:
    """The fields, as files spell them, of every model that a type such as `list[Tier] | None` mentions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {info.alias or name: info.annotation for name, info in annotation.model_fields.items()}
    return {name: inner for argument in get_args(annotation) for name, inner in _fields(argument).items()}
