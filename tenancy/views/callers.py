"""Who may call a namespace's pods, by its NetworkPolicies."""

import contextlib
from collections.abc import Iterator, Sequence

from platformkit.client import Client, Forbidden
from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import NETWORK_POLICIES
from platformkit.model.metadata import requirements
from platformkit.model.results import Result
from tenancy.api.names import TENANT_LABEL
from tenancy.planning.network_policies import NAME_LABEL, envoy_gateway_of, own_peer
from tenancy.reconcile.observe import FEW

ANYONE = "anyone"
_MOST = 50
_LONGEST = 200


class Caller(Result):
    """Someone outside the tenant whom a policy admits."""

    source: str
    pods: str
    ports: str
    policy: str


async def read_callers(client: Client, tenant: str, namespaces: Sequence[str]) -> dict[str, list[Caller]]:
    """By namespace, as far as the caller may read."""
    found: dict[str, list[Caller]] = {}

    async def read(namespace: str) -> None:
        with contextlib.suppress(Forbidden):
            found[namespace] = callers(await client.list(NETWORK_POLICIES, namespace=namespace), tenant, namespaces)

    await each(read, namespaces, width=FEW)
    return found


def callers(policies: Sequence[Manifest], tenant: str, namespaces: Sequence[str]) -> list[Caller]:
    """Of one namespace's policies. `namespaces` are all of the tenant's."""
    limiting = [policy for policy in policies if "Ingress" in policy["spec"]["policyTypes"]]
    found = [
        Caller(
            source=source[:_LONGEST],
            pods=_spell(policy["spec"].get("podSelector", {}))[:_LONGEST] or "all",
            ports=some([_port(one) for one in rule.get("ports", ())], 8) if rule.get("ports") else "all",
            policy=policy["metadata"]["name"],
        )
        for policy in limiting
        for rule in policy["spec"].get("ingress", ())
        for source in _sources(rule, tenant, namespaces)
    ]
    if all(requirements(policy["spec"].get("podSelector", {})) for policy in limiting):
        found.insert(0, Caller(source=ANYONE, pods="all that no policy selects", ports="all", policy=""))
    everywhere = {one.source: one for one in reversed(found) if (one.pods, one.ports) == ("all", "all")}
    return [one for one in found if everywhere.get(one.source, one) is one][:_MOST]


def _sources(rule: Manifest, tenant: str, namespaces: Sequence[str]) -> Iterator[str]:
    if not rule.get("from"):
        yield ANYONE
    for peer in rule.get("from") or ():
        if block := peer.get("ipBlock"):
            yield " except ".join([block["cidr"], *([", ".join(block["except"])] if block.get("except") else [])])
        elif gateway := envoy_gateway_of(peer):
            yield f"Gateway {gateway}, if Envoy runs it"
        elif "namespaceSelector" in peer and peer != own_peer(tenant):
            place = _namespaces(peer["namespaceSelector"], tenant, namespaces)
            pods = _spell(peer.get("podSelector", {}))
            yield from [f"{place}, pods {pods}" if pods else place] if place else ()


def _namespaces(selector: Manifest, tenant: str, own: Sequence[str]) -> str | None:
    """None if it selects only the tenant's own."""
    terms = requirements(selector)
    for term in (term for term in terms if term["operator"] == "In" and term["key"] in (TENANT_LABEL, NAME_LABEL)):
        word, inside = ("tenant", [tenant]) if term["key"] == TENANT_LABEL else ("namespace", own)
        if not (others := [value for value in term["values"] if value not in inside]):
            return None
        if len(terms) == 1:
            return f"{word}{'s' * (len(others) > 1)} {', '.join(others)}"
    return f"namespaces with {_spell(selector)}" if terms else "any namespace"


def _spell(selector: Manifest) -> str:
    """As kubectl's --selector takes it."""

    def term(key: str, operator: str, values: Sequence[str] = ()) -> str:
        if not values:
            return key if operator == "Exists" else f"!{key}"
        if len(values) == 1:
            return f"{key}{'=' if operator == 'In' else '!='}{values[0]}"
        return f"{key} {operator.lower()} ({','.join(values)})"

    return ",".join(term(**one) for one in requirements(selector))


def _port(entry: Manifest) -> str:
    number = "-".join(str(entry[key]) for key in ("port", "endPort") if key in entry)
    protocol = entry.get("protocol", "TCP")
    return number if number and protocol == "TCP" else f"{number or 'all'}/{protocol}"
