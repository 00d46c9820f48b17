"""What one tenant should look like after the next step, objects and statuses. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError

from platformkit.errors import Refused
from platformkit.model import Manifest, Status
from platformkit.model.metadata import annotation, key_of, label, terminating
from platformkit.model.patch import merge_patch
from platformkit.model.resource import describe
from tenancy.api import names
from tenancy.api.budget import Amounts, excess, slice_of, spell
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace, SubnamespaceStatus
from tenancy.api.tenant import Granted, Tenant, Used
from tenancy.planning.diff import differs
from tenancy.planning.ledger import Step, at_rest, next_step
from tenancy.planning.manifests import render_copies, render_namespace
from tenancy.planning.observed import ObservedTenant, enforced

_LONGEST_MESSAGE = 1024  # a message can quote what a tenant wrote


@dataclass
class Plan:
    tenant: Tenant
    observed: ObservedTenant
    budget: Amounts
    step: Step
    objects: dict[str, list[Manifest]]
    """By namespace, the home first."""
    doomed: dict[str, Manifest] = field(default_factory=dict)
    """Subnamespaces that carry the mark to delete, by their namespace."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why a Subnamespace can never be met as it stands, by its namespace."""

    @property
    def home_is_terminating(self) -> bool:
        home = self.observed.namespaces.get(self.tenant.name)
        return home is not None and terminating(home)

    def leftovers(self, namespace: str) -> list[Manifest]:
        wanted = {key_of(obj) for obj in self.objects[namespace]}
        return [obj for obj in self.observed.within(namespace) if key_of(obj) not in wanted]

    @property
    def in_place(self) -> bool:
        """Whether the cluster is already like this."""
        pairs = ((obj, self.observed.live(obj)) for objects in self.objects.values() for obj in objects)
        return (
            self.step.final
            and not self.doomed
            and all(
                live is not None and not differs(obj, live) and (obj["kind"] != "ResourceQuota" or enforced(live))
                for obj, live in pairs
            )
            and not any(map(self.leftovers, self.objects))
        )

    def tenant_status(self, *, with_use: bool) -> Manifest:
        """The patch that the status needs once the plan is carried out; empty if none."""
        status, used = self.tenant.status.model_copy(), self.observed.used()
        status.namespaces, status.budget = sorted(self.observed.namespaces), Granted.of(self.budget)
        if with_use:
            status.used = Used.of(used)
        if self.home_is_terminating:
            message = f'namespace "{self.tenant.name}" is being deleted; it can be made again once it is gone'
            set_state(status, "Reconciling", "Terminating", message)
        elif self.tenant.spec.suspended:
            set_state(status, "Ready", "Suspended", "read-only, and no new pod starts")
        else:
            set_state(status, "Ready", "Provisioned", "")
        return status_patch(self.tenant.status, status, self.tenant.metadata.generation)

    def subnamespace_status(self, subnamespace: Manifest) -> Manifest:
        name = namespace_for(subnamespace)
        before = SubnamespaceStatus.from_manifest(subnamespace.get("status", {}))
        status, entry = before.model_copy(), self.step.ledger.get(name)
        status.namespace = name if name in self.observed.namespaces else None
        status.budget = Granted.of(entry.grant) if entry else None
        if name in self.doomed:
            set_state(status, "Reconciling", "Deleting", f'namespace "{name}" is being deleted')
        elif name in self.refused:
            set_state(status, "Stalled", "Refused", self.refused[name])
        elif name in self.step.waiting:
            set_state(status, "Reconciling", "Waiting", self.step.waiting[name])
        else:
            set_state(status, "Ready", "Provisioned", "")
        return status_patch(before, status, subnamespace["metadata"].get("generation"))

    def warnings(self) -> list[str]:
        used = self.observed.used()
        over = [f"{key} by {spell(key, by)}" for key, by in excess(used, self.budget).items()]
        notes = [f"{self.tenant.name} is over its budget in {', '.join(over)}; nothing is evicted"] if over else []
        notes += [f"{name} waits: {why}" for name, why in self.step.waiting.items()]
        notes += [f"{name} is refused: {why}" for name, why in self.refused.items()]
        return [note[:_LONGEST_MESSAGE] for note in notes]


