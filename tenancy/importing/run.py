"""`tenant import`: choose the teams and their names, read the cluster once, and draft each Tenant."""

import itertools
import re
from collections.abc import Collection, Sequence

from platformkit.client import Client, NotFound
from platformkit.errors import InputError, Refused, some
from rbac import Bindings, Subject
from tenancy.api import names
from tenancy.api.budget import MAX_NAMESPACES
from tenancy.api.members import parse_member
from tenancy.checking.judge import Judge
from tenancy.checking.namespaces import Surroundings
from tenancy.checking.team_bindings import kinds_in_use
from tenancy.importing import capsule, hnc
from tenancy.importing.draft import Draft, Import, Team
from tenancy.importing.drafting import Drafter
from tenancy.importing.members import members_of
from tenancy.importing.snapshot import Snapshot, read_contents

_SOURCES = {
    "capsule": (capsule.TOOL, capsule.read, capsule.WARNINGS),
    "hnc": (hnc.TOOL, hnc.read, hnc.WARNINGS),
}
_TOO_MANY = f"a tenant has at most {MAX_NAMESPACES} namespaces, with its home"


async def import_namespaces(client: Client, name: str, namespaces: Sequence[str], owners: Sequence[str] = ()) -> Import:
    """A Tenant for exactly these namespaces. Refused if it cannot have one of them."""
    names.check_name(name)
    given = [parse_member(text).canonical for text in owners]
    team = Team(name, list(dict.fromkeys(namespaces)))
    if len({name, *team.namespaces}) > MAX_NAMESPACES:
        raise InputError(f"{_TOO_MANY}; make several tenants of them")
    cluster = await Snapshot.read(client)
    problems = [
        f'namespace "{one}": {why}; leave it out' for one in namespaces if (why := cluster.why_not_adoptable(one))
    ]
    if why := cluster.why_not_a_name(name, namespaces):
        problems.append(f'tenant "{name}": {why}; choose another name')
    if problems:
        raise Refused("\n".join(["cannot import", *problems]))
    warnings = []
    for source, manages in (("capsule", capsule.manages), ("hnc", hnc.manages)):
        if managed := [one for one in team.namespaces if manages(cluster.namespaces[one])]:
            tool, _, ending = _SOURCES[source]
            team.enforced = [*team.enforced, *managed]
            warnings += [*ending, f"{tool} manages {some(managed)}; --from {source} also reads its settings."]
    return Import(warnings, await _drafts(client, cluster, [team], given))


async def import_from(client: Client, source: str, name: str | None = None, owners: Sequence[str] = ()) -> Import:
    """A Tenant for each of another tool's teams, or for the one that is named. What none can have is left out."""
    tool, read, ending = _SOURCES[source]
    given = [parse_member(text).canonical for text in owners]
    cluster = await Snapshot.read(client)
    try:
        found = await read(client, cluster.namespaces)
    except NotFound:
        raise Refused(f"this cluster does not have {tool}'s CRDs; name the namespaces", flag="--namespace") from None
    chosen = [team for team in found if name in (None, team.name)]
    if not chosen:
        known = f"choose from {some([team.name for team in found], 20)}" if found else "use --namespace"
        raise Refused(f"{tool} has nothing to import" + (f' that is called "{name}"' if name else "") + f"; {known}")
    skipped = []
    teams: list[Team] = []
    for team in chosen:
        left_out = {one: why for one in team.namespaces if (why := cluster.why_not_adoptable(one))}
        team.namespaces = [one for one in team.namespaces if one not in left_out]
        reasons = [f"namespace {one} is left out: {why}" for one, why in left_out.items()]
        if not team.namespaces and (left_out or team.name in cluster.tenants):
            skipped.append(f"{team.origin} is not imported: {some(reasons) or 'a tenant of that name exists'}.")
        elif len({team.name, *team.namespaces}) > MAX_NAMESPACES:
            skipped.append(f"{team.origin} is not imported: {_TOO_MANY}; split it with --namespace.")
        else:
            team.no_equal[:0] = reasons
            team.enforced = team.namespaces
            _rename_if_needed(team, cluster, {other.name for other in (*found, *teams) if other is not team})
            teams.append(team)
    if not teams:
        raise Refused("\n".join(skipped))
    return Import(ending + skipped, await _drafts(client, cluster, teams, given))


def _rename_if_needed(team: Team, cluster: Snapshot, taken: Collection[str]) -> None:
    why = cluster.why_not_a_name(team.name, team.namespaces)
    try:
        names.check_name(team.name)
    except InputError:
        why = f"a tenant's name is up to {names.MAX_NAME} letters and digits, with single hyphens between them"
    if why:
        stem = "-".join(re.findall("[a-z0-9]+", team.name[:50]))
        candidates = itertools.chain([stem, f"team-{stem}"], (f"team-{stem}-{n}" for n in itertools.count(2)))
        name = next(one for one in candidates if one not in taken and not cluster.why_not_a_name(one, ()))
        team.no_equal.insert(0, f"the name {team.name}, so this is {name}: {why}")
        team.name = name


async def _drafts(client: Client, cluster: Snapshot, teams: list[Team], owners: Sequence[Subject]) -> list[Draft]:
    judge = Judge(client)
    await judge.require_ready()
    caller = Subject("User", (await client.whoami())["username"]).canonical
    bindings = await Bindings.read(client)
    contents = await read_contents(client, cluster.platform, [name for team in teams for name in team.namespaces])
    members = [members_of(team, bindings, owners, caller) for team in teams]
    rules = {name: found.rules_in(name) for team, found in zip(teams, members, strict=True) for name in team.namespaces}
    kinds = await kinds_in_use(client, rules, bindings)
    around = await Surroundings.read(client, cluster.platform)
    drafter = Drafter(judge, cluster, bindings, contents, kinds, around)
    return [await drafter.draft(team, found) for team, found in zip(teams, members, strict=True)]
