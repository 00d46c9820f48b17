"""The manual as a site: `make site`. What only a site needs is added here, so that the pages stay plain Markdown."""

import re
from importlib import import_module

from platformkit.version import __version__
from tests.compatibility.capture_manual import packages

project = "platformkit"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["docs/*.md", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/*/README.md"]
myst_heading_anchors = 4
default_role = "code"  # docstrings have Markdown's backticks
highlight_language = "none"
# Examples leave parts out with "...", and fields named type or object share a name with a built-in.
suppress_warnings = ["misc.highlighting_failure", "ref.python"]
autodoc_member_order = "bysource"
html_theme = "furo"
html_show_copyright = False
html_show_sourcelink = False

_MADE_OF_BASES = ("Client", "Session")


def _navigation(index):
    """A sidebar section for each heading of the index."""
    for section in index.split("\n## ")[1:]:
        pages = re.findall(r"^- \[(.*?)\]\((.*?)\.md\)", section, re.MULTILINE)
        entries = "\n".join(f"{title} <{page}>" for title, page in pages)
        yield f"```{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n\n{entries}\n```"


def _public_names():
    """Each object once, under the shortest path that exports it. Generated kinds have no docstrings to show."""
    seen = set()
    for name in sorted([*packages(), "platformkit.errors", "platformkit.telemetry"], key=lambda n: (n.count("."), n)):
        module = import_module(name)
        new = [member for member in getattr(module, "__all__", ()) if id(getattr(module, member)) not in seen]
        seen.update(id(getattr(module, member)) for member in new)
        if new and not name.startswith(("platformkit.kinds", "platformkit.cli")):
            plain = ", ".join(member for member in new if member not in _MADE_OF_BASES)
            options = f":members: {plain}\n   :undoc-members:\n   :exclude-members: model_config, model_post_init"
            parts = [f".. automodule:: {name}\n   {options}"]
            parts += [f".. autoclass:: {one}\n   :inherited-members:" for one in new if one in _MADE_OF_BASES]
            yield f"## {name}\n\n```{{eval-rst}}\n" + "\n\n".join(parts) + "\n```"


def _extend(app, page, source):
    if page == root_doc:
        source[0] = "\n\n".join([source[0], *_navigation(source[0])])
    elif page == "docs/python":
        source[0] = "\n\n".join([source[0], *_public_names()])
    elif page.endswith("README"):
        source[0] = f"---\norphan: true\n---\n{source[0]}"


def _keep_stars(app, what, name, obj, options, lines):
    lines[:] = [re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", line) for line in lines]


def setup(app):
    app.connect("autodoc-process-docstring", _keep_stars)
    app.connect("source-read", _extend)
