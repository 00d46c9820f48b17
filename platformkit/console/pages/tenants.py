"""The list of tenants, one tenant, and what an admin does to them."""

from fastapi import APIRouter, Response

from platformkit.api.operations import subnamespaces, tenants
from platformkit.api.parameters import After, Name
from platformkit.console.pages.amounts import gauges, phrase
from platformkit.console.pages.forms import budget_fields, budget_in, subjects_in
from platformkit.console.pages.places import in_tenant, require
from platformkit.console.pages.viewer import GET_AND_POST, Context, Viewing
from platformkit.gateway.session import as_user
from tenancy import Budget
from tenancy.api.budget import GPUS
from tenancy.api.platform import PROFILES
from tenancy.reconcile.storage import stored_platform

router = APIRouter()

_PAGE = 25


@router.get("/")
async def home(viewer: Viewing, search: str = "", after: After = None) -> Response:
    async def read() -> Context:
        return {"page": await tenants.list_tenants(viewer.session, search, _PAGE, after), "search": search}

    return await viewer.live("tenants.html", read)


@router.get("/connect")
async def connect(viewer: Viewing) -> Response:
    mine = [namespace.name for namespace in await viewer.session.namespaces()]
    return await viewer.show("connect.html", namespaces=mine, problem=viewer.request.app.state.kubeconfigs.problem)


@router.api_route("/new-tenant", methods=GET_AND_POST)
async def create(viewer: Viewing) -> Response:
    require((await viewer.me()).create_tenants, "create tenants", "an admin")
    with as_user(viewer.session, "get", "Platform") as client:
        platform = await stored_platform(client)
    keys = ["cpu", "memory", "storage", *(GPUS + tier.name for tier in platform.spec.gpu.tiers)]
    form = viewer.form({"name": "", "owners": "", "developers": "", "profile": "small"} | budget_fields(keys))
    if viewer.posted:
        with form.catch_errors(otherwise="name"):
            spec = {
                "owners": subjects_in(form.require("owners", "name at least one owner")),
                "developers": subjects_in(form["developers"]),
                "profile": form["profile"],
                "budget": budget_in(form.values) or None,
            }
            tenant = tenants.NewTenant.model_validate({"name": form["name"], "spec": spec})
            result = await tenants.create_tenant(viewer.session, tenant)
            return await viewer.go(f"/tenants/{tenant.name}", "tenant-created", result)
    profiles = {name: _described(name, budget) for name, budget in (PROFILES | platform.spec.profiles).items()}
    context = {"profiles": profiles, "keys": keys, "adjusted": bool(budget_in(form.values))}
    return await viewer.show("new_tenant.html", form=form, **context)


@router.get("/tenants/{tenant}")
async def overview(viewer: Viewing, tenant: Name) -> Response:
    async def read() -> Context:
        at = await in_tenant(viewer, tenant)
        asked = await viewer.objects("Subnamespace", subnamespaces.list_subnamespaces, tenant) if at.may.read else []
        return {
            "at": at,
            "requests": {request.namespace: request for request in asked},
            "form": viewer.form({}),
        }

    if (await in_tenant(viewer, tenant)).may.read:
        return await viewer.live("tenant.html", read, "Subnamespace", namespace=tenant, tenant=tenant)
    return await viewer.live("tenant.html", read, tenant=tenant)


@router.api_route("/tenants/{tenant}/suspend", methods=GET_AND_POST)
async def suspend(viewer: Viewing, tenant: Name) -> Response:
    at = await in_tenant(viewer, tenant)
    require((await viewer.me()).suspend_tenants, "suspend tenants", "an admin")
    form = viewer.form({"confirm": ""})
    if viewer.posted:
        with form.catch_errors():
            form.confirm(tenant)
            return await viewer.go(at.path, result=await tenants.suspend_tenant(viewer.session, tenant))
    return await viewer.show("suspend.html", at=at, form=form)


@router.post("/tenants/{tenant}/resume")
async def resume(viewer: Viewing, tenant: Name) -> Response:
    return await viewer.go(f"/tenants/{tenant}", "resumed", await tenants.resume_tenant(viewer.session, tenant))


def _described(profile: str, budget: Budget) -> str:
    return f"{profile}: {', '.join(phrase(one.key, one.budget) for one in gauges({}, budget.amounts()))}"
