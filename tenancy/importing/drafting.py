"""One team's Tenant, put together from its members, budgets and allowances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction

from pydantic import ValidationError

from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Manifest
from rbac import Bindings
from tenancy.api.allow import Allow
from tenancy.api.budget import GPUS, MAX_NAMESPACES, ZERO, Amounts, Slice, larger, nonzero, total
from tenancy.api.kinds import TenantKind
from tenancy.api.namespaces import NamespaceEntry, NamespaceMetadata
from tenancy.api.tenant import Tenant
from tenancy.checking.demand import demand
from tenancy.checking.findings import CheckFinding, merge_grants
from tenancy.checking.judge import Judge
from tenancy.checking.namespaces import Surroundings, Target, findings_in, targets
from tenancy.checking.survey import Survey
from tenancy.checking.team_bindings import RISK, as_grant
from tenancy.importing.allowances import Allowances, beyond, in_common, least_allowances
from tenancy.importing.budgets import Budgets, as_fields, budgets_of, counts_of
from tenancy.importing.draft import Draft, Path, Team
from tenancy.importing.members import Members, compare_rights
from tenancy.importing.snapshot import Snapshot
from tenancy.planning import settings
from tenancy.planning.cost import Proposal
from tenancy.planning.observed import ObservedTenant

_PREVIEWS = 2


@dataclass(frozen=True)
class Drafter:
    judge: Judge
    cluster: Snapshot
    bindings: Bindings
    contents: Mapping[str, Survey]
    kinds: Mapping[str, Sequence[TenantKind]]
    """By namespace, other projects' kinds that its members use."""
    around: Surroundings

    async def draft(self, team: Team, members: Members) -> Draft:
        platform = self.cluster.platform
        no_equal = list(team.no_equal)
        spec: Manifest = members.fields() | {
            "allow": _restrictions(team, no_equal),
            "namespaceMetadata": _metadata(team, no_equal),
        }
        comments: dict[Path, list[str]] = {("allow", key): [f"as in {team.origin}"] for key in spec["allow"]}
        if members.stand_in:
            comments["owners",] = ["nobody runs all of the namespaces, so you stand in; --owner names someone else"]
        if members.could_widen_from(team.name):
            spec["allow"]["memberships"] = False
            comments["allow", "memberships"] = [f"or an owner of {team.name} alone could let people into the others"]

        # Every key of the profile is overridden, so that the Platform's profiles add nothing.
        profile = platform.budget_of(Tenant.new(team.name, **spec))
        unset = {key: ZERO for key in profile if key != "namespaces"}
        # The other tool's limit did not count a home that is new.
        limit = team.namespace_limit + (team.name not in team.namespaces)
        slots = min(max(len({team.name, *team.namespaces}) + _PREVIEWS, limit), MAX_NAMESPACES)
        allowed, needs, budgets = await self._size_up(team, spec, unset, slots)

        allows = {}
        kept = members.kinds_kept(self.kinds)
        for name in team.namespaces:
            counts = counts_of(team, self.contents[name].inventory, needs[name], platform)
            allows[name] = allowed[name].grant.get("allow", {}) | {"counts": {key: n for key, (n, _) in counts.items()}}
            notes = allowed[name].comments() | {("allow", "counts", key): [why] for key, (_, why) in counts.items()}
            if kinds := kept[name]:
                allows[name] |= as_grant(kinds)["allow"]
                notes["allow", "kinds"] = ["the team has objects of these, and its own bindings let it write them"]
            comments = notes | comments | {("namespaces", name, *path): lines for path, lines in notes.items()}
            comments["namespaces", name, "budget"] = budgets.reasons[name]
        common = in_common(list(allows.values()))
        spec["allow"] = merge_grants([spec["allow"], common])
        entries: list[Manifest] = [
            {"name": name, "adopt": True, "enforcement": "audit", "budget": as_fields(nonzero(budgets.slices[name]))}
            | members.fields(name)
            | {"allow": beyond(allows[name], common) or None}
            for name in team.namespaces
        ]
        budget = unset | budgets.whole(slots) if team.namespaces else profile | budgets.shared
        if team.namespaces:
            comments["budget",] = [f"the slices below, and the rest for the home, {team.name}, and new namespaces"]
        spec["budget"] = as_fields(budget | {"namespaces": Fraction(slots)})

        findings = await self._check(Tenant.new(team.name, **spec, namespaces=entries))
        for entry in (entry for entry in entries if entry["name"] in team.enforced):
            found = (one for one in findings if one.namespace == entry["name"])
            if obstacles := {one.rule: None for one in found if one.outcome != "warning" or "traffic/" in one.rule}:
                comments["namespaces", entry["name"], "enforcement"] = [f"until these are settled: {some(obstacles)}"]
            else:
                del entry["enforcement"]
        losses, gains = compare_rights(members, self.bindings, kept)
        risks = list(_risks(allowed))
        if given := dict.fromkeys(str(kind) for name in team.namespaces for kind in kept[name]):
            risks.append(f"allow.kinds, for {some(given, 10)}: {RISK}")
        no_equal = list(dict.fromkeys([*no_equal, *members.no_equal, *budgets.no_equal]))
        tenant = Tenant.new(team.name, **spec, namespaces=entries)
        return Draft(tenant, team.origin, [*losses, *team.losses], findings, gains, no_equal, risks, comments)

    async def _size_up(
        self, team: Team, spec: Manifest, unset: Amounts, slots: int
    ) -> tuple[dict[str, Allowances], dict[str, Amounts], Budgets]:
        """By namespace, the allowances and the amounts that it needs; and the budgets that hold those."""
        platform = self.cluster.platform
        inventories = {name: self.contents[name].inventory for name in team.namespaces}

        def propose(namespace: str, budget: Amounts, grant: Manifest) -> Proposal:
            tenant = Tenant.new(team.name, **spec, budget=as_fields(unset | larger(budget, _amounts(grant))))
            tenant = settings.in_namespace(tenant, NamespaceEntry(name=namespace, allow=grant.get("allow")))
            return Proposal(tenant, platform, namespace, {team.name, *team.namespaces}, gpu_nodes=self.around.gpu_nodes)

        # A GPU pod that has never run goes by the tiers in which the team's other pods do.
        in_use = total(found.use_now(propose(name, {}, {})) for name, found in inventories.items())
        tiers = {key: amount for key, amount in in_use.items() if key.startswith(GPUS)}
        needs = {
            name: demand(self.contents[name].workloads, found, propose(name, tiers, {}))
            for name, found in inventories.items()
        }
        whole = budgets_of(team, inventories, needs, platform, slots).whole(slots)

        async def allowances(name: str) -> Allowances:
            return await least_allowances(self.judge, self.contents[name], lambda grant: propose(name, whole, grant))

        allowed = dict(zip(team.namespaces, await each(allowances, team.namespaces), strict=True))
        needs = {name: larger(need, _amounts(allowed[name].grant)) for name, need in needs.items()}
        return allowed, needs, budgets_of(team, inventories, needs, platform, slots)

    async def _check(self, tenant: Tenant) -> list[CheckFinding]:
        """As `check --tenant` would, but for the team's bindings."""
        listed = {entry.name: self.cluster.namespaces[entry.name] for entry in tenant.spec.namespaces}
        observed = ObservedTenant(tenant.name, other_namespaces={tenant.name: None, **listed})

        async def check(target: Target) -> list[CheckFinding]:
            return await findings_in(self.judge, target, self.contents[target.proposal.namespace], self.around)

        found = await each(check, targets(tenant, self.cluster.platform, observed, datetime.now(UTC)), width=4)
        return [finding for findings in found for finding in findings]


