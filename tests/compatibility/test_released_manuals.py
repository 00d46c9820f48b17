"""What the manual of each release shows still works: its names, its commands and its programs."""

import re
import shlex
from pathlib import Path

import click
import pytest

from platformkit.cli.app import app
from platformkit.sandbox import Sandbox
from tests.support.commands import ROOT
from tests.support.manual import BLOCK, run_page

RELEASES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("released").glob("*.md"))}
TODAY = [page.read_text() for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))]


def programs(text):
    return {code for language, _, code in BLOCK.findall(text) if language == "python"}


def pages_with_other_programs():
    """A program that today's manual still shows, or a later release's, is run with that one."""
    known = programs("\n".join(TODAY))
    for release, text in reversed(RELEASES.items()):
        for name, page in re.findall(r"^# page (\S+)\n(.*?)(?=^# page |\Z)", text, re.MULTILINE | re.DOTALL):
            if programs(page) - known:
                yield pytest.param(release, page, id=f"{release}-{name}")
        known |= programs(text)


def unknown_words(words):
    """The commands and flags of a command line that the CLI does not have."""
    command, flags = app, set()
    for word in words:
        flags |= {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)} | {"--help"}
        if word.startswith("-") and word != "-":
            if word.partition("=")[0] not in flags:
                yield word
        elif isinstance(command, click.Group) and word in command.commands:
            command = command.commands[word]
    if isinstance(command, click.Group) and not {"--help", "--version"} & set(words):
        yield "(the command)"


@pytest.mark.parametrize("release", RELEASES)
def test_every_public_name_and_every_import_is_still_there(release):
    code = "\n".join(code for language, _, code in BLOCK.findall(RELEASES[release]) if language in ("names", "python"))
    imports = re.findall(r"^from (?:platformkit|tenancy|rbac)\S* import (?:\([^)]*\)|.*)", code, re.MULTILINE)
    assert len(imports) > 30
    for statement in imports:
        exec(statement, {})


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_and_flag_is_still_there(release):
    assert list(unknown_words(["tenant", "make"])) and list(unknown_words(["tenant", "list", "--wide"]))
    lines = re.findall(r"^\$ (?:.*[|(] ?)?platformkit ([^|>&#)\n]*)", RELEASES[release], re.MULTILINE)
    assert len(lines) > 30
    assert [(line, found) for line in lines if (found := list(unknown_words(shlex.split(line))))] == []


@pytest.fixture(scope="module")
def sandbox_of(tmp_path_factory):
    """One control plane at a time, and a new one for each release, as their pages use the same names."""
    running = {}

    def of(release):
        if release not in running:
            stop()
            running[release] = Sandbox(tmp_path_factory.mktemp("released"))
            running[release].up()
        return running[release]

    def stop():
        while running:
            running.popitem()[1].down()

    yield of
    stop()


@pytest.mark.cluster
@pytest.mark.parametrize(("release", "page"), list(pages_with_other_programs()))
def test_a_page_whose_programs_the_manual_no_longer_shows_still_runs(release, page, sandbox_of, tmp_path):
    run_page(page, sandbox_of(release), tmp_path)
