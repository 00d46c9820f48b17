"""Changes to whom a stored Tenant lists, and to nothing else in it."""

from platformkit.model import Manifest
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api.tenant import Tenant
from tenancy.planning.membership import Members, is_named, losing, raw_entry
from tenancy.reconcile.writer import Writer, same_spec

_LISTS = [f"{role}s" for role in ROLES]


async def store_members_if_fewer(writer: Writer, tenant: Tenant, stored: Manifest) -> None:
    """Unless someone has changed the Tenant since the run began: theirs may be a removal too."""
    live = await writer.client.find(Tenant.resource_kind, tenant.name)
    if not (live and same_spec(live, stored)):
        return
    wanted = tenant.to_manifest()
    spec = {key: wanted["spec"].get(key, []) for key in _LISTS} | ({"suspended": True} if tenant.spec.suspended else {})
    entries = {entry["name"]: entry for entry in live["spec"].get("namespaces", ())}
    if raw_entry(wanted, tenant.name):
        entries.setdefault(tenant.name, {"name": tenant.name})
    if entries:
        spec["namespaces"] = [_with_members_of(entry, live, wanted) for entry in entries.values()]
    after = live | {"spec": live["spec"] | spec}
    places = [tenant.name, *entries]
    views = [Members.of, *(lambda obj, name=name: Members.within(obj, name, None, {}) for name in places)]
    if any(losing(view(live).roles(), view(after).roles()) for view in views) or (
        Members.of(after).suspended > Members.of(live).suspended
    ):
        await writer.patch(live, {"spec": spec})


def _with_members_of(entry: Manifest, live: Manifest, wanted: Manifest) -> Manifest:
    name = entry["name"]
    members = raw_entry(wanted, name)
    if members is None and name != live["metadata"]["name"]:  # it is to leave the list, where nobody gains a role
        kept = Members.of(wanted).at_most(Members.within(live, name, None, {}).roles())
        members = {f"{role}s": list(map(str, subjects)) for role, subjects in kept.by_role.items()}
    others = {key: value for key, value in entry.items() if key not in _LISTS}
    return others | {key: texts for key, texts in (members or {}).items() if key in _LISTS}


def without(spec: Manifest, subject: Subject) -> Manifest:
    """The spec of a Tenant or Subnamespace, with `subject` in none of its lists."""

    def others(holder: Manifest) -> Manifest:
        lists = {key: holder[key] for key in _LISTS if holder.get(key)}
        return holder | {key: [text for text in texts if not is_named(subject, text)] for key, texts in lists.items()}

    return others(spec) | ({"namespaces": list(map(others, spec["namespaces"]))} if "namespaces" in spec else {})
