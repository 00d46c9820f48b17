"""A namespace and what runs in it; and making, extending and deleting one."""

import contextlib

from fastapi import APIRouter, Response

from platformkit.api.operations import namespaces, pods, subnamespaces, webservices
from platformkit.api.parameters import Label, Name
from platformkit.client import Forbidden, NotFound
from platformkit.console.pages import times
from platformkit.console.pages.amounts import amount, in_order
from platformkit.console.pages.forms import budget_fields, budget_in
from platformkit.console.pages.places import InTenant, in_namespace, in_tenant, live_in, require
from platformkit.console.pages.viewer import GET_AND_POST, MOST_ROWS, Context, Viewer, Viewing
from platformkit.errors import FieldRefused
from platformkit.gateway import NamespaceAccess
from platformkit.gateway.session import as_user
from tenancy.api import names
from tenancy.api.budget import GPUS, excess
from tenancy.api.subnamespace import Subnamespace
from tenancy.operations.namespace_contents import read_contents

router = APIRouter()

_MOST_EVENTS = 100


@router.get("/namespaces/{namespace}")
async def overview(viewer: Viewing, namespace: Label) -> Response:
    async def read() -> Context:
        at = await in_namespace(viewer, namespace)
        changeable = await viewer.once(("changeable", at.namespace.state), lambda: _may_change(viewer, at.namespace))
        services = await viewer.objects("WebService", webservices.list_web_services, namespace)
        return {"at": at, "services": services[:MOST_ROWS], "changeable": changeable}

    return await live_in(viewer, namespace, "namespace.html", read, "WebService")


@router.get("/namespaces/{namespace}/pods")
async def list_pods(viewer: Viewing, namespace: Label) -> Response:
    async def read() -> Context:
        at = await in_namespace(viewer, namespace)
        return {"at": at, "pods": (await viewer.objects("Pod", pods.list_pods, namespace))[:MOST_ROWS]}

    return await live_in(viewer, namespace, "pods.html", read, "Pod")


@router.get("/namespaces/{namespace}/events")
async def list_events(viewer: Viewing, namespace: Label) -> Response:
    async def read() -> Context:
        at = await in_namespace(viewer, namespace)
        events = await viewer.objects("Event", pods.list_events, namespace)
        events.sort(key=lambda event: (event.last_seen, event.name), reverse=True)
        return {"at": at, "events": events[:_MOST_EVENTS]}

    return await live_in(viewer, namespace, "events.html", read, "Event")


@router.api_route("/tenants/{tenant}/new-namespace", methods=GET_AND_POST)
async def create(viewer: Viewing, tenant: Name) -> Response:
    at = await in_tenant(viewer, tenant)
    require(at.may.create_namespaces, "make namespaces here", "an owner")
    assert at.home
    free = excess((at.home.slice or at.home.budget).amounts(), at.home.used.amounts())
    tiers = {GPUS + tier for tier, count in at.tenant.budget.gpus.items() if count}
    keys = in_order({"cpu", "memory", "storage", *tiers})
    lifetimes = times.lifetimes(at.may.namespace_hours)
    lifetime = "" if at.may.owner else list(lifetimes)[:3][-1]
    form = viewer.form({"name": "", "expires": lifetime} | budget_fields(keys))
    if viewer.posted:
        with form.catch_errors(otherwise="name"):
            spec = {"budget": budget_in(form.values), "expires": times.after(form["expires"])}
            request = subnamespaces.NewSubnamespace.model_validate({"name": form["name"], "spec": spec})
            needed = request.spec.budget.amounts()
            for key in excess(needed, free):  # the cluster would store the request, and let it wait
                sums = f"this takes {amount(key, needed[key])}, and the tenant has {amount(key, free.get(key, 0))} free"
                raise FieldRefused(f"budget.{key}", f"{sums}; ask for less, or for more budget")
            await subnamespaces.create_subnamespace(viewer.session, tenant, request)
            return await viewer.go(at.path)
    return await viewer.show("new_namespace.html", at=at, form=form, keys=keys, free=free, lifetimes=lifetimes)


