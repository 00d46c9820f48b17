"""One verification, from the first read to the report; and the same questions as a script."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from platformkit.client import Client, DeadlineExceeded, Unauthorized, Unreachable
from platformkit.client.retries import each
from platformkit.errors import InputError, PlatformkitError, Refused
from platformkit.model.kinds import CRDS
from platformkit.model.metadata import annotation
from platformkit.version import __version__
from rbac import Subject, can_i_script
from tenancy.api import names
from tenancy.api.tenant import Tenant
from tenancy.installation.gpu_classes import borrowed_by
from tenancy.verification.access import check_access, is_excused
from tenancy.verification.expected_access import expectations, in_brief
from tenancy.verification.findings import CLUSTER, NETWORK, Finding, Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.installation import check_installation
from tenancy.verification.namespaces import check_namespaces
from tenancy.verification.network.check import check_network
from tenancy.verification.network.plugins import check_plugin
from tenancy.verification.network.pods import DEFAULT_IMAGE
from tenancy.verification.network.reach import check_reach
from tenancy.verification.node_pools import check_node_pools
from tenancy.verification.probing import Prober, keeps_endpoints
from tenancy.verification.report import Report, packets_showed
from tenancy.verification.running_pods import check_resource_claims, check_running_pods
from tenancy.verification.snapshot import Snapshot, read

# How many other tenants each is asked about. Asking about all would grow with the square of their number, and the
# reading of bindings covers every pair.
_NEIGHBOURS = 2
_SCRIPT_NEIGHBOURS = 9
_ALL_IN_FULL = 20
_AT_ONCE = 4
_NO_TENANTS = "the cluster has no tenant, so there is nothing to prove; is this the cluster that you mean?"
_FATAL = (Unreachable, DeadlineExceeded, Unauthorized)


async def verify(
    client: Client,
    *tenants: str,
    progress: Callable[[], object] | None = None,
    network: bool = False,
    image: str | None = None,
    full: bool = False,
) -> Report:
    """Check the live isolation of `tenants`, or of all. Without `network` it only reads, asks, and sends dry runs.

    With `network` it also starts short-lived pods from `image`, which must have BusyBox's sh, nc and httpd, and sends
    packets between them: in each of `tenants`, or in a small sample if none is named.

    Every tenant's objects and bindings are always read. Past 20 tenants, with none named and without `full`, one that
    is as rendered gets only the reviews and probes whose answer could differ from another's; if one fails, it gets all.

    What the cluster refuses or fails to answer becomes a finding. A tenant that does not exist is an InputError.
    `progress` is called after each tenant.
    """
    if image is not None and not network:
        raise InputError("an image is used only to test the network; ask for that too", flag="--network")
    if image is not None and not re.fullmatch(r"[A-Za-z0-9\[][-\w.:/@\[\]]*", image, re.ASCII):
        raise InputError(f"{image!r} is not the name of an image; write it like {DEFAULT_IMAGE}")
    try:
        await _require_this_release(client)
        cluster = await read(client)
    except PlatformkitError as error:
        return Report.of(tenants, [Finding("read", Outcome.UNKNOWN, str(error))])
    if not (selected := cluster.select(tenants)):
        return Report.of((), [Finding("read", Outcome.UNKNOWN, _NO_TENANTS)])
    grants = Grants(cluster)
    neighbours = _neighbours(cluster, selected, _NEIGHBOURS)
    findings = list(grants.findings(dict.fromkeys(selected)))
    namespace_findings = {name: list(check_namespaces(cluster, name)) for name in selected}
    findings += chain.from_iterable(namespace_findings.values())
    answered: dict[str, list[Finding]] = {}
    brief: set[str] = set()

    async def ask(name: str, *, briefly: bool) -> list[Finding]:
        found: list[Finding] = []
        with _step(found, "access", name, reaches=CLUSTER):
            expected = list(expectations(cluster, name, neighbours[name]))
            found += await check_access(
                client, cluster, grants, name, in_brief(cluster, expected) if briefly else expected
            )
        if name in cluster.tenants and name not in cluster.unreadable:
            as_rendered = installed and not _fail(namespace_findings[name])
            with _step(found, "guard", name):
                async for finding in prober.check(cluster.tenants[name], as_rendered=as_rendered, brief=briefly):
                    found.append(finding)
        return found

    async def check(name: str) -> None:
        is_plain = may_be_brief and answered and not _fail(namespace_findings[name])
        if is_plain and not _fail(found := await ask(name, briefly=True)):
            answered[name] = found
            brief.add(name)
        else:
            answered[name] = await ask(name, briefly=False)
        if progress:
            progress()

    try:
        prober = Prober(client, cluster, grants, admin_keeps_endpoints=True)
        with _step(findings, "guard"):
            prober = replace(prober, admin_keeps_endpoints=await keeps_endpoints(client))
        with _step(findings, "install"):
            borrowed = borrowed_by(*(one.to_manifest() for one in cluster.tenants.values()))
            async for finding in check_installation(client, cluster.platform, borrowed, has_dra=cluster.has_dra):
                findings.append(finding)
        installed = not _fail(finding for finding in findings if finding.check in ("install", "in-force"))
        may_be_brief = installed and not (full or tenants) and len(selected) > _ALL_IN_FULL
        with _step(findings, "node-pools"):
            findings += await check_node_pools(client, cluster, selected)
        with _step(findings, "pods", reaches=CLUSTER):
            findings += await check_running_pods(client, cluster, selected)
            findings += await check_resource_claims(client, cluster, selected)
        with _step(findings, "reachable", reaches=NETWORK):
            findings += await check_reach(client, cluster, selected)
        await check(selected[0])
        await each(check, selected[1:], width=_AT_ONCE if may_be_brief else 1)
        if network:
            with _step(findings, "network/setup"):
                findings += await check_network(client, cluster, selected if tenants else (), image or DEFAULT_IMAGE)
        if not packets_showed(findings):
            with _step(findings, "network/plugin"):
                findings += await check_plugin(client, cluster.subjects.tenant_by_namespace)
    except _FATAL as error:
        # Each further request would only wait out its own deadline.
        left = tuple(name for name in selected if name not in answered)
        findings.append(Finding("connection", Outcome.UNKNOWN, str(error), left, reaches=CLUSTER))
    findings += chain.from_iterable(answered.get(name, ()) for name in selected)
    people = {name: set[Subject]() for name in cluster.observed} | cluster.subjects.by_tenant()
    return Report.of(selected, findings, people, brief=len(brief))


async def _require_this_release(client: Client) -> None:
    """Each release renders other objects, and every difference would be taken for a breach."""
    crd = await client.find(CRDS, str(Tenant.resource_kind))
    if crd and (release := annotation(crd, names.VERSION_ANNOTATION)) not in (None, __version__):
        raise Refused(f"the cluster has platformkit {release}, and this is {__version__}; verify it with {release}")


@contextlib.contextmanager
def _step(findings: list[Finding], check: str, *about: str, reaches: str | None = None) -> Iterator[None]:
    try:
        yield
    except _FATAL:
        raise
    except PlatformkitError as error:
        findings.append(Finding(check, Outcome.UNKNOWN, str(error), about, reaches=reaches))


def _fail(findings: Iterable[Finding]) -> bool:
    return any(finding.outcome.fails for finding in findings)


async def audit_script(client: Client, *tenants: str) -> str:
    """The access reviews of `verify` as a POSIX shell script of `kubectl auth can-i` checks."""
    cluster = await read(client)
    if not (selected := cluster.select(tenants)):
        raise InputError(_NO_TENANTS)
    grants = Grants(cluster)
    neighbours = _neighbours(cluster, selected, _SCRIPT_NEIGHBOURS)
    planned = [one for name in selected for one in expectations(cluster, name, neighbours[name])]
    kept = [(one.question, one.allowed) for one in planned if not is_excused(cluster, grants, one)]
    comments = [
        f"Access checks for {', '.join(selected)}, written by `platformkit verify --script`.",
        f"Each tenant is asked about up to {_SCRIPT_NEIGHBOURS} others. kubectl auth can-i sees neither admission,",
        "quotas nor a grant that no line asks about: `platformkit verify` checks those.",
        f"Checks left out for a grant that was accepted, or that an owner made: {len(planned) - len(kept)}.",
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
