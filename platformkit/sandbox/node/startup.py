"""Add the node to a control plane that has just started."""

import json
from collections.abc import Callable
from pathlib import Path

from platformkit.sandbox import processes, readiness
from platformkit.sandbox.node import configuration, gateway, requirements
from platformkit.sandbox.node.addresses import DNS_HEALTH_PORT, NAME, PROXY_HEALTH_PORT


def start(
    run: Path,
    programs: dict[str, Path],
    api_port: int,
    gateway_port: int | None,
    version: str,
    kubectl: Callable[..., object],
) -> None:
    """Returns when pods can be scheduled, and Services, DNS and the gateway work."""
    installed = {name: Path(str(requirements.find(name))).absolute() for name in requirements.NODE_PROGRAMS}
    configuration.write(run, programs | installed, api_port, version)
    for arguments in configuration.DNS_RIGHTS:
        kubectl(*arguments)
    flags = [f"--files={run / 'node'}", f"--api-port={api_port}"]
    if gateway_port:
        kubectl("create", "--validate=false", "--filename=-", input=gateway.definitions())
        kubectl("wait", "--for=condition=Established", "customresourcedefinitions", "--all")
        kubectl("create", "--validate=false", "--filename=-", input=gateway.objects(run, gateway_port))
        flags.append(f"--gateway-port={gateway_port}")
    processes.start_node(flags, run)
    needed = [*sorted(processes.CONTROL_PLANE), processes.NODE]
    readiness.wait_for(run, api_port, f"/api/v1/nodes/{NAME}", needed, _takes_pods)
    for port, path in ((PROXY_HEALTH_PORT, "healthz"), (DNS_HEALTH_PORT, "ready")):
        readiness.wait_for(run, api_port, f"/api/v1/nodes/http:{NAME}:{port}/proxy/{path}", needed)
    if gateway_port:
        readiness.wait_for(run, api_port, gateway.PATH, needed, gateway.is_programmed)


def _takes_pods(body: bytes) -> bool:
    node = json.loads(body)
    conditions = {condition["type"]: condition["status"] for condition in node["status"].get("conditions", ())}
    has_storage = "ephemeral-storage" in node["status"].get("allocatable", ())  # every tenant's pod requests some
    return conditions.get("Ready") == "True" and has_storage and not node["spec"].get("taints")
