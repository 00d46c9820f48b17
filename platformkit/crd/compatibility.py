"""How one schema differs from the next, and whether the next takes all that the first did."""

import json
import re
from collections.abc import Iterator
from typing import Any

from platformkit.crd.patterns import MARK, with_unicode_classes
from platformkit.crd.schema import MAX_MATCHED_KEYS, RULES, Path, children, walk
from platformkit.crd.unions import FREE_FORM, INT_OR_STRING
from platformkit.crd.version import cel_name
from platformkit.model import Manifest

Verdict = tuple[str, bool]
"""What changed, and whether it breaks."""

_WIDER = {("integer", "number"), ("integer", "int-or-string"), ("string", "int-or-string")}
_LOWER = {"minimum": "exclusiveMinimum", "minLength": "", "minItems": "", "minProperties": ""}
_UPPER = {"maximum": "exclusiveMaximum", "maxLength": "", "maxItems": "", "maxProperties": ""}
_ENVELOPE = ("apiVersion", "kind", "metadata")
_NEW, _OLD = (rf"\(has\({root}\.[\w.]+\)( && has\({root}\.[\w.]+\))*\)" for root in ("self", "oldSelf"))
_PRESENCE_RULE = re.compile(rf"{_NEW} == {_OLD}|!{_OLD} \|\| {_NEW}")
_KEY_RULE = re.compile(r'self\.all\(k, k\.matches\(("(?:[^"\\]|\\["\\])*")\)\)')


def shape(schema: Manifest) -> dict[Path, tuple[str, bool]]:
    """What decides which data a schema keeps: each field's type, and whether it keeps unknown ones."""
    return {
        path: (_type(node), bool(node.get(FREE_FORM)))
        for path, node in walk(schema)
        if not path or path[0] not in _ENVELOPE
    }


def changes(old: Manifest, new: Manifest, path: Path = ()) -> Iterator[tuple[Path, str, bool]]:
    if _without_type_checks(old) == old and (unchecked := _without_type_checks(new)) != new:
        # Not breaking, or no CRD from before these checks could be upgraded.
        yield path, "now refuses text that its Python type cannot read", False
        new = unchecked
    was = _type(old)
    now = _type(new)
    if was != now:
        wider = now == "any" or (was, now) in _WIDER
        yield path, f"type changed from {was} to {now}", not wider
        if now == "any" or not wider:
            return
    for check in (_bounds, _choices, _constraints, _notes, _rules):
        yield from ((path, *verdict) for verdict in check(old, new))
    before = children(old)
    after = children(new)
    for step in before | after:
        below = (*path, step)
        if not path and step in _ENVELOPE:
            continue
        if step not in after:
            kept = new.get(FREE_FORM)
            yield below, "no longer declared" if kept else "removed; stored values would be lost", not kept
        elif _needed(new, step) and not _needed(old, step):
            yield below, "newly required, with no default; objects without it would be refused", True
        elif step not in before and old.get(FREE_FORM) and _type(after[step]) != "any":
            yield below, "now has a type; free-form values that do not fit it would be refused", True
        elif step not in before:
            yield below, "added", False
        elif _needed(old, step) and not _needed(new, step):
            yield below, "no longer required", False
        if step in before and step in after:
            yield from changes(before[step], after[step], below)


def _without_type_checks(node: Manifest) -> Manifest:
    """One node without the patterns that come from its Python type, or from that of its keys."""
    node = dict(node)
    if node.get("pattern", "").startswith(MARK):
        del node["pattern"]
    if "anyOf" in node:
        node["anyOf"] = [_without_type_checks(member) for member in node["anyOf"]]
        if not all(node["anyOf"]):
            del node["anyOf"]
    if any(MARK in rule["rule"] for rule in node.get(RULES, ())):
        node[RULES] = [rule for rule in node[RULES] if MARK not in rule["rule"]]
        if node.get("maxProperties") == MAX_MATCHED_KEYS:
            del node["maxProperties"]
    return node


def _respelt(old: Any, new: Any) -> bool:
    """Whether `new` is `old` with the character classes of its patterns spelt out."""
    if isinstance(old, str):
        return new in (old, with_unicode_classes(old))
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_respelt, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_respelt(old[key], new[key]) for key in old)
    return bool(old == new)


def _type(node: Manifest) -> str:
    return node.get("type") or ("int-or-string" if node.get(INT_OR_STRING) else "any")


