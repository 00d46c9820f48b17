"""Back up a sandbox's real etcd, and restore it under running clients. Use a sandbox of your own.

Both calls block for seconds: in an async test, run them with `asyncio.to_thread`.
"""

import contextlib
import shutil
from pathlib import Path

from platformkit.sandbox import processes, readiness


def snapshot(sandbox, folder):
    """Copy etcd's data to `folder`, which must not exist, and return it. No client notices."""
    etcd = _running(sandbox)["etcd"]
    etcd.suspend()  # the copy is then what a crash would leave, which etcd recovers from
    try:
        shutil.copytree(_run_folder(sandbox) / "etcd", folder, ignore=shutil.ignore_patterns("*.tmp"))
    finally:
        etcd.resume()
    return folder


def restore(sandbox, folder, *, restart_api_server=True):
    """Take the cluster back to a snapshot, revision numbers included, and wait until it is ready.

    Kubernetes advises restarting the control plane. Without `restart_api_server`, only etcd is restarted, and open
    watches stay open.
    """
    run = _run_folder(sandbox)
    with contextlib.ExitStack() as stack:
        if restart_api_server:
            stack.enter_context(_stopped(sandbox, "kube-controller-manager"))
            stack.enter_context(_stopped(sandbox, "kube-scheduler"))
            stack.enter_context(sandbox.api_server_stopped())
        with _stopped(sandbox, "etcd"):
            shutil.rmtree(run / "etcd")
            shutil.copytree(folder, run / "etcd")
    port = int(sandbox.server.rpartition(":")[2])
    readiness.wait_for(run, port, "/api/v1/namespaces/default", ["etcd", "kube-apiserver"])


@contextlib.contextmanager
def _stopped(sandbox, name):
    process = _running(sandbox)[name]
    program, *arguments = process.cmdline()
    processes.stop([process])
    try:
        yield
    finally:
        processes.start(Path(program), arguments, _run_folder(sandbox))


def _running(sandbox):
    return processes.running(_run_folder(sandbox))


def _run_folder(sandbox):
    return sandbox.kubeconfig.parent
