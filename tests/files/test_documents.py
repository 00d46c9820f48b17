import io
import json
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from platformkit import ConfigMap, InputError, Model, Quantity, Resource
from platformkit.files import documents
from platformkit.files.documents import read_documents
from tests.support.waiting import unique


class Share(Model):
    cpu: Quantity | None = None
    max_pods: int = 1


class TeamSpec(Model):
    members: list[str] = []
    share: Share | None = None


class Team(Resource, group="example.com", version="v1"):
    spec: TeamSpec


HEAD = "apiVersion: example.com/v1\nkind: Team\nmetadata:\n  name: red\n"
CLEAN = HEAD + "spec:\n  members: [zoë, 🙂]\n  share:\n    cpu: 0.5\n"
DATA = yaml.safe_load(CLEAN)
RED = Team.new("red", members=["zoë", "🙂"], share={"cpu": "500m"})


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content):
        (tmp_path / "t.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_documents(["t.yaml"])

    return read


def refusal(read, content):
    with pytest.raises(InputError) as caught:
        [document.parse(Team) for document in read(content)]
    return str(caught.value)


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "empty documents": f"---\n# nothing\n---\n{CLEAN}---\n...\n",
    "json": json.dumps(DATA),
    "json with tabs": json.dumps(DATA, indent="\t"),
    "json with a bom": json.dumps(DATA).encode("utf-8-sig"),
    "json in utf-16": json.dumps(DATA).encode("utf-16"),
    "json array": json.dumps([DATA]),
    "list": yaml.dump({"apiVersion": "v1", "kind": "List", "items": [DATA]}),
    "typed list": json.dumps(
        {"apiVersion": "example.com/v1", "kind": "TeamList", "items": [{k: DATA[k] for k in ("metadata", "spec")}]}
    ),
    "whole number with a point": CLEAN + "    maxPods: 1.0\n",
    "blank key": CLEAN + "    maxPods:\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_however_a_file_was_saved_it_means_the_same(read, form):
    assert [document.parse(Team) for document in read(SAVED[form])] == [RED]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("membres: [a]", "6: spec.membres: unknown field; did you mean members?"),
        ("share: {max_pods: 2}", "6: spec.share.max_pods: unknown field; did you mean maxPods?"),
        ("cpu: 2", "6: spec.cpu: unknown field; it belongs under share"),
        ("zzz:", "6: spec.zzz: unknown field; the fields here are members, share"),
        ("members: [a]\n  members: [b]", "7: the key 'members' is repeated from line 6; keep one"),
        ("members:\n  - a\n  - no", "8: spec.members[1]: must be text, and is read as a boolean; put it in quotes"),
        ("members: [1e3]", "6: spec.members[0]: must be text, and is read as a number; put it in quotes"),
        ("members:\n  - group: devs", "7: spec.members[0]: must be text; remove the space after the colon"),
        ("members: alice", "6: spec.members: must be a list"),
        ("share: {maxPods: true}", "6: spec.share.maxPods: must be a whole number"),
        ("share: {cpu: 2GB}", "6: spec.share.cpu: '2GB' is not a Kubernetes quantity; write 2Gi"),
        ("members: !!python/name:os.getcwd", "6: a YAML tag (!) is not supported"),
        ("members: *all", "6: an alias with no finished &anchor"),
        ("members: &all [*all]", "6: an alias with no finished &anchor"),
        ("members: {{ .Values.members }}", "6: a key must be text"),
        ("", "5: spec: is missing; add it"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_its_fix(read, spec, message):
    assert refusal(read, f"{HEAD}spec:\n  {spec}\n").startswith(f"t.yaml:{message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + CLEAN, "t.yaml:9: the key 'apiVersion' is repeated from line 1; put a line of --- between objects"),
        ('{\n\t"a": 1,\n\t"a": 2\n}', "t.yaml:3: the key 'a' is repeated from line 2"),
        ('{\n "a": 1\n "b": 2\n}', "t.yaml:3: not valid YAML or JSON"),
        (HEAD + "spec:\n\tmembers: []", "indent with spaces, not tabs"),
        (CLEAN.replace("Team", "Teem"), "t.yaml:2: kind: is 'Teem'; expected `kind: Team`"),
        (CLEAN.replace("/v1", "/v2"), "t.yaml:1: apiVersion: is 'example.com/v2'"),
        (CLEAN.replace("name: red", "labels: {}"), "t.yaml:3: metadata.name: is missing"),
        (CLEAN.encode("cp1252", "ignore"), "save the file as UTF-8"),
        ("a: !%ED%A0%80 b", "t.yaml: a YAML tag"),
        (CLEAN.replace(": ", ":\xa0", 1), "replace the non-breaking spaces"),
        ("just words", "t.yaml:1: this is not an object"),
        ("# nothing\n", "no objects in t.yaml"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    assert message in refusal(read, content)


def test_a_message_that_quotes_a_huge_value_is_cut_in_the_middle(read):
    told = str(read(CLEAN)[0].error(("kind",), f"{'x' * 10**6} is long; shorten it"))
    assert len(told) < 400 and told.endswith("shorten it")


def test_every_problem_of_an_object_is_told_at_once(read):
    told = refusal(read, HEAD + "spec:\n  members: [1]\n  shar: {}\n").splitlines()
    assert sorted(line.split(": ")[1] for line in told) == ["spec.members[0]", "spec.shar"]


def test_lines_are_counted_through_documents_lists_and_json_streams(read):
    assert read(f"{CLEAN}---\n{CLEAN}")[1].place(("spec", "share", "cpu")) == "t.yaml:17"
    text = json.dumps(DATA, indent="\t") + "\n" + json.dumps({"kind": "List", "items": [DATA, DATA]}, indent="\t")
    lines = [f"t.yaml:{number}" for number, line in enumerate(text.splitlines(), 1) if '"cpu"' in line]
    assert [document.place(("spec", "share", "cpu")) for document in read(text)] == lines


def test_aliases_and_merges_give_copies(read):
    data = read("a: &a {x: [1], z: 1}\nb: {z: 2, <<: *a}\nc: *a")[0].data
    assert data["b"] == {"x": [1], "z": 2}
    assert data["c"] == data["a"] and data["c"]["x"] is not data["a"]["x"]


def chain(item, length):
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{item.format(n)}]\n" for n in range(length))


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (chain("*a{0}, " * 9, 30), "200,000 values"),
        (f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 100}]", "200,000 values"),
        (chain("*a{0}", 200), "100 levels"),
        ("a: " + "[" * 10**5, "100 levels"),
        ('{"a":' * 10**5, "100 levels"),
        ('{"a":' * 101 + "1" + "}" * 101, "100 levels"),
    ],
    ids=range(6),
)
def test_input_past_a_limit_is_refused(read, content, limit):
    assert limit in refusal(read, content)


