"""What all tenants rest on: the guards, the shared roles and the GPU classes."""

from collections.abc import AsyncIterator, Collection, Iterator

from platformkit.client import ApiError, Client
from platformkit.model import Manifest
from platformkit.model.kinds import CLUSTER_ROLES, CRDS, DEVICE_CLASSES, NAMESPACES, POLICIES, aggregation_label
from platformkit.model.metadata import annotation, key_of, label
from platformkit.version import __version__
from rbac import Access, roles
from rbac.access import READS, allows, spell_out
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.guards import fill_in, table
from tenancy.guards import off_boarded as off_boarded_guard
from tenancy.installation.gpu_classes import lent_tiers
from tenancy.installation.install import installation, installed, served_fill_in_version
from tenancy.planning.membership import subjects_of
from tenancy.reconcile import guard_readiness
from tenancy.reconcile.off_boarded import read_off_boarded
from tenancy.reconcile.storage import stored_platform
from tenancy.verification.findings import Finding, Outcome, drift, named
from tenancy.verification.grants import describe
from tenancy.verification.verdicts import cluster_rule

REINSTALL = "run `platformkit install`"
# Add-ons under k8s.io that are made for an application's own use. A guard holds the routes to the tenant's hosts.
_ADD_ONS = {
    *(("gateway.networking.k8s.io", f"{protocol}routes") for protocol in ("http", "grpc", "tls")),
    ("snapshot.storage.k8s.io", "volumesnapshots"),
    ("autoscaling.k8s.io", "verticalpodautoscalers"),
}


async def check_installation(
    client: Client, platform: Platform, borrowed: Collection[str], *, has_dra: bool
) -> AsyncIterator[Finding]:
    live = {key_of(obj): obj for obj in await installed(client)}
    version = await served_fill_in_version(client)
    off_boarded = await read_off_boarded(client)
    objects = installation(
        await stored_platform(client),
        fill_in_version=version,
        off_boarded=off_boarded.member_names,
        lent=lent_tiers(platform, live.values(), borrowed),
    )
    for wanted in [
        *(obj for obj in objects if has_dra or obj["kind"] != DEVICE_CLASSES.kind),
        *(off_boarded_guard.manifests(subjects_of(off_boarded.members)) if off_boarded.members else ()),
    ]:
        # The policy that fills pods in guards nothing, so it may be absent. If it is there, it must be ours.
        is_absent = wanted["metadata"]["name"] == fill_in.NAME and key_of(wanted) not in live
        if wanted["kind"] not in (CRDS.kind, NAMESPACES.kind) and not is_absent:
            yield _compare(wanted, live.get(key_of(wanted)))
    for finding in _check_roles(await client.list(CLUSTER_ROLES), platform):
        yield finding
    # No member gets past RBAC to some of the guards, so each is also tried as the caller.
    try:
        silent = await guard_readiness.silent_guards(client)
    except ApiError as error:
        if not (rule := cluster_rule(error)):
            raise
        message = f"the canary namespaces are refused by {rule}, so only the probes show the guards in force: {error}"
        yield Finding("in-force", Outcome.HOLDS, message, held_by=rule)
        return
    for guard in table.GUARDS:
        policy = f"{POLICIES.kind}/{guard.policy_name}"
        if guard in silent:
            message = f"the guard is not in force. It should refuse: {guard.refuses}"
            yield Finding("in-force", Outcome.BREACHED, message, object=policy, fix=REINSTALL)
        else:
            yield Finding("in-force", Outcome.HOLDS, "the guard refused its canary", object=policy)


def _compare(wanted: Manifest, live: Manifest | None) -> Finding:
    version = (live and annotation(live, names.VERSION_ANNOTATION)) or __version__
    if annotation(wanted, names.VERSION_ANNOTATION):
        wanted["metadata"]["annotations"][names.VERSION_ANNOTATION] = version
    if not (problem := drift(wanted, live)):
        return Finding("install", Outcome.HOLDS, "as rendered", object=named(wanted))
    if version != __version__:
        message = f"platformkit {version} installed it, and {__version__} renders it differently"
        return Finding("install", Outcome.UNKNOWN, message, object=named(wanted), fix=REINSTALL)
    return Finding("install", Outcome.BREACHED, problem, object=named(wanted), fix=REINSTALL)


def _check_roles(cluster_roles: list[Manifest], platform: Platform) -> Iterator[Finding]:
    """A label is all it takes to join a shared role, and so to give a right to every tenant."""
    offered = {(kind.group, kind.resource) for kind in platform.offered_kinds}
    for role in roles.ROLES:
        own = roles.rules(role)
        for part in cluster_roles:
            if label(part, aggregation_label(role)) != "true":
                continue
            extra = [
                access
                for access in spell_out(part.get("rules") or [])
                if not allows(own, access) and not access.is_url and not _is_offered(access, role, offered)
            ]
            if core := [access for access in extra if _weakens_isolation(access)]:
                fix = f"take that right out, or remove the label {aggregation_label(role)}"
                message = f"it lets every {role} {describe(core)}"
                yield Finding("roles", Outcome.BREACHED, message, object=named(part), fix=fix)
            elif extra:
                message = f"it lets every {role} {describe(extra)}, which is not among the Platform's spec.kinds"
                yield Finding("roles", Outcome.LIFTED, message, object=named(part))
            else:
                yield Finding("roles", Outcome.HOLDS, f"it adds nothing unknown to the {role}", object=named(part))


def _is_offered(access: Access, role: str, offered: set[tuple[str, str]]) -> bool:
    return (access.group, access.resource.partition("/")[0]) in offered and (role != "viewer" or access.verb in READS)


def _weakens_isolation(access: Access) -> bool:
    is_kubernetes_or_ours = "." not in access.group or access.group.endswith(".k8s.io") or access.group == names.GROUP
    return is_kubernetes_or_ours and (access.group, access.resource) not in _ADD_ONS
