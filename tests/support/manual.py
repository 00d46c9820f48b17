"""Runs a page of the manual.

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

from tests.support.commands import ROOT

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def steps(page, folder):
    """Each command, with the exit code that the page promises."""
    for language, title, text in BLOCK.findall(page):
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


def run_page(page, sandbox, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    environment = os.environ | sandbox.environment() | {"PLATFORMKIT_SANDBOX_DIR": str(sandbox.folder)}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    groups = []
    try:
        for command, code in steps(page, folder):
            # To a file, and in a group of its own, so that a program left in the background can go on.
            with (printed := folder / ".printed").open("w") as log:
                options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
                shell = subprocess.Popen(["sh", "-c", command], cwd=folder, env=environment, **options)
            groups.append(shell.pid)
            assert shell.wait(200) == code, f"$ {command}\n{printed.read_text()}"
            print(f"$ {command}\n{printed.read_text()}")
    finally:
        for group in groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
