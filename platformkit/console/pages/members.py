"""Who can reach a tenant."""

from collections import Counter

from fastapi import APIRouter, Response

from platformkit.api.operations import members
from platformkit.api.parameters import Name
from platformkit.console.pages import times
from platformkit.console.pages.places import in_tenant, require
from platformkit.console.pages.viewer import GET_AND_POST, MOST_ROWS, Context, Viewing

router = APIRouter()

_OWNERS_GRANTS = ("Membership/", "Subnamespace/")


@router.api_route("/tenants/{tenant}/members", methods=GET_AND_POST)
async def list_and_add(viewer: Viewing, tenant: Name) -> Response:
    form = viewer.form({"subject": "", "role": "developer", "namespaces": "", "expires": ""})
    if viewer.posted:
        with form.catch_errors(otherwise="subject"):
            member = {
                "subject": form.require("subject", "name a user, or group:NAME"),
                "role": form["role"],
                "namespaces": [form["namespaces"]] if form["namespaces"] else None,
                "expires": times.after(form["expires"]),
            }
            result = await members.add_member(viewer.session, tenant, members.NewMember.model_validate(member))
            return await viewer.go(f"/tenants/{tenant}/members", "member-added", result)

    async def read() -> Context:
        at = await in_tenant(viewer, tenant)
        require(at.may.read, "see this tenant's members", "an owner")
        page = await viewer.once("Membership", lambda: members.list_members(viewer.session, tenant, MOST_ROWS))
        # Only an admin removes those whom the Tenant lists, and nobody its last owner, or what is cluster-wide.
        listed = [member for member in page.items if member.source == "Tenant"]
        owners = [member for member in listed if member.role == "owner"]
        fixed = listed if not (await viewer.me()).suspend_tenants else [] if owners[1:] else owners
        fixed = fixed + [member for member in page.items if member.tenant != tenant or member.source == "Platform"]
        # Someone who has access in several ways loses only the grant whose button is pressed.
        rows = Counter(member.subject for member in page.items)
        single = [one for one in page.items if rows[one.subject] > 1 and one.source.startswith(_OWNERS_GRANTS)]
        places = {"": "Everywhere"} | {namespace.name: namespace.name for namespace in at.tenant.namespaces}
        return {"at": at, "page": page, "fixed": fixed, "single": single, "places": places, "form": form}

    return await viewer.live("members.html", read, "Membership", namespace=tenant, tenant=tenant)


@router.api_route("/tenants/{tenant}/members/remove", methods=GET_AND_POST)
async def remove(viewer: Viewing, tenant: Name, subject: str, source: str | None = None) -> Response:
    at = await in_tenant(viewer, tenant)
    require(at.may.remove_members, "remove members", "an owner")
    form = viewer.form({"confirm": ""})
    if viewer.posted:
        with form.catch_errors():
            form.confirm(subject)
            result = await members.remove_member(viewer.session, tenant, subject, source=source)
            left = await viewer.session.list_members(tenant, subject=subject) if viewer.session.user != subject else []
            notice = "grant-ended" if any(one.namespaces for one in left) else "member-removed"
            return await viewer.go(f"{at.path}/members", notice if result.changes else "", result)
    return await viewer.show("remove_member.html", at=at, subject=subject, source=source, form=form)
