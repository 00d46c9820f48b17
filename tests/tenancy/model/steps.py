"""What people do. Each step does it to the cluster and to the model, or raises NotNow before it has done anything."""

import asyncio
import copy
import json
import time

from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from tests.support.tenants import binding
from tests.support.waiting import eventually
from tests.tenancy.model.model import RANK, Entry, Membership, Model, Namespace, Spec

STEPS = {}
HEAD = {"apiVersion": "platformkit.io/v1alpha1"}


class NotNow(Exception):
    pass


def step(weight):
    def register(function):
        STEPS[function] = weight
        return function

    return register


def require(condition):
    if not condition:
        raise NotNow


class Episode:
    """Two tenants, some people, and one namespace that was there before, all with `suffix` in their names."""

    def __init__(self, cluster, dice, suffix):
        self.cluster, self.dice, self.suffix = cluster, dice, suffix
        self.staff = [f"{name}-{suffix}" for name in ("ann", "ben", "cat", "dan")]
        self.guests = [f"{name}-{suffix}" for name in ("gus", "hal")]
        self.teams = [f"red-{suffix}", f"blue-{suffix}"]
        self.legacy = f"legacy-{suffix}"
        robot = f"system:serviceaccount:{self.legacy}:ci"
        self.model = Model([*self.staff, *self.guests, robot], robot)
        self.files = []
        self._count = 0

    async def begin(self):
        await self.cluster.kubectl("create", "namespace", self.legacy)
        team = binding("team", self.legacy, "", self.staff[0], self.model.robot)
        await self.cluster.kubectl("create", manifest=team | {"roleRef": {"kind": "ClusterRole", "name": "admin"}})
        self.model.namespaces[self.legacy] = Namespace(
            None, None, bindings={"team": ("owner", {self.staff[0], self.model.robot})}
        )
        for name in self.teams:
            await self.sync(name, Spec(self.new_roles()), by_cli=True)

    async def take_a_step(self):
        while True:
            [chosen] = self.dice.choices(list(STEPS), list(STEPS.values()))
            try:
                await chosen(self)
            except NotNow:
                continue
            self.model.settle()
            await self.check()
            return chosen.__name__

    async def check(self):
        await self.cluster.agrees_with(self.model, self.suffix)

    def pick(self, choices):
        require(choices := sorted(choices, key=str))
        return self.dice.choice(choices)

    def maybe(self, chance=0.5):
        return self.dice.random() < chance

    def new_name(self, prefix):
        self._count += 1
        return f"{prefix}{self._count}"

    def new_roles(self):
        people = self.dice.sample(self.staff, self.dice.randint(1, 4))
        return {person: self.dice.choice(["owner", "developer", "developer", "viewer"]) for person in people} | {
            people[0]: "owner"
        }

    def served(self):
        """A tenant that has all that it asks for, so that an admin's command on it succeeds."""
        model = self.model
        return self.pick(name for name, one in model.tenants.items() if one.is_served and model.serves(name, one.spec))

    def member(self, tenant, *roles):
        """Someone who can write in the home namespace. What they ask for takes a controller."""
        require(self.cluster.controller and not self.model.tenants[tenant].suspended)
        return self.pick(one for one in self.model.people if self.model.role(one, tenant) in roles)

    def subnamespace(self, tenant, where=lambda _: True):
        name = self.pick(name for name, one in self.model.of(tenant).items() if "--" in name and where(one))
        return name, name.partition("--")[2], self.model.namespaces[name]

    async def admin(self, *arguments, **options):
        killed_at = self.dice.randint(1, 8) if self.maybe(0.25) else None
        return await self.cluster.cli(*arguments, killed_at=killed_at, **options)

    async def sync(self, name, spec, by_cli=None):
        """The CLI refuses a file that cannot be served, so such a one only comes from Git."""
        by_cli = (self.maybe() or not self.cluster.controller) if by_cli is None else by_cli
        by_cli = by_cli and self.model.serves(name, spec)
        require(by_cli or self.cluster.controller)
        if by_cli:
            await self.admin(
                "tenant", "apply", "-f", "-", input=json.dumps(tenant_file(name, spec, blank=self.maybe()))
            )
        else:
            await self.cluster.kubectl("apply", manifest=tenant_file(name, spec))
        self.files.append((name, copy.deepcopy(spec)))
        self.model.store(name, spec)

    async def lose(self, name):
        self.model.lose_tenant(name)
        # What was written in the second in which a Tenant is made counts as that Tenant's.
        second = int(time.time())
        await eventually(lambda: time.time() > second + 1)


