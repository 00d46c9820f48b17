"""One team's Tenant, put together from its members, budgets and allowances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction

from pydantic import ValidationError

from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Manifest
from tenancy.api.allow import Allow
from tenancy.api.budget import MAX_NAMESPACES, ZERO, Amounts, Slice, larger, nonzero
from tenancy.api.namespaces import NamespaceEntry, NamespaceMetadata
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking.demand import demand
from tenancy.checking.inventory import Inventory
from tenancy.checking.judge import Judge
from tenancy.importing.allowances import Allowances, least_allowances
from tenancy.importing.budgets import as_fields, budgets_of, counts_of
from tenancy.importing.draft import Draft, Path, Team
from tenancy.importing.members import Members
from tenancy.planning import settings
from tenancy.planning.cost import Proposal


async def draft(
    judge: Judge, platform: Platform, team: Team, members: Members, contents: Mapping[str, Inventory]
) -> Draft:
    no_equal = list(team.no_equal)
    comments: dict[Path, list[str]] = {}
    spec = members.fields()
    spec["allow"] = _restrictions(team, no_equal)
    spec["namespaceMetadata"] = _metadata(team, no_equal)
    comments |= {("allow", key): [f"as in {team.origin}"] for key in spec["allow"]}
    if members.stand_in:
        comments["owners",] = ["nobody runs all of the namespaces, so you stand in; --owner names someone else"]
    if members.could_widen_from(team.name):
        spec["allow"]["memberships"] = False
        comments["allow", "memberships"] = [f"or an owner of {team.name} alone could let people into the others"]

    # Every key of the profile is overridden, so that the Platform's profiles add nothing.
    profile = platform.budget_of(Tenant.new(team.name, **spec))
    unset = {key: ZERO for key in profile if key != "namespaces"}
    held = {team.name, *team.namespaces}

    def propose(namespace: str, budget: Amounts, grant: Manifest) -> Proposal:
        tenant = Tenant.new(team.name, **spec, budget=as_fields(unset | larger(budget, _amounts(grant))))
        entry = NamespaceEntry(name=namespace, allow=grant.get("allow"))
        return Proposal(settings.in_namespace(tenant, entry), platform, namespace, held)

    needs = {name: demand(contents[name], propose(name, {}, {})) for name in team.namespaces}
    whole = budgets_of(team, contents, needs, platform).whole()

    async def allowances(name: str) -> Allowances:
        return await least_allowances(judge, contents[name], lambda grant: propose(name, whole, grant))

    allowed = dict(zip(team.namespaces, await each(allowances, team.namespaces), strict=True))
    needs = {name: larger(need, _amounts(allowed[name].grant)) for name, need in needs.items()}
    budgets = budgets_of(team, contents, needs, platform)

    entries = []
    for name in team.namespaces:
        counts = counts_of(team, contents[name], needs[name], platform)
        allow = allowed[name].grant.get("allow", {}) | {"counts": {key: count for key, (count, _) in counts.items()}}
        entry = {
            "name": name,
            "adopt": True,
            "enforcement": "audit",
            "budget": as_fields(nonzero(budgets.slices[name])),
        }
        entries.append(
            entry | members.fields(name) | {"allow": allow if any(allow.values()) or len(allow) > 1 else None}
        )
        notes = allowed[name].comments() | {("allow", "counts", key): [why] for key, (_, why) in counts.items()}
        comments |= {("namespaces", name, *path): lines for path, lines in notes.items()}
        comments["namespaces", name, "budget"] = budgets.reasons[name]

    # The other tool's limit did not count a home that is new.
    limit = team.namespace_limit + (team.name not in team.namespaces) if team.namespace_limit else profile["namespaces"]
    slots = {"namespaces": Fraction(min(max(len(held), limit), MAX_NAMESPACES))}
    if team.namespaces:
        budget = unset | budgets.whole()
        comments["budget",] = [f"the sum of the slices below; what you add goes to the home, {team.name}"]
    else:
        budget = profile | budgets.shared
    tenant = Tenant.new(team.name, **spec, budget=as_fields(budget | slots), namespaces=entries)
    no_equal += members.no_equal + budgets.no_equal
    return Draft(tenant, team.origin, members.gains, list(dict.fromkeys(no_equal)), list(_risks(allowed)), comments)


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
        yield from (f"no allowance settles {finding}" for finding in allowances.left)
        for finding in allowances.granted_for:
            if finding.risk:
                allow = finding.grant["allow"]
                what = f"lift: {allow['lift'][0]}" if "lift" in allow else ", ".join(allow)
                causes[f"allow.{what}, for {{}}: {finding.risk}"][f"{finding.object} in {finding.namespace}"] = None
    yield from (line.replace("{}", some(objects, 3), 1) for line, objects in causes.items())
