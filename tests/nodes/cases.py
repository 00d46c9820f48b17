"""Nodes for tests. The expected sizes in this folder are model-labelled."""


def nvidia(product=None, memory=None, **more):
    labels = {"product": product, "memory": memory} | {key.replace("_", "-"): value for key, value in more.items()}
    return {f"nvidia.com/gpu.{key}": str(value) for key, value in labels.items() if value is not None}


def node(name, labels, **fields):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, **fields}