def _amounts(grant: Manifest) -> Amounts:
    return Slice.model_validate(grant.get("budget", {})).amounts()


def _restrictions(team: Team, no_equal: list[str]) -> Manifest:
    kept: Manifest = {}
    for key, value in team.allow.items():
        try:
            kept |= Allow.model_validate({key: value}).to_manifest()
        except ValidationError:
            no_equal.append(f"the {key} {value}: allow.{key} cannot take them")
    return kept


def _metadata(team: Team, no_equal: list[str]) -> Manifest | None:
    kept: Manifest = {}
    for part, pairs in team.metadata.items():
        for key, value in pairs.items():
            more = kept | {part: kept.get(part, {}) | {key: value}}
            try:
                NamespaceMetadata.model_validate(more)
            except ValidationError:
                no_equal.append(f"{key}, among the {part} of all namespaces: namespaceMetadata cannot set it")
            else:
                kept = more
    return kept or None


def _risks(allowed: Mapping[str, Allowances]) -> Iterator[str]:
    causes: dict[str, dict[str, None]] = defaultdict(dict)
    for allowances in allowed.values():
        for finding in allowances.granted_for:
            if finding.risk:
                allow = finding.grant["allow"]
                what = f"lift: {allow['lift'][0]}" if "lift" in allow else ", ".join(allow)
                causes[f"allow.{what}, for {{}}: {finding.risk}"][f"{finding.object} in {finding.namespace}"] = None
    yield from (line.replace("{}", some(objects, 3), 1) for line, objects in causes.items())
