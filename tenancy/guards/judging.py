"""Asks the warning policies, and Pod Security, what they say of an object under some settings. It sends a dry run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from platformkit.client import ApiError, Client, Unauthorized
from platformkit.model import Manifest
from tenancy.api.names import SYSTEM_NAMESPACE
from tenancy.guards import samples, warnings

SILENCE = "the API server did not say that every rule was tried"
VIOLATION = re.compile(r'(?:would violate|violates) PodSecurity "[^"]*": (.*)', re.DOTALL)
"""Pod Security's warning, or its refusal."""
_ONLY_RESTRICTED = re.compile(r"(, )?(allowPrivilegeEscalation != false|runAsNonRoot != true|runAsUser=0) \([^)]*\)")


@dataclass(frozen=True)
class Answer:
    broken: list[tuple[str, str]]
    """Each rule's name and message."""
    pod_security: str | None
    problem: str | None
    """Why not every rule was tried."""

    @property
    def beyond_baseline(self) -> str:
        """For a pod that lost what `baseline` allows. A privileged or an injected container can still have some."""
        return _ONLY_RESTRICTED.sub("", self.pod_security or "").removeprefix(", ")


async def ask(
    client: Client,
    obj: Manifest,
    tenant: str,
    namespace: str,
    settings: Mapping[str, str],
    *,
    sent_to: str = SYSTEM_NAMESPACE,
) -> Answer:
    """Judge `obj` as if it were in a `namespace` with these annotations. Ours warns at Pod Security's `restricted`."""
    metadata = {key: obj["metadata"].get(key) for key in ("labels", "annotations")}
    obj = obj | {"metadata": metadata | {"name": samples.NAME, "namespace": sent_to}}
    obj = warnings.proposing(obj, tenant, namespace, settings)
    heard: list[str] = []
    failure = SILENCE
    try:
        await client.with_warnings(heard.append).create(obj, dry_run=True)
    except Unauthorized:
        raise
    except ApiError as error:  # if a later step of admission refused it, the rules were tried all the same
        failure = str(error)
    rules = [found for found in map(warnings.parse, heard) if found]
    problems = [message for name, message in rules if not name]
    if all(name != warnings.JUDGED for name, _ in rules):
        problems.append(failure)
    violation = next((found[1] for found in map(VIOLATION.search, [failure, *heard]) if found), None)
    broken = [(name, message) for name, message in rules if name not in ("", warnings.JUDGED)]
    return Answer(broken, violation, next(iter(problems), None))
