"""Kinds, and the pydantic classes that typed objects are made of."""

import copy
from dataclasses import dataclass
from operator import not_
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
)
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, core_schema

from platformkit.errors import InputError
from platformkit.model import unknown_fields

STORED: dict[str, Any] = {}
"""The validation context of an object that the API server sent. It is known by its identity."""


class OpenEnum:
    """`Annotated[Literal[...], OpenEnum()]`: code must write one of these, and a stored object may hold any string."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_wrap_validator_function(_validate, handler(source))


def _validate(value: Any, check: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    return value if info.context is STORED and isinstance(value, str) else check(value)


Manifest = dict[str, Any]
"""An object as the API server sends it: plain JSON."""


@dataclass(frozen=True, slots=True)
class Kind:
    """Where one kind of object is served."""

    api_version: str
    kind: str
    plural: str
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def version(self) -> str:
        return self.api_version.rpartition("/")[2]

    def __str__(self) -> str:
        """The name that kubectl, quotas and CRDs use: `deployments.apps`."""
        return f"{self.plural}.{self.group}" if self.group else self.plural


class Model(BaseModel):
    """Part of an object: snake_case in Python, camelCase on the wire. A misspelt field is an error."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        use_attribute_docstrings=True,
        hide_input_in_errors=True,  # the input may be a Secret
        defer_build=True,
    )

    def to_manifest(self) -> Manifest:
        """As the API server takes it.

        Items of lists and maps keep the fields that they were read with and the class does not name, because a patch
        writes such an item whole.
        """
        manifest = self.model_dump(mode="json", exclude_none=True)
        unknown_fields.restore(self, manifest, everywhere=False)
        return manifest

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        """Read what the API server sent. Fields that the class does not name are put aside for a later write."""
        try:
            obj = cls.model_validate(manifest, context=STORED)
        except ValidationError as error:
            unknown = [problem["loc"] for problem in error.errors() if problem["type"] == "extra_forbidden"]
            if not unknown:
                raise
        else:
            if unknown_fields.ignores_fields(cls):
                unknown_fields.remember(obj, manifest)
            return obj
        known = copy.deepcopy(manifest)
        for path in unknown:
            _drop(known, path)
        obj = cls.model_validate(known, context=STORED)
        unknown_fields.remember(obj, manifest)
        return obj


def _drop(node: Any, path: tuple[int | str, ...]) -> None:
    for step in path[:-1]:
        # A union adds its member's name to the path, which the data does not have.
        if (isinstance(node, list) and isinstance(step, int)) or (isinstance(node, dict) and step in node):
            node = node[step]  # type: ignore[index]
    if isinstance(node, dict):
        node.pop(path[-1], None)


class OwnerReference(Model):
    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool | None = None
    block_owner_deletion: bool | None = None


class ObjectMeta(Model):
    name: str | None = None
    generate_name: str | None = None
    namespace: str | None = None
    labels: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    annotations: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    finalizers: list[str] = Field(default_factory=list, exclude_if=not_)
    owner_references: list[OwnerReference] = Field(default_factory=list, exclude_if=not_)
    uid: str | None = None
    resource_version: str | None = None
    generation: int | None = None
    creation_timestamp: str | None = None
    deletion_timestamp: str | None = None
    deletion_grace_period_seconds: int | None = None
    self_link: str | None = Field(default=None, exclude=True, repr=False)
    # Never written back: an apply that carries it is refused.
    managed_fields: Any = Field(default=None, exclude=True, repr=False)


class Resource(Model):
    """An object of a kind that the cluster serves: `class Job(Resource, group="batch", version="v1")`."""

    resource_kind: ClassVar[Kind]

    api_version: str = ""
    kind: str = ""
    metadata: ObjectMeta = Field(default_factory=ObjectMeta)

    def __init_subclass__(
        cls,
        *,
        group: str = "",
        version: str | None = None,
        kind: str | None = None,
        plural: str | None = None,
        namespaced: bool = True,
    ) -> None:
        super().__init_subclass__()
        if version is not None:
            cls.api_version = f"{group}/{version}" if group else version
            cls.kind = kind or cls.__name__
            cls.resource_kind = Kind(cls.api_version, cls.kind, plural or _plural(cls.kind), namespaced)

    if not TYPE_CHECKING:  # or a type checker would let any attribute be set

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "status":  # it is written apart from its object, so it cannot look there for what it replaced
                unknown_fields.inherit(value, vars(self).get(name))
            super().__setattr__(name, value)

    @classmethod
    def new(cls, name: str, /, *, namespace: str | None = None, **fields: Any) -> Self:
        """A new object. `fields` are those of its spec, or its own if it has no spec; or only `spec=`, whole."""
        spec = cls.model_fields.get("spec")
        is_whole = spec and fields.keys() == {"spec"} and "spec" not in getattr(spec.annotation, "model_fields", ())
        body = {"spec": fields} if spec and not is_whole else fields
        try:
            return cls.model_validate({"metadata": {"name": name, "namespace": namespace}, **body})
        except ValidationError as error:
            raise InputError(f"{cls.resource_kind.kind} {name!r}: {describe(error)}") from None

    @property
    def name(self) -> str:
        return self.metadata.name or ""

    @property
    def namespace(self) -> str | None:
        return self.metadata.namespace


def describe(error: ValidationError) -> str:
    """What is wrong, field by field, on one line and without the values."""
    return "; ".join(
        ": ".join(filter(None, (field_path(problem["loc"]), problem["msg"].removeprefix("Value error, "))))
        for problem in error.errors()
    )


def field_path(path: tuple[int | str, ...]) -> str:
    """`spec.owners[0]`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def _plural(kind: str) -> str:
    name = kind.lower()
    if name.endswith(("s", "x", "z", "ch", "sh")):
        return name + "es"
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return name[:-1] + "ies"
    return name + "s"
