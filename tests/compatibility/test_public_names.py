from typing import Literal

import click
import pytest
from pydantic import create_model

from platformkit import Model
from tests.compatibility.public_names import SNAPSHOT, broken, current, of_class, of_command, of_function


def test_no_public_name_is_removed_or_changed():
    problems = broken(set(SNAPSHOT.read_text(encoding="utf-8").splitlines()), current())
    assert not problems, "users rely on these, so keep them and add beside them:\n" + "\n".join(problems)


def function(parameters):
    return set(of_function("f", eval(f"lambda {parameters}: None")))


def model(**fields):
    return set(of_class("M", create_model("M", __base__=Model, **fields)))


def command(*flags, word="run", **options):
    inner = click.Command(word, params=[click.Option([flag], **options) for flag in flags])
    return set(of_command("c", click.Group(commands=[inner])))


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        (function("a, b=1"), function("a, b=1, c=2, *, d=3"), False),
        (function("a, *, b"), function("a=1, b=2"), False),
        (function("a, b"), function("b, a"), True),
        (function("a"), function("z"), True),
        (function("a=1"), function("a=2"), True),
        (function("a"), function("a, *, b"), True),
        (model(a=(Literal["x"], ...)), model(a=(Literal["x", "y"], "x"), b=(int, 0)), False),
        (model(a=(int, 0)), model(), True),
        (model(a=(int, 0)), model(a=(str, 0)), True),
        (model(), model(a=(int, ...)), True),
        (command("--a"), command("--a", "--b"), False),
        (command("--a"), command("--b"), True),
        (command("--a"), command("--a", is_flag=True), True),
        (command("--a"), command("--a", required=True), True),
        (command(), command(word="go"), True),
    ],
)
def test_additions_pass_and_every_other_change_is_caught(before, after, breaks):
    assert bool(broken(before, after)) == breaks
