"""What operations return. The CLI prints these very models, and the HTTP API answers with them."""

from collections.abc import Iterable, Iterator
from dataclasses import field
from typing import Annotated, Literal

from pydantic import ConfigDict, PlainSerializer
from pydantic.dataclasses import dataclass

from platformkit.model.resource import Manifest, Model

Action = Literal["created", "configured", "unchanged", "deleted"]
RESULT = Model.model_config | ConfigDict(extra="ignore", json_schema_serialization_defaults_required=True)
"""For a result's parts that are pydantic dataclasses, so that they take arguments by position."""


class Result(Model):
    """Later releases may add fields."""

    model_config = RESULT


def exit_code_of(outcomes: Iterable[str]) -> int:
    """For the findings of `verify`, `check` and `doctor`: 1 if any failed, else 2 if any could not tell, else 0."""
    found = set(outcomes)
    return 1 if found & {"breached", "refused", "fault"} else 2 if "unknown" in found else 0


@dataclass(frozen=True, config=RESULT)
class ChangedObject:
    """What happened to one object."""

    action: Action
    kind: str
    name: str
    namespace: str | None = None

    def __str__(self) -> str:
        return f"{self.action} {self.kind} {self.namespace + '/' if self.namespace else ''}{self.name}"


@dataclass(frozen=True, config=RESULT)
class Change(ChangedObject):
    """With the object on both sides of the change, for a diff. These two are never serialized."""

    before: Manifest | None = field(default=None, repr=False, compare=False)
    after: Manifest | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, action: Action, before: Manifest | None, after: Manifest | None) -> "Change":
        subject = after or before or {}
        metadata = subject["metadata"]
        return cls(action, subject["kind"], metadata["name"], metadata.get("namespace"), before, after)


def _without_objects(changes: list[Change]) -> list[ChangedObject]:
    return [ChangedObject(change.action, change.kind, change.name, change.namespace) for change in changes]


class ChangeSet(Result):
    """Changes in the order they were made, and what the caller should know about them."""

    changes: Annotated[list[Change], PlainSerializer(_without_objects)] = []
    warnings: list[str] = []
    """Show these to the user."""

    def __iter__(self) -> Iterator[Change]:  # type: ignore[override]
        return iter(self.changes)

    @property
    def changed(self) -> list[Change]:
        """All but the unchanged."""
        return [change for change in self.changes if change.action != "unchanged"]

    def extend(self, other: "ChangeSet") -> None:
        self.changes += other.changes
        self.warnings += other.warnings
