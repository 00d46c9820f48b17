"""kopf's command, as if kubernetes-asyncio were not installed: kopf would import it, and be charged for that."""

import runpy
import sys

if __name__ == "__main__":
    sys.modules["kubernetes_asyncio"] = None
    runpy.run_module("kopf", run_name="__main__")