def _needed(node: Manifest, field: str) -> bool:
    return field in node.get("required", ()) and "default" not in node.get("properties", {}).get(field, {})


def _shown(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def _bounds(old: Manifest, new: Manifest) -> Iterator[Verdict]:
    for bounds, sign in ((_LOWER, 1), (_UPPER, -1)):
        for key, exclusive in bounds.items():
            was, now = (
                (sign * node[key], bool(node.get(exclusive))) if key in node else (float("-inf"), False)
                for node in (old, new)
            )
            if was != now:
                start, end = (_shown(node.get(key)) + " (exclusive)" * bool(node.get(exclusive)) for node in (old, new))
                yield f"{key} {'tightened' if now > was else 'loosened'} from {start} to {end}", now > was


def _choices(old: Manifest, new: Manifest) -> Iterator[Verdict]:
    was = old.get("enum")
    now = new.get("enum")
    if now is None:
        if was is not None:
            yield "no longer limited to a list of values", False
    elif was is None:
        yield f"now limited to {_shown(now)}", True
    else:
        if lost := [value for value in was if value not in now]:
            yield f"no longer takes {_shown(lost)}", True
        if gained := [value for value in now if value not in was]:
            yield f"now also takes {_shown(gained)}", False


def _constraints(old: Manifest, new: Manifest) -> Iterator[Verdict]:
    for key in ("pattern", "format", "multipleOf", "x-kubernetes-list-map-keys"):
        if old.get(key) != new.get(key):
            breaking = key in new and not _respelt(old.get(key), new[key])
            yield f"{key} changed from {_shown(old.get(key))} to {_shown(new.get(key))}", breaking
    was, now = (node.get("x-kubernetes-list-type", "atomic") for node in (old, new))
    if was != now:
        yield f"list type changed from {was} to {now}", now != "atomic"
    for key in ("anyOf", "oneOf", "allOf", "not"):
        if old.get(key) != new.get(key):
            safe = key not in new or _respelt(old.get(key), new[key]) or (key == "anyOf" and _union_grew(old, new))
            yield f"its alternatives ({key}) changed", not safe
    for key, what in (("nullable", "null"), (FREE_FORM, "fields that it does not declare")):
        if bool(old.get(key)) != bool(new.get(key)):
            yield (f"now keeps {what}", False) if new.get(key) else (f"no longer keeps {what}", True)


def _union_grew(old: Manifest, new: Manifest) -> bool:
    """Whether every old member is still there, apart from now ruling out the fields of new members."""

    def as_before(branch: Manifest) -> Manifest:
        added = [{"required": [name]} for name in children(new) if name not in children(old)]
        foreign = [test for test in branch.get("not", {}).get("anyOf", ()) if test not in added]
        if "anyOf" not in branch.get("not", {}):
            return branch
        return {key: value for key, value in branch.items() if key != "not"} | (
            {"not": {"anyOf": foreign}} if foreign else {}
        )

    return "anyOf" in old and all(branch in map(as_before, new["anyOf"]) for branch in old["anyOf"])


def _rules(old: Manifest, new: Manifest) -> Iterator[Verdict]:
    was, now = ({rule["rule"]: rule.get("message", "") for rule in node.get(RULES, ())} for node in (old, new))
    if was == now:
        return
    known = dict(walk(old))
    added = {".".join(map(cel_name, below)) for below, _ in walk(new) if below not in known}
    for rule, message in now.items():
        if rule not in was:
            # Immutable() on a new field puts a rule on its parent, which no stored object can break.
            presence = _PRESENCE_RULE.fullmatch(rule)
            harmless = presence and max(re.findall(r"oldSelf\.([\w.]+)", rule), key=len) in added
            yield f"new rule {rule}", not (harmless or any(_respelt_key_rule(each, rule) for each in was))
        elif message != was[rule]:
            yield f"new message for the rule {rule}", False
    yield from ((f"dropped the rule {rule}", False) for rule in was if rule not in now)


def _respelt_key_rule(old: str, new: str) -> bool:
    before = _KEY_RULE.fullmatch(old)
    after = _KEY_RULE.fullmatch(new)
    return bool(before and after and _respelt(json.loads(before[1]), json.loads(after[1])))


def _notes(old: Manifest, new: Manifest) -> Iterator[Verdict]:
    if old.get("default") != new.get("default"):
        yield f"default changed from {_shown(old.get('default'))} to {_shown(new.get('default'))}", False
    if old.get("description") != new.get("description"):
        yield "description changed", False