def tenant_file(name, spec, blank=False):
    """With `blank`, a role whose last name was deleted has no value."""
    entries = []
    for place, entry in spec.entries.items():
        terms = {"adopt": entry.adopt, **({"budget": {"cpu": 1}} if place != name else {})}
        terms |= {"enforcement": "audit"} if entry.audit else {}
        if entry.developers is not None:
            terms["developers"] = entry.developers or (None if blank else [])
        entries.append({"name": place, **terms})
    roles = {f"{role}s": [one for one, has in spec.roles.items() if has == role] for role in RANK if role}
    body = roles | {"profile": "large", "budget": {"cpu": spec.cpu}, "namespaces": entries}
    return HEAD | {"kind": "Tenant", "metadata": {"name": name}, "spec": body}


def edited(episode):
    name = episode.pick(episode.model.tenants)
    return name, copy.deepcopy(episode.model.tenants[name].spec)


@step(6)
async def change_members_and_budget(episode):
    name, spec = edited(episode)
    spec.roles, spec.cpu = episode.new_roles(), episode.dice.randint(20, 24)
    await episode.sync(name, spec)


@step(10)
async def list_a_namespace(episode):
    name, spec = edited(episode)
    gone = [one for one in episode.teams if one not in episode.model.tenants and one in episode.model.namespaces]
    place = episode.pick([episode.legacy, f"prod-{episode.suffix}", *gone, *spec.entries.keys() - {name}])
    adopt = place in episode.model.namespaces or episode.maybe()
    developers = episode.dice.sample(episode.staff, episode.dice.randint(0, 1)) if episode.maybe() else None
    spec.entries[place] = Entry(adopt, adopt and episode.maybe(), developers)
    await episode.sync(name, spec)


@step(5)
async def unlist_a_namespace(episode):
    name, spec = edited(episode)
    del spec.entries[episode.pick(spec.entries)]
    await episode.sync(name, spec)


@step(5)
async def sync_an_old_file(episode):
    await episode.sync(*episode.dice.choice(episode.files))


@step(1)
async def leave_a_role_blank_in_git(episode):
    name, spec = edited(episode)
    spec.entries[episode.pick(spec.entries.keys() - {name})].developers = []
    await episode.cluster.kubectl("apply", manifest=tenant_file(name, spec, blank=True), refused=True)


@step(3)
async def prune_a_tenant(episode):
    model = episode.model
    name = episode.pick(model.tenants)
    # With no controller, Kubernetes ends only the access that we gave.
    require(episode.cluster.controller or not any(one.bindings for one in model.of(name).values()))
    await episode.cluster.kubectl("delete", "pktenant", name)
    await episode.lose(name)


@step(2)
async def delete_a_tenant(episode):
    model, keep = episode.model, episode.maybe()
    name = episode.pick(name for name in episode.teams if name in model.tenants or model.of(name))
    # Another's entry would make a namespace anew before we could see it go.
    require(
        keep
        or not any(
            one.spec.entries.keys() & model.of(name).keys() for other, one in model.tenants.items() if other != name
        )
    )
    require(keep or not model.of(name).keys() & (model.tenants.keys() - {name}))
    await episode.admin("tenant", "delete", name, "--yes", *["--keep-namespaces"] * keep)
    for place in (place for place, one in model.of(name).items() if one.made_for == name and not keep):
        del model.namespaces[place]
    if name in model.tenants:
        await episode.lose(name)


@step(12)
async def use_a_name_again(episode):
    model = episode.model
    name = episode.pick(set(episode.teams) - model.tenants.keys())
    spec = Spec(episode.new_roles())
    if model.serves(name, spec) or episode.maybe(0.3):
        return await episode.sync(name, spec)
    adopting = Spec(spec.roles, entries={name: Entry(adopt=True)})
    if episode.maybe() or not model.serves(name, adopting):
        return await episode.sync(name, adopting)
    await episode.admin("tenant", "apply", "-f", "-", "--adopt", input=json.dumps(tenant_file(name, spec)))
    return model.store(name, adopting)


