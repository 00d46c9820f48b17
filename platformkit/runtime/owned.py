"""How the children of one kind are treated."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from platformkit.client.codec import Typed, kind_of
from platformkit.errors import InputError
from platformkit.model import Kind

_HOLD_DATA = ("persistentvolumeclaims", "persistentvolumes", "secrets", "volumesnapshots.snapshot.storage.k8s.io")


@dataclass(frozen=True)
class Owned:
    """An entry of `owns`, for a kind whose children need other than the usual treatment."""

    kind: type[Typed] | Kind
    _: KW_ONLY
    keep: bool | None = None
    """Whether a child that a pass did not apply stays. By default, only claims, volumes, snapshots and Secrets do."""
    outlive: bool = False
    """Keep a child even when its owner is deleted. The next owner of that name takes it back."""
    adopt: bool = False
    """Take over an object that has the child's name and no controller."""
    recreate: bool = False
    """Delete a child and make it anew if that is the only way to change it."""
    optional: bool = False
    """Start even if the cluster does not serve the kind."""

    def __post_init__(self) -> None:
        if self.outlive and self.keep is False:
            raise InputError("a child that outlives its owner is never pruned; drop keep=False or outlive=True")

    @property
    def is_pruned(self) -> bool:
        if self.keep is None:
            return not self.outlive and str(kind_of(self.kind)) not in _HOLD_DATA
        return not self.keep


def by_kind(owns: Iterable[type[Typed] | Kind | Owned]) -> dict[Kind, Owned]:
    entries = (entry if isinstance(entry, Owned) else Owned(entry) for entry in owns)
    return {kind_of(entry.kind): entry for entry in entries}
