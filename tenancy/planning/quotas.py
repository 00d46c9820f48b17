"""The ResourceQuotas of a tenant's namespace."""

from collections import Counter

from platformkit.model import Manifest
from platformkit.model.kinds import QUOTAS
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, SPARE_GPUS, ZERO, Amounts, spell
from tenancy.api.gpus import quota_key
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import limits, settings
from tenancy.planning.ledger import Entry, dump_ledger
from tenancy.planning.ownership import managed_object

UNLIMITED = 10**9
"""A quota that counts use and refuses nothing."""
_SUBNAMESPACES = 200  # requests, granted or waiting; the budget says how many are granted
AT_HOME = {"memberships": 100, "budgetrequests": 20}


def render_quotas(
    tenant: Tenant,
    platform: Platform,
    namespace: str,
    share: Amounts,
    ledger: dict[str, Entry] | None = None,
    beyond: Amounts | None = None,
) -> list[Manifest]:
    """The main quota, then one for each GPU tier of the tenant's budget, and one for each that it borrows in.

    `beyond` is what it holds beyond its allowances. Those spare pods must not take the budget's room.
    """
    lifted = settings.lifted_guards(tenant, platform)
    budget = platform.budget_of(tenant)
    unlimited = ("nodePorts", "loadBalancers") if "traffic" in lifted else ()
    hard = {quota: spell(key, share.get(key, ZERO)) for key, quota in QUOTA_KEYS.items() if key not in unlimited}
    for key, factor in settings.compute_limits(tenant, platform).factors().items():
        hard[f"limits.{key}"] = spell(key, share.get(key, ZERO) * factor)
    ours = {"subnamespaces": _SUBNAMESPACES} | (AT_HOME if namespace == tenant.name else {})
    counts = {f"count/{plural}.{names.GROUP}": count for plural, count in ours.items()}
    counts |= limits.counts(tenant, platform)
    allowed_classes = settings.gpu_classes(tenant, platform)
    by_tier = []
    gpus = Counter[str]()

    def add(name: str, key: str, count: int, classes: list[str]) -> None:
        scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": classes}]}
        spec = {"hard": {key: str(count)}} | ({"scopeSelector": scope} if classes else {})
        by_tier.append(managed_object(QUOTAS, tenant.name, namespace, name, spec=spec))

    for tier in platform.spec.gpu.tiers:
        # The main quota caps the sum, whatever class a pod names.
        key = quota_key(tier)
        count = UNLIMITED if "gpu" in lifted else int(share.get(GPUS + tier.name, 0))
        gpus[key] = min(gpus[key] + count, UNLIMITED)
        if GPUS + tier.name in budget:
            name = names.gpu_class(tier.name)
            classes = [name, *(allowed for allowed, counted_by in allowed_classes if counted_by == tier.name)]
            add(name, key, count, [] if tier.driver else classes)
    spare = {tier.name: count for tier, count in settings.spare_gpus(tenant, platform, namespace)}
    for tier in platform.spec.gpu.resource_tiers:
        count, name = spare.get(tier.name, 0), names.spare_gpu_class(tier.name)
        if room := int((beyond or {}).get(SPARE_GPUS + tier.name, count)):
            gpus[quota_key(tier)] += room
            add(name, quota_key(tier), count, [name])
    # The budget comes last, so that no count can stand in for it.
    hard = {key: str(count) for key, count in (counts | dict(gpus)).items()} | hard
    main = managed_object(QUOTAS, tenant.name, namespace, names.OBJECT_NAME, spec={"hard": hard})
    if ledger is not None and namespace == tenant.name:
        main["metadata"]["annotations"] = {names.LEDGER_ANNOTATION: dump_ledger(ledger)}
    return [main, *by_tier]


def suspension_quota(tenant: str, namespace: str) -> Manifest:
    """A quota of its own, so that suspending and resuming need none of the tenant's settings."""
    return managed_object(QUOTAS, tenant, namespace, names.SUSPENSION_QUOTA, spec={"hard": {"pods": "0"}})
