"""One run of mypy --strict, as a user's project would have it. Exactly the lines that say `# error` must fail."""

import re
import subprocess
import sys

from platformkit.crd.importing.definitions import read_definitions
from platformkit.crd.importing.module import module_of
from tests.crd.test_import import AWKWARD
from tests.support.commands import ROOT

# Our source is read as an installed package is, and the parts that the program does not use are skipped for speed.
SETTINGS = f"""
[mypy]
strict = true
plugins = platformkit.mypy
mypy_path = {ROOT}
[mypy-platformkit.*]
ignore_errors = true
[mypy-platformkit.client.*,platformkit.runtime.*,rich.*]
follow_imports = skip
"""
PROGRAM = """
from imported import AwkwardModel, AwkwardModelSpec
from platformkit import CustomResource, Model, Resource, model
from platformkit.kinds import batch_v1, core_v1


class WidgetSpec(Model):
    tier: int = 1
    name: str = ""
    namespace: str = ""


class Widget(CustomResource, group="a.example.com", version="v1"):
    spec: WidgetSpec


def make(cls: type[Resource]) -> Resource:
    return cls.new("a", anything=1)


widget: Widget = Widget.new("a", namespace="b", tier=5, name="c")
Widget.new("a", teir=5)  # error: Unexpected keyword argument "teir" for "new"
WidgetSpec(teir=5)  # error: Unexpected keyword argument "teir"
Widget(sepc=widget.spec)  # error: Unexpected keyword argument "sepc"

pod = core_v1.PodSpec(containers=[core_v1.Container(name="a")], host_pid=False, restart_policy="Never")
core_v1.PodSpec(contianers=7)  # error: Unexpected keyword argument "contianers"
core_v1.Container(name="a", image_pull_policy="Alwys")  # error: incompatible type
batch_v1.Job.new("a", template={"spec": pod})
batch_v1.Job.new("a")  # error: Missing named argument "template"
core_v1.ConfigMap.new("a", data={})
core_v1.ConfigMap.new("a", date={})  # error: Unexpected keyword argument "date"
model.Service.new("a", cluster_ip="None")

AwkwardModelSpec(class_="a", owner=None, ca_urls=["b"], port=80)
AwkwardModel.new("a", class_="a", owner=None)
AwkwardModel.new("a", class_="a", owner=None, prot=80)  # error: Unexpected keyword argument "prot"
"""


def test_a_misspelt_field_is_a_type_error_and_an_imported_module_has_none(tmp_path):
    (tmp_path / "imported.py").write_text(module_of(read_definitions([str(AWKWARD)])), encoding="utf-8")
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "mypy.ini").write_text(SETTINGS)
    command = [sys.executable, "-m", "mypy", "program.py", "imported.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    found = dict(re.findall(r"^(\S+): error: (.*)$", result.stdout, re.MULTILINE))
    lines = enumerate(PROGRAM.splitlines(), 1)
    wanted = {f"program.py:{number}": line.partition("# error: ")[2] for number, line in lines if "# error: " in line}
    assert found.keys() == wanted.keys(), result.stdout + result.stderr
    assert all(words in found[place] for place, words in wanted.items()), result.stdout
