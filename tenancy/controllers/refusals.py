"""Names the workloads whose pods a change of settings has left refused. Under GitOps, nobody was asked first."""

import asyncio
import hashlib
import json
import time

from platformkit.errors import PlatformkitError
from platformkit.model.status import set_state
from platformkit.runtime import Context
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import TenantStatus
from tenancy.checking.default_requests import below_standard, raise_default_requests
from tenancy.checking.namespaces import check_namespaces, targets
from tenancy.planning import settings
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.ownership import is_audited
from tenancy.planning.status import PassResult
from tenancy.reconcile.writer import Writer

REFUSED = "WorkloadsRefused"
_MOST_NAMED = 10
_LONGEST = 400
_AGAIN_SECONDS = 120
_BUSY_SECONDS = 5
_LONGEST_CHECK = 60


class Refusals:
    """Workloads are read only when the settings have changed, and then from time to time while any is refused."""

    def __init__(self) -> None:
        self._looks: dict[str, tuple[str, float]] = {}
        """For each tenant, the settings that were last looked at, and when to look again."""
        # One tenant at a time, so that a change to the Platform does not read every tenant's workloads at once.
        self._checking = asyncio.Lock()

    def forget(self, tenant: str) -> None:
        self._looks.pop(tenant, None)

    async def report(
        self, ctx: Context, status: TenantStatus, platform: Platform | PlatformkitError | None, result: PassResult
    ) -> None:
        plan = result.plan
        if not (plan.tenant and isinstance(platform, Platform) and result.is_finished) or result.error:
            return
        name = plan.tenant.name
        enforced = [namespace for namespace, objects in plan.objects.items() if not is_audited(objects[0])]
        digest = _digest(result, platform, enforced)
        if status.checked is None and not (plan.observed.adopted_namespaces() or below_standard(plan)):
            status.checked = digest  # whatever is there was admitted under these settings
        last_digest, next_look = self._looks.get(name, (None, 0))
        is_wanted = digest != status.checked or status.refused
        if is_wanted and digest == last_digest and (wait := next_look - time.monotonic()) > 0:
            ctx.requeue(wait)
        elif is_wanted:
            if self._checking.locked():
                ctx.requeue(_BUSY_SECONDS)
            else:
                if await self._check(ctx, status, platform, result, enforced):
                    status.checked = digest
                self._looks[name] = digest, time.monotonic() + _AGAIN_SECONDS
        if status.refused:
            ctx.requeue(_AGAIN_SECONDS)
            if status.ready and not plan.tenant.spec.suspended:
                advice = f"pods might not come back; see `platformkit check --tenant {name}`"
                set_state(status, "Ready", REFUSED, f"{advice}: {'; '.join(status.refused)}")

    async def _check(
        self, ctx: Context, status: TenantStatus, platform: Platform, result: PassResult, enforced: list[str]
    ) -> bool:
        plan = result.plan
        assert plan.tenant and plan.now
        chosen = targets(plan.tenant, platform, plan.observed, plan.now, enforced)
        try:
            async with self._checking, asyncio.timeout(_LONGEST_CHECK):
                writer = Writer(ctx.client)
                await raise_default_requests(writer, plan, platform)
                findings = await check_namespaces(ctx.client, [(plan.tenant, chosen)], depth="workloads")
        except (PlatformkitError, TimeoutError) as error:
            ctx.log.warning("the workloads were not checked", cause=str(error) or "it took too long")
            ctx.requeue(_AGAIN_SECONDS)
            return False
        for warning in writer.warnings:
            ctx.event("LowDefaultRequests", warning, warning=True)
        broken = (one for one in findings[plan.tenant.name] if one.is_workload and one.outcome != "warning")
        refused = [str(one)[:_LONGEST] for one in broken]
        for line in (line for line in refused[:_MOST_NAMED] if line not in status.refused):
            ctx.event(REFUSED, line, warning=True)
        more = [f"and {len(refused) - _MOST_NAMED} more"] if refused[_MOST_NAMED:] else []
        status.refused = refused[:_MOST_NAMED] + more
        return True


def _digest(result: PassResult, platform: Platform, enforced: list[str]) -> str:
    """Of what an admin decides. A Subnamespace's coming and going is the tenant's own affair."""
    plan = result.plan
    assert plan.tenant and plan.split
    decided: list[object] = [sorted(map(str, plan.split.budget.items()))]
    decided += [(name, str(plan.split.slices.get(name))) for name in below_standard(plan)]  # they may fit by now
    for name in (name for name in enforced if names.SEPARATOR not in name):
        config = namespace_config(plan.tenant, platform, plan.observed, name)
        share = config.entry.budget.to_manifest() if config.entry and config.entry.budget else None
        decided += [
            name,
            share,
            settings.labels(config.tenant, platform),
            settings.annotations(config.tenant, platform, config.name),
        ]
    return hashlib.sha256(json.dumps(decided, sort_keys=True).encode()).hexdigest()[:16]
