"""Suspending and resuming, which need nothing but the Tenant's members, and never interrupt anyone's reading."""

from collections.abc import Collection, Iterator
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.kinds import QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from tenancy.api import names
from tenancy.planning import steps
from tenancy.planning.actions import Action, Amend, Delete, DeleteBinding, KeepReading, NarrowBinding, Put, Revoke
from tenancy.planning.grants import BINDING_ROLES, Grants, bound, grants
from tenancy.planning.manifests import render_bindings
from tenancy.planning.namespace_life import namespace_records
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.quotas import suspension_quota


def plan_suspension(
    tenant: Manifest, observed: ObservedTenant, name: str, granted: Grants, narrowing: list[Revoke]
) -> list[Revoke]:
    """Stop new pods, and bind as viewers those who are about to lose a stronger role, before `narrowing` takes that."""
    quota = suspension_quota(observed.tenant, name)
    first: list[Revoke] = [] if observed.live(quota) else [Put(quota, None)]
    stronger = [binding for binding, role in BINDING_ROLES.items() if role != "viewer"]
    losing = {one for binding in stronger for one in bound(observed, name, binding)}
    inside = {one for binding in BINDING_ROLES for one in bound(observed, name, binding)}
    readers = {
        binding: (role, [one for one in subjects if one.canonical in inside])
        for binding, (role, subjects) in granted.bindings(name).items()
        if binding != names.PLATFORM_VIEWERS and any(one.canonical in losing for one in subjects)
    }
    wanted = render_bindings(observed.tenant, tenant["metadata"].get("uid"), name, readers)
    first += [KeepReading(binding, observed.live(binding)) for binding in wanted]
    edits = (one for one in narrowing if isinstance(one, NarrowBinding | DeleteBinding))
    return [*first, *(one for one in edits if one.binding["metadata"]["name"] not in readers)]


def plan_resumption(
    tenant: Manifest, observed: ObservedTenant, now: datetime, revoked: list[Revoke], pending: Collection[str]
) -> dict[str, list[Action]]:
    """End a suspension without provisioning: whoever is bound gets their role back, under the limits that stand."""
    granted = grants(tenant, None, observed, observed.namespaces, now, keeps_time=False)
    unbound = {key_of(action.binding) for action in revoked if isinstance(action, DeleteBinding)}
    planned = {}
    for name, life in namespace_records(tenant, observed, now).items():
        if life.live is None or life.state != "Suspended" or granted.suspended or name in pending:
            continue
        inside = {one for binding in BINDING_ROLES for one in bound(observed, name, binding)}
        granted.by_namespace[name] = [one for one in granted.by_namespace[name] if one.subject.canonical in inside]
        kinds = granted.kinds_bindings(name) if bound(observed, name, names.KINDS_READERS) else {}
        bindings = render_bindings(observed.tenant, tenant["metadata"].get("uid"), name, kinds | granted.bindings(name))
        bindings += [one for one in observed.within(name, ROLE_BINDINGS) if key_of(one)[2] == names.SUMMARY_NAME]
        quota = observed.live(suspension_quota(observed.tenant, name))
        # An end that came during the suspension deletes nothing.
        end = {names.EXPIRES_ANNOTATION: life.expiry and life.expiry.record}
        planned[name] = [
            *steps.bind(observed, name, bindings, unbound, confirm=True),
            *([Delete(quota)] if quota else []),
            *(Amend(one, {"spec": {"hard": {"pods": None}}}) for one in _stopping_pods(observed, name)),
            Amend(life.live, {"metadata": {"labels": {names.STATE_LABEL: None}, "annotations": end}}),
        ]
    return planned


def _stopping_pods(observed: ObservedTenant, namespace: str) -> Iterator[Manifest]:
    """The main quota, if it was written by release 0.3.0, which suspended by that one."""
    for quota in observed.within(namespace, QUOTAS):
        if key_of(quota)[2] == names.OBJECT_NAME and quota["spec"]["hard"].get("pods") == "0":
            yield quota
