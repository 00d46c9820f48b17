"""One structured line for each write that a user tries, whatever comes of it."""

import contextlib
from collections.abc import Iterator

from platformkit import telemetry
from platformkit.gateway.failures import classify
from platformkit.gateway.logins import User

log = telemetry.get_logger(__name__)


@contextlib.contextmanager
def audited(user: User, verb: str, kind: object, name: object, namespace: object, dry_run: bool) -> Iterator[None]:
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
        log.info(
            "write",
            user=user.name,
            groups=list(user.groups),
            impersonated=user.impersonated,
            verb=verb,
            kind=_short(kind),
            name=_short(name),
            namespace=_short(namespace),
            dryRun=dry_run,
            outcome=outcome,
            reason=reason,
        )


def _short(value: object) -> str | None:
    return value[:253] if isinstance(value, str) else None
