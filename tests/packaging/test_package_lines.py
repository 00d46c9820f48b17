"""Packages use each other through stated names: a package's `__all__`, or its `internal.py`."""

import ast
from importlib import import_module

from tests.compatibility.public_names import ROOTS
from tests.support.commands import ROOT


def package_of(module):
    parts = module.split(".")
    return ".".join(parts[: 2 if parts[0] == "platformkit" else 1])


def imports_across_package_lines():
    for path in (path for root in ROOTS for path in (ROOT / root).rglob("*.py")):
        importer = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in ROOTS:
                package = package_of(node.module)
                is_package = package != "platformkit" and (ROOT / package.replace(".", "/")).is_dir()
                if is_package and package != package_of(importer):
                    yield from ((importer, node.module, alias.name) for alias in node.names)


def test_every_name_that_crosses_a_package_line_is_stated():
    crossing = list(imports_across_package_lines())
    assert ("tenancy.reconcile.writer", "platformkit.client", "Client") in crossing
    assert [one for one in crossing if one[2] not in getattr(import_module(one[1]), "__all__", ())] == []


def test_every_internal_name_is_used_by_another_package():
    used = {(module, name) for _, module, name in imports_across_package_lines()}
    paths = [path for root in ROOTS for path in (ROOT / root).rglob("internal.py")]
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    stated = {(module, name) for module in modules for name in import_module(module).__all__}
    assert stated and stated - used == set()
