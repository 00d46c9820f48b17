"""The objects that run a manager in pods. `main()` prints them, and `platformkit install` writes them."""

import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from platformkit.crd import CustomResource, definition, tenant_roles
from platformkit.crd.comparison import refuse_unconverted
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import DEPLOYMENTS
from platformkit.model.metadata import DNS_LABEL
from platformkit.runtime.controller import Controller
from platformkit.runtime.manager.settings import Settings, host_and_port

_NAME_LABEL = "app.kubernetes.io/name"
_DRAIN_SECONDS = 5
_EXIT_SECONDS = 5


class Shippable(Protocol):
    """What is needed of a Manager."""

    name: str

    @property
    def controllers(self) -> Sequence[Controller[Any]]: ...

    @property
    def crds(self) -> Sequence[type[CustomResource]]: ...

    @property
    def services(self) -> Sequence[object]: ...

    def rbac(self, settings: Settings, *, namespace: str, account: str | None) -> list[Manifest]: ...


def shipped(
    manager: Shippable,
    image: str,
    *,
    namespace: str,
    account: str | None = None,
    settings: Settings | None = None,
    command: Sequence[str] = (),
    arguments: Sequence[str] = (),
    replicas: int = 2,
    tenants: Sequence[str] = (),
) -> list[Manifest]:
    """CRDs, RBAC, Services and, last, the Deployment. The pods get `settings` as flags, and then `arguments`.

    `tenants` names the kinds to grant to tenants.
    """
    if not image or not image.isprintable() or " " in image:
        raise InputError(f"{image!r} is not an image; write it like registry.example.com/{manager.name}:1.0")
    if not re.fullmatch(DNS_LABEL, namespace):
        raise InputError(f"{namespace!r} cannot name a namespace; use up to 63 lower-case letters, digits and dashes")
    if replicas < 1:
        raise InputError("--replicas must be at least 1")
    settings = settings or Settings()
    # Even one replica needs the election: during a rollout there are two.
    settings = dataclasses.replace(
        settings,
        leader_elect=True,
        health_address=settings.health_address or ":8081",
        metrics_address=settings.metrics_address or ":8080",
    )
    served = of_services(manager)
    crds = {crd["metadata"]["name"]: crd for crd in (*_definitions(manager), *served) if _is_crd(crd)}
    for crd in crds.values():
        refuse_unconverted(crd)
    granted = _grant_to_tenants(manager, tenants, crds)
    services = [obj for obj in served if obj["kind"] == "Service"]
    ports = {"health": _port(settings.health_address), "metrics": _port(settings.metrics_address)}
    _check_ports(services, namespace, ports)
    container = _container(image, command, [*_flags(settings), *arguments], ports)
    if services:  # a replica must leave the Service before it stops answering
        container["lifecycle"] = {"preStop": {"sleep": {"seconds": _DRAIN_SECONDS}}}
    grace = math.ceil(settings.shutdown_seconds) + _EXIT_SECONDS + (_DRAIN_SECONDS if services else 0)
    template = {"metadata": {"labels": _selector(manager)}, "spec": _pod(manager, account, container, grace)}
    selector = {"matchLabels": _selector(manager)}
    deployment = {
        "apiVersion": DEPLOYMENTS.api_version,
        "kind": DEPLOYMENTS.kind,
        "metadata": {"name": manager.name, "namespace": namespace},
        "spec": {"replicas": replicas, "selector": selector, "template": template},
    }
    return [
        *crds.values(),
        *granted,
        *manager.rbac(settings, namespace=namespace, account=account),
        *(obj for obj in served if not _is_crd(obj)),
        _metrics_service(manager, namespace),
        deployment,
    ]


def of_services(manager: Shippable) -> list[Manifest]:
    """What the manager's services ask to have deployed with them."""
    asking = [getattr(service, "manifests", None) for service in manager.services]
    return [obj for ask in asking if ask for obj in ask(_selector(manager))]


def _selector(manager: Shippable) -> dict[str, str]:
    # A Deployment's selector is immutable: any change here would stop every install from upgrading.
    return {_NAME_LABEL: manager.name}


def _is_crd(obj: Manifest) -> bool:
    return bool(obj["kind"] == "CustomResourceDefinition")


def _definitions(manager: Shippable) -> list[Manifest]:
    versions: dict[str, list[type[CustomResource]]] = {}
    for cls in dict.fromkeys(manager.crds):
        versions.setdefault(str(cls.resource_kind), []).append(cls)
    return [definition(*classes) for classes in versions.values()]