def plan(
    tenant: Tenant,
    platform: Platform,
    observed: ObservedTenant,
    originals: Sequence[Manifest] = (),
    *,
    taken: Mapping[str, str] | None = None,
    to_the_end: bool = False,
) -> Plan:
    """`originals` are copied to each namespace. `taken` says why some namespaces cannot be had."""
    if problem := reserved(tenant.name, platform):
        raise Refused(problem)
    budget, requests, doomed, refused = platform.budget_of(tenant), {}, {}, dict(taken or {})
    ledger = {name: entry for name, entry in observed.ledger.items() if name not in (taken or ())}
    for raw in sorted(
        observed.subnamespaces, key=lambda obj: (obj["metadata"].get("creationTimestamp", "~"), key_of(obj))
    ):
        name = namespace_for(raw)
        if is_marked(raw):
            doomed[name] = raw
        elif problem := reserved(name, platform):
            refused[name] = problem
        elif name not in refused and not terminating(raw):
            try:
                held = ledger[name].grant if name in ledger else {}
                requests[name] = slice_of(Subnamespace.from_manifest(raw).spec.budget, budget, held)
            except ValidationError as error:  # a tenant wrote it, and it must not hold up the rest
                refused[name] = describe(error)
    home = observed.namespaces.get(tenant.name)
    if home and terminating(home):
        # The ledger goes with its namespace, so no slice moves; the others' members are still kept current.
        shares = {name: view.hard for name, view in observed.seen(tenant, platform).items()}
        step = Step(ledger, dict.fromkeys(requests, "the home namespace is being deleted"), final=True)
    else:
        advance = at_rest if to_the_end else next_step
        step = advance(budget, tenant.name, ledger, observed.seen(tenant, platform), requests)
        shares = {tenant.name: {}} | {name: entry.grant for name, entry in step.ledger.items()}
    objects = {
        name: render_namespace(tenant, platform, name, share, step.ledger) + render_copies(tenant.name, name, originals)
        for name, share in shares.items()
        if not (name in observed.namespaces and (terminating(observed.namespaces[name]) or name in doomed))
    }
    return Plan(tenant, observed, budget, step, objects, doomed, refused)


def namespace_for(subnamespace: Manifest) -> str:
    return names.namespace_name(subnamespace["metadata"]["namespace"], subnamespace["metadata"]["name"])


def is_marked(obj: Manifest) -> bool:
    """The mark is the namespace's full name, so that a copy of the object under another name deletes nothing."""
    return obj["kind"] == "Subnamespace" and annotation(obj, names.DELETE_MARK) == namespace_for(obj)


def reserved(namespace: str, platform: Platform) -> str | None:
    """Why no tenant may ever have this namespace, if so."""
    if names.is_system(namespace):
        return f'"{namespace}" is a system namespace, and is never given to a tenant; choose another name'
    if namespace in platform.spec.trusted_namespaces:
        return f'"{namespace}" is a trusted namespace, whose pods reach every tenant; choose another name'
    return None


def objection(namespace: Manifest, *, adopt: bool) -> str | None:
    """Why an existing namespace that is not among a tenant's observed cannot become one of them, if so."""
    name, holder = namespace["metadata"]["name"], label(namespace, names.TENANT_LABEL)
    if holder == names.tenant_of(name):
        return None  # a run beside this one has just made it
    if holder:
        return f'namespace "{name}" is labelled for tenant "{holder}"; choose another name'
    if terminating(namespace):
        return f'namespace "{name}" is being deleted; try again once it is gone'
    if names.SEPARATOR in name or name.endswith("-system"):
        return f'namespace "{name}" exists and belongs to no tenant; choose another name'
    return None if adopt else f'namespace "{name}" exists and belongs to no tenant; pass --adopt to take it over'


def set_state(status: Status, state: str, reason: str, message: str) -> None:
    """Ready, or else exactly one of Reconciling and Stalled."""
    message = message[:_LONGEST_MESSAGE]
    status.set_condition("Ready", state == "Ready", reason, message)
    for other in ("Reconciling", "Stalled"):
        if other == state:
            status.set_condition(other, True, reason, message)
        else:
            status.remove_condition(other)


def status_patch(before: Status, after: Status, generation: int | None) -> Manifest:
    after.observed_generation = generation
    old = before.to_manifest()
    if before.observed_generation is None:
        old = {}  # defaults that were never stored
    return merge_patch(old, after.to_manifest())
