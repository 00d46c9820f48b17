"""Typed async functions as mutating and validating webhooks."""

import asyncio
import base64
import copy
import inspect
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_args

import orjson
from aiohttp import web
from pydantic import ValidationError

from platformkit import telemetry
from platformkit.client import Client
from platformkit.errors import InputError, Refused
from platformkit.model import Manifest, Model, Resource
from platformkit.model.patch import replay, same_json
from platformkit.model.resource import describe
from platformkit.model.status import LONGEST_MESSAGE
from platformkit.serving.wire import Failure, User, read_object, refusal_status, reply


def json_patch(sent: Manifest, before: Manifest, after: Manifest) -> list[Manifest]:
    """The operations that do to `sent` what turned `before`, its typed view, into `after`.

    The view lacks the fields that its class does not know, and has defaults that were never sent. The patch must
    neither remove the first nor count on the second.
    """
    return list(_operations("", sent, replay(sent, before, after)))


def _operations(pointer: str, old: Manifest, new: Manifest) -> Iterator[Manifest]:
    for key in old | new:
        path = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
        if key not in new:
            yield {"op": "remove", "path": path}
        elif isinstance(old.get(key), dict) and isinstance(new[key], dict):
            yield from _operations(path, old[key], new[key])
        elif key not in old or not same_json(old[key], new[key]):
            yield {"op": "add", "path": path, "value": new[key]}


R = TypeVar("R", bound=Resource)
Operation = Literal["CREATE", "UPDATE", "DELETE"]
_MOST_TRACED_EDITS = 32


class _Request(Model):
    uid: str
    operation: Operation
    name: str | None = None
    namespace: str | None = None
    user_info: User
    dry_run: bool = False
    object: Manifest | None = None
    old_object: Manifest | None = None


class _Unfit(InputError):
    """An object does not fit the webhook's class."""


class Admission(Generic[R]):
    """What a webhook knows of a request besides its object."""

    def __init__(self, kind: type[R], request: _Request, client: Client) -> None:
        self._kind = kind
        self._old = request.old_object
        self._warnings: list[str] = []
        self.operation: Operation = request.operation
        self.namespace = request.namespace or None
        self.user = request.user_info
        self.dry_run = request.dry_run
        """If true, nothing will be stored, and the function must change nothing elsewhere."""
        self.client = client
        """The server's own connection, not the user's."""

    @cached_property
    def old(self) -> R | None:
        """The stored object; None on CREATE."""
        # Parsed on demand, so that a stored object that no longer fits its class can still be corrected.
        return None if self._old is None else _read(self._kind, self._old, "stored ")

    def warn(self, message: str) -> None:
        """Show the user a warning, whether or not the request is admitted."""
        # The API server drops a warning that holds a control character.
        self._warnings.append("".join(letter if letter.isprintable() else " " for letter in message))


class Webhook(Generic[R]):
    """What the two kinds of admission webhook share."""

    mutating: ClassVar[bool]

    def __init__(
        self,
        kind: type[R],
        function: Callable[[R, Admission[R]], Awaitable[None]],
        *,
        operations: Sequence[Operation] = ("CREATE", "UPDATE"),
        labels: Mapping[str, str] | None = None,
        namespace_labels: Mapping[str, str] | None = None,
        timeout: int = 5,
        fail_open: bool = False,
    ) -> None:
        label = getattr(getattr(function, "func", function), "__name__", "")
        if not inspect.iscoroutinefunction(function):
            raise InputError(f"the webhook {label or function} must be an `async def` function")
        known = get_args(Operation)[:2] if self.mutating else get_args(Operation)
        if not operations or not set(operations) <= set(known):
            raise InputError(f"the webhook {label}: operations must be a list out of {', '.join(known)}")
        if timeout not in range(1, 31):
            raise InputError(f"the webhook {label}: timeout must be a whole number of seconds from 1 to 30")
        self.kind = kind
        self.function = function
        self.operations = list(operations)
        self.labels = dict(labels or {})
        self.namespace_labels = dict(namespace_labels or {})
        self.timeout = int(timeout)
        self.fail_open = fail_open
        slug = re.sub("[^a-z0-9]+", "-", label.lower())[:63].strip("-") or "webhook"
        self.name = f"{slug}.{kind.resource_kind.plural}"
        self.path = f"/{'mutate' if self.mutating else 'validate'}/{slug}.{kind.resource_kind}"

    async def serve(self, client: Client, http: web.Request) -> web.Response:
        try:
            request = _Request.from_manifest((await read_object(http)).get("request") or {})
        except ValidationError as error:
            raise Failure(400, f"the body is not an AdmissionReview: {describe(error)}") from None
        admission = Admission(self.kind, request, client)
        telemetry.describe(
            {
                "k8s.kind": self.kind.resource_kind.kind,
                "k8s.namespace.name": request.namespace,
                "k8s.object.name": request.name,
                "user.name": request.user_info.username,
                "platformkit.admission.operation": request.operation,
                "platformkit.admission.dry_run": request.dry_run,
            }
        )
        verdict: Manifest = {"uid": request.uid, "allowed": True}
        # Any other error fails the call instead of denying the request, so that `fail_open` decides.
        try:
            async with asyncio.timeout(self.timeout):
                verdict |= await self._decide(request.object or request.old_object or {}, admission)
        except (Refused, InputError) as error:
            if self.fail_open and isinstance(error, _Unfit):
                raise
            verdict |= {"allowed": False, "status": refusal_status(error)}
            if self.kind.resource_kind.kind != "Secret":  # the author's words may quote it
                telemetry.describe({"platformkit.admission.reason": str(error)[:LONGEST_MESSAGE]})
        telemetry.describe({"platformkit.admission.allowed": verdict["allowed"]})
        verdict["warnings"] = admission._warnings
        return reply({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": verdict})

    async def _decide(self, sent: Manifest, admission: Admission[R]) -> Manifest:
        obj = _read(self.kind, copy.deepcopy(sent) if self.mutating else sent)
        before = obj.to_manifest() if self.mutating else {}
        call: Callable[..., Awaitable[Any]] = self.function
        returned = await call(obj, admission)
        if returned is not None and returned is not obj:
            # Otherwise `return False` would admit the request, and an edited copy would be lost.
            raise TypeError(f"{self.name} returned a value; raise Refused to refuse, and edit the object in place")
        if self.mutating and (patch := json_patch(sent, before, obj.to_manifest())):
            edits = [f"{step['op']} {step['path']}" for step in patch[:_MOST_TRACED_EDITS]]
            telemetry.describe({"platformkit.admission.edits": edits})
            return {"patchType": "JSONPatch", "patch": base64.b64encode(orjson.dumps(patch)).decode()}
        return {}


class MutatingWebhook(Webhook[R]):
    """Calls `function(obj, admission)`, which edits `obj` in place. It may be called twice for one request."""

    mutating = True


class ValidatingWebhook(Webhook[R]):
    """Calls `function(obj, admission)`, which raises `Refused` to refuse. On DELETE, `obj` is the stored object."""

    mutating = False


def _read(kind: type[R], manifest: Manifest, which: str = "") -> R:
    try:
        return kind.from_manifest(manifest)
    except ValidationError as error:
        raise _Unfit(f"the {which}{kind.resource_kind.kind} is not valid: {describe(error)}") from None
