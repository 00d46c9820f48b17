"""The text of a module of classes."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

from pydantic.alias_generators import to_camel

from platformkit.crd.importing.classes import ANY, Attribute, Class, Classes
from platformkit.crd.importing.definitions import Definition
from platformkit.crd.importing.names import NOT_FOR_CLASSES, class_names, docstring, field_names, pascal, quoted
from platformkit.crd.unions import FREE_FORM
from platformkit.model import Kind, Model, Resource

_INDENT = "    "
_IMPORTS = {
    "typing": ("Annotated", "Any", "Literal"),
    "pydantic": ("ConfigDict", "Field"),
    "platformkit.model": ("Model", "ObjectMeta", "OpenEnum", "Quantity", "Resource"),
}


def module_of(definitions: Sequence[Definition]) -> str:
    """A class for each served version of each CRD. The stored version's is named as the kind is."""
    taken = {*NOT_FOR_CLASSES, *chain.from_iterable(_IMPORTS.values())}

    def first_free(names: Iterator[str]) -> str:
        taken.add(name := next(name for name in names if name not in taken))
        return name

    classes = Classes()
    for definition in definitions:
        for place, (kind, schema) in enumerate(definition.versions()):
            name = first_free(_kind_names(kind, versioned=place > 0))
            classes.add_kind(kind, schema, (name,)).name = name
    for each in sorted(classes.all, key=lambda each: len(each.path)):  # The outer ones get the short names.
        each.name = each.name or first_free(class_names(each.path))
    made_from = "\n".join(definition.name for definition in definitions)
    return render(classes.all, f"Made by `platformkit crd import`. Run it again when a CRD changes.\n\n{made_from}")


def _kind_names(kind: Kind, *, versioned: bool) -> Iterator[str]:
    name = pascal(kind.kind, kind.version if versioned else "")
    name = name if name[:1].isalpha() else f"Kind{name}"
    yield name
    if (group := pascal(kind.group.partition(".")[0]))[:1].isalpha():
        yield group + name
    yield from (f"{name}{number}" for number in count(2))


def render(classes: Sequence[Class], description: str) -> str:
    """Classes of other modules are named with their module, which lies in `platformkit.kinds`."""
    body = "\n\n\n".join("\n".join(_class(each)) for each in classes)
    used = _names_in(body)
    imports = [
        [f"from {module} import {', '.join(found)}"] if (found := [name for name in names if name in used]) else []
        for module, names in _IMPORTS.items()
    ]
    inner = (attribute.type.inner for each in classes for attribute in each.attributes)
    if modules := sorted({each.module for each in inner if isinstance(each, Class)} - {classes[0].module}):
        imports[-1].insert(0, f"from platformkit.kinds import {', '.join(modules)}")
    head = "\n\n".join("\n".join(block) for block in (docstring(description, ""), *imports) if block)
    return f"{head}\n\n\n{body}\n"


def _names_in(source: str) -> set[str]:
    """Every name that the code uses. Words in its strings do not count."""
    names: set[str] = set()
    codes = [compile(source, "<classes>", "exec")]
    while codes:
        code = codes.pop()
        names.update(code.co_names)
        codes += [each for each in code.co_consts if isinstance(each, type(code))]
    return names


def _class(cls: Class) -> list[str]:
    base = Resource if cls.kind else Model
    names = field_names([each.key for each in cls.attributes], (*dir(base), *base.model_fields, "resource_kind"))
    blocks = [docstring(cls.description, _INDENT)]
    if cls.free_form:
        extra = f"json_schema_extra={{{quoted(FREE_FORM)}: True}}"
        blocks.append([f'{_INDENT}model_config = ConfigDict(extra="allow", {extra})'])
    fields = []
    for each in cls.attributes:
        fields.append(f"{_INDENT}{_attribute(each, names[each.key], cls.module)}")
        fields += docstring(each.description, _INDENT)
    body = "\n\n".join("\n".join(block) for block in (*blocks, fields) if block)
    return [f"class {cls.name}({', '.join((base.__name__, *_keywords(cls)))}):", body or f"{_INDENT}pass"]


def _keywords(cls: Class) -> Iterator[str]:
    if not (kind := cls.kind):
        return
    if kind.group:
        yield f"group={quoted(kind.group)}"
    yield f"version={quoted(kind.version)}"
    if kind.kind != cls.name:
        yield f"kind={quoted(kind.kind)}"
    yield f"plural={quoted(kind.plural)}"
    if not kind.namespaced:
        yield "namespaced=False"


def _attribute(attribute: Attribute, name: str, module: str) -> str:
    inner = attribute.type.inner
    if isinstance(inner, Class):
        inner = inner.name if inner.module == module else f"{inner.module}.{inner.name}"
    annotation = attribute.type.around.format(inner)
    if attribute.type != ANY and (attribute.nullable or (not attribute.required and attribute.default == "None")):
        annotation += " | None"
    options = list(attribute.options)
    if to_camel(name) != attribute.key:
        options.append(f"alias={quoted(attribute.key)}")
    if attribute.nullable:
        options.append('json_schema_extra={"nullable": True}')
    if options:  # Not as the default: there, a type checker would take the alias for the constructor's argument.
        is_annotated = annotation.startswith("Annotated[") and annotation.endswith("]")
        start = annotation[:-1] if is_annotated else f"Annotated[{annotation}"
        annotation = f"{start}, Field({', '.join(options)})]"
    return f"{name}: {annotation}" if attribute.required else f"{name}: {annotation} = {attribute.default}"
