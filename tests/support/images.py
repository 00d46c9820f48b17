"""Container images, put together from this machine's files: the sandbox's node can pull none."""

import shutil
import subprocess
import sys
from pathlib import Path

from platformkit.sandbox.node import archives

BUSYBOX = "busybox:test"
# Where tests/node/install.sh unpacks it.
BUSYBOX_PROGRAM = Path(sys.executable).with_name("busybox")


def busybox(folder, name=BUSYBOX, page="hello\n"):
    """An archive with BusyBox's programs. It serves `page` on port 8080, as user 1000."""
    root = folder / "busybox"
    for path in ("bin", "www", "tmp"):
        (root / path).mkdir(parents=True)
    program = shutil.copy(BUSYBOX_PROGRAM, root / "bin")
    subprocess.run([program, "--install", root / "bin"], check=True)
    (root / "www" / "index.html").write_text(page)
    subprocess.run(["chmod", "-R", "a+rX", root], check=True)
    (root / "tmp").chmod(0o1777)
    # As process 1, httpd would ignore SIGTERM and hold up every deletion.
    serve = "trap exit TERM; httpd -f -p 8080 -h /www & wait"
    config = {"Cmd": ["sh", "-c", serve], "User": "1000", "Env": ["PATH=/bin"]}
    archives.write(archive := folder / "busybox.tar", name, {path.name: path for path in root.iterdir()}, config)
    return archive
