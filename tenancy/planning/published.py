"""Which ports of which pods a namespace publishes: by a load balancer or node port, an Ingress, or a route."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from platformkit.model import Manifest
from platformkit.model.kinds import GATEWAY_ROUTES, INGRESSES, SERVICES

ROUTE_KINDS = (INGRESSES, *GATEWAY_ROUTES)
PUBLISHING_KINDS = (SERVICES, *ROUTE_KINDS)
OUTSIDE_TYPES = ("LoadBalancer", "NodePort")
# A tenant can make each object 1.5 MB, and the controller holds them all.
_MOST_PORTS = 256
_LONGEST_SELECTOR = 2048


class Published(NamedTuple):
    service: str
    selector: dict[str, str]
    """Empty for a Service whose endpoints something else keeps."""
    ports: list[Manifest]
    """The pods' own, as a NetworkPolicy spells them."""


def backends(route: Manifest) -> Iterator[tuple[str, int | str | None]]:
    """The Services in its own namespace to which an Ingress or a route leads from outside, each with a port."""
    spec = route.get("spec") or {}
    rules = spec.get("rules") or ()
    if route["kind"] == INGRESSES.kind:
        paths = [path["backend"] for rule in rules for path in rule.get("http", {}).get("paths", ())]
        for service in filter(None, (one.get("service") for one in (*paths, spec.get("defaultBackend", {})))):
            yield service["name"], service["port"].get("number") or service["port"].get("name")
    elif any(parent.get("kind") != SERVICES.kind for parent in spec.get("parentRefs") or ()):  # or it is a mesh's
        here = route["metadata"].get("namespace")
        for one in (one for rule in rules for one in rule.get("backendRefs") or ()):
            if one.get("kind", SERVICES.kind) == SERVICES.kind and one.get("namespace", here) == here:
                yield one["name"], one.get("port")


def trim_publishing(obj: Manifest) -> Manifest:
    """Only what `published` reads."""
    trimmed = {"kind": obj["kind"], "metadata": {key: obj["metadata"].get(key) for key in ("name", "namespace")}}
    if obj["kind"] != SERVICES.kind:
        return trimmed | {"spec": {"backends": list(islice(dict.fromkeys(backends(obj)), _MOST_PORTS))}}
    spec = obj["spec"]
    selector = spec.get("selector") or {}
    is_usable = spec.get("type") != "ExternalName" and len(json.dumps(selector)) <= _LONGEST_SELECTOR
    ports = [
        [port.get("name"), port["port"], port.get("protocol", "TCP"), port.get("targetPort") or port["port"]]
        for port in spec.get("ports", [])[:_MOST_PORTS]
    ]
    kept = {"selector": selector, "ports": ports, "isOutside": spec.get("type") in OUTSIDE_TYPES}
    return trimmed | {"spec": kept if is_usable else {}}


def published(trimmed: Iterable[Manifest]) -> list[Published]:
    """Of one namespace's objects. A route publishes only the ports that it names."""
    objects = sorted(trimmed, key=lambda obj: obj["metadata"]["name"])
    routed = {tuple(backend) for obj in objects for backend in obj["spec"].get("backends", ())}
    found = []
    for obj in (obj for obj in objects if obj["spec"].get("ports")):
        service, spec = obj["metadata"]["name"], obj["spec"]
        targets = dict.fromkeys(
            (protocol, target)
            for name, port, protocol, target in spec["ports"]
            if spec["isOutside"] or (protocol == "TCP" and routed & {(service, port), (service, name or port)})
        )
        if targets:
            ports = [{"protocol": protocol, "port": target} for protocol, target in targets]
            found.append(Published(service, spec["selector"], ports))
    return found