@step(3)
async def release_a_namespace(episode):
    model = episode.model
    place = episode.pick(name for name, one in model.namespaces.items() if one.tenant and one.tenant != name)
    tenant = model.namespaces[place].tenant
    # With no controller, nothing would act on another tenant's entry.
    others = (one for name, one in model.tenants.items() if name != tenant)
    require(place not in model.tenants and not any(place in one.spec.entries for one in others))
    await episode.admin("tenant", "release", tenant, "-n", place, "--yes")
    model.release(place)


@step(9)
async def make_a_namespace(episode):
    model, tenant = episode.model, episode.served()
    require(len(model.of(tenant)) < 6)
    by = episode.member(tenant, "owner", "developer") if episode.maybe(0.7) else None
    is_developer = by and model.role(by, tenant) == "developer"
    short, ends = episode.new_name("n"), episode.maybe(0.7 if is_developer else 0.5)
    developers = [episode.pick(episode.guests)] if episode.maybe(0.3) else None
    refused = bool(is_developer and (developers or not ends))
    terms = [*["--ttl", "3d"] * ends, *(["--developer", *developers] if developers else [])]
    run = episode.cluster.cli if by else episode.admin
    await run("namespace", "create", short, "--tenant", tenant, "--cpu", 1, *terms, by=by, refused=refused)
    if not refused:
        model.namespaces[f"{tenant}--{short}"] = Namespace(tenant, tenant, 1, True, developers, ends)


@step(3)
async def give_a_lasting_namespace_an_end(episode):
    tenant = episode.served()
    _, short, namespace = episode.subnamespace(tenant, lambda one: not one.ends)
    where = ("--tenant", tenant, "--ttl", "3d")
    if namespace.has_subnamespace and episode.maybe(0.3):
        await episode.admin("namespace", "expire", short, *where, "--yes")
        namespace.ends = True
    elif episode.maybe():
        await episode.cluster.cli("namespace", "create", short, *where, "--cpu", 1, refused=True)
    else:
        spec = {"budget": {"cpu": 1}, "expires": "2100-01-01T00:00:00Z"}
        manifest = HEAD | {"kind": "Subnamespace", "metadata": {"name": short, "namespace": tenant}, "spec": spec}
        await episode.cluster.kubectl("apply", manifest=manifest, refused=True)


@step(4)
async def prune_a_subnamespace(episode):
    tenant = episode.served()
    require(episode.cluster.controller)
    _, short, namespace = episode.subnamespace(tenant, lambda one: one.has_subnamespace)
    await episode.cluster.kubectl("delete", "subnamespace", short, "-n", tenant)
    namespace.has_subnamespace = False


@step(2)
async def take_an_orphan_up_again(episode):
    tenant = episode.served()
    _, short, namespace = episode.subnamespace(tenant, lambda one: not one.has_subnamespace)
    await episode.admin("namespace", "create", short, "--tenant", tenant, "--cpu", 1)
    namespace.has_subnamespace, namespace.cpu, namespace.ends, namespace.developers = True, 1, False, None


@step(5)
async def delete_a_namespace(episode):
    model, tenant = episode.model, episode.served()
    name, short, namespace = episode.subnamespace(tenant)
    by = episode.member(tenant, "owner", "developer") if episode.maybe(0.8) else None
    is_open = namespace.ends and not (namespace.has_subnamespace and namespace.developers is not None)
    allowed = not by or model.role(by, tenant) == "owner" or (is_open and RANK[model.role(by, name)] >= 2)
    if namespace.has_subnamespace and by and episode.maybe():
        mark = f"platformkit.io/delete={name}"
        await episode.cluster.kubectl("annotate", "subnamespace", short, "-n", tenant, mark, by=by, refused=not allowed)
    else:
        run = episode.cluster.cli if by else episode.admin
        await run("namespace", "delete", short, "--tenant", tenant, "--yes", by=by, refused=not allowed)
    if allowed:
        del model.namespaces[name]


