import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from platformkit.sandbox import Sandbox, SandboxError, binaries, processes
from tests.support.commands import PLATFORMKIT, run_cli
from tests.support.waiting import eventually

USERS_TEST = """
import os, signal
from pathlib import Path

def test_theirs(sandbox, sandbox_namespace):
    Path("seen").write_text(sandbox.kubectl("get", "namespace", sandbox_namespace, "-o", "name").stdout)
    os.kill(os.getpid(), signal.SIGKILL)
"""


def programs_under(folder):
    return [p for p in psutil.process_iter(["cmdline"]) if f"{folder}{os.sep}" in " ".join(p.info["cmdline"] or ())]


def test_the_commands_recover_a_stale_folder_and_leave_nothing(tmp_path):
    folder = tmp_path / "it's a folder"
    env = {"PLATFORMKIT_SANDBOX_DIR": str(folder), "KUBECONFIG": str(tmp_path / "mine")}
    # As a crash leaves it: state on disk, and one program that lives on.
    (run := folder / "run").mkdir(parents=True)
    (folder / "platformkit-sandbox.lock").touch()
    (run / "state.json").write_text("{")
    (run / "kubeconfig").touch()
    stray = subprocess.Popen(["etcd", "-c", "read x", f"--data-dir={run}/etcd"], executable="sh", stdin=subprocess.PIPE)
    try:
        assert "not running" in run_cli("sandbox", "status", env=env, code=1).stdout
        up = run_cli("sandbox", "up", "-o", "json", env=env)
        assert "its data is discarded" in up.stderr
        assert stray.wait(30) == -signal.SIGKILL
        assert json.loads(run_cli("sandbox", "status", "-o", "json", env=env).stdout) == json.loads(up.stdout)

        script = 'eval "$("$0" sandbox env)" && kubectl get namespace default -o name'
        shell = subprocess.run(["sh", "-c", script, PLATFORMKIT], env=os.environ | env, capture_output=True, text=True)
        assert shell.stdout == "namespace/default\n", shell.stderr
        assert Sandbox(folder).up() is False
        with pytest.raises(SandboxError, match=r"not 1\.3; run"):
            Sandbox(folder, kubernetes="1.3").up()
        with pytest.raises(SandboxError, match="already runs"), Sandbox(folder):
            pass
    finally:
        stray.communicate()
        down = run_cli("sandbox", "down", env=env)
    assert "stopped" in down.stdout
    assert not programs_under(folder) and not run.exists() and not (tmp_path / "mine").exists()
    assert Sandbox(folder).down() is False


async def test_the_plugin_serves_another_project_and_a_killed_run_leaves_no_process(tmp_path):
    (tmp_path / "test_theirs.py").write_text(USERS_TEST)
    result = subprocess.run([sys.executable, "-m", "pytest", "--basetemp=temp"], cwd=tmp_path, capture_output=True)
    assert result.returncode == -signal.SIGKILL, result.stdout
    assert (tmp_path / "seen").read_text().startswith("namespace/test-")
    await eventually(lambda: not programs_under(tmp_path))
    assert not list(tmp_path.rglob("kubeconfig"))


def test_a_folder_with_other_things_in_it_is_left_alone(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "thesis").touch()
    with pytest.raises(SandboxError, match="not a sandbox folder"):
        Sandbox(tmp_path).up()
    assert Sandbox(tmp_path).down() is False
    assert (tmp_path / "run" / "thesis").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "lacks etcd, kube-apiserver"),
        ("#!/bin/sh\necho no luck\n", "etcd stopped .* no luck"),
        ("?", "cannot run"),
    ],
)
def test_programs_that_cannot_start_are_named_and_cleared_away(tmp_path, content, message):
    for name in binaries.PROGRAMS if content else ():
        (tmp_path / name).write_text(content)
        (tmp_path / name).chmod(0o700)
    with pytest.raises(SandboxError, match=message):
        Sandbox(tmp_path / "state", binaries=tmp_path).up()
    assert not (tmp_path / "state" / "run").exists() and not processes.running(tmp_path / "state" / "run")


def test_a_version_is_checked_before_anything_is_fetched():
    with pytest.raises(SandboxError, match=r"write it like 1\.34"):
        binaries.locate("../latest", None)


def test_a_sandbox_without_a_node_says_how_to_get_one(sandbox):
    env = {"PLATFORMKIT_SANDBOX_DIR": str(sandbox.folder)}
    assert "runs without a node" in run_cli("sandbox", "up", "--node", env=env, code=2).stderr
    assert "has no node; run" in run_cli("sandbox", "load", "app.tar", env=env, code=2).stderr
    assert json.loads(run_cli("sandbox", "status", "-o", "json", env=env).stdout)["node"] is False
    assert "start it with `platformkit sandbox up --node`" in run_cli("sandbox", "load", "app.tar", code=2).stderr
