"""Every address under /api/v1. An operation's docstring and types are its part of /openapi.json."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from platformkit.api.operations import (
    budget_requests,
    changes,
    members,
    namespaces,
    permissions,
    pods,
    reports,
    subnamespaces,
    tenants,
    webservices,
)
from platformkit.api.problems import Problem
from platformkit.api.schemas import event_schema


class Route(NamedTuple):
    method: str
    path: str
    operation: Callable[..., Awaitable[object]]
    status: int = 200
    events: object = None
    """For a stream, the schema of its events."""


_TENANT = "/tenants/{tenant}"
_NAMESPACE = "/namespaces/{namespace}"
_SERVICE = _NAMESPACE + "/webservices/{name}"
_PROBLEM = event_schema("problem", Problem)
_CHANGES = event_schema("change", changes.Change) | event_schema("synced", changes.Synced) | _PROBLEM
_LOG = event_schema("line", pods.LogLine) | event_schema("end", pods.LogEnd) | _PROBLEM

ROUTES = [
    Route("GET", _NAMESPACE + "/webservices", webservices.list_web_services),
    Route("POST", _NAMESPACE + "/webservices", webservices.deploy_web_service, 201),
    Route("GET", _SERVICE, webservices.get_web_service),
    Route("PUT", _SERVICE, webservices.edit_web_service),
    Route("DELETE", _SERVICE, webservices.delete_web_service, 204),
    Route("PUT", _SERVICE + "/scale", webservices.scale_web_service),
    Route("POST", _SERVICE + "/restart", webservices.restart_web_service, 204),
    Route("GET", _NAMESPACE + "/pods", pods.list_pods),
    Route("GET", _NAMESPACE + "/pods/{name}", pods.get_pod),
    Route("GET", _NAMESPACE + "/pods/{name}/logs", pods.stream_logs, events=_LOG),
    Route("GET", _NAMESPACE + "/events", pods.list_events),
    Route("GET", _NAMESPACE + "/changes", changes.stream_namespace_changes, events=_CHANGES),
    Route("GET", _NAMESPACE + "/permissions", permissions.get_permissions),
    Route("GET", _NAMESPACE + "/gpu-tiers", namespaces.list_gpu_tiers),
    Route("POST", _NAMESPACE + "/check", reports.check_manifests),
    Route("GET", _NAMESPACE, namespaces.get_namespace),
    Route("DELETE", _NAMESPACE, namespaces.delete_namespace, 204),
    Route("GET", "/namespaces", namespaces.list_namespaces),
    Route("GET", "/tenants", tenants.list_tenants),
    Route("POST", "/tenants", tenants.create_tenant, 201),
    Route("GET", _TENANT, tenants.get_tenant),
    Route("POST", _TENANT + "/suspend", tenants.suspend_tenant),
    Route("POST", _TENANT + "/resume", tenants.resume_tenant),
    Route("GET", _TENANT + "/subnamespaces", subnamespaces.list_subnamespaces),
    Route("POST", _TENANT + "/subnamespaces", subnamespaces.create_subnamespace, 202),
    Route("GET", _TENANT + "/subnamespaces/{name}", subnamespaces.get_subnamespace),
    Route("PUT", _TENANT + "/subnamespaces/{name}", subnamespaces.edit_subnamespace, 202),
    Route("GET", _TENANT + "/members", members.list_members),
    Route("POST", _TENANT + "/members", members.add_member),
    Route("DELETE", _TENANT + "/members", members.remove_member),
    Route("POST", _TENANT + "/budget-requests", budget_requests.request_budget, 201),
    Route("POST", _TENANT + "/budget-requests/{name}/approve", budget_requests.approve_budget),
    Route("POST", _TENANT + "/budget-requests/{name}/deny", budget_requests.deny_budget),
    Route("GET", "/budget-requests", budget_requests.list_budget_requests),
    Route("GET", "/me", permissions.get_me),
    Route("GET", "/changes", changes.stream_changes, events=_CHANGES),
    Route("GET", "/usage", reports.get_usage),
    Route("GET", "/usage/history", reports.get_history),
    Route("GET", "/capacity", reports.get_capacity),
    Route("POST", "/verify", reports.verify_isolation),
]
