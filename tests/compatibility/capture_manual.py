"""Stores what this release's manual shows, with `python -m tests.compatibility.capture_manual`."""

import pkgutil
import re
import textwrap
from importlib import import_module
from pathlib import Path

from platformkit import __version__
from tests.support.commands import ROOT
from tests.support.manual import BLOCK


def packages():
    for root in ("platformkit", "tenancy", "rbac"):
        yield root
        yield from (one.name for one in pkgutil.walk_packages(import_module(root).__path__, f"{root}.") if one.ispkg)


def lines():
    yield f"The public names of release {__version__}, and the commands and programs of its manual. Never edit this."
    yield "\n```names"
    for module in [*packages(), "platformkit.errors", "platformkit.telemetry"]:
        if names := getattr(import_module(module), "__all__", None):
            yield textwrap.fill(f"from {module} import ({', '.join(names)})", 120, subsequent_indent="    ")
    yield "```"
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        yield f"\n# page {page.name}"
        for block in BLOCK.finditer(page.read_text()):
            language, title, text = block.groups()
            if language == "console":
                yield from ("```console", *re.findall(r"^\$ .*$", text.replace("\\\n", " "), re.MULTILINE), "```")
            elif language == "python" or title:
                yield block[0]


if __name__ == "__main__":
    (Path(__file__).with_name("released") / f"{__version__}.md").write_text("\n".join(lines()) + "\n")
