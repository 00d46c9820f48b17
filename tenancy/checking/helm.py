"""The order in which Helm or kubectl would apply a user's objects, and what Helm would delete. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label
from tenancy.checking.inventory import Inventory
from tenancy.checking.objects import HOOK, name_of, title_of
from tenancy.planning import workloads

RELEASE = "meta.helm.sh/release-name"
_REFERENCES = {
    "ConfigMap": ("configMap", "configMapRef", "configMapKeyRef"),
    "Secret": ("secret", "secretRef", "secretKeyRef"),
    "PersistentVolumeClaim": ("persistentVolumeClaim",),
}
_REFUSED_WITHOUT = {"Pod": "ServiceAccount", "RoleBinding": "Role"}
Phase = Literal["before", "main", "after", "later"]
"""Of one install or upgrade. Later are the hooks that another command runs, such as `helm test`."""
Pairs = Sequence[tuple[Manifest, Manifest | None]]
"""Each object, with the stored one that it would replace."""


@dataclass(frozen=True)
class Step:
    phases: frozenset[Phase]
    """Empty for a hook that this release will never run again."""
    earlier: frozenset[str]
    """The KIND/NAME of the objects in the files that it can count on."""


def is_release(pairs: Pairs) -> bool:
    """Whether Helm would apply them. A stored object says so; of new ones, the labels that charts set by convention."""
    stored = [stored for obj, stored in pairs if stored and not annotation(obj, HOOK)]
    return bool(_releases(pairs)) if stored else _is_chart(pairs)


def _is_chart(pairs: Pairs) -> bool:
    return any(_looks_like_helms(obj) for obj, _ in pairs)


def _looks_like_helms(obj: Manifest) -> bool:
    return bool(annotation(obj, HOOK)) or "Helm" in (label(obj, "app.kubernetes.io/managed-by"), label(obj, "heritage"))


def _releases(pairs: Pairs) -> set[str]:
    """An object that carries the annotation itself was exported, and not rendered."""
    return {annotation(stored, RELEASE) or "" for obj, stored in pairs if stored and not annotation(obj, RELEASE)} - {
        ""
    }


def not_helms(pairs: Pairs) -> Iterator[Manifest]:
    """The chart's objects that exist, and that Helm did not make. It refuses to take those over."""
    has_release = bool(_releases(pairs))
    for obj, stored in pairs if _is_chart(pairs) else ():
        # With no release, a stored object that looks like the chart's came from `helm template`, as with Argo CD.
        is_foreign = stored and not annotation(stored, RELEASE) and (has_release or not _looks_like_helms(stored))
        if is_foreign and not annotation(obj, HOOK) and (has_release or _looks_like_helms(obj)):
            yield obj


def pruned(pairs: Pairs, inventory: Inventory) -> Iterator[Manifest]:
    """The release's workloads that are no longer in its chart."""
    releases = _releases(pairs) if _is_chart(pairs) else ()
    titles = {title_of(obj) for obj, _ in pairs}
    for obj in (obj for kind in workloads.KINDS for obj in inventory.objects[kind.kind]):
        is_kept = title_of(obj) in titles or annotation(obj, "helm.sh/resource-policy") == "keep"
        if annotation(obj, RELEASE) in releases and not is_kept:
            yield obj


def steps(pairs: Pairs) -> list[Step]:
    objects = [obj for obj, _ in pairs]
    main = [obj for obj in objects if not annotation(obj, HOOK)]
    verb = "upgrade" if any(stored and not annotation(obj, HOOK) for obj, stored in pairs) else "install"
    before, after = (
        sorted((obj for obj in objects if f"{when}-{verb}" in _listed(obj, HOOK)), key=_turn)
        for when in ("pre", "post")
    )
    first, last = (_titles([obj for obj in hooks if not _is_deleted_after(obj)]) for hooks in (before, after))
    in_the_end = first | _titles(main) | last
    is_sorted = is_release(pairs)
    found = []
    for obj in objects:
        if not annotation(obj, HOOK):
            earlier = in_the_end
            # kubectl goes by the order of the files. A controller tries again, but these are refused for good.
            if not is_sorted and (needed := _REFUSED_WITHOUT.get(obj["kind"])):
                earlier -= _titles([one for one in main[main.index(obj) :] if one["kind"] == needed])
            found.append(Step(frozenset({"main"}), earlier))
        elif obj in before:
            phases: frozenset[Phase] = frozenset({"before", "after"} if obj in after else {"before"})
            found.append(Step(phases, _titles(before[: before.index(obj)])))
        elif obj in after:
            found.append(Step(frozenset({"after"}), first | _titles([*main, *after[: after.index(obj)]])))
        else:
            is_past = _listed(obj, HOOK) <= {"pre-install", "post-install"}
            found.append(Step(frozenset(() if is_past else {"later"}), _titles(objects)))
    return found


def needs(pod: Manifest) -> set[str]:
    """The KIND/NAME of the objects without which a pod is refused, or does not start."""
    spec = pod["spec"]
    volumes = spec.get("volumes") or []
    containers = workloads.containers_of(pod)
    holders = [*volumes, *(one for volume in volumes for one in volume.get("projected", {}).get("sources", ()))]
    holders += [one for container in containers for one in container.get("envFrom", ())]
    holders += [one.get("valueFrom", {}) for container in containers for one in container.get("env", ())]
    found = {f"ServiceAccount/{spec.get('serviceAccountName') or spec.get('serviceAccount')}"}
    for kind, fields in _REFERENCES.items():
        for one in (holder[field] for holder in holders for field in fields if field in holder):
            if not one.get("optional"):
                found.add(f"{kind}/{one.get('name') or one.get('secretName') or one.get('claimName')}")
    return found


def _listed(obj: Manifest, key: str) -> set[str]:
    return {word.strip().lower() for word in (annotation(obj, key) or "").split(",")}


def is_deleted_first(hook: Manifest) -> bool:
    return bool(_listed(hook, f"{HOOK}-delete-policy") & {"", "before-hook-creation"})


def _is_deleted_after(hook: Manifest) -> bool:
    return "hook-succeeded" in _listed(hook, f"{HOOK}-delete-policy")


def _turn(hook: Manifest) -> tuple[int, str]:
    """Hooks of one weight and name go by kind, in which order `helm template` prints them."""
    weight = annotation(hook, f"{HOOK}-weight") or ""
    return int(weight) if weight.removeprefix("-").removeprefix("+").isdecimal() else 0, name_of(hook)


def _titles(objects: Sequence[Manifest]) -> frozenset[str]:
    return frozenset(map(title_of, objects))
