"""Questions as a POSIX shell script, for an auditor who has only kubectl."""

import shlex
from collections.abc import Iterable, Sequence

from rbac.reviews import Question

_HEAD = r"""#
# It uses kubectl's current context, whose user must be allowed to impersonate. It changes nothing.
# Exit codes: 0 every answer is as expected; 1 one is not; 2 kubectl could not tell.
#
# Names are quoted so that the shell leaves them alone, whatever they look like:
# shellcheck disable=SC1003,SC1112,SC2016
set -u

errors=$(mktemp) || exit 2
trap 'rm -f "$errors"' EXIT
held=0 breached=0 unknown=0

# A proxy in front of the API server may drop --as, and every answer would then be the caller's own.
seen=$(kubectl auth whoami --as=platformkit:audit -o 'jsonpath={.status.userInfo.username}' 2>/dev/null </dev/null)
if [ -n "$seen" ] && [ "$seen" != platformkit:audit ]; then
    printf 'COULD NOT TELL: --as has no effect on this connection; requests arrive as %s\n' "$seen"
    exit 2
fi

expect() {
    wanted=$1
    shift
    # The exit code is 1 both for "no" and for a failed login, so only the printed answer counts.
    answer=$(kubectl auth can-i "$@" 2>"$errors" </dev/null)
    answer=${answer%% *}
    # A resource that the server does not know is answered with "no", and a warning.
    if grep -q "have a resource type" "$errors"; then
        answer=
    fi
    case $answer in
    "$wanted")
        held=$((held + 1))
        ;;
    yes | no)
        breached=$((breached + 1))
        printf 'BREACHED: %s, not %s: kubectl auth can-i %s\n' "$answer" "$wanted" "$*"
        ;;
    *)
        unknown=$((unknown + 1))
        printf 'COULD NOT TELL: kubectl auth can-i %s\n' "$*"
        cat "$errors" >&2
        ;;
    esac
}
"""
_TAIL = r"""
printf '%s held, %s breached, %s could not tell\n' "$held" "$breached" "$unknown"
[ "$breached" -eq 0 ] || exit 1
[ "$unknown" -eq 0 ] && [ "$held" -gt 0 ] || exit 2
"""


def can_i_script(expectations: Iterable[tuple[Question, bool]], comments: Sequence[str] = ()) -> str:
    """A script that asks each question, and fails unless the answer is the one beside it."""
    # A line break in a comment would start a command.
    head = [f"# {comment.encode('unicode_escape').decode()}" for comment in comments]
    checks = [shlex.join(["expect", "yes" if allowed else "no", *can_i_arguments(q)]) for q, allowed in expectations]
    return "\n".join(["#!/bin/sh", *head, _HEAD, *checks, _TAIL])


def can_i_arguments(question: Question) -> list[str]:
    access = question.access
    subject = question.subject
    # Naming any group for a service account would drop the ones that the server gives it.
    groups = subject.groups[:-1] if subject.kind == "Group" else ()
    acting = [f"--as={subject.user}", *(f"--as-group={group}" for group in groups)]
    if access.is_url:
        return [access.verb, access.resource, *acting]
    # To kubectl, `pods/exec` is a pod named exec.
    resource, _, subresource = access.resource.partition("/")
    target = resource + (f".{access.group}" if access.group else "") + (f"/{access.name}" if access.name else "")
    # With neither flag kubectl asks about the context's namespace, even for a cluster-scoped kind.
    place = f"--namespace={question.namespace}" if question.namespace else "--all-namespaces"
    return [access.verb, target, *([f"--subresource={subresource}"] if subresource else []), place, *acting]
