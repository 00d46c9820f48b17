"""`platformkit check`, for manifests that are pasted."""

import asyncio
from typing import Literal

from platformkit.api.parameters import Caller, Label
from platformkit.api.schemas import Body, JsonObject, View
from platformkit.errors import InputError
from platformkit.files.documents import documents_of
from platformkit.files.syntax import Source
from platformkit.gateway.acting import acting, reporting
from platformkit.gateway.caller import require
from platformkit.model.kinds import QUOTAS
from tenancy.checking.manifests import check_manifests as judge

MOST_OBJECTS = 200


class Manifests(Body):
    manifests: str
    """YAML or JSON, as in a file."""


class CheckFinding(View):
    rule: str
    """A stable name, such as pod-security or budget/cpu."""
    outcome: Literal["refused", "unknown", "warning"]
    object: str
    """KIND/NAME."""
    namespace: str
    message: str
    """What is wrong, and the fix on the tenant's side."""
    grant: JsonObject | None
    """The least addition to the Tenant's spec that would admit it."""
    admin_fix: str | None
    """What an admin can do outside the Tenant."""
    risk: str | None
    """How the grant, or the admin's fix, weakens isolation."""


class CheckReport(View):
    tenant: str
    outcome: Literal["admitted", "refused", "unknown"]
    findings: list[CheckFinding]
    tenant_patch: JsonObject | None = None
    """A merge patch for the Tenant that grants all that a Tenant can."""
    risks: list[str]
    blind_spots: list[str]


async def check_manifests(session: Caller, namespace: Label, body: Manifests) -> CheckReport:
    """All that the namespace would refuse, with the fixes. It changes nothing."""
    with acting(session, "check", None, None, namespace) as client, reporting(session):
        await require(client, "list", QUOTAS, namespace=namespace)
        source = Source("manifests", body.manifests.encode(errors="replace"))
        documents = await asyncio.to_thread(documents_of, [source])
        if len(documents) > MOST_OBJECTS:
            raise InputError(f"these are more than {MOST_OBJECTS} objects, which is the limit; use `platformkit check`")
        return CheckReport.model_validate((await judge(client, documents, namespace)).to_dict())
