"""Write and read image archives, as `docker save` and `podman save` do."""

import hashlib
import io
import json
import platform
import re
import subprocess
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from platformkit.errors import InputError

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_NAME = re.compile(r"[A-Za-z0-9][\w.:/@-]*", re.ASCII)


def with_libraries(*programs: Path) -> dict[str, Path]:
    """These programs of this machine and the libraries that they load, by their paths in an image."""
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    libraries = re.findall(r"^\s.*?(/\S+) \(0x", listing, re.MULTILINE)
    return {str(path): Path(path).resolve() for path in (*programs, *libraries)}


def write(path: Path, name: str, files: Mapping[str, Path], config: Mapping[str, object]) -> None:
    """An image of one layer. `files` maps a path in the image to a file, link or folder of this machine."""
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as tar:
        for target, source in files.items():
            tar.add(source, target, filter=_owned_by_root)
    image = {
        "os": "linux",
        "architecture": _ARCHITECTURES.get(platform.machine(), platform.machine()),
        "config": config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer.getbuffer()).hexdigest()}"]},
    }
    members = {
        "manifest.json": json.dumps([{"Config": "image.json", "RepoTags": [name], "Layers": ["layer.tar"]}]).encode(),
        "image.json": json.dumps(image).encode(),
        "layer.tar": layer.getvalue(),
    }
    with tarfile.open(path, "w") as tar:
        for member, content in members.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))


def decompress(archive: IO[bytes], into: IO[bytes], label: str) -> list[str]:
    """Copy an archive as a plain tar, and return the names under which containerd will store its images."""
    try:
        with tarfile.open(fileobj=archive) as tar:
            names = _names(tar)
            assert tar.fileobj
            tar.fileobj.seek(0)
            while chunk := tar.fileobj.read(1 << 20):
                into.write(chunk)
    except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{label} is not a whole image archive; make one with `docker save -o FILE IMAGE` or `podman save`"
        ) from None
    if not names:
        raise InputError(f"{label} names no image; save the image by name and tag, such as app:1, not by its id")
    return names


def full_name(name: str) -> str:
    """What a kubelet asks for when a pod says `name`: app is docker.io/library/app:latest."""
    first, slash, _ = name.partition("/")
    if not (slash and (first == "localhost" or "." in first or ":" in first)):
        name = f"docker.io/{name}"
    if name.startswith("docker.io/") and name.count("/") == 1:
        name = name.replace("/", "/library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    # Not entry.replace(): it copies the whole archive with each entry, and runs out of memory.
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def _names(tar: tarfile.TarFile) -> list[str]:
    members = {member.name.removeprefix("./"): member for member in tar}

    def read(name: str) -> Any:
        return json.load(tar.extractfile(members[name]) or io.BytesIO())

    if "oci-layout" in members:
        annotations = [manifest.get("annotations") or {} for manifest in read("index.json")["manifests"]]
        given = [a.get("io.containerd.image.name") or a.get("org.opencontainers.image.ref.name") for a in annotations]
        # The second annotation may hold a tag alone, which names no image.
        names = [name for name in given if name and re.search("[/:@]", name)]
    else:
        names = [full_name(tag) for image in read("manifest.json") for tag in image.get("RepoTags") or ()]
    if not all(map(_NAME.fullmatch, names)):
        raise ValueError
    return list(dict.fromkeys(names))
