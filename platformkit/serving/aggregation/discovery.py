"""Documents that describe aggregated APIs: discovery for `kubectl get`, and OpenAPI for `kubectl explain`."""

from typing import Any

from platformkit.model import Manifest
from platformkit.serving.aggregation.api import AggregatedApi


def documents(apis: list[AggregatedApi[Any]]) -> dict[str, Manifest]:
    """By path."""
    versions: dict[str, list[AggregatedApi[Any]]] = {}
    for api in apis:
        versions.setdefault(api.where.api_version, []).append(api)
    found: dict[str, Manifest] = {}
    for version, served in versions.items():
        resources = [resource for api in served for resource in _resources(api)]
        listing = {"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": version, "resources": resources}
        found |= {f"/apis/{version}": listing, f"/openapi/v3/apis/{version}": _open_api(version, served)}
    if versions:
        index = {f"apis/{version}": {"serverRelativeURL": f"/openapi/v3/apis/{version}"} for version in versions}
        found["/openapi/v3"] = {"paths": index}
        # Empty: kubectl reads version 3, but the API server logs an error for as long as this one is missing.
        found["/openapi/v2"] = {"swagger": "2.0", "info": {"title": "platformkit", "version": "0"}, "paths": {}}
    return found


def _resources(api: AggregatedApi[Any]) -> list[Manifest]:
    where = api.where
    shared = {"kind": where.kind, "namespaced": where.namespaced, "singularName": ""}
    own = {key: api.names[key] for key in ("shortNames", "categories") if key in api.names}
    own |= {"name": where.plural, "singularName": api.names["singular"], "verbs": ["get", "list"]}
    actions = [{"name": f"{where.plural}/{name}", "verbs": ["create"]} for name in api.actions]
    return [shared | each for each in (own, *actions)]


def _open_api(version: str, apis: list[AggregatedApi[Any]]) -> Manifest:
    paths = {}
    schemas = {}
    for api in apis:
        where = api.where
        identity = {"group": where.group, "version": where.version, "kind": where.kind}
        name = ".".join([*reversed(where.group.split(".")), where.version, where.kind])
        schemas[name] = api.schema | {"x-kubernetes-group-version-kind": [identity]}
        listing = {"x-kubernetes-group-version-kind": identity, "responses": {"200": {"description": "OK"}}}
        paths[f"/apis/{version}/{where.plural}"] = {"get": listing}
    info = {"title": version, "version": apis[0].where.version}
    return {"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": schemas}}
