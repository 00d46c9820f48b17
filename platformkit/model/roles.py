"""How a ClusterRole joins the shared tenant roles. Here, because CRDs join them too and `rbac` is a layer above."""

READ_VERBS = ["get", "list", "watch"]
WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"]


def aggregation_label(role: str) -> str:
    return f"platformkit.io/aggregate-to-{role}"
