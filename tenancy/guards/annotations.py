"""CEL for rules on annotations."""

# Only these are judged, so an object with an annotation that predates a guard can still get other annotations.
ADDED = {
    "annotations": "variables.new.metadata.?annotations.orValue({})",
    "addedAnnotations": """variables.annotations.filter(key, variables.creating
        || variables.old.metadata.?annotations[?key] != optional.of(variables.annotations[key]))""",
}
"""Variables for a guard: the object's annotations, and the keys that this request adds or changes."""


def none_added(pattern: str) -> str:
    """CEL: the request adds or changes no annotation whose key matches. The guard needs the variables `ADDED`."""
    return f"variables.addedAnnotations.all(key, !key.matches('{pattern}'))"
