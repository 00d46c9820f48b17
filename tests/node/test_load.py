"""`sandbox load`."""

import gzip
import io
import json
import tarfile

import pytest

from platformkit.errors import InputError
from platformkit.sandbox.node import archives
from tests.node import pods
from tests.node.machine import in_node
from tests.support import images
from tests.support.waiting import unique


@pytest.fixture(scope="module")
def save(sandbox, tmp_path_factory):
    """Writes the BusyBox image as `podman save` does, in the format `docker-archive` or `oci-archive`."""
    folder = tmp_path_factory.mktemp("saved")
    image = images.buildah(folder, "pull", "--quiet", f"docker-archive:{images.busybox(folder)}").strip()

    def saved(layout, name=None):
        archive = folder / f"{unique('image')}.tar"
        images.buildah(folder, "push", image, ":".join(filter(None, (layout, str(archive), name))))
        return archive

    return saved


@pytest.fixture
def load(sandbox, cli):
    return lambda *arguments, **options: cli(
        "sandbox", "load", *arguments, env={"PLATFORMKIT_SANDBOX_DIR": str(sandbox.folder)}, **options
    )


def rewritten(archive, change):
    """`change` edits the archive's files, given by name."""
    with tarfile.open(archive) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}
    change(files)
    with tarfile.open(archive, "w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return archive


def as_docker_25(files):
    """It writes the OCI layout, with the name in an annotation of containerd's and the tag alone in OCI's."""
    index = json.loads(files["index.json"])
    names = {"io.containerd.image.name": "docker.io/library/new:1", "org.opencontainers.image.ref.name": "1"}
    index["manifests"][0]["annotations"] = names
    files["index.json"] = json.dumps(index).encode()


async def test_pods_run_from_every_kind_of_archive_by_the_names_printed(
    client, sandbox_namespace, load, save, tmp_path
):
    (packed := tmp_path / "packed.tgz").write_bytes(gzip.compress(save("docker-archive", "team/gz:1").read_bytes()))
    expected = {
        images.busybox(tmp_path, name="old:1"): ["old:1"],
        rewritten(save("oci-archive"), as_docker_25): ["new:1"],
        save("docker-archive", "localhost/podman:1"): ["localhost/podman:1", "podman:1"],
        save("oci-archive", "registry.example.com:5000/team/oci:1"): ["registry.example.com:5000/team/oci:1"],
        save("oci-archive", "short:1"): ["short:1"],
        packed: ["team/gz:1"],
    }
    for archive, names in expected.items():
        assert json.loads(load(archive, "-o", "json").stdout) == {"images": names}
    containers = [
        {"name": f"c{number}", "image": name, "imagePullPolicy": "Never", "command": ["sleep", "300"]}
        for number, name in enumerate(name for names in expected.values() for name in names)
    ]
    await pods.start(client, pods.pod("all", sandbox_namespace, {"containers": containers}))


async def test_loading_a_name_again_replaces_its_image(sandbox, client, sandbox_namespace, load, tmp_path):
    for page in ("first", "second"):
        result = load(images.busybox(tmp_path / page, name="localhost/again:latest", page=page))
        assert "imagePullPolicy: IfNotPresent" in result.stderr
        await pods.start(client, pods.pod(page, sandbox_namespace, image="again", imagePullPolicy="IfNotPresent"))
        assert pods.fetch(sandbox, sandbox_namespace, page, "127.0.0.1", 8080) == page


def test_a_bad_archive_is_named_with_what_to_do(sandbox, load, save, tmp_path):
    def written(content):
        (path := tmp_path / unique("bad")).write_bytes(content)
        return path

    def changed(**replaced):
        return rewritten(written(good), lambda files: files.update({f"{k}.json": v for k, v in replaced.items()}))

    good = images.busybox(tmp_path, name="bad:1").read_bytes()
    cases = {
        tmp_path / "absent": "cannot read",
        tmp_path: "cannot read",
        written(b""): "not a whole image archive",
        written(b"FROM scratch\n"): "not a whole image archive",
        written(good[: len(good) // 2]): "not a whole image archive",
        written(gzip.compress(good)[:-5000]): "not a whole image archive",
        rewritten(written(good), lambda files: files.pop("manifest.json")): "not a whole image archive",
        changed(manifest=b'{"a": 1}'): "not a whole image archive",
        changed(manifest=b'[{"RepoTags": ["a b"]}]'): "not a whole image archive",
        save("docker-archive"): "names no image",
        save("oci-archive"): "names no image",
        rewritten(written(good), lambda files: files.pop("layer.tar")): "containerd cannot load",
        rewritten(written(good), lambda files: files.update({"layer.tar": b"x" * 999})): "containerd cannot load",
        changed(image=json.dumps(json.loads(read(good, "image.json")) | {"architecture": "s390x"}).encode()): "not for",
    }
    for archive, message in cases.items():
        with pytest.raises(InputError, match=message) as raised:
            sandbox.load(archive)
        assert str(archive) in str(raised.value)
    assert "bad:1" not in in_node(sandbox, "ctr", "--namespace=k8s.io", "images", "list", "--quiet")
    assert "the input is not a whole image archive" in load("-", input="text", code=2).stderr


def read(archive, name):
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return tar.extractfile(name).read()


@pytest.mark.parametrize(
    ("given", "full"),
    [
        ("app", "docker.io/library/app:latest"),
        ("docker.io/app:1", "docker.io/library/app:1"),
        ("team/app:1", "docker.io/team/app:1"),
        ("localhost/app", "localhost/app:latest"),
        ("registry:5000/app", "registry:5000/app:latest"),
    ],
)
def test_a_name_is_completed_as_a_kubelet_does(given, full):
    assert archives.full_name(given) == full
