"""JSON merge patches (RFC 7386)."""

from platformkit.model.resource import Manifest


def merge_patch(before: Manifest, after: Manifest) -> Manifest:
    """The patch that turns `before` into `after`; empty if they are equal."""
    patch: Manifest = dict.fromkeys(before.keys() - after.keys())
    for key, new in after.items():
        old = before.get(key)
        if new != old:
            patch[key] = merge_patch(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return patch
