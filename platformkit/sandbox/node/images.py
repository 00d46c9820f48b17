"""Load an image archive into the running node."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from platformkit.errors import InputError
from platformkit.sandbox.node import archives, configuration, entering


def load(run: Path, archive: IO[bytes], label: str) -> list[str]:
    """Returns the names that pods can use."""
    with tempfile.TemporaryFile(dir=run) as given, tempfile.TemporaryFile(dir=run) as plain:
        shutil.copyfileobj(archive, given)  # it may be a pipe
        given.seek(0)
        names = archives.decompress(given, plain, label)
        plain.seek(0)
        _run(run, configuration.import_command(), label, plain)
    loaded = []
    for name in names:
        # podman puts localhost/ before a short name, and still finds the image without it.
        for alias in dict.fromkeys(map(archives.full_name, (name, name.removeprefix("localhost/")))):
            if alias != name:
                _run(run, ["ctr", "--namespace=k8s.io", "images", "tag", "--force", name, alias], label)
            loaded.append(alias.removeprefix("docker.io/").removeprefix("library/"))
    return list(dict.fromkeys(loaded))


def _run(run: Path, command: list[str], label: str, stdin: IO[bytes] | None = None) -> None:
    result = subprocess.run(
        entering.command(run, *command), stdin=stdin or subprocess.DEVNULL, capture_output=True, text=True
    )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2].removeprefix("ctr: ")
        raise InputError(f"containerd cannot load {label} ({cause!r}); save the image again, for this machine's CPU")
