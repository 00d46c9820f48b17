"""What an operation did to a cluster, or would do."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from platformkit.model.resource import Manifest

Action = Literal["created", "configured", "unchanged", "deleted"]


@dataclass(frozen=True, slots=True)
class Change:
    """What happened to one object."""

    action: Action
    kind: str
    name: str
    namespace: str | None = None
    before: Manifest | None = field(default=None, repr=False, compare=False)
    after: Manifest | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, action: Action, before: Manifest | None, after: Manifest | None) -> "Change":
        subject = after or before or {}
        metadata = subject["metadata"]
        return cls(action, subject["kind"], metadata["name"], metadata.get("namespace"), before, after)

    def __str__(self) -> str:
        return f"{self.action} {self.kind} {self.namespace + '/' if self.namespace else ''}{self.name}"

    def to_dict(self) -> Manifest:
        return {"action": self.action, "kind": self.kind, "namespace": self.namespace, "name": self.name}


@dataclass(slots=True)
class ChangeSet:
    """Changes in the order they were made, and what the caller should know about them."""

    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    @property
    def changed(self) -> list[Change]:
        """All but the unchanged."""
        return [change for change in self.changes if change.action != "unchanged"]

    def extend(self, other: "ChangeSet") -> None:
        self.changes += other.changes
        self.warnings += other.warnings

    def to_dict(self) -> Manifest:
        return {"changes": [change.to_dict() for change in self.changes], "warnings": self.warnings}
