"""Installed as users install it, in an environment that has never seen the checkout."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.commands import ROOT
from tests.support.waiting import unique

ROOTS = ("platformkit", "tenancy", "rbac")
CONSOLE = ROOT / "platformkit" / "console"


def run(*command, cwd, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    result = subprocess.run(command, cwd=cwd, env=env | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """An empty environment, and a repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("outside")
    venv.create(folder / "venv", symlinks=True)
    (source := folder / "source").mkdir()
    for name in ROOTS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *arguments, cwd=source, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


def install(folder, requirement):
    pip = sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"
    run(*pip, "uninstall", "--yes", "platformkit", cwd=folder)
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement, cwd=folder)


def main_job(folder, sandbox, *command, **variables):
    name = unique("installed")
    assert name in run(*command, "tenant", "create", name, "--owner", f"{name}-owner", cwd=folder, **variables)
    assert sandbox.kubectl("auth", "can-i", "create", "pods", "-n", name, "--as", f"{name}-owner").stdout == "yes\n"


@pytest.mark.timeout(900)
def test_the_wheel_with_its_extra_creates_a_tenant_in_the_sandbox(outside, sandbox):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./source", cwd=outside)
    [wheel] = outside.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {f"{name}/py.typed" for name in ROOTS} <= set(archive.namelist())
        pages = [path for folder in ("static", "templates") for path in (CONSOLE / folder).rglob("*.*")]
        assert pages and {str(path.relative_to(ROOT)) for path in pages} <= set(archive.namelist())
    install(outside, f"{wheel}[sandbox]")
    main_job(
        outside, sandbox, outside / "venv/bin/platformkit", "--sandbox", PLATFORMKIT_SANDBOX_DIR=str(sandbox.folder)
    )


@pytest.mark.timeout(900)
def test_a_git_url_gives_a_kubectl_plugin_that_creates_a_tenant(outside, sandbox):
    install(outside, f"git+{(outside / 'source').as_uri()}")
    variables = sandbox.environment()
    variables["PATH"] = f"{outside / 'venv/bin'}{os.pathsep}{variables['PATH']}"
    main_job(outside, sandbox, "kubectl", "platformkit", **variables)
