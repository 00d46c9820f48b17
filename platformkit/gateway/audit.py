"""One structured line for each call that a user tries on the cluster, whatever comes of it."""

import contextlib
from collections.abc import Iterator

from platformkit import telemetry
from platformkit.client.codec import kind_of
from platformkit.client.connection import Call
from platformkit.errors import InputError
from platformkit.gateway.failures import classify
from platformkit.gateway.logins import User

_writes = telemetry.get_logger(__name__)
_reads = telemetry.get_logger(f"{__name__}.reads")  # they are many, and can be turned off by themselves

_READ_VERBS = ("get", "list", "watch", "wait", "may", "check", "verify", "report")


@contextlib.contextmanager
def audited(user: User, call: Call) -> Iterator[None]:
    """No body and no error text is logged: either may hold a Secret."""
    outcome = "unknown"
    reason = "Cancelled"
    try:
        yield
        outcome = "done"
        reason = ""
    except Exception as error:
        failure = classify(error)
        # After a timeout or a broken connection, the write may still have been made.
        outcome = "refused" if failure.status < 500 else "unknown"
        reason = failure.reason
        raise
    finally:
        log, event = (_reads, "read") if call.verb in _READ_VERBS else (_writes, "write")
        log.info(
            event,
            user=user.name,
            groups=list(user.groups),
            impersonated=user.impersonated,
            verb=call.verb,
            kind=_short(_kind_name(call.kind)),
            name=_short(call.name),
            namespace=_short(call.namespace),
            subresource=_short(call.subresource),
            dryRun=call.dry_run,
            outcome=outcome,
            reason=reason,
        )


def _short(value: object) -> str | None:
    return value[:253] if isinstance(value, str) else None


def _kind_name(kind: object) -> object:
    with contextlib.suppress(InputError):
        return kind if isinstance(kind, str) else kind_of(kind).kind  # type: ignore[arg-type]
    return None