@router.api_route("/tenants/{tenant}/namespaces/{name}/extend", methods=GET_AND_POST)
async def extend(viewer: Viewing, tenant: Name, name: Name) -> Response:
    at, request = await _changing(viewer, tenant, name)
    form = viewer.form({"expires": ""})
    if viewer.posted:
        with form.catch_errors(otherwise="expires"):
            expires = times.after(form.require("expires", "choose a length of time"))
            assert expires
            result = await viewer.session.extend_namespace(tenant, name, expires)
            return await viewer.go(f"/namespaces/{request.namespace}", "extended", result)
    hours_left = times.seconds_until(request.expires) / 3600 if request.expires else 0
    # The guard counts a developer's limit from when the Subnamespace was made.
    made = (await viewer.session.get(Subnamespace.resource_kind, name, namespace=tenant))["metadata"][
        "creationTimestamp"
    ]
    most = at.may.namespace_hours + times.seconds_until(made) / 3600
    lifetimes = times.lifetimes(most, longer_than=hours_left + 1)
    return await viewer.show("extend.html", at=at, form=form, asked=request, lifetimes=lifetimes)


@router.api_route("/tenants/{tenant}/namespaces/{name}/delete", methods=GET_AND_POST)
async def delete(viewer: Viewing, tenant: Name, name: Name) -> Response:
    at = await _deleting(viewer, tenant, name)
    namespace = names.namespace_name(tenant, name)
    form = viewer.form({"confirm": ""})
    if viewer.posted:
        with form.catch_errors():
            form.confirm(namespace)
            await namespaces.delete_namespace(viewer.session, namespace)
            return await viewer.go(at.path, "namespace-deleted")
    contents = None
    if any(one.name == namespace for one in at.tenant.namespaces):
        with as_user(viewer.session, "list", "Namespace", namespace) as client:
            contents = await read_contents(client, namespace)
    asked = {"name": name, "namespace": namespace}
    return await viewer.show("delete_namespace.html", at=at, form=form, asked=asked, contents=contents)


async def _deleting(viewer: Viewer, tenant: str, name: str) -> InTenant:
    at = await in_tenant(viewer, tenant)
    orphan = next(
        (one for one in at.tenant.namespaces if (one.name, one.state) == (f"{tenant}--{name}", "Orphaned")), None
    )
    if orphan is None:
        return (await _changing(viewer, tenant, name))[0]
    is_theirs = at.may.owner or bool(orphan.expires and orphan.role != "viewer")
    require(at.may.change_namespaces and is_theirs, "delete this namespace", "an owner")
    return at


async def _changing(viewer: Viewer, tenant: str, name: str) -> tuple[InTenant, subnamespaces.SubnamespaceView]:
    at = await in_tenant(viewer, tenant)
    require(at.may.change_namespaces, "change this tenant's namespaces", "an owner")
    request = await subnamespaces.get_subnamespace(viewer.session, tenant, name)
    # As the guard on Subnamespaces has it.
    temporary = request.expires and request.spec.developers is None and request.spec.viewers is None
    require(at.may.owner or bool(temporary), "change a namespace that stays, or has members of its own", "an owner")
    if not at.may.owner and request.state == "Ready":
        roles = {one.name: one.role for one in at.tenant.namespaces}
        require(
            roles.get(request.namespace, "viewer") != "viewer", "change a namespace where you cannot deploy", "an owner"
        )
    return at, request


async def _may_change(viewer: Viewer, namespace: NamespaceAccess) -> str | None:
    """The name of its Subnamespace, if the viewer may extend and delete it."""
    tenant, _, name = namespace.name.partition(names.SEPARATOR)
    if name and namespace.state in ("Ready", "Pending", "Waiting", "Refused", "Orphaned"):
        with contextlib.suppress(Forbidden, NotFound):
            await _deleting(viewer, tenant, name)
            return name
    return None
