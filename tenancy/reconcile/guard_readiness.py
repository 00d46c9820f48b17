"""Whether the API server can hold the guards, and whether it does."""

import asyncio
import re
from collections.abc import Collection

import orjson

from platformkit.client import Client, Forbidden
from platformkit.client.retries import attempts
from platformkit.errors import Refused
from tenancy.api.names import MANAGED_LABEL, STATE_LABEL, TENANT_LABEL
from tenancy.guards.policy import Guard
from tenancy.guards.refusing import IN_FORCE, Policy
from tenancy.guards.table import REFUSING

_OLDEST = (1, 30)
NEWEST_TESTED = (1, 34)


async def require_support(client: Client) -> None:
    """Refuse a cluster that is too old for ValidatingAdmissionPolicy."""
    check_version(await server_version(client))


async def server_version(client: Client) -> str:
    return str(orjson.loads(await client.request("GET", "/version")).get("gitVersion", ""))


def check_version(version: str) -> None:
    if (found := _major_and_minor(version)) and found < _OLDEST:
        raise Refused(
            f"this cluster runs Kubernetes {found[0]}.{found[1]}, which cannot enforce the guards that keep tenants "
            f"apart; upgrade it to {_OLDEST[0]}.{_OLDEST[1]} or later"
        )


def untested_note(version: str) -> str | None:
    """A newer Kubernetes is served all the same: a cluster's upgrade must not keep anyone from taking access away."""
    if (found := _major_and_minor(version)) and found > NEWEST_TESTED:
        return (
            f"this cluster runs Kubernetes {found[0]}.{found[1]}, and this release was tested up to "
            f"{NEWEST_TESTED[0]}.{NEWEST_TESTED[1]}"
        )
    return None


def _major_and_minor(version: str) -> tuple[int, int] | None:
    found = re.match(r"v(\d+)\.(\d+)", version)
    return (int(found[1]), int(found[2])) if found else None


async def silent_guards(client: Client, *, current: bool = False) -> list[Guard]:
    """The guards that do not refuse their canary. It takes dry runs only, by a caller who may manage namespaces.

    With `current`, also those that still enforce the rules of another release.
    """
    refusing = await asyncio.gather(*(_refuses(client, policy, current) for policy in REFUSING))
    silent = [policy for policy, refuses in zip(REFUSING, refusing, strict=True) if not refuses]
    return [guard for policy in silent for guard in policy.guards]


async def await_refusals(
    client: Client, *, timeout: float = 60, current: bool = False, except_for: Collection[str] = ()
) -> None:
    """Return once every guard is seen to refuse, but for those of the policies named in `except_for`.

    A new policy admits everything for about a second.
    """
    silent: list[Guard] = []
    async for _ in attempts(timeout, lambda: f"{', '.join(sorted({guard.policy_name for guard in silent}))} to refuse"):
        found = await silent_guards(client, current=current)
        if not (silent := [guard for guard in found if guard.policy_name not in except_for]):
            return


async def _refuses(client: Client, policy: Policy, current: bool) -> bool:
    # A namespace is matched by its own labels, so this one meets every guard's selectors.
    labels = {TENANT_LABEL: "canary", MANAGED_LABEL: "true", STATE_LABEL: "suspended"}
    canary = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": policy.canary, "labels": labels}}
    try:
        await client.create(canary, dry_run=True)
    except Forbidden as error:
        if error.refusal.by == policy.name and IN_FORCE in error.refusal.detail:
            return not current or policy.revision in error.refusal.detail
        raise
    return False
