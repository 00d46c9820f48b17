"""`make bench` runs every benchmark in turn; `make bench BENCH="NAME [FLAGS]"` runs one."""

import subprocess
import sys

NAMES = ("tenants", "crowd", "verify", "gpus", "controllers", "bounds", "gateway", "serve")

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in NAMES:
        sys.exit(f"there is no benchmark {sys.argv[1]!r}; choose from {', '.join(NAMES)}")
    runs = [sys.argv[1:]] if sys.argv[1:] else [[name] for name in NAMES]
    sys.exit(max(subprocess.call([sys.executable, "-m", f"tests.bench.{name}", *flags]) for name, *flags in runs))
