"""The node's gateway: Traefik, with a Gateway, an IngressClass and a wildcard certificate."""

import json
from base64 import b64encode
from pathlib import Path
from typing import Any

from platformkit.certificates import issue
from platformkit.sandbox.node.addresses import GATEWAY_DOMAIN, NODE_IP

NAME = "sandbox"
NAMESPACE = "gateway"
PROGRAM = "traefik"
AUTHORITY = "gateway-ca.crt"
PATH = f"/apis/gateway.networking.k8s.io/v1/namespaces/{NAMESPACE}/gateways/{NAME}"
_GROUP = "gateway.networking.k8s.io"
_RBAC = "rbac.authorization.k8s.io"
_Json = dict[str, Any]


def arguments(port: int) -> list[str]:
    return [
        f"--entrypoints.https.address={NODE_IP}:{port}",
        "--entrypoints.https.http.tls=true",
        "--providers.kubernetesgateway.statusaddress.ip=127.0.0.1",
        "--providers.kubernetesingress.ingressendpoint.ip=127.0.0.1",
        "--providers.providersthrottleduration=10ms",
        "--global.checknewversion=false",
    ]


def _object(**properties: _Json) -> _Json:
    return {"type": "object", "x-kubernetes-preserve-unknown-fields": True, "properties": properties}


def _list(**properties: _Json) -> _Json:
    return {"type": "array", "items": _object(**properties)}


def _or(default: object, schema: _Json) -> _Json:
    return schema | {"default": default}


def _text(default: str) -> _Json:
    return {"type": "string", "default": default}


def definitions() -> str:
    """Small CRDs for the kinds that Traefik watches. They validate nothing, and give the defaults that it counts on."""
    parents = _list(group=_text(_GROUP), kind=_text("Gateway"))
    backends = _list(group=_text(""), kind=_text("Service"), weight={"type": "integer", "default": 1})
    headers = _list(type=_text("Exact"))
    path = _or({}, _object(type=_text("PathPrefix"), value=_text("/")))
    matches = _or([{}], _list(path=path, headers=headers, queryParams=headers))
    calls = _list(method=_object(type=_text("Exact")), headers=headers)
    namespaces = _or({}, _object(**{"from": _text("Same")}))
    allowed = _or({}, _object(namespaces=namespaces, kinds=_list(group=_text(_GROUP))))
    tls = _object(mode=_text("Terminate"), certificateRefs=_list(group=_text(""), kind=_text("Secret")))
    specs = {
        ("GatewayClass", "gatewayclasses"): _object(),
        ("Gateway", "gateways"): _object(listeners=_list(allowedRoutes=allowed, tls=tls)),
        ("HTTPRoute", "httproutes"): _object(parentRefs=parents, rules=_list(matches=matches, backendRefs=backends)),
        ("GRPCRoute", "grpcroutes"): _object(parentRefs=parents, rules=_list(matches=calls, backendRefs=backends)),
        ("TLSRoute", "tlsroutes"): _object(parentRefs=parents, rules=_list(backendRefs=backends)),
        ("ReferenceGrant", "referencegrants"): _object(),
        ("BackendTLSPolicy", "backendtlspolicies"): _object(),
    }
    return _items([_definition(kind, plural, spec) for (kind, plural), spec in specs.items()])


def _definition(kind: str, plural: str, spec: _Json) -> _Json:
    version: _Json = {
        "name": "v1beta1" if kind == "ReferenceGrant" else "v1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": _object(spec=spec)},
    }
    metadata = {"name": f"{plural}.{_GROUP}", "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"}}
    scope = "Cluster" if kind == "GatewayClass" else "Namespaced"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": metadata,
        "spec": {"group": _GROUP, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]},
    }


def objects(run: Path, port: int) -> str:
    """It writes the certificate of an authority whose key is not kept, so trusting that lets nothing else be signed."""
    authority = issue("platformkit sandbox gateway")
    (run / AUTHORITY).write_bytes(authority.certificate)
    wildcard = issue(GATEWAY_DOMAIN, signer=authority, hosts=[f"*.{GATEWAY_DOMAIN}"])
    data = {"tls.crt": b64encode(wildcard.certificate).decode(), "tls.key": b64encode(wildcard.key).decode()}
    listener = {
        "name": "https",
        "protocol": "HTTPS",
        "port": port,
        "hostname": f"*.{GATEWAY_DOMAIN}",
        "tls": {"certificateRefs": [{"name": NAME}]},
        "allowedRoutes": {"namespaces": {"from": "All"}},
    }
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": verbs}
        for group, resources, verbs in (
            ("", ["configmaps", "namespaces", "nodes", "secrets", "services"], ["list", "watch"]),
            ("discovery.k8s.io", ["endpointslices"], ["list", "watch"]),
            ("networking.k8s.io", ["ingressclasses", "ingresses"], ["list", "watch"]),
            ("networking.k8s.io", ["ingresses/status"], ["update"]),
            (_GROUP, ["*"], ["get", "list", "watch"]),
            (_GROUP, ["*/status"], ["update"]),
        )
    ]
    user = f"system:{PROGRAM}"
    role = {"apiGroup": _RBAC, "kind": "ClusterRole", "name": user}
    here = {"name": NAME, "namespace": NAMESPACE}
    made: list[tuple[str, str, _Json, _Json]] = [
        ("v1", "Namespace", {"name": NAMESPACE}, {}),
        (f"{_RBAC}/v1", "ClusterRole", {"name": user}, {"rules": rules}),
        (f"{_RBAC}/v1", "ClusterRoleBinding", {"name": user}, {"roleRef": role, "subjects": [role | {"kind": "User"}]}),
        ("v1", "Secret", here, {"type": "kubernetes.io/tls", "data": data}),
        (
            "networking.k8s.io/v1",
            "IngressClass",
            {"name": NAME},
            {"spec": {"controller": "traefik.io/ingress-controller"}},
        ),
        (f"{_GROUP}/v1", "GatewayClass", {"name": NAME}, {"spec": {"controllerName": "traefik.io/gateway-controller"}}),
        (f"{_GROUP}/v1", "Gateway", here, {"spec": {"gatewayClassName": NAME, "listeners": [listener]}}),
    ]
    return _items(
        [{"apiVersion": version, "kind": kind, "metadata": meta, **rest} for version, kind, meta, rest in made]
    )


def _items(items: list[_Json]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def is_programmed(body: bytes) -> bool:
    conditions = json.loads(body).get("status", {}).get("conditions", ())
    return any((one["type"], one["status"]) == ("Programmed", "True") for one in conditions)
