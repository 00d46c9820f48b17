"""From the outcome of a pass to the status that should be stored. No network."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass

from platformkit.model import Condition, Manifest, Model, Resource, Status
from platformkit.model.patch import merge_patch
from platformkit.model.status import State, set_state

_ABNORMAL: tuple[State, ...] = ("Stalled", "Reconciling")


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
    _stamp(status, stored, generation)


def status_patch(stored: Manifest, before: Status, after: Status) -> Manifest:
    """The merge patch for `.status` that a controller would send; empty if there is nothing to write.

    `before` is the status of `stored` as its class reads it. `after` gets the generation of `stored`.
    """
    _stamp(after, before.conditions, stored["metadata"].get("generation"))
    return difference(stored.get("status") or {}, before.to_manifest(), after.to_manifest())


def _stamp(status: Status, stored: Sequence[Condition], generation: int | None) -> None:
    """Record the generation. Conditions keep their order and times, even in a status that was built afresh."""
    status.observed_generation = generation
    places = {old.type: place for place, old in enumerate(stored)}
    for condition in status.conditions:
        if condition.type in places and (old := stored[places[condition.type]]).status == condition.status:
            condition.last_transition_time = old.last_transition_time or condition.last_transition_time
    status.conditions = sorted(status.conditions, key=lambda condition: places.get(condition.type, len(places)))


def difference(raw: Manifest, before: Manifest, after: Manifest) -> Manifest:
    """The merge patch from `before` to `after`, which both came through the class; `raw` is what is stored.

    Fields that the class does not know are in neither, and so are kept.
    """
    patch = merge_patch(before, after)
    # A value that only the class's default supplied is not on the server yet.
    return patch | {key: value for key, value in after.items() if key not in raw} if patch else patch
