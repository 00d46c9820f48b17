"""network-config-analyzer, as the judge of what NetworkPolicies allow."""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from ipaddress import ip_address
from pathlib import Path

import filelock
import platformdirs
import yaml

from platformkit.model.kinds import NAMESPACES, NETWORK_POLICIES

_VERSION = "2.1.0"


def _program():
    """In an environment of its own, as it pins libraries that we use too."""
    folder = platformdirs.user_cache_path("platformkit", ensure_exists=True) / f"nca-{_VERSION}"
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "-q", f"network-config-analyzer=={_VERSION}"], check=True)
            (folder / "complete").touch()
    return folder / "bin/nca"


async def connectivity(client, pods):
    """For the cluster's policies and these pods, given as {"NAMESPACE/NAME": labels}.

    Returns `reaches(source, target, port)`, for TCP. Each end is a pod, or an address outside the cluster.
    """
    places = {name.partition("/")[0] for name in pods}
    objects = [one for one in await client.list(NAMESPACES) if one["metadata"]["name"] in places]
    objects += [one for one in await client.list(NETWORK_POLICIES) if one["metadata"]["namespace"] in places]
    for obj in objects:
        obj["metadata"] = {
            key: obj["metadata"][key] for key in ("name", "namespace", "labels") if key in obj["metadata"]
        }
    for name, labels in pods.items():
        metadata = dict(zip(("namespace", "name"), name.split("/"), strict=True), labels=labels)
        container = {"name": "app", "image": "app", "ports": [{"name": "http", "containerPort": 8080}]}
        objects.append({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}})
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cluster.yaml").write_text(yaml.safe_dump_all(objects))
        command = [_program(), "--connectivity", "-r", folder, "-o", "txt_no_fw_rules", "--output_endpoints", "pods"]
        printed = subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout
    allowed = defaultdict(list)
    for source, target, connections in re.findall(r"^(\S+) => (\S+) : (.*)$", printed, re.MULTILINE):
        allowed[source, target].append(connections)
    assert allowed, printed

    def reaches(source, target, port):
        assert all(end in pods or ip_address(end) for end in (source, target))
        found = (one for ends, all_ in allowed.items() if all(map(_holds, ends, (source, target))) for one in all_)
        return any(_has_port(connections, port) for connections in found)

    return reaches


def _holds(printed, end):
    if "/" in printed or "/" in end:
        return printed == end
    first, _, last = printed.partition("-")
    return ip_address(first) <= ip_address(end) <= ip_address(last or first)


def _has_port(connections, port):
    if connections == "All connections":
        return True
    protocols, ports = re.fullmatch(r"\{protocols:([A-Z, ]+),dst_ports:([-0-9,]+)\}", connections).groups()
    spans = (span.split("-") for span in ports.split(","))
    return "TCP" in protocols and any(int(span[0]) <= port <= int(span[-1]) for span in spans)
