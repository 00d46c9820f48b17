"""All that decides how one of a tenant's namespaces is rendered, but for its slice and its members."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError

from platformkit.model import Manifest
from platformkit.model.kinds import NETWORK_POLICIES
from platformkit.model.metadata import annotation, label
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.namespaces import NamespaceEntry
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import ownership, settings
from tenancy.planning.namespace_life import origin_in
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.own_objects import is_earlier, record_of_earlier
from tenancy.planning.published import Published, published


@dataclass(frozen=True)
class NamespaceConfig:
    tenant: Tenant
    """With this namespace's allowances."""
    platform: Platform
    name: str
    live: Manifest | None = None
    entry: NamespaceEntry | None = None
    origin: ownership.Origin = "created"
    held: Collection[str] = ()
    """All of the tenant's namespaces."""
    team_objects: Sequence[Manifest] = ()
    """The team's own NetworkPolicies and LimitRanges, which ours must not undo. Only if it was adopted."""
    requests: str = settings.STANDARD
    """The level of its default requests."""
    earlier_policies: str | None = None
    """In an adopted namespace, the record of which of the team's policies it came with."""
    published: Sequence[Published] = ()
    are_services_watched: bool = False
    """Whether a controller has been seen here, which opens a new Service's ports by itself."""
    gpus_held: Amounts = field(default_factory=dict)
    """By its spare pods and its resource claims, which can outlast what allowed them."""

    def team_policies(self, *, earlier: bool) -> list[Manifest]:
        policies = (obj for obj in self.team_objects if obj["kind"] == NETWORK_POLICIES.kind)
        return [policy for policy in policies if is_earlier(policy, self.earlier_policies) == earlier]

    @property
    def is_audited(self) -> bool:
        """One that we made is always enforced."""
        return self.origin == "adopted" and self.entry is not None and self.entry.enforcement == "audit"


def namespace_config(
    tenant: Tenant, platform: Platform, observed: ObservedTenant, name: str, held: Collection[str] | None = None
) -> NamespaceConfig:
    live = observed.namespaces.get(name) or observed.other_namespaces.get(name)
    entry = tenant.entry(name) or last_entry(tenant.name, live)
    origin = origin_in(observed, name, adopts=bool(entry and entry.adopt))
    own = observed.team_objects.get(name, ()) if origin == "adopted" else ()
    held = observed.namespaces if held is None else held
    tenant = settings.in_namespace(tenant, entry)
    ours = observed.namespaces.get(name) or (live if live and label(live, names.MANAGED_LABEL) else {"metadata": {}})
    record = annotation(ours, names.EARLIER_POLICIES_ANNOTATION)
    if record is None and origin == "adopted" and name in observed.team_objects:
        record = record_of_earlier(own)
    return NamespaceConfig(
        *(tenant, platform, name, live, entry, origin, held, own, observed.request_level(name)),
        earlier_policies=record,
        published=published(observed.publishing.get(name, ())),
        are_services_watched=bool(annotation(ours, names.SERVICES_WATCHED_ANNOTATION)),
        gpus_held=observed.spare("status", "used", name) | observed.claimed(name),
    )


def entry_annotation(entry: NamespaceEntry) -> str:
    """What a namespace keeps if it leaves the list. Enforcing it then, or ending an allowance, would be an outage."""
    # In audit mode no quota shows the slice, which is needed if the ledger is lost.
    kept = {"name", "adopt", "enforcement", "allow", *(["budget"] if entry.enforcement == "audit" else [])}
    return entry.model_dump_json(include=kept, by_alias=True, exclude_none=True)


def last_entry(tenant: str, namespace: Manifest | None) -> NamespaceEntry | None:
    if not (namespace and ownership.is_listed(tenant, namespace["metadata"]["name"])):
        return None
    try:
        return NamespaceEntry.model_validate_json(annotation(namespace, names.ENTRY_ANNOTATION) or "")
    except ValidationError:
        return None
