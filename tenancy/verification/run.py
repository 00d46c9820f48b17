"""One verification, from the first read to the report; and the same questions as a script."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from platformkit.client import Client, DeadlineExceeded, Unauthorized, Unreachable
from platformkit.errors import InputError, PlatformkitError
from rbac import can_i_script
from tenancy.verification.access import check_access, is_excused
from tenancy.verification.findings import CLUSTER, Finding, Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.installation import check_shared
from tenancy.verification.namespaces import check_fences
from tenancy.verification.probing import check_guards
from tenancy.verification.questions import expectations
from tenancy.verification.report import Report
from tenancy.verification.snapshot import Snapshot, read

# How many other tenants each is asked about. Asking about all would grow with the square of their number, and the
# reading of bindings covers every pair.
_NEIGHBOURS = 2
_SCRIPT_NEIGHBOURS = 9
_NO_TENANTS = "the cluster has no tenant, so there is nothing to prove; is this the cluster that you mean?"
_FATAL = (Unreachable, DeadlineExceeded, Unauthorized)


async def verify(client: Client, *tenants: str, progress: Callable[[], object] | None = None) -> Report:
    """Check the live isolation of `tenants`, or of all. It only reads, asks, and sends dry runs.

    What the cluster refuses or fails to answer becomes a finding. A tenant that does not exist is an InputError.
    `progress` is called after each tenant.
    """
    try:
        cluster = await read(client)
    except PlatformkitError as error:
        return Report(tenants, [Finding("read", Outcome.UNKNOWN, str(error))])
    if not (selected := cluster.select(tenants)):
        return Report((), [Finding("read", Outcome.UNKNOWN, _NO_TENANTS)])
    grants, neighbours = Grants(cluster), _neighbours(cluster, selected, _NEIGHBOURS)
    findings = list(grants.findings(dict.fromkeys(selected)))
    findings += [finding for name in selected for finding in check_fences(cluster, name)]

    @contextlib.contextmanager
    def step(check: str, *about: str, reaches: str | None = None) -> Iterator[None]:
        try:
            yield
        except _FATAL:
            raise
        except PlatformkitError as error:
            findings.append(Finding(check, Outcome.UNKNOWN, str(error), about, reaches=reaches))

    done = 0
    try:
        with step("install"):
            async for finding in check_shared(client, cluster.platform):
                findings.append(finding)
        for name in selected:
            with step("access", name, reaches=CLUSTER):
                expected = list(expectations(cluster, name, neighbours[name]))
                findings += await check_access(client, cluster, grants, name, expected)
            if name in cluster.tenants and name not in cluster.unreadable:
                with step("guard", name):
                    for namespace in cluster.namespaces_of(name):
                        findings += await check_guards(client, cluster, grants, cluster.tenants[name], namespace)
            done += 1
            if progress:
                progress()
    except _FATAL as error:
        # Each further request would only wait out its own deadline.
        findings.append(Finding("connection", Outcome.UNKNOWN, str(error), tuple(selected[done:]), reaches=CLUSTER))
    return Report(selected, findings, {name: set() for name in cluster.observed} | cluster.people.by_tenant())


async def audit_script(client: Client, *tenants: str) -> str:
    """The access reviews of `verify` as a POSIX shell script of `kubectl auth can-i` checks."""
    cluster = await read(client)
    if not (selected := cluster.select(tenants)):
        raise InputError(_NO_TENANTS)
    grants, neighbours = Grants(cluster), _neighbours(cluster, selected, _SCRIPT_NEIGHBOURS)
    planned = [one for name in selected for one in expectations(cluster, name, neighbours[name])]
    kept = [(one.question, one.allowed) for one in planned if not is_excused(cluster, grants, one)]
    comments = [
        f"Access checks for {', '.join(selected)}, written by `platformkit verify --script`.",
        f"Each tenant is asked about up to {_SCRIPT_NEIGHBOURS} others. kubectl auth can-i sees neither admission,",
        "quotas nor a grant that no line asks about: `platformkit verify` checks those.",
        f"Checks left out for an accepted grant or a door that an owner opened: {len(planned) - len(kept)}.",
    ]
    return can_i_script(kept, comments)


def _neighbours(cluster: Snapshot, selected: Sequence[str], count: int) -> dict[str, list[str]]:
    """For each tenant, the next few in a ring: of the selected ones, then of all."""
    found: dict[str, list[str]] = {name: [] for name in selected}
    for candidates in (selected, sorted(cluster.observed)):
        ring = [name for name in candidates if cluster.namespaces_of(name)]
        places = {name: place for place, name in enumerate(ring)}
        for name, others in found.items():
            following = (ring[(places.get(name, -1) + step) % len(ring)] for step in range(1, count + 1) if ring)
            others[:] = [other for other in dict.fromkeys([*others, *following]) if other != name][:count]
    return found