@step(1)
async def let_a_preview_expire(episode):
    tenant, cluster = episode.served(), episode.cluster
    by, short = episode.member(tenant, "owner", "developer"), episode.new_name("pr")
    await cluster.cli("namespace", "create", short, "--tenant", tenant, "--cpu", 1, "--ttl", "1h", by=by)
    end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 10))
    await cluster.cli("namespace", "extend", short, "--tenant", tenant, "--expires", end)
    if episode.maybe():
        await cluster.kubectl("delete", "subnamespace", short, "-n", tenant, "--ignore-not-found")


@step(2)
async def copy_a_namespace(episode):
    """As Velero restores one under another name."""
    tenant, client = episode.served(), episode.cluster.client
    require(episode.cluster.controller and len(episode.model.of(tenant)) < 6)
    name, _, original = episode.subnamespace(tenant)
    new = f"{tenant}--{episode.new_name('copy')}"
    objects = [await client.get(NAMESPACES, name), *await client.list(QUOTAS, namespace=name)]
    objects += await client.list(ROLE_BINDINGS, namespace=name, labels="platformkit.io/managed")
    for obj in objects:
        kept = {key: obj["metadata"].get(key) for key in ("name", "labels", "annotations")}
        obj["metadata"] = kept | ({"name": new} if obj["kind"] == "Namespace" else {"namespace": new})
        obj.pop("status", None)
    episode.cluster.history.append(f"({name} is copied to {new})")
    await asyncio.to_thread(
        episode.cluster.sandbox.kubectl,
        "create",
        "-f",
        "-",
        check=False,
        input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}),
    )
    episode.model.namespaces[new] = Namespace(tenant, tenant, cpu=0, developers=original.developers)


@step(9)
async def add_a_member(episode):
    model, tenant = episode.model, episode.served()
    by = episode.member(tenant, "owner") if episode.maybe() else None
    scope = episode.pick([None, tenant, *(name for name in model.of(tenant) if "--" in name)])
    new = Membership(episode.pick(episode.guests), episode.pick(["developer", "viewer"]), scope, episode.maybe(0.4))
    is_unkept = new.ends and not episode.cluster.controller
    refused = is_unkept or new.person in model.off_boarded
    terms = [
        "--role",
        new.role,
        *["--ttl", "8h"] * new.ends,
        *(["-n", scope] if scope else []),
        *["--timeout", 2] * is_unkept,
    ]
    await episode.cluster.cli("member", "add", new.person, "--tenant", tenant, *terms, by=by, refused=refused)

    def is_replaced(old):
        is_alike = (old.person, old.namespace, old.ends) == (new.person, scope, new.ends)
        return is_alike and (not new.ends or old.role == new.role)

    if not refused:
        memberships = model.tenants[tenant].memberships
        memberships[:] = [*(old for old in memberships if not is_replaced(old)), new]


@step(5)
async def bind_someone_by_hand(episode):
    model, tenant = episode.model, episode.served()
    by = episode.member(tenant, "owner")
    place = episode.pick(name for name in model.of(tenant) if model.role(by, name) == "owner")
    people = set(episode.dice.sample([*episode.staff, *episode.guests], 2))
    name, role = episode.new_name("b"), episode.pick(["developer", "viewer"])
    manifest = binding(name, place, role, *people)
    if is_for_everyone := episode.maybe(0.2):
        manifest["subjects"].append({"kind": "Group", "name": "system:authenticated"})
    refused = is_for_everyone or bool(people & model.off_boarded)
    await episode.cluster.kubectl("create", manifest=manifest, by=by, refused=refused)
    if not refused:
        model.namespaces[place].bindings[name] = role, people


@step(4)
async def remove_a_member(episode):
    model, tenant = episode.model, episode.served()
    by = episode.member(tenant, "owner") if episode.maybe(0.4) else None
    require(not by or all(model.role(by, name) == "owner" for name in model.of(tenant)))
    person = episode.pick(set(episode.guests if by else [*episode.staff, *episode.guests]) - model.viewers)
    require(model.tenants[tenant].spec.owners != {person})
    await (episode.cluster.cli if by else episode.admin)("member", "remove", person, "--tenant", tenant, by=by)
    model.remove(person, tenant)


