"""Moving slices of one budget between namespaces, so that their quotas never add up to more than it.

The ledger lists what each namespace is granted. It is an annotation of the home namespace's quota, written under that
quota's resourceVersion, so that of any runs that race, one decides. Each step works out where the grants should end up
(`_targets`), lowers those that are above their target, and raises those for which there is room now. The caller
writes the ledger and the quotas, reads them back, and asks for the next step. Three rules make each step safe:

1. Quotas are only ever set to what the ledger grants, under their own resourceVersions.
2. A grant changes only once its quotas show it. So a slow run that still holds the old grant finds that the
   quota has moved, and its write fails.
3. A grant rises only into room that is free now: no other namespace's grant, quota or use still covers it.
"""

import json
from dataclasses import dataclass, field, replace
from fractions import Fraction

from platformkit.model import parse_quantity
from tenancy.api.budget import ZERO, Amounts, excess, larger, smaller, spell, spelt, total

_MOST_STEPS = 8  # settle, shrink, grow, see made: more only if room that is needed never comes free


@dataclass(frozen=True)
class Entry:
    """One namespace's line in the ledger."""

    grant: Amounts
    held: Amounts = field(default_factory=dict)
    """Use above the grant. Kept here because a Terminating namespace loses its quota before its pods."""
    new: bool = False
    """Granted, and not yet seen to exist. Whoever finds it so creates the namespace."""
    own: Amounts | None = field(default=None, compare=False)
    """While approved increases land in it, the slice without them. It goes back to that when they end."""


@dataclass(frozen=True)
class Seen:
    """What the quotas of one existing namespace show."""

    hard: Amounts
    """The larger of what is asked for and what is still enforced."""
    used: Amounts
    settled: bool
    """Whether they are there, as the ledger grants, and enforced."""
    terminating: bool = False


@dataclass(frozen=True)
class Allocation:
    ledger: dict[str, Entry]
    waiting: dict[str, str]
    """Why each request that does not fit waits."""
    converged: bool
    """Whether nothing is left to move once this ledger is in force."""


def next_step(
    budget: Amounts, home: str, ledger: dict[str, Entry], seen: dict[str, Seen], requests: dict[str, Amounts]
) -> Allocation:
    """The next ledger on the way to `requests`, which come oldest first."""
    slots = int(budget["namespaces"])
    budget = {key: value for key, value in budget.items() if key != "namespaces"}
    entries = {name: entry for name, entry in ledger.items() if name in seen or entry.new}
    entries |= {name: Entry(view.hard) for name, view in seen.items() if name not in entries}
    entries.setdefault(home, Entry({}))
    views = {name: seen.get(name, Seen({}, {}, settled=False)) for name in entries}
    charges = {name: _charge(entry, views[name]) for name, entry in entries.items()}
    in_use = {name: charges[name] if view.terminating else view.used for name, view in views.items()}
    targets, waiting = _targets(budget, slots, home, entries, views, in_use, requests)

    # With no home quota there is no ledger, and so no promise about it to wait for.
    first = home not in ledger and not views[home].hard
    movable = {name for name, view in views.items() if view.settled and not view.terminating}
    steady = all(view.settled or view.terminating for view in views.values())
    # A Terminating namespace whose line was lost may hold anything.
    unknown_charge = any(view.terminating and name not in ledger for name, view in views.items())
    updated = dict(entries)
    for name in movable:
        grant = smaller(entries[name].grant, targets[name])
        above = {} if name == home else {key: charges[name][key] for key in excess(charges[name], grant)}
        updated[name] = Entry(grant, above)
    charged = total(charges.values())
    for name, target in targets.items():
        current = updated.get(name)
        allowed = (first and name == home) or (steady and not unknown_charge and (current is None or name in movable))
        extra = excess(target, charges.get(name, {}))
        free = excess(budget, charged)
        if allowed and (current is None or current.grant != target) and not excess(extra, free):
            updated[name] = replace(current, grant=target) if current else Entry(target, new=True)
            charged = total([charged, extra])
    if unknown_charge:
        updated = {name: entry for name, entry in updated.items() if name in ledger or not views[name].terminating}
        unmet = [name for name in requests if name not in updated or updated[name].grant != requests[name]]
        waiting = dict.fromkeys(unmet, "waiting for a namespace of this tenant to finish terminating") | waiting
    moving = {name: target for name, target in targets.items() if name not in views or not views[name].terminating}
    reached = unknown_charge or all(
        name in updated and updated[name].grant == target for name, target in moving.items()
    )
    unchanged = all(entry == entries.get(name) and not entry.new for name, entry in updated.items() if name != home)
    return Allocation(updated, waiting, reached and unchanged and (steady or len(updated) == 1))