def test_a_file_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 2**20)
    assert "larger than 1 MiB" in refusal(read, CLEAN + "#" * 2**20)


def test_files_folders_and_standard_input_are_read_in_order(tmp_path, monkeypatch):
    for name in ("b.YML", "a.json", "notes.txt", "._a.json"):
        (tmp_path / name).write_text(json.dumps({"from": name}))
    (tmp_path / "blank.yaml").touch()
    (tmp_path / "inner").mkdir()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"from: pipe")))
    found = read_documents([tmp_path, "-"])
    assert [document.data["from"] for document in found] == ["a.json", "b.YML", "pipe"]
    assert found[2].place() == "<stdin>:1"
    for source, message in ((tmp_path / "inner", "holds no .yaml"), (tmp_path / "no", "No such file"), ("", "empty")):
        with pytest.raises(InputError, match=message):
            read_documents([source])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(value=VALUES)
def test_any_value_comes_back_from_json_and_from_quoted_yaml(read, value):
    for text in (json.dumps({"a": value}), yaml.safe_dump({"a": value}, default_style='"')):
        assert read(text)[0].data == {"a": value}


@given(at=st.integers(0, len(CLEAN)), cut=st.integers(0, 9), junk=st.text("{}[]:,&*!|>-?#'\"\n\t <~0\\%\0", max_size=6))
def test_a_damaged_file_is_read_or_refused_by_name(read, at, cut, junk):
    try:
        assert all(document.parse(Team).name for document in read(CLEAN[:at] + junk + CLEAN[at + cut :]))
    except InputError as error:
        assert "t.yaml" in str(error)


def test_unquoted_values_mean_what_they_mean_to_kubectl(sandbox, read):
    words = "y N yes Off tRue ~ Null 010 0o17 08 0x1F 0b11 1_000 +1 -0 1e3 1.5E-2 .5 1. 1:30 2024-01-02 1.2.3 1Gi = 0x"
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nx:\n" + "".join(f"- {w}\n" for w in words.split())
    theirs = sandbox.kubectl("label", "--local", "-f", "-", "a=b", "-o", "json", input=text).stdout
    assert [(v, type(v) is bool) for v in read(text)[0].data["x"]] == [
        (v, type(v) is bool) for v in json.loads(theirs)["x"]
    ]


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_an_export_of_kubectl_reads_as_what_was_applied(sandbox, sandbox_namespace, read, form):
    applied = ConfigMap.new(unique("exported"), namespace=sandbox_namespace, data={"on": "no", "text": "a\n🙂\n"})
    applied.metadata.labels = {"export": "me"}
    sandbox.kubectl("apply", "-f", "-", input=json.dumps(applied.to_manifest(), ensure_ascii=False))
    flags = "-n", sandbox_namespace, "-l", "export", "-o", form, "--show-managed-fields"
    assert [document.parse(ConfigMap) for document in read(sandbox.kubectl("get", "cm", *flags).stdout)] == [applied]
