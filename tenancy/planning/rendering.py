"""All of a tenant's objects at one moment: what the planner writes, and what `verify` expects to find."""

from collections.abc import Collection, Mapping
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.kinds import QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import annotation, key_of
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.budget import Amounts, smaller
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import ownership
from tenancy.planning.budget_split import quotas_seen
from tenancy.planning.delegation import delegate
from tenancy.planning.expiry import expiry_of
from tenancy.planning.ledger import Entry, at_rest
from tenancy.planning.manifests import Access, render_namespace
from tenancy.planning.membership import AccessRecord, Members, given_roles_annotation
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.observed import ObservedTenant


class Rendering:
    """`namespaces` are those that the tenant has, or is about to get; `held`, those that the guards may count on."""

    def __init__(
        self,
        tenant: Tenant,
        platform: Platform,
        observed: ObservedTenant,
        now: datetime,
        namespaces: Collection[str],
        held: Collection[str],
    ) -> None:
        self._tenant = tenant
        self._stored = tenant.to_manifest()
        self._platform = platform
        self._observed = observed
        self._now = now
        self._namespaces = namespaces
        self._held = held
        self.has_unbound_members = False
        self.delegation = delegate(self._stored, platform, observed, namespaces, now)

    def objects(
        self,
        name: str,
        share: Amounts,
        record: AccessRecord,
        ledger: dict[str, Entry] | None = None,
        at_home: Mapping[str, str | None] | None = None,
    ) -> list[Manifest]:
        """Those of one namespace. `at_home` are annotations for the home namespace."""
        observed = self._observed
        members = observed.members(self._stored, name)
        delegated = self.delegation.members[name]
        records = given_roles_annotation(observed.given_roles(name), members)
        readers = []
        if name == observed.tenant:
            prefix = ownership.subnamespace_prefix(name)
            taken = sorted(other.removeprefix(prefix) for other in self._namespaces if other.startswith(prefix))
            records |= {names.SUBNAMESPACES_ANNOTATION: ",".join(taken) or None, **(at_home or {})}
            inside = {*members.everyone(), *delegated.everyone()}
            # Only delegated members who are bound by now: the access controller would take any others out again.
            outside = [one for place in self._namespaces for one in self._delegated(place) if one not in inside]
            bound = [
                one for place in self._namespaces for one in self._delegated(place, bound=True) if one not in inside
            ]
            self.has_unbound_members = set(outside) != set(bound)
            listed = (one for one in Members.anywhere(self._stored).everyone() if one not in inside)
            readers = list(dict.fromkeys([*listed, *bound]))
        elif request := observed.subnamespace_of(name):
            expiry = expiry_of(request, observed.namespaces.get(name), self._now)
            records[names.EXPIRES_ANNOTATION] = expiry.record if expiry else None
        config = namespace_config(self._tenant, self._platform, observed, name, self._held)
        return render_namespace(config, share, Access(members, delegated, readers, record), ledger, records)

    def _delegated(self, namespace: str, *, bound: bool = False) -> list[Subject]:
        wanted = self.delegation.members[namespace].everyone()
        if not (wanted and bound):
            return wanted
        ours = self._observed.within(namespace, ROLE_BINDINGS)
        delegated = (one for one in ours if one["metadata"]["name"] in map(names.delegated_binding_name, ROLES))
        live = [subject for binding in delegated for subject in binding.get("subjects", ())]
        return [member for member in wanted if member.to_manifest() in live]


def expected_objects(tenant: Tenant, platform: Platform, observed: ObservedTenant, now: datetime) -> list[Manifest]:
    """The objects that should exist now: each namespace with its granted slice, as far as the budget covers it."""
    ledger = observed.ledger
    rest = at_rest(platform.budget_of(tenant), tenant.name, ledger, quotas_seen(tenant, platform, observed), {}).ledger
    namespaces = dict.fromkeys([tenant.name, *observed.namespaces])
    rendering = Rendering(tenant, platform, observed, now, namespaces, namespaces)
    objects: list[Manifest] = []
    for name in namespaces:
        if name in rest and not observed.is_terminating(name):
            share = smaller(rest[name].grant, ledger.get(name, rest[name]).grant)
            found = rendering.objects(name, share, AccessRecord(removed=observed.access_record(name).removed))
            _copy_bookkeeping(observed.namespaces.get(name), found[0])
            objects += filter(None, (_as_far_as_granted(obj, observed.live(obj)) for obj in found))
    for obj in objects:
        if key_of(obj) == (QUOTAS.kind, tenant.name, names.OBJECT_NAME) and observed.ledger_text:
            obj["metadata"].setdefault("annotations", {})[names.LEDGER_ANNOTATION] = observed.ledger_text
    return objects


def _as_far_as_granted(wanted: Manifest, live: Manifest | None) -> Manifest | None:
    """Someone whom an owner has named, and whom no controller has let in yet, is no breach."""
    name = wanted["metadata"]["name"]
    if wanted["kind"] != ROLE_BINDINGS.kind or name in map(names.binding_name, ROLES):
        return wanted
    return (
        wanted | {"subjects": [one for one in live.get("subjects", ()) if one in wanted["subjects"]]} if live else None
    )


def _copy_bookkeeping(live: Manifest | None, wanted: Manifest) -> None:
    """These follow what tenants do, a moment later, and open nothing meanwhile."""
    for key in (names.MEMBERSHIPS_ENDED_ANNOTATION, names.EXPIRES_ANNOTATION, names.SUBNAMESPACES_ANNOTATION):
        wanted["metadata"]["annotations"][key] = annotation(live, key) if live else None
