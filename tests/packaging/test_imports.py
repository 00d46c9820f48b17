import subprocess
import sys
from importlib import import_module

import pytest

from tests.compatibility.capture_manual import packages
from tests.support.commands import run_cli

HEAVY = {"authlib", "aiohttp", "pydantic", "kubernetes_asyncio"}

# Forked from one interpreter that has loaded only other projects' libraries, which is most of the cost.
ALONE = """
import importlib, os, sys
import aiohttp.web, opentelemetry.trace, pydantic.main, structlog, yaml

for name in sys.argv[1:]:
    if not os.fork():
        package = importlib.import_module(name)
        for public in getattr(package, "__all__", ()):
            getattr(package, public)
        unwanted = {"authlib", "kubernetes_asyncio"} | ({"tenancy", "rbac"} if name == "platformkit" else set())
        assert not unwanted & sys.modules.keys(), f"{name} imports {unwanted & sys.modules.keys()}"
        print(name, flush=True)
        os._exit(0)
    os.wait()
"""


def test_each_package_imports_alone_in_a_fresh_interpreter():
    names = [name for name in packages() if hasattr(import_module(name), "__all__")]
    result = subprocess.run([sys.executable, "-c", ALONE, *names], capture_output=True, text=True)
    assert result.stdout.split() == names, result.stderr


def test_reading_a_tenant_loads_neither_the_guards_nor_the_proof():
    program = "import sys, tenancy; tenancy.show; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "tenancy.views.tenants" in loaded
    assert not {"tenancy.guards", "tenancy.verification", "structlog", "opentelemetry", "platformkit.kinds"} & set(
        loaded
    )


@pytest.mark.parametrize(
    ("arguments", "env", "printed"),
    [
        (["--help"], {}, "Commands:"),
        (["tenant", "create", "--help"], {}, "--owner"),
        (
            [],
            {"_PLATFORMKIT_COMPLETE": "bash_complete", "COMP_WORDS": "platformkit tenant cr", "COMP_CWORD": "2"},
            "create",
        ),
    ],
)
def test_help_and_completion_load_no_heavy_library(arguments, env, printed):
    result = run_cli(*arguments, env=env | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert printed in result.stdout
    assert "click" in imported and not HEAVY & imported
