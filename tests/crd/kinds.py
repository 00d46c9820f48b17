"""Throwaway kinds for tests."""

import types

from pydantic import Field, create_model

from platformkit.crd import CustomResource, definition
from platformkit.model import Model
from tests.support.waiting import unique


def model(**fields):
    """A field is a type, or a type and its default."""
    return create_model(unique("Part").replace("-", ""), __base__=Model, **fields)


def new_group():
    return f"{unique('g')}.example.com"


def kind(spec, *, group="shop.example.com", version="v1", status=None, name="Thing", **options):
    def body(namespace):
        namespace["__module__"] = __name__
        namespace["__annotations__"] = {"spec": spec} | ({"status": status} if status else {})
        if status:
            namespace["status"] = Field(default_factory=status)

    return types.new_class(name, (CustomResource,), {"group": group, "version": version, **options}, body)


def schema_of(field):
    version = definition(kind(model(x=field)))["spec"]["versions"][0]
    return version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["x"]


def manifest(cls, name, spec, namespace="default"):
    metadata = {"name": name, "namespace": namespace}
    return {
        "apiVersion": cls.resource_kind.api_version,
        "kind": cls.resource_kind.kind,
        "metadata": metadata,
        "spec": spec,
    }
