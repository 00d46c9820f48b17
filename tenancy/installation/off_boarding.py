"""The cluster-wide objects that follow the list of those who are off-boarded."""

from collections.abc import Collection

from platformkit import telemetry
from platformkit.client import ApiError, Client
from platformkit.client.retries import attempts, retry_on_conflict
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, NAMESPACES, ROLE_BINDINGS
from platformkit.model.metadata import key_of, terminating
from rbac import Subject
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.guards import off_boarded as guard
from tenancy.installation.install import from_settings
from tenancy.planning.membership import member_name, subjects_of
from tenancy.reconcile.storage import stored_platform
from tenancy.reconcile.writer import Writer


async def follow_off_boarded(writer: Writer, members: Collection[str]) -> None:
    """Write the policy that refuses to bind them, and take them out of the Platform's viewers."""
    client = writer.client
    subjects = subjects_of(members)

    async def write(_: bool) -> None:
        for wanted in guard.manifests(subjects):
            live = await client.find(await client.resolve(wanted), names.OFF_BOARDED)
            if subjects:
                await writer.put(wanted, live)
            elif live:
                await writer.delete(live)
        if live := await client.find(CLUSTER_ROLE_BINDINGS, names.PLATFORM_VIEWERS):
            settings = from_settings(await stored_platform(client), set(map(member_name, subjects)))
            wanted = next(obj for obj in settings if key_of(obj) == key_of(live))
            if live.get("subjects", []) != wanted["subjects"]:
                await writer.patch(live, {"subjects": wanted["subjects"]})

    await retry_on_conflict(write, client.timeout, creates=True)


async def await_guard(client: Client, member: Subject, timeout: float, *, refuses: bool) -> None:
    """A changed policy takes about a second to hold. It is tried in any one of the tenants' namespaces."""
    namespaces = await client.list(NAMESPACES, labels=names.TENANT_LABEL)
    place = next((one["metadata"]["name"] for one in namespaces if not terminating(one)), None)
    binding = {
        "apiVersion": ROLE_BINDINGS.api_version,
        "kind": ROLE_BINDINGS.kind,
        "metadata": {"generateName": f"{names.OFF_BOARDED}-", "namespace": place},
        "roleRef": {"kind": CLUSTER_ROLES.kind, "name": cluster_role_name("viewer")},
        "subjects": [member.to_manifest()],
    }
    async for _ in attempts(timeout, f"the policy {names.OFF_BOARDED} to take effect"):
        try:
            with telemetry.expecting(ApiError):
                if not place or (await client.create(binding, dry_run=True) and not refuses):
                    return
        except ApiError as error:
            if refuses or error.refusal.by != names.OFF_BOARDED:  # if another rule refuses it, nothing more can be seen
                return