def at_rest(
    budget: Amounts, home: str, ledger: dict[str, Entry], seen: dict[str, Seen], requests: dict[str, Amounts]
) -> Allocation:
    """Where the steps end if nothing else changes."""
    for _ in range(_MOST_STEPS):
        if (step := next_step(budget, home, ledger, seen, requests)).converged:
            break
        ledger = step.ledger
        seen = {name: view for name, view in seen.items() if view.terminating} | {
            name: Seen(entry.grant, seen[name].used if name in seen else {}, settled=True)
            for name, entry in ledger.items()
            if name not in seen or not seen[name].terminating
        }
    return step


def _charge(entry: Entry, view: Seen) -> Amounts:
    remembered = entry.held if view.terminating or not view.settled else {}
    return larger(entry.grant, remembered, view.hard, view.used)


def _targets(
    budget: Amounts,
    slots: int,
    home: str,
    entries: dict[str, Entry],
    views: dict[str, Seen],
    in_use: dict[str, Amounts],
    requests: dict[str, Amounts],
) -> tuple[dict[str, Amounts], dict[str, str]]:
    """Where each grant should end up."""
    terminating = [name for name in entries if views[name].terminating]
    room = excess(budget, total(in_use[name] for name in terminating))
    targets = {}
    waiting = {}
    # Slices keep what they hold and still ask for. If the budget fell, the newest give way.
    for name, entry in entries.items():
        if name != home and name not in terminating:
            targets[name] = smaller(smaller(entry.grant, requests.get(name, entry.grant)), room)
            room = excess(room, targets[name])

    def claim(name: str) -> Amounts:
        return larger(targets.get(name, {}), in_use.get(name, {}))

    claimed = total(map(claim, entries))
    for name, request in requests.items():
        if name in terminating:
            waiting[name] = f'namespace "{name}" is still terminating'
        elif name not in targets or request != targets[name]:
            others = excess(claimed, claim(name))
            free = excess(budget, others)
            short = {
                key: by for key, by in excess(request, free).items() if key in excess(request, targets.get(name, {}))
            }
            reasons = [_shortage(key, by, request[key], free.get(key, ZERO)) for key, by in short.items()]
            if name not in targets and (count := len(entries.keys() | targets.keys())) >= slots:
                reasons.append(f"namespaces is short by {count + 1 - slots} (the budget allows {slots})")
            if reasons:
                waiting[name] = "; ".join(reasons)
            else:
                targets[name] = request
                claimed = total([others, claim(name)])
    return targets | {home: excess(budget, excess(claimed, claim(home)))}, waiting


def _shortage(key: str, by: Fraction, asked: Fraction, free: Fraction) -> str:
    return f"{key} is short by {spell(key, by)} (asked for {spell(key, asked)}, {spell(key, free)} free)"


def dump_ledger(ledger: dict[str, Entry]) -> str:
    lines: dict[str, dict[str, object]] = {}
    for name, entry in ledger.items():
        rare = {"held": spelt(dict(sorted(entry.held.items()))), "new": entry.new}
        lines[name] = {"grant": spelt(dict(sorted(entry.grant.items())))} | {k: v for k, v in rare.items() if v}
        if entry.own is not None:
            lines[name]["own"] = spelt(dict(sorted(entry.own.items())))
    return json.dumps(lines, separators=(",", ":"))


def load_ledger(text: str) -> dict[str, Entry]:
    """Empty if it was damaged: the quotas themselves then say what was granted."""

    def amounts(spelling: dict[str, str]) -> Amounts:
        return {key: parse_quantity(value) for key, value in spelling.items()}

    try:
        return {
            name: Entry(
                amounts(line["grant"]),
                amounts(line.get("held", {})),
                bool(line.get("new")),
                amounts(line["own"]) if "own" in line else None,
            )
            for name, line in json.loads(text).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
