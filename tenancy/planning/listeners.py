"""Which of a Gateway's listeners would serve a route, by the Gateway API's own rules."""

from collections.abc import Mapping

from platformkit.model import Manifest
from platformkit.model.metadata import matches
from platformkit.model.status import condition_of
from tenancy.api.platform import SharedGateway
from tenancy.planning.network_policies import NAME_LABEL

_USUAL_PORTS = {"HTTPS": 443, "HTTP": 80}


def listeners_for(gateway: Manifest, namespace_labels: Mapping[str, str], kind: str = "HTTPRoute") -> list[Manifest]:
    """Those that take such routes from this namespace and are not known to fail, HTTPS first."""
    states = {one.get("name"): {"status": one} for one in gateway.get("status", {}).get("listeners") or ()}
    found = [
        listener
        for listener in gateway["spec"].get("listeners", ())
        if listener["protocol"] in _USUAL_PORTS
        and _allows(listener.get("allowedRoutes", {}), gateway, namespace_labels, kind)
        and not failure(states.get(listener["name"], {}))
    ]
    return sorted(found, key=lambda one: (one["protocol"] != "HTTPS", one["port"] != _USUAL_PORTS[one["protocol"]]))


def _allows(allowed: Manifest, gateway: Manifest, labels: Mapping[str, str], kind: str) -> bool:
    if (kinds := allowed.get("kinds")) and all(one["kind"] != kind for one in kinds):
        return False
    namespaces = allowed.get("namespaces", {})
    if namespaces.get("from") == "Selector":
        return "selector" in namespaces and matches(namespaces["selector"], labels)
    return bool(namespaces.get("from") == "All" or labels.get(NAME_LABEL) == gateway["metadata"]["namespace"])


def covers(listener: Manifest, host: str) -> bool:
    """A listener's wildcard stands for any number of labels, where a certificate's stands for one."""
    name = listener.get("hostname") or "*"
    return bool(host.endswith(name[1:]) if name.startswith("*") else host == name)


def url_at(listener: Manifest, host: str, port: int | None = None) -> str:
    port = port or listener["port"]
    return f"{listener['protocol'].lower()}://{host}{'' if port == _USUAL_PORTS[listener['protocol']] else f':{port}'}"


def failure(obj: Manifest, types: tuple[str, ...] = ("Accepted", "Programmed")) -> str | None:
    """What the first of these conditions that is false says."""
    found = next((one for name in types if (one := condition_of(obj, name)).get("status") == "False"), None)
    return f"{found.get('reason')}: {found.get('message')}".removesuffix(": ")[:500] if found else None


def answer_of(gateway: SharedGateway, route: Manifest) -> Manifest:
    """What this Gateway has said of the route as it is now, as an object's status."""
    generation = route["metadata"].get("generation")
    for parent in route.get("status", {}).get("parents") or ():
        reference = parent.get("parentRef", {})
        if (reference.get("namespace"), reference.get("name")) == (gateway.namespace, gateway.name):
            current = (
                one for one in parent.get("conditions", ()) if one.get("observedGeneration") in (None, generation)
            )
            return {"status": {"conditions": list(current)}}
    return {}


def is_accepted(route: Manifest, gateway: SharedGateway) -> bool:
    return condition_of(answer_of(gateway, route), "Accepted").get("status") == "True"
