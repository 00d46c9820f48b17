"""Lets root run a command as an ordinary user with subordinate ids, on a machine that has no such user.

The user exists only in a mount namespace of the command's own, so the machine gains no account.
"""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from tests.support.commands import ROOT

UID = 2_099_000_000
FIRST_SUBORDINATE_ID = 2_099_100_000


def prefix(home):
    """What to put before a command. `home` is an empty folder in a place that everyone can reach."""
    return ["unshare", "--mount", sys.executable, "-m", __name__, str(home)]


def _overlay(folder, scratch):
    """Changes to `folder` now go to `scratch`."""
    for name in ("upper", "work"):
        (scratch / name).mkdir(parents=True)
    options = f"lowerdir={folder},upperdir={scratch}/upper,workdir={scratch}/work"
    subprocess.run(["mount", "-t", "overlay", "-o", options, "overlay", folder], check=True)


def _open_up(paths, scratch):
    """This Python, the checkout and the fetched programs may all be in root's home."""
    closed = {folder for path in paths for folder in (path, *path.parents) if not folder.stat().st_mode & 0o001}
    for number, folder in enumerate(sorted(closed)):
        if not closed.intersection(folder.parents):
            _overlay(folder, scratch / str(number))
        folder.chmod(0o755)


def _main(home, command):
    os.umask(0o022)
    (scratch := home / "scratch").mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", scratch], check=True)
    _overlay("/etc", scratch / "etc")
    with Path("/etc/passwd").open("a") as passwd:
        passwd.write(f"ordinary:x:{UID}:{UID}::{home}:/bin/sh\n")
    for name in ("subuid", "subgid"):
        Path("/etc", name).write_text(f"ordinary:{FIRST_SUBORDINATE_ID}:65536\n")
    fetched = platformdirs.user_cache_path("platformkit")
    _open_up([Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), ROOT, fetched], scratch)
    os.chown(home, UID, UID)
    os.setgroups([])
    os.setgid(UID)
    os.setuid(UID)
    if not (cache := home / ".cache" / "platformkit").exists():
        cache.mkdir(parents=True)
        for complete in fetched.glob("*/complete"):
            (cache / complete.parent.name).symlink_to(complete.parent)
    os.chdir(home)
    os.umask(0o077)
    kept = {name: value for name, value in os.environ.items() if name.startswith("PLATFORMKIT_")}
    os.execve(command[0], command, kept | {"HOME": str(home), "PATH": "/usr/bin:/bin"})


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2:])
