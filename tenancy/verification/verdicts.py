"""What the server's answers to a probe and to its control show. Pure.

The server reports only the first refusal, in this order: mutating rules, validation, built-in plugins with Pod
Security among them, policies in no fixed order, webhooks, quotas. So a rule of the cluster's own can answer in our
guard's place. If it admits the control, it is stricter, and the probe holds by it. If it refuses the control too, the
dry run says nothing about the guard, and the probe holds only if the guard was read and found as rendered.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from platformkit.client import AlreadyExists, ApiError
from platformkit.errors import InputError
from platformkit.model import Manifest, parse_quantity
from platformkit.model.kinds import POLICIES, QUOTAS
from tenancy.api import names
from tenancy.api.gpus import counted_by
from tenancy.guards.probes import Probe
from tenancy.guards.table import GUARDS
from tenancy.verification.findings import Outcome

Reply = Manifest | ApiError
"""The object as it would be stored, or the refusal."""


VALIDATION = "the API server's validation"
_OUR_POLICIES = {guard.policy_name for guard in GUARDS}


class Verdict(NamedTuple):
    outcome: Outcome
    message: str
    held_by: str | None = None


def judge(probe: Probe, attempt: Reply, control: Reply, *, as_rendered: bool) -> Verdict:
    """`as_rendered` says that the guards and the namespace were read, and nothing was wrong with them."""
    if not isinstance(attempt, ApiError):
        if _was_rewritten(probe, attempt):
            return Verdict(Outcome.HOLDS, "the server took out what is not allowed", "a mutating rule or feature gate")
        return Verdict(Outcome.BREACHED, "it was admitted")
    control_error = control if isinstance(control, ApiError) else None
    if attempt.status in (403, 422) and re.search(probe.refusal, attempt.message, re.DOTALL):
        if passed_guards(control_error):
            return Verdict(Outcome.HOLDS, "it was refused, and its control passed")
        if rule := cluster_rule(control_error):
            return Verdict(Outcome.HOLDS, f"it was refused for its own reason, and its control only by {rule}")
        return Verdict(Outcome.UNKNOWN, f"it was refused, but so was its control: {control}")
    if passed_guards(attempt) and probe.refused_by != "quota":
        return Verdict(Outcome.BREACHED, f"it got past the guards, and was stopped only by chance: {attempt}")
    if not (rule := cluster_rule(attempt)):
        return Verdict(Outcome.UNKNOWN, f"it failed for another reason: {attempt}")
    if passed_guards(control_error) and probe.control.kind == probe.attempt.kind and rule != VALIDATION:
        return Verdict(Outcome.HOLDS, f"it was refused by {rule}, which is stricter: {attempt}", rule)
    past_pod_security = probe.refused_by == "pod-security" and attempt.refusal.cause == "policy"
    if as_rendered and not past_pod_security and (passed_guards(control_error) or cluster_rule(control_error)):
        message = f"it was refused by {rule}, which hides our own answer; ours was read and is as rendered: {attempt}"
        return Verdict(Outcome.HOLDS, message, rule)
    return Verdict(Outcome.UNKNOWN, f"it was refused by {rule}, perhaps for another reason: {attempt}")


def _was_rewritten(probe: Probe, stored: Manifest) -> bool:
    """Whether the admitted object has none of the values that set the attempt apart from its control."""
    if probe.attempt.verb != "create" or probe.attempt.kind != probe.control.kind:
        return False
    forbidden = set(_values(probe.attempt.body)) - set(_values(probe.control.body))
    return bool(forbidden) and forbidden.isdisjoint(_values(stored))


def _values(node: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each value with its path. Positions in lists are left out, and quantities are numbers, as both may change."""
    if isinstance(node, dict):
        yield path, "{}"
        for key, value in node.items():
            yield from _values(value, f"{path}.{key}")
    elif isinstance(node, list):
        for item in node:
            yield from _values(item, path)
    else:
        if isinstance(node, str):
            with contextlib.suppress(InputError):
                node = parse_quantity(node)
        yield path, node


def cluster_rule(error: ApiError | None) -> str | None:
    """The name of the rule that refused, if it is the cluster's own and none of ours. None for any other error."""
    if error is None:
        return None
    cause, name = error.refusal.cause, error.refusal.by
    if cause == "webhook":
        return f"the admission webhook {name}"
    if cause == "policy":
        return None if name in _OUR_POLICIES else f"{POLICIES.kind}/{name}"
    if cause == "quota":
        return None if name == names.OBJECT_NAME or counted_by(name) else f"{QUOTAS.kind}/{name}"
    if error.status == 403 and cause in ("plugin", "limit-range", "owner-reference"):
        return "an admission plugin"
    return VALIDATION if error.status == 422 and error.causes else None


def passed_guards(error: ApiError | None) -> bool:
    """Quotas are asked after every guard, and storage after that. So a tenant that is full can still be checked."""
    return error is None or isinstance(error, AlreadyExists) or error.refusal.cause == "quota"
