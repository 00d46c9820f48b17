"""Chooses the namespaces that get pods, by dry runs."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from platformkit.client import ApiError, Client, Unauthorized
from platformkit.client.retries import each
from platformkit.model import Manifest, parse_quantity
from platformkit.model.kinds import NAMESPACES, QUOTAS
from tenancy.api import names
from tenancy.api.tenant import Tenant
from tenancy.guards import samples
from tenancy.planning.own_pools import held_to
from tenancy.planning.settings import allowances, in_namespace
from tenancy.verification.findings import Finding, Outcome
from tenancy.verification.network.pods import COMPUTE, Site, Timing
from tenancy.verification.network.policies import open_policies
from tenancy.verification.snapshot import Snapshot

SAMPLE = 3
SETUP = "network/setup"
ADVICE = "make room for two small pods and a Service, or name a BusyBox image that the tenant may run and pull"


class SiteChooser:
    def __init__(self, client: Client, cluster: Snapshot, image: str, timing: Timing) -> None:
        self._client = client
        self._cluster = cluster
        self._image = image
        self._timing = timing
        self._run = secrets.token_hex(4)

    async def choose(self, named: Sequence[str]) -> tuple[list[Site], list[Finding]]:
        """A site in each named tenant, or in a sample; and why not, where one is lacking. One site gets a partner."""
        tried = await each(self._site_in, named)
        sites = [site for site in tried if isinstance(site, Site)]
        findings = [finding for finding in tried if isinstance(finding, Finding)]
        if named and not sites:
            return [], findings
        passed_over = []
        for tenant in sorted(self._cluster.observed.keys() - set(named), key=self._preference):
            if len(sites) >= (2 if named else SAMPLE):
                break
            found = await self._site_in(tenant)
            if isinstance(found, Site):
                sites.append(found)
            else:
                passed_over.append(found)
        if not sites:
            return [], passed_over[:SAMPLE]
        if len(sites) == 1:
            outsider = self._site(None, await self._client.get(NAMESPACES, names.SYSTEM_NAMESPACE))
            if refusal := await self._refusal(outsider):
                message = f"no second tenant can run pods, and neither can {outsider.namespace}: {refusal}"
                return [], [*findings, Finding(SETUP, Outcome.UNKNOWN, message, fix=ADVICE)]
            sites.append(outsider)
        return sites, findings

    def _preference(self, tenant: str) -> tuple[bool, bool, str]:
        """Packets that a policy admits show nothing, so such tenants come last."""
        namespaces = self._cluster.namespaces_of(tenant)
        trusted = not set(namespaces).isdisjoint(self._cluster.platform.calling_namespaces)
        return all(open_policies(self._cluster, tenant, namespace) for namespace in namespaces), trusted, tenant

    async def _site_in(self, name: str) -> Site | Finding:
        cluster = self._cluster
        tenant = cluster.tenants.get(name)
        unknown = Finding(SETUP, Outcome.UNKNOWN, "it has no namespace", (name,), object=f"Tenant/{name}")
        if tenant is None or tenant.spec.suspended:
            state = "it is suspended" if tenant else "its Tenant is gone or cannot be read"
            return replace(unknown, message=f"no pod was started: {state}", fix="name other tenants, or none")
        refusals = []
        for namespace in sorted(cluster.namespaces_of(name), key=lambda one: bool(open_policies(cluster, name, one))):
            site = self._site(
                in_namespace(tenant, tenant.entry(namespace)), cluster.observed[name].namespaces[namespace]
            )
            if not (refusal := await self._refusal(site)):
                return site
            refusals.append(f"no pod can start in {namespace}: {refusal}")
        return replace(unknown, message=refusals[0], fix=ADVICE) if refusals else unknown

    def _site(self, tenant: Tenant | None, namespace: Manifest) -> Site:
        limit_ranges = self._cluster.limit_ranges.get(namespace["metadata"]["name"], ())
        compute = samples.within(limit_ranges, ("Container", "Pod"), COMPUTE)
        if tenant is None:
            return Site(None, namespace, self._run, self._image, False, (), compute, self._timing)
        always_pull = bool(allowances(tenant, self._cluster.platform).always_pull)
        pools = held_to(tenant, self._cluster.platform)
        return Site(tenant.name, namespace, self._run, self._image, always_pull, pools, compute, self._timing)

    async def _refusal(self, site: Site) -> str | None:
        try:
            for obj in (site.pod("server"), site.job("server"), site.service()):
                await self._client.create(obj, dry_run=True)
        except Unauthorized:
            raise
        except ApiError as error:
            return str(error)
        # A dry run shows room for one pod only.
        needed = {f"requests.{resource}": parse_quantity(amount) for resource, amount in site.compute.items()}
        for quota in self._cluster.observed[site.tenant].within(site.namespace, QUOTAS) if site.tenant else ():
            hard = quota.get("status", {}).get("hard", {})
            used = quota.get("status", {}).get("used", {})
            for key, amount in (needed | {"pods": 1, "count/pods": 1, "count/jobs.batch": 1}).items():
                if key in hard and parse_quantity(used.get(key, 0)) + 2 * amount > parse_quantity(hard[key]):
                    return f"its quota of {key} has no room for two pods"
        return None
