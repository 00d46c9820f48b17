"""All of a tenant's objects at one moment: what the planner writes, and what `verify` expects to find."""

from collections.abc import Collection, Mapping
from dataclasses import replace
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
from tenancy.planning import gpus_beyond, ownership
from tenancy.planning.budget_split import quotas_seen
from tenancy.planning.grants import grants, is_delegated
from tenancy.planning.ledger import Entry, at_rest
from tenancy.planning.manifests import render_namespace
from tenancy.planning.membership import AccessRecord, Members, given_roles_annotation
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.namespace_life import namespace_record
from tenancy.planning.observed import ObservedTenant

_BOOKKEEPING = (
    *(names.MEMBERSHIPS_ENDED_ANNOTATION, names.EXPIRES_ANNOTATION),
    *(names.SUBNAMESPACES_ANNOTATION, names.EXPIRING_ANNOTATION),
)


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
        *,
        keeps_time: bool = True,
        watches_services: bool = False,
        as_recorded: bool = False,
    ) -> None:
        self._tenant = tenant
        self._stored = tenant.to_manifest()
        self._platform = platform
        self._observed = observed
        self._namespaces = namespaces
        self._held = held
        self._watches_services = watches_services
        self._as_recorded = as_recorded
        self.has_unbound_members = False
        self.grants = grants(self._stored, platform, observed, namespaces, now, keeps_time=keeps_time)
        self.records = {name: namespace_record(self._stored, observed, name, now) for name in namespaces}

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
        config = namespace_config(self._tenant, self._platform, observed, name, self._held)
        if self._watches_services:
            config = replace(config, are_services_watched=True)
        if self._as_recorded:  # pods end at any time, and with no controller the record does not follow
            config = replace(config, gpus_held=gpus_beyond.recorded(config.live))
        bindings = self.grants.kinds_bindings(name) | self.grants.bindings(name)
        records = given_roles_annotation(observed.given_roles(name), members)
        records |= record.updated(members.roles()).annotations()
        if name == observed.tenant:
            records |= {**self._subnamespaces(), **(at_home or {})}
            if readers := self._readers():
                bindings[names.SUMMARY_NAME] = names.SUMMARY_ROLE, readers
        elif expiry := self.records[name].expiry:
            records[names.EXPIRES_ANNOTATION] = expiry.record
        return render_namespace(config, share, bindings, ledger, records)

    def _subnamespaces(self) -> dict[str, str | None]:
        """For the guard: the names that have a namespace, and those of them whose namespace has an end."""
        prefix = ownership.subnamespace_prefix(self._observed.tenant)
        taken = {name.removeprefix(prefix): one for name, one in self.records.items() if name.startswith(prefix)}
        expiring = (name for name, one in taken.items() if one.expiry and one.expiry.record)
        return {
            names.SUBNAMESPACES_ANNOTATION: ",".join(sorted(taken)) or None,
            names.EXPIRING_ANNOTATION: ",".join(sorted(expiring)) if taken else None,
        }

    def _readers(self) -> list[Subject]:
        """The members who have no role in the home namespace, and may still read their Tenant."""
        observed = self._observed
        inside = set(self.grants.subjects(observed.tenant))
        listed = Members.anywhere(self._stored).without(observed.off_boarded).everyone()
        readers = [one for one in listed if one not in inside]
        for place in self._namespaces:
            for one in (one for one in self.grants.subjects(place, by_owners=True) if one not in inside):
                # Only those who are bound by now: the access controller would take any others out again.
                if is_delegated(observed, place, one):
                    readers.append(one)
                else:
                    self.has_unbound_members = True
        return list(dict.fromkeys(readers))


def expected_objects(tenant: Tenant, platform: Platform, observed: ObservedTenant, now: datetime) -> list[Manifest]:
    """The objects that should exist now: each namespace with its granted slice, as far as the budget covers it."""
    ledger = observed.ledger
    rest = at_rest(platform.budget_of(tenant), tenant.name, ledger, quotas_seen(tenant, platform, observed), {}).ledger
    namespaces = dict.fromkeys([tenant.name, *observed.namespaces])
    rendering = Rendering(tenant, platform, observed, now, namespaces, namespaces, as_recorded=True)
    objects: list[Manifest] = []
    for name in namespaces:
        if not observed.is_terminating(name):
            share = smaller(rest[name].grant, ledger.get(name, rest[name]).grant) if name in rest else {}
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
    if wanted["kind"] != ROLE_BINDINGS.kind or name in (*map(names.binding_name, ROLES), names.PLATFORM_VIEWERS):
        return wanted
    return (
        wanted | {"subjects": [one for one in live.get("subjects", ()) if one in wanted["subjects"]]} if live else None
    )


def _copy_bookkeeping(live: Manifest | None, wanted: Manifest) -> None:
    """These follow what tenants do, a moment later, and open nothing meanwhile."""
    for key in _BOOKKEEPING:
        wanted["metadata"]["annotations"][key] = annotation(live, key) if live else None
