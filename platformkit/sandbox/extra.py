"""The sandbox's libraries are optional, and the pytest plugin loads in every project that has platformkit."""

import os
from importlib.util import find_spec

from platformkit.errors import PlatformkitError


class SandboxError(PlatformkitError):
    """The sandbox could not be fetched, started or used."""


def require_extra() -> None:
    if os.name != "posix":
        raise SandboxError("the sandbox does not run on Windows; use WSL, or a kubeconfig for another cluster")
    if not all(map(find_spec, ("filelock", "platformdirs", "psutil", "rattler"))):
        raise SandboxError("the sandbox needs the [sandbox] extra; in a checkout, run: pip install '.[sandbox]'")
