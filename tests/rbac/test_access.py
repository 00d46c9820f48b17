import itertools
import subprocess

import pytest

from platformkit.errors import InputError
from platformkit.sandbox.binaries import fetch
from rbac import Access, Bindings, Question, Subject, can_i_script, review
from tests.support.grants import granted, rule, run_script
from tests.support.waiting import unique

ODD_NAMES = ["o'brien", '$(touch made) `touch made` "x"', "-x; touch made #", "a\\", "zoë \u2019s,*", "group:a,b 'c'"]


@pytest.fixture
async def namespace(client):
    name = unique("rbac")
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    return name


@pytest.mark.parametrize("text", ["", " alice", "a\nb", "group:", "Group:x", "serviceaccount:ci", "a" * 513])
def test_a_member_that_would_be_misread_is_refused(text):
    with pytest.raises(InputError):
        Subject.parse(text)


def test_both_spellings_of_a_service_account_are_one_subject():
    account = Subject.parse("serviceaccount:ci/bot")
    assert Subject.from_manifest({"kind": "User", "name": "system:serviceaccount:ci:bot"}) == account
    assert Subject.from_manifest({"kind": "ServiceAccount", "name": "bot"}, "ci") == account


async def test_the_reading_of_bindings_agrees_with_the_server(client, namespace):
    rules = [
        rule("get", "pods/log"),
        rule("*", "secrets", names=["one"]),
        rule("patch", "*/scale", "apps"),
        rule("list", "*", "batch"),
        rule("delete", "pods", "*"),
    ]
    subjects = [f"serviceaccount:{namespace}/a", f"group:{namespace}", namespace, "serviceaccount:default/a"]
    resources = ["pods", "pods/log", "secrets", "deployments", "deployments/scale"]
    questions = [
        Question(Subject.parse(subject), Access(*access), place)
        for subject in subjects
        for access in itertools.product(
            ["get", "list", "patch", "delete"], resources, ["", "apps", "batch"], ["", "one"]
        )
        for place in (namespace, None)
    ] + [Question(Subject.parse(namespace), Access("get", url)) for url in ("/version", "/apis/apps", "/metrics")]
    async with granted(client, [f"group:system:serviceaccounts:{namespace}", subjects[1]], rules, namespace):
        bindings, answers = await Bindings.read(client), await review(client, questions)
    assert [q for q, a in zip(questions, answers, strict=True) if a.allowed != bool(bindings.allowing(q))] == []
    assert 40 < sum(answer.allowed for answer in answers) < len(answers) / 2


async def test_what_kubernetes_gives_everyone_is_no_grant(client):
    defaults = [b for b in await Bindings.read(client) if b.name.startswith("system:")]
    public = [b for b in defaults if any(subject.is_everyone for subject in b.subjects)]
    assert len(public) >= 4
    assert [access for binding in public for access in binding.grants()] == []


async def test_a_script_takes_any_name_as_text(client, sandbox, namespace, tmp_path):
    asked = [Question(Subject.parse(name), Access("get", "pods"), namespace) for name in ODD_NAMES]
    script = can_i_script([(question, True) for question in asked], ["a comment\ntouch made"])
    async with granted(client, ODD_NAMES, [rule("get", "pods")], namespace):
        result = run_script(script, sandbox, tmp_path)
    assert (result.returncode, result.stdout) == (0, "6 held, 0 breached, 0 could not tell\n")
    assert not (tmp_path / "made").exists()
    shellcheck = fetch("shellcheck", ["shellcheck"]) / "shellcheck"
    lint = subprocess.run([shellcheck, "-"], input=script, capture_output=True, encoding="utf-8")
    assert lint.returncode == 0, lint.stdout


async def test_a_script_is_not_misled_by_kubectl(client, sandbox, namespace, tmp_path):
    account = Subject.parse("serviceaccount:default/rbac-script")
    expected = [
        (Question(account, Access("create", "pods/exec"), namespace), True),
        (Question(account, Access("create", "pods"), namespace), False),
        (Question(account, Access("get", "secrets", name="one"), namespace), True),
        (Question(account, Access("list", "namespaces")), False),
        (Question(account, Access("get", "/version")), True),
    ]
    rules = [rule("create", "pods/exec"), rule("get", "secrets", names=["one"])]
    async with (
        granted(client, ["group:system:serviceaccounts:default"], rules, namespace),
        granted(client, [str(account)], [rule("list", "namespaces")], "default"),
    ):
        result = run_script(can_i_script(expected), sandbox, tmp_path)
    assert result.returncode == 0, result.stdout


def test_a_script_never_takes_an_error_for_a_refusal(sandbox, tmp_path):
    def script(resource, allowed):
        return can_i_script([(Question(Subject.parse("nobody"), Access("get", resource), "default"), allowed)])

    assert run_script(script("secrets", False), sandbox, tmp_path).returncode == 0
    assert run_script(script("secrets", True), sandbox, tmp_path).returncode == 1
    assert run_script(script("secretz", False), sandbox, tmp_path).returncode == 2
    powerless = {"KUBECONFIG": str(sandbox.kubeconfig_for("may-not-impersonate"))}
    assert run_script(script("secrets", False), sandbox, tmp_path, powerless).returncode == 2
    assert run_script(can_i_script([]), sandbox, tmp_path).returncode == 2