def _grant_to_tenants(manager: Shippable, wanted: Sequence[str], crds: dict[str, Manifest]) -> list[Manifest]:
    """Labels those of the CRDs, so that quotas count their objects, and returns the tenants' roles."""
    classes = (*manager.crds, *(controller.kind for controller in manager.controllers))
    own = [cls for cls in classes if issubclass(cls, CustomResource) and str(cls.resource_kind) in crds]
    roles = {}
    for name in wanted:
        versions = [cls for cls in dict.fromkeys(own) if name.lower() in _spellings(cls.resource_kind)]
        if not versions:
            known = ", ".join(sorted({cls.resource_kind.kind for cls in own})) or "none"
            raise InputError(f"--tenants: {name!r} is not among the manager's crds ({known})")
        kind = str(versions[0].resource_kind)
        roles[kind] = tenant_roles(*versions)
        labels = definition(*versions, tenants=True)["metadata"]["labels"]
        crds[kind] = crds[kind] | {"metadata": crds[kind]["metadata"] | {"labels": labels}}
    return [role for pair in roles.values() for role in pair]


def _spellings(kind: Kind) -> tuple[str, ...]:
    return kind.kind.lower(), kind.plural, str(kind)


def _port(address: str | None) -> int:
    host, port = host_and_port(address or "")
    if host not in (None, "0.0.0.0", "::") or not port:
        raise InputError(f"nothing outside the pod can reach {address}; write it like :8081")
    return port


def _check_ports(services: Sequence[Manifest], namespace: str, ports: Mapping[str, int]) -> None:
    if ports["health"] == ports["metrics"]:
        raise InputError("in a pod, --health-address and --metrics-address need a port each")
    taken = {port: f"--{name}-address" for name, port in ports.items()}
    for service in services:
        name = service["metadata"]["name"]
        if (home := service["metadata"]["namespace"]) != namespace:
            raise InputError(
                f"the Service {home}/{name} cannot lead to pods in {namespace}; "
                "give the server and --service-account the same namespace"
            )
        for entry in service["spec"]["ports"]:
            if (port := entry.get("targetPort", entry["port"])) in taken:
                raise InputError(f"{name} and {taken[port]} both use port {port}; give one of them another")
            taken[port] = name


def _flags(settings: Settings) -> list[str]:
    usual = Settings()
    flags = [f"--namespace={name}" for name in settings.namespaces]
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if field.name != "namespaces" and value != getattr(usual, field.name):
            flag = f"--{field.name.replace('_', '-')}"
            flags.append(flag if value is True else f"{flag}={value}")
    return flags


def _container(image: str, command: Sequence[str], arguments: list[str], ports: Mapping[str, int]) -> Manifest:
    return {
        "name": "controller",
        "image": image,
        **({"command": list(command)} if command else {}),
        "args": arguments,
        "ports": [{"name": name, "containerPort": port} for name, port in ports.items()],
        "startupProbe": {"httpGet": {"path": "/healthz", "port": "health"}, "periodSeconds": 2, "failureThreshold": 60},
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": "health"}, "timeoutSeconds": 5},
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": "health"}, "timeoutSeconds": 5},
        "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "1Gi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }


def _pod(manager: Shippable, account: str | None, container: Manifest, grace: int) -> Manifest:
    volumes: list[Manifest] = [{"name": "tmp", "emptyDir": {}}]
    for service in manager.services:
        for secret, folder in getattr(service, "_secret_mounts", {}).items():
            name = f"secret-{len(volumes)}"
            volumes.append({"name": name, "secret": {"secretName": secret}})
            container["volumeMounts"].append({"name": name, "mountPath": folder, "readOnly": True})
    apart = {"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}
    return {
        "serviceAccountName": account or manager.name,
        "securityContext": {"runAsNonRoot": True, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
        "topologySpreadConstraints": [apart | {"labelSelector": {"matchLabels": _selector(manager)}}],
        "terminationGracePeriodSeconds": grace,
        "containers": [container],
        "volumes": volumes,
    }


def _metrics_service(manager: Shippable, namespace: str) -> Manifest:
    name = f"{manager.name}-metrics"
    if not (re.fullmatch(DNS_LABEL, name) and name[0].isalpha()):
        raise InputError(
            f"{name} cannot name a Service; give the manager a name= of up to 55 of a-z, 0-9 and -, a letter first"
        )
    # A replica that is not ready is the one whose metrics are wanted.
    spec = {
        "selector": _selector(manager),
        "ports": [{"name": "metrics", "port": 8080, "targetPort": "metrics"}],
        "publishNotReadyAddresses": True,
    }
    metadata = {"name": name, "namespace": namespace, "labels": _selector(manager)}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
