"""For our own packages: work that takes a client, as one call of a session."""

import contextlib
from collections.abc import Iterator

from platformkit.client import Client
from platformkit.gateway.session import Session


@contextlib.contextmanager
def acting(
    session: Session,
    verb: str,
    kind: object,
    name: str | None = None,
    namespace: str | None = None,
    *,
    dry_run: bool = False,
) -> Iterator[Client]:
    """The user's own client, within their limits and with one audit line."""
    with session._call(verb, kind, name, namespace, dry_run=dry_run):
        yield session._client


def reporting(session: Session) -> contextlib.AbstractContextManager[None]:
    """Around work that sends many requests, of which a user may have only a few running."""
    return session._limits.reporting(session.user, session._directory.tenant_of)
