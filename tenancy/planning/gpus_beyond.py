"""GPUs that a namespace still holds after its budget or its allowance fell. Nothing is evicted for that.

The Namespace records them. While it does, no pod may name an existing resource claim, which no quota would stop; and
spare pods keep their short grace period, and their room beside the budget.
"""

from fractions import Fraction

from platformkit.model import Manifest
from platformkit.model.metadata import annotation
from tenancy.api import names
from tenancy.api.budget import SPARE_GPUS, Amounts
from tenancy.planning import settings
from tenancy.planning.namespace_config import NamespaceConfig

ANNOTATION = f"{names.GROUP}/gpus-beyond"


def beyond(config: NamespaceConfig, share: Amounts) -> Amounts:
    """All that it holds, of each tier in which that is too much."""
    held = {key: count for key, count in config.gpus_held.items() if count}
    if not held or "gpu" in settings.lifted_guards(config.tenant, config.platform):
        return {}
    spare = settings.spare_gpus(config.tenant, config.platform, config.name)
    allowed = share | {SPARE_GPUS + tier.name: Fraction(count) for tier, count in spare}
    return {key: count for key, count in held.items() if count > allowed.get(key, 0)}


def record(gpus: Amounts) -> dict[str, str | None]:
    return {ANNOTATION: ",".join(f"{key}={count}" for key, count in sorted(gpus.items())) or None}


def recorded(namespace: Manifest | None) -> Amounts:
    text = annotation(namespace, ANNOTATION) if namespace else None
    pairs = (pair.partition("=") for pair in (text or "").split(","))
    return {key: Fraction(count) for key, _, count in pairs if count.isdecimal()}
