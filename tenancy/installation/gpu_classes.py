"""The PriorityClasses and DeviceClasses of the GPU tiers.

None of them is in Git: lending a tier replaces its PriorityClass, and a sync would fail on the field that differs.
"""

from collections.abc import Collection, Iterable, Iterator

from platformkit.model import Manifest
from platformkit.model.kinds import DEVICE_CLASSES, PRIORITY_CLASSES
from platformkit.nodes.devices import tier_selector
from tenancy.api.gpus import DEVICES_KEY, SPARE_PRIORITY
from tenancy.api.names import gpu_class, spare_gpu_class
from tenancy.api.platform import Platform
from tenancy.planning.ownership import cluster_object

KINDS = (PRIORITY_CLASSES, DEVICE_CLASSES)
_PREEMPTS = "PreemptLowerPriority"


def is_gpu_class(obj: Manifest) -> bool:
    return any(obj["kind"] == kind.kind for kind in KINDS)


def is_counted_by(obj: Manifest, quota: Manifest) -> bool:
    """Given the quota of the same name: whether the tenant's workloads name this class."""
    return obj["kind"] == PRIORITY_CLASSES.kind or any(key.endswith(DEVICES_KEY) for key in quota["spec"]["hard"])


def gpu_classes(platform: Platform, lent: Collection[str]) -> Iterator[Manifest]:
    """A spare class comes before its tier's is replaced, so that another run sees that the tier is lent."""
    tiers = platform.spec.gpu.tiers
    for tier in tiers:
        is_lent = tier.name in lent or platform.spec.allow.spare_gpus.get(tier.name)
        if is_lent:
            about = f"Runs a pod on an idle GPU of tier {tier.name}, until a budgeted pod needs it."
            name = spare_gpu_class(tier.name)
            yield cluster_object(
                PRIORITY_CLASSES, name, value=SPARE_PRIORITY, preemptionPolicy="Never", description=about
            )
        # All of the same priority: the class only says which quota a pod draws on.
        about = f"Charges a pod's GPUs to the tenant's budget for tier {tier.name}."
        policy = _PREEMPTS if is_lent else "Never"
        yield cluster_object(
            PRIORITY_CLASSES, gpu_class(tier.name), value=0, preemptionPolicy=policy, description=about
        )
        if tier.driver:
            spec = {"selectors": [{"cel": {"expression": tier_selector(tier, tiers)}}]}
            yield cluster_object(DEVICE_CLASSES, gpu_class(tier.name), spec=spec)


def borrowed_by(*tenants: Manifest) -> set[str]:
    """The tiers in which any of these Tenants is allowed spare GPUs."""
    parts = (part for tenant in tenants for part in (tenant["spec"], *tenant["spec"].get("namespaces", ())))
    allows = (part.get("allow") or {} for part in parts)
    return {tier for allow in allows for tier, count in (allow.get("spareGpus") or {}).items() if count}


def lent_tiers(platform: Platform, live: Iterable[Manifest], borrowed: Collection[str] = ()) -> set[str]:
    """Those that are borrowed now, or whose classes show that they were. One stays lent: its spare pods may run on."""
    classes = {obj["metadata"]["name"]: obj for obj in live if obj["kind"] == PRIORITY_CLASSES.kind}
    return {
        tier.name
        for tier in platform.spec.gpu.tiers
        if (tier.name in borrowed and not tier.driver)
        or spare_gpu_class(tier.name) in classes
        or classes.get(gpu_class(tier.name), {}).get("preemptionPolicy") == _PREEMPTS
    }
