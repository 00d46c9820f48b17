import json
import sys

import pytest
import yaml

from platformkit.crd.loading import load_kinds
from platformkit.errors import InputError
from tests.support.commands import run_cli

SOURCE = '''
from platformkit.crd import CustomResource
from platformkit.model import Model

class Spec(Model):
    size: int = 1
    """How big."""

class Empty(Model): ...

class V1(CustomResource, group="GROUP", version="v1", kind="Box"):
    spec: Spec

class V2(CustomResource, group="GROUP", version="v2", kind="Box"):
    spec: Spec

class Smaller(CustomResource, group="GROUP", version="v1", kind="Box"):
    spec: Empty
'''


def test_print_needs_no_cluster_and_reads_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "operator.py").write_text(SOURCE.replace("GROUP", "a.example.com"), "utf-8-sig", newline="\r\n")
    printed = run_cli("crd", "print", "operator.py:V2,V1", "--tenants", cwd=tmp_path).stdout
    assert [obj["kind"] for obj in yaml.safe_load_all(printed)] == ["CustomResourceDefinition", *["ClusterRole"] * 2]
    assert "How big." in printed


async def test_apply_diff_and_migrate(cli, group, tmp_path):
    (tmp_path / "boxes.py").write_text(SOURCE.replace("GROUP", group))
    assert "created" in cli("crd", "apply", "boxes:V1", cwd=tmp_path).stdout
    found = json.loads(cli("crd", "diff", "boxes:Smaller", "-o", "json", cwd=tmp_path, code=1).stdout)["differences"]
    assert [(each["field"], each["breaking"]) for each in found] == [("spec.size", True)]
    assert "--force" in cli("crd", "apply", "boxes:Smaller", cwd=tmp_path, code=1).stderr
    cli("crd", "apply", "boxes:V2", "boxes:V1", cwd=tmp_path)
    assert "nothing is stored as v1 now" in cli("crd", "migrate", "boxes:V2", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("reference", "source", "words"),
    [
        ("a.py", "", "MODULE:CLASS"),
        ("absent.py:A", "", "no such file"),
        ("absent_module:A", "", "No module named"),
        ("a.py:V3", SOURCE.replace("GROUP", "a.b"), "it has V1, V2, Smaller"),
        ("a.py:V1", SOURCE, r"a\.py:11: .*group must be"),
        ("a.py:A", "def (", "SyntaxError.*line 1"),
        ("a.py:A", "raise SystemExit", "__main__"),
    ],
)
def test_a_bad_reference_is_explained(tmp_path, monkeypatch, reference, source, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "a.py").write_text(source)
    with pytest.raises(InputError, match=words):
        load_kinds([reference])
