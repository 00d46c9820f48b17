"""A mypy plugin: `Order.new(...)` takes the fields that the constructor of Order's spec takes, and no others.

No annotation can say that, so without the plugin `new` takes any.
"""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED, ARG_NAMED_OPT, ARG_STAR2, CallExpr, TypeInfo
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import AnyType, CallableType, FunctionLike, Instance, NoneType, TypeOfAny, UnionType, get_proper_type

_RESOURCE = "platformkit.model.resource.Resource"
_MODEL = "pydantic.main.BaseModel"


class _Plugin(Plugin):
    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _signature_of_new if fullname.endswith(".new") else None


def plugin(version: str) -> type[Plugin]:
    return _Plugin


def _signature_of_new(context: MethodSigContext) -> FunctionLike:
    new = context.default_signature
    called_on = get_proper_type(context.type)
    # A variable that holds a class may hold a subclass, with other fields.
    if not (isinstance(called_on, FunctionLike) and called_on.is_type_obj()):
        return new
    if isinstance(context.context, CallExpr) and "spec" in context.context.arg_names:
        return new
    holder = _holder_of_fields(called_on.type_object())
    symbol = holder.get("__init__") if holder else None
    constructor = get_proper_type(symbol.type) if symbol else None
    if not isinstance(constructor, CallableType) or ARG_STAR2 in constructor.arg_kinds:
        return new
    fields = {
        name: kind
        for name, kind in zip(constructor.arg_names, constructor.arg_kinds, strict=True)
        if kind in (ARG_NAMED, ARG_NAMED_OPT) and name != "namespace"
    }
    # Values stay unchecked: `new` also takes a dict for a model, and a number for a quantity.
    return new.copy_modified(
        arg_names=[*new.arg_names[:-1], *fields],
        arg_kinds=[*new.arg_kinds[:-1], *fields.values()],
        arg_types=[*new.arg_types[:-1], *[AnyType(TypeOfAny.special_form)] * len(fields)],
    )


def _holder_of_fields(cls: TypeInfo) -> TypeInfo | None:
    """The class of its spec, or itself if it has no spec. None if that is not one model, or `new` is not ours."""
    owner = cls.get_containing_type_info("new")
    if owner is None or owner.fullname != _RESOURCE:
        return None
    if (symbol := cls.get("spec")) is None:
        return cls
    spec = get_proper_type(symbol.type)
    members = [get_proper_type(each) for each in (spec.items if isinstance(spec, UnionType) else [spec])]
    match [each for each in members if not isinstance(each, NoneType)]:
        case [Instance() as only] if only.type.has_base(_MODEL):
            return only.type
    return None
