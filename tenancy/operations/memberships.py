"""Let someone in by a Membership."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from platformkit.client import Client, DeadlineExceeded, Forbidden
from platformkit.client.retries import attempts, retry_on_conflict
from platformkit.errors import Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.metadata import key_of, terminating
from platformkit.model.status import condition_of
from tenancy.api import names
from tenancy.api.members import require_one_each
from tenancy.api.membership import Membership
from tenancy.operations.provisioning import refresh
from tenancy.operations.subnamespaces import NO_CONTROLLER, require_ahead
from tenancy.planning.grants import PARTLY_GRANTED
from tenancy.planning.observed import trim_written
from tenancy.planning.status import state_of
from tenancy.reconcile import rights
from tenancy.reconcile.convergence import TIMEOUT
from tenancy.reconcile.storage import stored_tenant
from tenancy.reconcile.writer import Writer, changed_meanwhile

_KIND = Membership.resource_kind


_CONTROLLER_SECONDS = 15


async def add_member(
    client: Client,
    tenant: str,
    subject: str,
    role: Literal["developer", "viewer"],
    *,
    namespaces: Sequence[str] | None = None,
    expires: datetime | None = None,
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """Write a Membership, and wait until it is in force. One that has an end is Refused if no controller runs.

    For the same subject and namespaces, a lasting one replaces the last lasting one, and one with an end the last of
    that role with an end. Any other stays in force beside it.
    """
    names.check_name(tenant)
    require_ahead(expires)
    require_one_each([subject])
    scope = None if namespaces is None else sorted(set(namespaces))
    name = _membership_name(subject, scope, *([role] if expires else []))
    wanted = Membership.new(
        name, namespace=tenant, subject=subject, role=role, namespaces=scope, expires=expires
    ).to_manifest()
    wanted.pop("status", None)
    writer = Writer(client)
    if admin := await rights.RECONCILE.held(client):
        await stored_tenant(client, tenant)
        await refresh(client, [tenant], timeout=timeout)  # an earlier removal must be seen through first

    async def write(_: bool) -> Manifest | None:
        live = await client.find(_KIND, name, namespace=tenant)
        if live and (terminating(live) or state_of(live)[0] == "Ended"):
            await writer.delete(live)
            raise changed_meanwhile(live)  # a finalizer may hold it, so it is read again
        await writer.put(wanted, live)
        return live

    try:
        before = await retry_on_conflict(write, timeout, creates=True)
    except Forbidden as error:
        if not error.refusal.exceeded:
            raise
        raise Refused("this tenant has as many Memberships as it may; remove one, or name a group") from None
    changes = writer.result
    if admin and not expires:
        changes.changes += (await refresh(client, [tenant], timeout=timeout)).or_raise().changed
    try:
        changes.warnings += await _await_in_force(
            writer, wanted, min(timeout, _CONTROLLER_SECONDS) if expires else timeout
        )
    except DeadlineExceeded:
        if not expires:
            raise
        if before:
            await writer.edit_spec(before, lambda _: before["spec"])
        else:
            await client.delete(_KIND, name, namespace=tenant)
        raise Refused(
            f"{subject} was not let in: only `platformkit controller` ends access on time, and none has answered. "
            "Start it, or give access with no end"
        ) from None
    changes.warnings += [
        f"{subject} is also a {other['spec']['role']} by Membership {other['metadata']['name']}, which stays in force"
        for other in await client.list(_KIND, namespace=tenant, transform=trim_written)
        if other["metadata"]["name"] != name
        and (other["spec"]["subject"], other["spec"].get("namespaces")) == (subject, scope)
        and state_of(other)[0] == "Ready"
    ]
    return changes


async def _await_in_force(writer: Writer, membership: Manifest, timeout: float) -> list[str]:
    """Returns a warning, if it is in force only in part."""
    _, tenant, name = key_of(membership)
    subject = membership["spec"]["subject"]
    async for _ in attempts(timeout, f"{subject} to be let in; {NO_CONTROLLER}"):
        if (live := await writer.client.find(_KIND, name, namespace=tenant)) is None:
            raise Refused(f"the Membership was deleted at once, as when an admin has just removed {subject}")
        state, message = state_of(live)
        if state == "Ready":
            break
        if state != "Pending":
            await writer.delete(live)
            raise Refused(f"{subject} was not let in: {message}")
    return [message] if live and condition_of(live, "Ready")["reason"] == PARTLY_GRANTED else []


def _membership_name(subject: str, *terms: object) -> str:
    words = "-".join(re.findall("[a-z0-9]+", subject.lower()))[:40].strip("-") or "member"
    return f"{words}-{hashlib.sha256(repr((subject, *terms)).encode()).hexdigest()[:8]}"
