"""Why the API server refused a request. It gives no field for that, so this is the one place that reads its words."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Cause = Literal[
    "rbac",
    "escalation",
    "policy",
    "webhook",
    "failed-webhook",
    "quota",
    "pod-security",
    "limit-range",
    "owner-reference",
    "not-ready",
    "plugin",
    "other",
]

_LONGEST = 8192  # a message can quote all that was sent
# In an Event or a condition, a controller's own words come first. A pod's name there is new at each try.
_OPENING = re.compile(r'(?:[^"]*?: )??(?:\S+(?: "[^"]*")? is )?(?P<verdict>forbidden|invalid): ')
# The first row that fits the rest of the message counts.
_CAUSES: dict[Cause, str] = {
    "rbac": r'User ".*?" cannot (?P<verb>\w+) (?:resource|path) "(?P<resource>[^"]*)"'
    r'(?: in API group "[^"]*" in the namespace "(?P<namespace>[^"]*)")?',
    "escalation": r'user ".*" .*is attempting to grant',
    "policy": r"ValidatingAdmissionPolicy '(?P<by>[^']*)' (?:with binding '[^']*' )?denied request: "
    r"(?:\[(?P<guard>[a-z-]+)\] )?(?P<detail>.*)",
    "webhook": r'(?:[^"]*: )?admission webhook "(?P<by>[^"]+)" ',
    "failed-webhook": r'[^"]*failed calling webhook "(?P<by>[^"]+)": (?P<detail>.*)',
    "quota": r"(?:exceeded|failed) quota: (?P<by>[^,:]+)"
    r"(?:, requested: (?P<requested>\S+), used: (?P<used>\S+), limited: (?P<limit>\S+))?",
    "pod-security": r"violates PodSecurity",
    "limit-range": r".*(?:maximum \w+ usage per Container|must be less than or equal to \w+ limit)",
    "owner-reference": r"cannot set blockOwnerDeletion",
    "not-ready": r"unable to create new content|error looking up service account|status unknown for quota"
    r"|not yet ready to handle request",
}


class Excess(NamedTuple):
    """One key of a quota that has no room, with its amounts as the server spelt them."""

    key: str
    requested: str
    used: str
    limit: str


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    """`plugin` is any other admission plugin. `not-ready` passes by itself."""
    detail: str
    """The reason, without the server's opening and the name of the rule."""
    by: str = ""
    """The policy, webhook or quota."""
    guard: str = ""
    """Which of the guards that share a policy."""
    verb: str = ""
    resource: str = ""
    namespace: str = ""
    """With `verb` and `resource`, the right that RBAC found missing."""
    exceeded: tuple[Excess, ...] = ()
    """Empty if a quota refused for another reason, such as a request that is not stated."""


def parse_refusal(message: str) -> Refusal:
    """From an error's message, or from the Event or condition in which a controller passes one on."""
    opening = _OPENING.match(message := message[:_LONGEST])
    rest = message[opening.end() :] if opening else message
    for cause, pattern in _CAUSES.items():
        if found := re.match(pattern, rest, re.DOTALL):
            parts = {name: text for name, text in found.groupdict().items() if text}
            requested, used, limit = (_amounts(parts.pop(name, "")) for name in ("requested", "used", "limit"))
            exceeded = tuple(Excess(key, n, used.get(key, ""), limit.get(key, "")) for key, n in requested.items())
            return Refusal(cause, parts.pop("detail", rest), exceeded=exceeded, **parts)
    return Refusal("plugin" if opening and opening["verdict"] == "forbidden" else "other", rest)


def _amounts(text: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in text.split(",") if pair)
