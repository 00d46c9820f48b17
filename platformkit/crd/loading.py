"""From `MODULE:CLASS` on a command line to classes."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from platformkit.crd.resource import CustomResource
from platformkit.errors import InputError


def load_kinds(references: Sequence[str]) -> list[list[type[CustomResource]]]:
    """The classes of `shop.api:Order` or `api.py:OrderV2,OrderV1`, a list for each kind, in the order given."""
    modules: dict[str, ModuleType] = {}
    kinds: dict[tuple[str, str], list[type[CustomResource]]] = {}
    for reference in references:
        source, _, names = reference.rpartition(":")
        if not source or not names:
            raise InputError(f"{reference!r} names no class; write MODULE:CLASS or FILE.py:CLASS")
        if source not in modules:
            modules[source] = _import(source)
        offered = {
            name: value
            for name, value in vars(modules[source]).items()
            if isinstance(value, type) and issubclass(value, CustomResource) and hasattr(value, "resource_kind")
        }
        for name in names.split(","):
            if name not in offered:
                raise InputError(f"{source} has no CustomResource {name!r}; it has {', '.join(offered) or 'none'}")
            kind = offered[name].resource_kind
            kinds.setdefault((kind.group, kind.kind), []).append(offered[name])
    return list(kinds.values())


def _import(source: str) -> ModuleType:
    file = Path(source) if source.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"cannot read {source}: no such file; check the path")
    # Last, so that a user's operator.py or types.py does not stand in for Python's own.
    sys.path += [str(folder) for folder in ([file.resolve().parent] if file else []) + [Path.cwd()]]
    try:
        return _import_file(file) if file else importlib.import_module(source)
    except SystemExit:
        raise InputError(f'importing {source} ran it; put its main() under `if __name__ == "__main__":`') from None
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
        raise InputError(f"cannot import {source}: {place}{type(error).__name__}: {error}") from None


def _import_file(file: Path) -> ModuleType:
    name = file.stem
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    # pydantic finds the source, for docstrings, and forward references through sys.modules.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
