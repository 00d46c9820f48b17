"""Status in the form that `kubectl wait`, Flux and Argo CD read."""

from datetime import UTC, datetime
from operator import not_
from typing import Literal

from pydantic import Field

from platformkit.model.resource import Model


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Condition(Model):
    """One fact about an object, with its reason."""

    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str = ""
    message: str = ""
    last_transition_time: str | None = None
    observed_generation: int | None = None


class Status(Model):
    """What was last observed."""

    observed_generation: int | None = None
    """The generation of the spec that this status describes."""
    conditions: list[Condition] = Field(
        default_factory=list,
        exclude_if=not_,
        json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]},
    )
    """Ready, and while they hold, Reconciling and Stalled."""

    def condition(self, type: str) -> Condition | None:
        return next((condition for condition in self.conditions if condition.type == type), None)

    def set_condition(self, type: str, holds: bool | None, reason: str, message: str = "") -> None:
        """Set one condition. Its time moves only when its truth does, so repeating a call changes nothing."""
        status: Literal["True", "False", "Unknown"] = "Unknown" if holds is None else "True" if holds else "False"
        old = self.condition(type)
        since = old.last_transition_time if old and old.status == status else now()
        new = Condition(type=type, status=status, reason=reason, message=message, last_transition_time=since)
        self.conditions = [new if c is old else c for c in self.conditions] if old else [*self.conditions, new]

    def remove_condition(self, type: str) -> None:
        self.conditions = [condition for condition in self.conditions if condition.type != type]

    @property
    def ready(self) -> bool:
        ready = self.condition("Ready")
        return ready is not None and ready.status == "True"
