"""From a status as it was read, and as it should be, to the patch that a controller or a command sends."""

from collections.abc import Sequence

from platformkit.model.patch import merge_patch
from platformkit.model.resource import Manifest
from platformkit.model.status import Condition, Status


def status_patch(stored: Manifest, before: Status, after: Status) -> Manifest:
    """The merge patch for `.status` that a controller would send; empty if there is nothing to write.

    `before` is the status of `stored` as its class reads it. `after` gets the generation of `stored`.
    """
    stamp(after, before.conditions, stored["metadata"].get("generation"))
    return difference(stored.get("status") or {}, before.to_manifest(), after.to_manifest())


def stamp(status: Status, stored: Sequence[Condition], generation: int | None) -> None:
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
