"""From the outcome of a pass to the status that should be stored. No network."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass

from platformkit.client.codec import Typed
from platformkit.model import Condition, Model, Resource, Status
from platformkit.model.status import State, set_state, stamp

_ABNORMAL: tuple[State, ...] = ("Stalled", "Reconciling")


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    message: str
    permanent: bool = False


def status_class(kind: type[Typed]) -> type[Model] | None:
    """None for a kind with no status, or with one that is no Model."""
    field = kind.model_fields.get("status") if issubclass(kind, Resource) else None
    options = (field.annotation, *typing.get_args(field.annotation)) if field else ()
    return next((option for option in options if isinstance(option, type) and issubclass(option, Model)), None)


def conclude(status: Status, stored: Sequence[Condition], generation: int | None, failure: Failure | None) -> None:
    """Set observedGeneration and the three standard conditions, except those that the reconcile set itself."""
    # Setting a condition makes a new object, even with the same content.
    stored_ids = set(map(id, stored))
    own = {new.type: new for new in status.conditions if id(new) not in stored_ids}
    if failure:
        set_state(status, "Stalled" if failure.permanent else "Reconciling", failure.reason, failure.message)
    else:
        if "Ready" not in own:
            state = next((name for name in _ABNORMAL if name in own and own[name].status == "True"), None)
            if state:
                set_state(status, state, own[state].reason, own[state].message)
            else:
                set_state(status, "Ready", "Reconciled", "")
        others = [condition for condition in status.conditions if condition.type not in _ABNORMAL]
        status.conditions = others + [own[name] for name in _ABNORMAL if name in own]
    stamp(status, stored, generation)