@step(4)
async def off_board(episode):
    model, cluster = episode.model, episode.cluster
    person = episode.pick([*episode.staff, *episode.guests])
    is_whole = all(one.is_served and model.serves(name, one.spec) for name, one in model.tenants.items())
    backup = await cluster.cli("backup") if is_whole and episode.maybe(0.4) else None
    await episode.admin("member", "remove", person, "--all-tenants", "--yes")
    model.off_boarded.add(person)
    for tenant in episode.teams:
        model.remove(person, tenant)
    if backup:
        await episode.admin("restore", "-f", await saved(episode, backup))


@step(2)
async def readmit(episode):
    model = episode.model
    person = episode.pick(model.off_boarded)
    is_whole = all(one.is_served and model.serves(name, one.spec) for name, one in model.tenants.items())
    require(is_whole)
    await episode.admin("member", "readmit", person)
    model.off_boarded.remove(person)


@step(4)
async def suspend_or_resume(episode):
    """Half of the time, while the Tenant names a profile that there is not."""
    model, cluster, name = episode.model, episode.cluster, episode.served()
    tenant = model.tenants[name]
    readers = [(one, place) for place in model.of(name) for one in model.people if model.role(one, place)]
    is_stalled = episode.maybe()

    async def set_profile(profile):
        await cluster.kubectl(
            "patch", "pktenant", name, "--type=merge", "-p", json.dumps({"spec": {"profile": profile}})
        )

    if is_stalled:
        await set_profile("lost")
    command = asyncio.create_task(episode.admin("tenant", "resume" if tenant.suspended else "suspend", name))
    try:
        while readers and not command.done():
            for reader in readers[:3]:
                assert await cluster.role(*reader), f"{reader} could not read for a moment"
            await asyncio.sleep(0.01)  # paces the load
    finally:
        await command
    tenant.suspended = not tenant.suspended
    if is_stalled:
        await episode.check()
        await set_profile("large")


@step(4)
async def decide_on_budget(episode):
    model, name = episode.model, episode.served()
    approvals = model.tenants[name].approvals
    if approvals and episode.maybe(0.4):
        del approvals[request := episode.pick(approvals)]
        await episode.admin("budget", "deny", request, "--tenant", name, "--yes")
        return
    by = episode.member(name, "owner") if episode.maybe() else None
    place = episode.pick(place for place, one in model.of(name).items() if one.cpu)
    request, where = episode.new_name("more"), ["-n", place] * (place != name)
    await episode.cluster.cli(
        "budget", "request", request, "--tenant", name, "--cpu", 1, "--reason", "x", *where, by=by
    )
    await episode.admin("budget", "approve", request, "--tenant", name, "--yes")
    approvals[request] = place


@step(2)
async def name_the_platforms_viewers(episode):
    require(episode.cluster.controller)
    viewers = episode.dice.sample([*episode.staff, *episode.guests], episode.dice.randint(0, 2))
    patch = json.dumps({"spec": {"viewers": viewers}})
    await episode.cluster.kubectl("patch", "platform", "default", "--type=merge", "-p", patch)
    episode.model.viewers = set(viewers)


@step(2)
async def lose_a_tenant_and_restore_it(episode):
    model, cluster, name = episode.model, episode.cluster, episode.served()
    require(
        cluster.controller
        and all(one.is_served and model.serves(other, one.spec) for other, one in model.tenants.items())
    )
    backup = await saved(episode, await cluster.cli("backup"))
    tenant = model.tenants[name]
    await cluster.kubectl("delete", "pktenant", name)
    await episode.lose(name)
    await episode.check()
    await episode.admin("restore", "-f", backup)
    model.tenants[name] = tenant


@step(3)
async def kill_or_start_the_controller(episode):
    model, cluster = episode.model, episode.cluster
    if not cluster.controller:
        return await cluster.start_controller()
    cluster.kill_controller()
    # It stays down only while nothing waits for it.
    ends = (one.ends for tenant in model.tenants.values() for one in tenant.memberships)
    waits = (not model.serves(name, tenant.spec) for name, tenant in model.tenants.items())
    if any(ends) or any(waits) or any(one.earlier_entries for one in model.namespaces.values()) or episode.maybe():
        await cluster.start_controller()
    return None


async def saved(episode, backup):
    (path := episode.cluster.folder / "backup.yaml").write_text(backup)
    return path
