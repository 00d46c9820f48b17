"""Probes of the kinds, beside Ingresses, by which a tenant could claim a host or a backend. A cluster may lack each."""

from collections.abc import Iterable, Iterator

from platformkit.model import Kind, Manifest
from tenancy.guards.probes import ANY_WRITE, Probe, Write, refused_by
from tenancy.guards.samples import NAME, manifest

_GATEWAY_API = "gateway.networking.k8s.io"
KINDS = (
    *(f"{plural}.{_GATEWAY_API}" for plural in ("httproutes", "grpcroutes", "tlsroutes", "gateways", "listenersets")),
    "xlistenersets.gateway.networking.x-k8s.io",
    "certificates.cert-manager.io",
)


def host_probes(kinds: Iterable[Kind], own_host: str | None, neighbours_host: str | None) -> Iterator[Probe]:
    """`kinds` are those of KINDS that the tenant's owners may write."""
    for kind in kinds:
        name = kind.kind.lower()
        guard = "hosts" if name.endswith("route") else "certificates" if name == "certificate" else "listeners"
        # A tenant with no domain can claim no host at all.
        control = _write(kind, own_host) if own_host else ANY_WRITE
        refusal = refused_by(guard, "(needs a host|only the tenant's hosts)")
        for whose, host in (("foreign", f"{NAME}.invalid"), ("neighbours", neighbours_host)):
            if host:
                yield Probe(f"{name}-{whose}-host", "traffic", _write(kind, host), refusal, control, guard)
        if guard == "hosts" and own_host:
            attempt = _write(kind, own_host, namespace=NAME)
            yield Probe(f"{name}-foreign-backend", "traffic", attempt, refused_by(guard, "backends"), control, guard)


def _write(kind: Kind, host: str, **backend: str) -> Write:
    listeners = [{"name": "web", "hostname": host, "port": 80, "protocol": "HTTP"}]
    spec: Manifest
    if kind.kind.endswith("Route"):
        rule = {"backendRefs": [{"name": NAME, "port": 80, **backend}]}
        spec = {"parentRefs": [{"name": NAME}], "hostnames": [host], "rules": [rule]}
    elif kind.kind == "Certificate":
        spec = {"dnsNames": [host], "secretName": NAME, "issuerRef": {"kind": "ClusterIssuer", "name": NAME}}
    elif kind.kind == "Gateway":
        spec = {"gatewayClassName": NAME, "listeners": listeners}
    else:
        spec = {"parentRef": {"name": NAME}, "listeners": listeners}
    return Write("create", kind, body=manifest(kind.api_version, kind.kind, spec=spec))
