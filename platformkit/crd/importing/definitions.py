"""The parts of a CRD that decide its classes. Bounds, patterns and rules are left to the API server."""

from collections.abc import Sequence
from typing import Any, Literal, NoReturn

from pydantic import ConfigDict, Field, ValidationError, field_validator

from platformkit.client import Client, NotFound
from platformkit.errors import InputError
from platformkit.files.documents import Document, read_documents
from platformkit.model import Kind, Model
from platformkit.model.kinds import CRDS
from platformkit.model.resource import describe


class _Part(Model):
    model_config = ConfigDict(extra="ignore")


class Schema(_Part):
    type: Literal["", "object", "array", "string", "integer", "number", "boolean"] = ""
    description: str = ""
    properties: dict[str, "Schema"] = {}
    required: list[str] = []
    items: "Schema | None" = None
    additional_properties: "Schema | bool" = False
    enum: list[Any] = []
    default: Any = None
    nullable: bool = False
    int_or_string: bool = Field(False, alias="x-kubernetes-int-or-string")
    free_form: bool = Field(False, alias="x-kubernetes-preserve-unknown-fields")
    embedded_resource: bool = Field(False, alias="x-kubernetes-embedded-resource")
    title: str = ""
    reference: Any = Field(None, alias="$ref")

    @field_validator("reference")
    @classmethod
    def _refuse_reference(cls, value: object) -> NoReturn:
        raise ValueError("a CRD's schema cannot have one; write out what it refers to")


class _Validation(_Part):
    root: Schema = Field(alias="openAPIV3Schema")


class Version(_Part):
    name: str = Field(min_length=1)
    served: bool
    storage: bool
    validation: _Validation = Field(alias="schema")


class _Names(_Part):
    kind: str = Field(min_length=1)
    plural: str = Field(min_length=1)


class _Spec(_Part):
    group: str = Field(min_length=1)
    names: _Names
    scope: Literal["Namespaced", "Cluster"]
    versions: list[Version] = Field(min_length=1)


class Definition(_Part):
    spec: _Spec

    @property
    def name(self) -> str:
        return f"{self.spec.names.plural}.{self.spec.group}"

    def versions(self) -> list[tuple[Kind, Schema]]:
        """Those that are served, the stored one first. All of them, if none is served."""
        spec = self.spec
        served = [version for version in spec.versions if version.served] or spec.versions
        return [
            (
                Kind(f"{spec.group}/{version.name}", spec.names.kind, spec.names.plural, spec.scope == "Namespaced"),
                version.validation.root,
            )
            for version in sorted(served, key=lambda version: not version.storage)
        ]


def read_definitions(files: Sequence[str], names: Sequence[str] = ()) -> list[Definition]:
    """The CRDs in these files, or those of `names`. Other objects are passed over, so a whole install file will do."""
    found: dict[str, tuple[Definition, Document]] = {}
    for document in read_documents(files):
        if document.data.get("kind") != CRDS.kind:
            if document.data.get("apiVersion") == CRDS.api_version:
                raise document.error(("kind",), f"must be {CRDS.kind}")
            continue
        if document.data.get("apiVersion") != CRDS.api_version:
            raise document.error(("apiVersion",), f"must be {CRDS.api_version}; use a newer release of this CRD")
        definition = document.parse(Definition)
        first, place = found.setdefault(definition.name, (definition, document))
        if first != definition:
            raise document.error((), f"{definition.name} differs from the one at {place.place()}; give only one")
    if not found:
        raise InputError(f"no {CRDS.kind} in {', '.join(files)}; give the file that defines the kind, or its name")
    if missing := [name for name in names if name not in found]:
        raise InputError(f"no CRD {missing[0]} in {', '.join(files)}; choose from {', '.join(found)}")
    return [found[name][0] for name in dict.fromkeys(names or found)]


async def get_definition(client: Client, name: str) -> Definition:
    try:
        return Definition.model_validate(await client.get(CRDS, name))
    except NotFound:
        raise InputError(
            f"the cluster has no CRD {name}; give its full name as `kubectl get crds` lists it, or a file with -f"
        ) from None
    except ValidationError as error:
        raise InputError(f"cannot import the CRD {name}: {describe(error)}") from None
