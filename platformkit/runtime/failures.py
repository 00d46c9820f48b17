"""Calling the author's function, and what an exception from it means."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from platformkit.client import ApiError, Conflict
from platformkit.errors import PlatformkitError
from platformkit.model.status import LONGEST_MESSAGE
from platformkit.runtime.errors import LeadershipLost, PermanentError, RetryError
from platformkit.runtime.status import Failure


class TimedOut(RetryError):
    """The author's function ran past the controller's timeout."""


class OutdatedCrd(RetryError):
    """The API server does not take the status that the class describes."""


async def call(timeout: float, function: Callable[..., Awaitable[object]], *arguments: Any) -> None:
    """Raises one plain Exception for every way to fail, and CancelledError only if the caller is cancelled."""

    async def guarded() -> BaseException | None:
        try:
            await function(*arguments)
        except (KeyboardInterrupt, SystemExit, GeneratorExit):
            raise
        except BaseException as error:
            return error
        return None

    caller = asyncio.current_task()
    assert caller
    try:
        async with asyncio.timeout(timeout):
            # A task of its own: on Python 3.11 a TaskGroup that fails leaves its task marked as being cancelled.
            error = await asyncio.create_task(guarded())
            if caller.cancelling():  # the function, or `guarded`, caught the cancellation
                raise asyncio.CancelledError
    except TimeoutError:
        raise TimedOut(f"no result in {timeout:g}s", reason="TimedOut") from None
    if error is None:
        return
    error = min(_leaves(error), key=_precedence)
    if isinstance(error, PlatformkitError):  # its traceback is never logged, and may hold large objects
        raise error.with_traceback(None)
    if isinstance(error, Exception):
        raise error
    raise RuntimeError(f"the function ended with {error!r}") from error


def failure_of(error: Exception) -> Failure:
    message = str(error)[:LONGEST_MESSAGE]
    if isinstance(error, PermanentError | RetryError):
        return Failure(error.reason, message, isinstance(error, PermanentError))
    if isinstance(error, ApiError):
        return Failure(type(error).__name__, message)
    return Failure("Error", message if isinstance(error, PlatformkitError) else f"{type(error).__name__}: {message}")


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    else:
        yield error


def _precedence(error: BaseException) -> tuple[bool, bool, bool]:
    """Of several errors at once, one that is retried stands for them all, and preferably one that is shown."""
    return not isinstance(error, LeadershipLost), isinstance(error, PermanentError), isinstance(error, Conflict)
