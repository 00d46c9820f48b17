import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PLATFORMKIT = str(Path(sys.executable).with_name("platformkit"))


def run_cli(*arguments, env=None, input="", code=0, cwd=None):
    """Run the real command, and check its exit code (unless `code` is None) and that it left no traceback."""
    result = subprocess.run(
        [PLATFORMKIT, *map(str, arguments)],
        env=os.environ | (env or {}),
        input=input,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=200,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert code is None or result.returncode == code, f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result
