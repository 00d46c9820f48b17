"""The sandbox's libraries are optional, and the pytest plugin loads in every project that has platformkit."""

from importlib.util import find_spec

from platformkit.errors import PlatformkitError


class SandboxError(PlatformkitError):
    """The sandbox could not be fetched, started or used."""


def require_extra() -> None:
    if not all(map(find_spec, ("filelock", "platformdirs", "psutil", "rattler"))):
        raise SandboxError("the sandbox needs the [sandbox] extra; in a checkout, run: pip install '.[sandbox]'")
