"""A test helper: does a conversion lose anything?"""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from platformkit.crd import CustomResource
from platformkit.errors import InputError
from platformkit.model.resource import describe, field_path
from platformkit.serving.conversion.hub import Conversion


def assert_round_trips(conversion: Conversion[Any], *samples: CustomResource) -> None:
    """Take each sample to every other version and back, as the webhook would; name each field that comes back changed.

    Give samples of every version, with every field set, status included. Needs no cluster.
    """
    __tracebackhide__ = True
    if not samples:
        raise InputError("assert_round_trips needs at least one sample object")
    problems = []
    for sample in samples:
        conversion.convert(sample, type(sample))  # refuses a stranger
        start = sample.to_manifest()
        home = sample.resource_kind
        for other in (version.resource_kind for version in conversion.versions if version.resource_kind != home):
            trip = f'"{sample.name}" {home.version} -> {other.version} -> {home.version}'
            try:
                away = conversion._convert_manifest(start, other.api_version)
                back = type(sample).from_manifest(conversion._convert_manifest(away, home.api_version))
            except ValidationError as error:
                problems.append(f"{trip}: {describe(error)}")
            else:
                # A new annotation is how a version keeps a field that it lacks.
                kept = back.metadata.annotations.keys() & sample.metadata.annotations.keys()
                back.metadata.annotations = {key: back.metadata.annotations[key] for key in kept}
                problems += [f"{trip}: {change}" for change in _changes((), start, back.to_manifest())]
    for version in conversion.versions:
        bare = {"apiVersion": version.resource_kind.api_version, "kind": version.resource_kind.kind, "metadata": {}}
        try:
            for target in conversion.versions:
                conversion._convert_manifest(bare, target.resource_kind.api_version)
        except Exception as error:
            why = describe(error) if isinstance(error, ValidationError) else repr(error)
            problems.append(
                f"server-side apply would fail to convert part of a {version.__name__} ({why}); "
                "give each such required field two valid values, as in Field(examples=[..., ...])"
            )
    if problems:
        raise AssertionError("\n".join(["the conversion does not round-trip:", *problems]))


def _changes(path: tuple[int | str, ...], start: Any, back: Any) -> Iterator[str]:
    if isinstance(start, dict) and isinstance(back, dict):
        for key in start | back:
            yield from _changes((*path, key), start.get(key), back.get(key))
    elif isinstance(start, list) and isinstance(back, list) and len(start) == len(back):
        for index, pair in enumerate(zip(start, back, strict=True)):
            yield from _changes((*path, index), *pair)
    elif start != back:
        was, now = ("unset" if value is None else repr(value) for value in (start, back))
        yield f"{field_path(path)} was {was} and came back {now}"
