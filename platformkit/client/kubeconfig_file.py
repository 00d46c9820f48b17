"""Read one kubeconfig file, and replace it without ever leaving it broken or more widely readable."""

import contextlib
import copy
import errno
import json
import os
import re
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from platformkit.client.errors import ConfigError
from platformkit.errors import InputError
from platformkit.files.syntax import Source
from platformkit.model import Manifest

_MAX_BYTES = 64 * 2**20
_LOCK_SECONDS = 5
_REFRESH_LOCK_SECONDS = 60
_ACL = "system.posix_acl_access"


def read(path: Path) -> Manifest:
    return parse(path, _read_bytes(path))


def check_writable(path: Path) -> None:
    """Raise unless `update` could take the lock and create the file's replacement."""
    with _explained(path), _kubectl_lock(path):
        _write_beside(path.resolve(), b"").unlink()


def update(path: Path, change: Callable[[Manifest], None]) -> None:
    """Let `change` edit the file's present content. As with kubectl, comments are lost."""
    with _explained(path), _kubectl_lock(path):
        content = _read_bytes(path)
        before = parse(path, content)
        document = copy.deepcopy(before)
        change(document)
        if document == before:
            return
        if content.lstrip().startswith(b"{"):
            text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        else:
            text = yaml.dump(document, Dumper=_Dumper, sort_keys=False)
        if parse(path, text.encode()) != document:
            raise ConfigError(f"cannot rewrite {path} without changing its other values")
        target = path.resolve()  # a symbolic link stays a link
        replacement = _write_beside(target, text.encode())
        try:
            replacement.replace(target)
        except OSError as error:  # a file that is mounted into a container cannot be replaced
            raise ConfigError(f"cannot replace {path} ({error.strerror}); copy {replacement} over it") from None


@contextlib.contextmanager
def refresh_lock(path: Path) -> Iterator[None]:
    """Let one of our processes at a time refresh a token.

    kubectl's lock will not do for a wait on the network: kubectl fails when it finds it, and a crash leaves it behind.
    The lock is on the folder because the file is replaced.
    """
    import fcntl  # imported late: only this function needs a POSIX system

    folder = os.open(path.resolve().parent, os.O_RDONLY)
    try:
        if not _retry(lambda: fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB), _REFRESH_LOCK_SECONDS):
            raise ConfigError(f"another process is still refreshing a token in {path}; try again")
        yield
    finally:
        os.close(folder)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read the kubeconfig {path}: {error.strerror}; check the path") from None
    if len(content) > _MAX_BYTES:
        raise ConfigError(f"the kubeconfig {path} is larger than {_MAX_BYTES >> 20} MiB; check the path")
    return content


def parse(path: Path, content: bytes) -> Manifest:
    try:
        documents = Source(str(path), content).documents()
    except InputError as error:
        try:
            documents = Source(str(path), _without_repeated_keys(content)).documents()
        except (InputError, yaml.YAMLError, RecursionError, ValueError):
            raise ConfigError(str(error)) from None
    document = next(iter(documents), None) or {}
    if not isinstance(document, dict):
        raise ConfigError(f"{path}: not a valid kubeconfig; check it with `kubectl config view`")
    return document


def _without_repeated_keys(content: bytes) -> bytes:
    """The first document, with the last of each repeated key. kubectl allows that, and our reader does not."""
    root = next(yaml.compose_all(content, yaml.SafeLoader), None)
    pending = [root]
    seen = set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.MappingNode):
            pairs = {key.value if isinstance(key, yaml.ScalarNode) else key: (key, value) for key, value in node.value}
            node.value = list(pairs.values())
            pending += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
    return str(yaml.serialize(root)).encode() if root else content


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """PyYAML would leave `y` and `1e3` unquoted, which kubectl reads as a boolean and a number."""
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if re.match(r"[A-Za-z/].", text) else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(
            f"cannot save new tokens in {path} ({error.strerror}); make it and its folder writable, or use a copy"
        ) from None


@contextlib.contextmanager
def _kubectl_lock(path: Path) -> Iterator[None]:
    """kubectl creates FILE.lock while it writes, beside whichever name it was given."""
    with contextlib.ExitStack() as held:
        for name in sorted({path.parent.resolve() / path.name, path.resolve()}):
            lock = Path(f"{name}.lock")
            if not _retry(lambda: lock.touch(0, exist_ok=False), _LOCK_SECONDS):  # noqa: B023 - called at once
                raise ConfigError(f"{path} is locked; if no kubectl is running, delete {lock}")
            held.callback(lock.unlink, missing_ok=True)
        yield


def _retry(take_lock: Callable[[], None], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(FileExistsError, BlockingIOError):
            take_lock()
            return True
        time.sleep(0.02)
    return False


def _write_beside(target: Path, content: bytes) -> Path:
    """A new file with the owner, mode and access list of `target`."""
    status = target.stat()
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            os.fchown(descriptor, status.st_uid, status.st_gid)
            if sys.platform == "linux":
                if _has_acl(target):
                    os.setxattr(name, _ACL, os.getxattr(target, _ACL))
                elif _has_acl(Path(name)):  # inherited from the folder
                    os.removexattr(name, _ACL)
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except BaseException:
        Path(name).unlink()
        raise
    return Path(name)


def _has_acl(path: Path) -> bool:
    with contextlib.suppress(OSError):  # not every file system has extended attributes
        return _ACL in os.listxattr(path)
    return False
