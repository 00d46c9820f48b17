"""Runs the manual, a page at a time and in order.

`console` blocks: each line that starts with `$ ` must exit 0, or as its `# exits N` says. `python` blocks are run.
A block with a title is saved under that name. Blocks in other languages are only shown.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tenancy
from platformkit.cli.app import app
from tenancy.api.platform import PROFILES
from tests.support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def steps(page, folder):
    """Each command, with the exit code that the page promises."""
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            (folder / title).write_text(text)
            if language == "python":
                yield (
                    f"python -m pytest -q --collect-only {title}"
                    if title.startswith("test_")
                    else f"python -c 'import {Path(title).stem}'",
                    0,
                )
        elif language == "python":
            (folder / "block.py").write_text(text)
            yield "python block.py", 0
        elif language == "console":
            for command in re.findall(r"^\$ (.*)$", text.replace("\\\n", " "), re.MULTILINE):
                yield command, int(next(iter(re.findall(r"# exits (\d+)$", command)), 0))


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.name) for page in PAGES if re.search("^```(console|python)", page.read_text(), re.M)],
)
def test_the_commands_and_code_on_a_page_work(page, own_sandbox, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | own_sandbox.environment() | {"PLATFORMKIT_SANDBOX_DIR": str(own_sandbox.folder)}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    groups = []
    try:
        for command, code in steps(page, tmp_path):
            # To a file, and in a group of its own, so that a program left in the background can go on.
            with (printed := tmp_path / ".printed").open("w") as log:
                options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
                shell = subprocess.Popen(["sh", "-c", command], cwd=tmp_path, env=environment, **options)
            groups.append(shell.pid)
            assert shell.wait(200) == code, f"$ {command}\n{printed.read_text()}"
            print(f"$ {command}\n{printed.read_text()}")
    finally:
        for group in groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor


def test_the_index_lists_every_page():
    index = (ROOT / "docs" / "index.md").read_text()
    assert [page.name for page in PAGES[1:] if f"]({page.name}):" not in index] == ["index.md"]


def test_the_reference_names_every_command_and_all_of_tenancy():
    text = (ROOT / "docs" / "reference.md").read_text()
    commands = [
        f"{name} {word}".strip() for name, group in app.commands.items() for word in getattr(group, "commands", [""])
    ]
    assert [name for name in (*commands, *tenancy.__all__) if f"`{name}`" not in text] == []


def test_the_table_of_profiles_is_the_codes():
    text = (ROOT / "docs" / "tenants.md").read_text()
    for key in PROFILES["small"].to_manifest():
        row = " | ".join(str(profile.to_manifest()[key]) for profile in PROFILES.values())
        assert re.search(rf"^\| `{key}`[^|]* \| {row} \|$", text, re.MULTILINE), key


def test_no_page_gives_kubectl_a_name_that_capsule_has_too():
    bare = re.compile(r"kubectl [^`|\n]*\b(get|patch|edit|delete|describe|wait|label|annotate) (\S+,)?tenants?[ ,/`\n]")
    assert bare.search("kubectl -n a get platforms,tenants -o yaml")
    assert [page.name for page in PAGES if bare.search(page.read_text())] == []
