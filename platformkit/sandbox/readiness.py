"""Wait for a starting sandbox, and say which program failed if it never answers."""

import contextlib
import http.client
import json
import ssl
import time
from collections.abc import Callable
from pathlib import Path

from platformkit.sandbox import processes
from platformkit.sandbox.extra import SandboxError

_START_SECONDS = 180


def wait_for(
    run: Path, port: int, path: str, needed: list[str], accept: Callable[[bytes], bool] = lambda _body: True
) -> bytes:
    """The API server's first good answer to GET `path`. The programs in `needed` must stay alive until then."""
    token = json.loads((run / "kubeconfig").read_text())["users"][0]["user"]["token"]
    tls = ssl.create_default_context(cafile=run / "ca.crt")
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=5, context=tls)
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
            if (reply := connection.getresponse()).status == 200 and accept(body := reply.read()):
                return body
        time.sleep(0.15)
        alive = processes.running(run)
        if dead := next((name for name in needed if name not in alive), None):
            raise SandboxError(f"{dead} stopped while the sandbox started: {_end_of_log(run, dead)}")
    raise SandboxError(f"the sandbox did not answer {path} in {_START_SECONDS}s: {_end_of_log(run, needed[-1])}")


def _end_of_log(run: Path, program: str) -> str:
    lines = (run / f"{program}.log").read_text(errors="replace").strip().splitlines()
    return " | ".join(lines[-3:])[-600:] or "it printed nothing"
