"""Writes the image hello:1 to the path given. With no registry to pull from, it packs this machine's own Python."""

import subprocess
import sys
from pathlib import Path

from platformkit.sandbox.node import archives

HERE = Path(__file__).resolve().parent
PYTHON = Path(sys.executable).resolve()
LIST_MODULES = f"""
import sys; sys.path.append({str(HERE)!r}); import server, encodings.idna
print(*filter(None, (getattr(module, "__file__", None) for module in sys.modules.values())), sep="\\n")
"""

if __name__ == "__main__":
    listed = subprocess.run([PYTHON, "-ISBc", LIST_MODULES], check=True, capture_output=True, text=True).stdout
    modules = {path: Path(path).resolve() for path in listed.splitlines() if Path(path).parent != HERE}
    extensions = [path for path in modules.values() if path.suffix == ".so"]
    files = archives.with_libraries(PYTHON, *extensions) | modules | {"/server.py": HERE / "server.py"}
    config = {"Cmd": [str(PYTHON), "-ISu", "/server.py"], "User": "1000"}
    archives.write(Path(sys.argv[1]), "hello:1", files, config)
