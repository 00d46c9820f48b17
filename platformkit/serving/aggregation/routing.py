"""Authenticate and authorize a request under `/apis`, then route it to its aggregated API."""

from collections.abc import Callable
from itertools import starmap
from typing import Any

from aiohttp import web

from platformkit.client import Client
from platformkit.model import Manifest
from platformkit.serving.aggregation.api import AggregatedApi, Call
from platformkit.serving.aggregation.frontproxy import authorize
from platformkit.serving.wire import Failure, User, reply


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


_VERBS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


def api_routes(
    apis: list[AggregatedApi[Any]], client: Client, identify: Callable[[web.Request], User]
) -> list[web.RouteDef]:
    def document(path: str, content: Manifest) -> web.RouteDef:
        async def serve(http: web.Request) -> web.Response:
            attributes = {"nonResourceAttributes": {"verb": "get", "path": http.path}}
            await authorize(client, identify(http), attributes, f'get path "{http.path}"')
            return reply(content)

        return web.get(path, serve)

    def resource(api: AggregatedApi[Any]) -> list[web.RouteDef]:
        async def serve(http: web.Request) -> web.Response:
            return reply(await _answer(api, http, identify(http), client))

        root = f"/apis/{api.where.api_version}"
        plural = api.where.plural
        home = f"{root}/namespaces/{{namespace}}/{plural}" if api.where.namespaced else f"{root}/{plural}"
        paths = dict.fromkeys([f"{root}/{plural}", home, home + "/{name}", home + "/{name}/{action}"])
        return [web.route("*", path, serve) for path in paths]

    return [*starmap(document, documents(apis).items()), *(route for api in apis for route in resource(api))]


async def _answer(api: AggregatedApi[Any], http: web.Request, user: User, client: Client) -> Manifest:
    namespace, name, action = map(http.match_info.get, ("namespace", "name", "action"))
    verb = _VERBS.get(http.method, http.method.lower())
    where = api.where
    if verb == "get" and not name:
        verb = "list" if http.query.get("watch", "0").lower() in ("0", "false") else "watch"
    attributes = {"group": where.group, "version": where.version, "resource": where.plural, "verb": verb}
    named = {"namespace": namespace, "name": name, "subresource": action}
    what = f'{verb} resource "{where.plural}{"/" + action if action else ""}" in API group "{where.group}"'
    scope = f' in the namespace "{namespace}"' if namespace else " at the cluster scope"
    await authorize(client, user, {"resourceAttributes": attributes | named}, what + scope)
    if set(dry_run := http.query.getall("dryRun", [])) - {"All"}:
        raise Failure(400, "dryRun must be All, or be left out")
    return await api.answer(http, verb, name, action, Call(user, namespace, bool(dry_run), client))
