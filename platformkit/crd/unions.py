"""Unions. A structural schema has one type a field, so members are merged and `anyOf` tells them apart."""

from platformkit.model import Manifest

INT_OR_STRING = "x-kubernetes-int-or-string"
FREE_FORM = "x-kubernetes-preserve-unknown-fields"
_NOTES = ("description", "default")


class Inexpressible(Exception):
    """Says why; the caller knows the field."""


def merge(members: list[Manifest], discriminator: str | None = None) -> Manifest:
    """One schema that takes what any of `members` takes."""
    if len(members) == 1:
        return members[0]
    types = {member.get("type", "int-or-string" if INT_OR_STRING in member else "any") for member in members}
    if "any" in types:
        return {FREE_FORM: True}
    if all("properties" in member for member in members):
        return _models(members, discriminator)
    checks = [_without(member, "type", INT_OR_STRING, *_NOTES) for member in members]
    if any(key.startswith("x-") for check in checks for key in check):
        raise Inexpressible("a member of its union has a marker; put the marker on the whole union")
    if types in ({"string"}, {"integer"}, {"number"}, {"boolean"}, {"integer", "number"}):
        return {"type": "number" if "number" in types else types.pop(), **_either(checks)}
    if types <= {"integer", "string", "int-or-string"}:
        return {INT_OR_STRING: True, **_int_or_string(members, checks)}
    raise Inexpressible(
        f"a CRD cannot hold a union of {' and '.join(sorted(types))}; "
        "use int | str, a union of models, a field for each type, or Any"
    )


def _either(checks: list[Manifest]) -> Manifest:
    if not all(checks):
        return {}
    if all(check.keys() == {"enum"} for check in checks):
        return {"enum": list(dict.fromkeys(value for check in checks for value in check["enum"]))}
    return checks[0] if len(checks) == 1 else {"anyOf": checks}


def _int_or_string(members: list[Manifest], checks: list[Manifest]) -> Manifest:
    if not any(checks):
        return {}
    # No type may stand inside anyOf. Bounds that nothing meets shut out the other type, as each binds only its own.
    only = {"integer": {"minLength": 1, "maxLength": 0}, "string": {"minimum": 1, "maximum": 0}}
    return _either(
        [
            check if "enum" in check else check | only.get(member.get("type", ""), {})
            for member, check in zip(members, checks, strict=True)
        ]
    )


def _models(members: list[Manifest], discriminator: str | None) -> Manifest:
    if any(key.startswith("x-") for member in members for key in member):
        raise Inexpressible("a member of its union has a rule or takes extra fields; put that on the whole union")
    names = list(dict.fromkeys(name for member in members for name in member["properties"]))
    properties = {}
    told_apart = []
    for name in names:
        variants = [member["properties"][name] for member in members if name in member["properties"]]
        shapes = [_without(variant, "enum", *_NOTES) for variant in variants]
        if any(shape != shapes[0] for shape in shapes):
            raise Inexpressible(f"the members of its union give {name!r} different types or bounds; rename one")
        properties[name] = _without(variants[0], "enum", "default")
        if all("enum" in variant for variant in variants):
            properties[name] |= _either([{"enum": variant["enum"]} for variant in variants])
        if any(variant.get("enum") != variants[0].get("enum") for variant in variants):
            told_apart.append(name)
        # The server would fill one member's default into the others.
        defaults = [member["properties"].get(name, {}).get("default") for member in members]
        if defaults[0] is not None and defaults.count(defaults[0]) == len(defaults):
            properties[name]["default"] = defaults[0]
    required = [name for name in names if name == discriminator or all(name in m.get("required", ()) for m in members)]
    branches = []
    for member in members:
        own = member["properties"]
        tags = {name: {"enum": own[name]["enum"]} for name in told_apart if "enum" in own.get(name, ())}
        foreign = [{"required": [name]} for name in names if name not in own]
        branch = {"required": member.get("required"), "properties": tags, "not": foreign and {"anyOf": foreign}}
        branches.append({key: value for key, value in branch.items() if value})
    merged = {"type": "object", "properties": properties, **_either(branches)}
    return merged | {"required": required} if required else merged


def _without(schema: Manifest, *keys: str) -> Manifest:
    return {key: value for key, value in schema.items() if key not in keys}
