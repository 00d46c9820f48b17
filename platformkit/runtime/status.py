"""From the outcome of a pass to the status that should be stored. No network."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass

from platformkit.model import Condition, Manifest, Model, Resource, Status
from platformkit.model.patch import merge_patch

_LONGEST_MESSAGE = 1024
_ABNORMAL = ("Stalled", "Reconciling")


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    message: str
    permanent: bool = False


def status_class(kind: type[Resource]) -> type[Model] | None:
    """None for a kind with no status, or a plain one as the built-in kinds have."""
    field = kind.model_fields.get("status")
    options = (field.annotation, *typing.get_args(field.annotation)) if field else ()
    return next((option for option in options if isinstance(option, type) and issubclass(option, Model)), None)


def conclude(status: Status, stored: Sequence[Condition], generation: int | None, failure: Failure | None) -> None:
    """Set observedGeneration and the three standard conditions, except those that the reconcile set itself."""
    status.observed_generation = generation
    # Setting a condition makes a new object, even with the same content.
    own = {new.type: new for new in status.conditions if not any(new is old for old in stored)}
    if failure:
        holds, message = "Stalled" if failure.permanent else "Reconciling", failure.message[:_LONGEST_MESSAGE]
        status.set_condition("Ready", False, failure.reason, message)
        status.set_condition(holds, True, failure.reason, message)
        dropped = [name for name in _ABNORMAL if name != holds]
    else:
        dropped = [name for name in _ABNORMAL if name not in own]
        if "Ready" not in own:
            why = next((own[name] for name in _ABNORMAL if name in own and own[name].status == "True"), None)
            status.set_condition("Ready", why is None, why.reason if why else "Reconciled", why.message if why else "")
    # A reconcile that builds its status afresh must not move the times, or the order, on every pass.
    places = {old.type: place for place, old in enumerate(stored)}
    kept = [condition for condition in status.conditions if condition.type not in dropped]
    for condition in kept:
        if condition.type in places and (old := stored[places[condition.type]]).status == condition.status:
            condition.last_transition_time = old.last_transition_time or condition.last_transition_time
    status.conditions = sorted(kept, key=lambda condition: places.get(condition.type, len(places)))


def difference(raw: Manifest, before: Manifest, after: Manifest) -> Manifest:
    """The merge patch from `before` to `after`, which both came through the class; `raw` is what is stored.

    Fields that the class does not know are in neither, and so are kept.
    """
    patch = merge_patch(before, after)
    # A value that only the class's default supplied is not on the server yet.
    return patch | {key: value for key, value in after.items() if key not in raw} if patch else patch
