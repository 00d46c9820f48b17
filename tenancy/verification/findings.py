"""What one check found."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass

from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.metadata import key_of
from platformkit.model.results import RESULT
from tenancy.planning.diff import patch_for

# Places that are no tenant. The brackets keep them apart from any tenant's name.
CLUSTER = "(cluster)"
SYSTEM = "(system)"
NETWORK = "(network)"
"""Every other namespace's pods, and nothing at the API server."""

REAPPLY = "run `platformkit install`, which brings every tenant back to its Tenant object"


class Outcome(StrEnum):
    """Worst first."""

    BREACHED = "breached"
    UNKNOWN = "unknown"
    """Could not tell. Never a pass."""
    OPENED = "opened"
    """An owner let someone or some traffic into their own namespace."""
    LIFTED = "lifted"
    """An admin lifted the guard or accepted the grant."""
    HOLDS = "holds"

    @property
    def fails(self) -> bool:
        return self in (Outcome.BREACHED, Outcome.UNKNOWN)

    @property
    def label(self) -> str:
        return {Outcome.UNKNOWN: "could not tell", Outcome.OPENED: "opened by the owner"}.get(self, self.value)


RANK = {outcome: rank for rank, outcome in enumerate(Outcome)}


def worst(outcomes: Iterable[Outcome], default: Outcome = Outcome.HOLDS) -> Outcome:
    return min(outcomes, key=RANK.__getitem__, default=default)


@dataclass(frozen=True, slots=True, config=RESULT)
class Finding:
    """The outcome of one check, for one tenant, namespace or object."""

    check: str
    """A stable name, such as `access/cluster` or `guard/host-path`."""
    outcome: Outcome
    message: str
    tenants: tuple[str, ...] = ()
    """Whom it is about; empty means all."""
    namespace: str | None = None
    object: str | None = None
    """The cause, as `Kind/NAME` or `Kind/NAMESPACE/NAME`."""
    fix: str | None = None
    reaches: str | None = None
    """Where a grant leads: another tenant, `(system)`, `(cluster)` or `(network)`."""
    benchmarks: Annotated[tuple[str, ...], Field(exclude=True)] = ()
    held_by: str | None = None
    """The cluster's own admission rule that answered in a guard's place."""


def named(obj: Manifest) -> str:
    return "/".join(filter(None, key_of(obj)))


def drift(wanted: Manifest, live: Manifest | None) -> str | None:
    if live is None:
        return "it is missing, or has lost the platform's labels"
    paths = list(_paths(patch_for(wanted, live)))
    return f"it differs from what is rendered in {some(paths, 3)}" if paths else None


def _paths(patch: Manifest) -> Iterator[str]:
    for key, value in patch.items():
        if value and isinstance(value, dict):
            yield from (f"{key}.{rest}" for rest in _paths(value))
        else:
            yield key
