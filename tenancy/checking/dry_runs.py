"""Each object, and the pods and claims that it would make, sent as it is to the tenant's namespace in a dry run.

That shows the pod that the whole admission chain makes of a template, and hears what the warning policies cannot say:
an invalid field, an immutable one, a class or service account that is missing, a LimitRange, the rules that protect the
platform's own objects, and the cluster's other admission rules.
"""

from collections.abc import Awaitable, Collection
from dataclasses import dataclass, replace
from typing import TypeGuard

from platformkit.client import (
    AlreadyExists,
    ApiError,
    BadRequest,
    Client,
    FieldConflict,
    Invalid,
    TooManyRequests,
    Unauthorized,
)
from platformkit.model import Manifest
from platformkit.model.metadata import annotation
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import HOOK, is_secret, title_of
from tenancy.checking.quotas import as_counted
from tenancy.checking.upgrades import try_change
from tenancy.checking.workloads import Workload
from tenancy.guards import samples
from tenancy.guards.table import GUARDS
from tenancy.planning import workloads

INVALID = "invalid"
_REFERENCES = {
    "ServiceAccount": ("serviceAccountName", "serviceAccount"),
    "PriorityClass": ("priorityClassName",),
    "RuntimeClass": ("runtimeClassName",),
}
"""The fields by which a pod names another object, in the order in which admission looks those up."""


@dataclass(frozen=True)
class RefusedObject:
    error: ApiError
    obj: Manifest
    """From the user's files."""
    part: str = "it"
    """What was sent: the object, or something that it makes."""
    admin_fix: str | None = None

    @property
    def guard(self) -> str | None:
        """Which of ours refused. The Judge calls Pod Security a guard too."""
        refusal = self.error.refusal
        if refusal.cause == "policy":
            return next(
                (g.name for g in GUARDS if g.policy_name == refusal.by and (not g.mark or g.name == refusal.guard)),
                None,
            )
        # A LimitRange answers before the guard that repeats it.
        return {"pod-security": "pod-security", "limit-range": "limits"}.get(refusal.cause)

    @property
    def is_invalid(self) -> bool:
        return isinstance(self.error, Invalid | BadRequest) and self.error.refusal.cause != "policy"

    def finding(self) -> CheckFinding:
        where = (title_of(self.obj), self.obj["metadata"]["namespace"])
        refusal = self.error.refusal
        if self.guard and refusal.cause == "policy":
            return CheckFinding(self.guard, *where, refusal.detail)
        said = self._said()
        if isinstance(self.error, FieldConflict):
            cause = (
                "the tool that applied it would stop, as another has set some of its fields since; "
                "leave those out, or pass --force-conflicts"
            )
            return CheckFinding("conflict", *where, "").saying(cause, " ".join(said.split()))
        if self.is_invalid:
            return CheckFinding(INVALID, *where, "").saying(
                f"the API server would not accept {self.part}; correct this", said
            )
        if self.error.status >= 500 or isinstance(self.error, TooManyRequests) or refusal.cause == "rbac":
            return CheckFinding("unknown", *where, "", "unknown").saying(f"{self.part} could not be tried", said)
        finding = CheckFinding("admission", *where, "", admin_fix=self.admin_fix)
        return finding.saying(f"the cluster would refuse {self.part}", said)

    def _said(self) -> str:
        if not is_secret(self.obj) or self.error.refusal.cause == "rbac":
            return self.error.message.replace(f' "{samples.NAME}"', "").removeprefix("pods is forbidden: ")
        fields = sorted({cause["field"] for cause in self.error.causes if cause.get("field")})
        cause = f"{self.error.reason or self.error.status}" + (f" in {', '.join(fields)}" if fields else "")
        return f"{cause} (the answer could quote a value; `kubectl apply --dry-run=server` shows it)"


async def try_object(client: Client, obj: Manifest, stored: Manifest | None) -> Manifest | RefusedObject:
    """What the API server would store, or else the object as it is. Helm deletes a hook before it makes it again."""
    answer = await _send(client, obj, None if annotation(obj, HOOK) else stored)
    if isinstance(answer, ApiError):
        return RefusedObject(answer, obj) if _refuses(answer) else as_counted(obj, answer.refusal)
    return answer | {"metadata": obj["metadata"]}


async def try_parts(
    client: Client, workload: Workload, namespace: str, to_come: Collection[str], *, is_filled_in: bool
) -> tuple[Workload, list[RefusedObject]]:
    """With its pod and claims as the cluster would make them. `to_come` has the KIND/NAME of what its pod may name."""
    obj = samples.with_metadata(workload.obj, namespace=namespace)
    is_pod = obj["kind"] == "Pod"
    pods = "it" if is_pod else "its pods"
    placed = {"name": samples.NAME, "namespace": namespace}
    # Some webhooks choose pods by their controller.
    owners = [one | {"blockOwnerDeletion": False} for one in map(workloads.controller_of, workload.running[:1]) if one]

    def send_pod(spec: Manifest) -> Awaitable[Manifest | ApiError]:
        metadata = obj["metadata"] if is_pod else workload.template["metadata"] | placed | {"ownerReferences": owners}
        return _send(
            client,
            (obj if is_pod else {"apiVersion": "v1", "kind": "Pod"}) | {"metadata": metadata, "spec": spec},
        )

    spec = workload.template["spec"]
    for kind, fields in _REFERENCES.items():
        if any(f"{kind}/{spec.get(field)}" in to_come for field in fields):
            spec = _without(spec, fields)
    refusals = []
    answer = await send_pod(spec)
    # The server stops at the first name that it cannot find, so each that it stumbles on is left out in turn.
    for kind, fields in _REFERENCES.items():
        if _refuses(answer) and not RefusedObject(answer, obj).guard and spec != (rest := _without(spec, fields)):
            after = await send_pod(rest)
            if not _refuses(after) or after.message != answer.message:
                fix = None if kind == "ServiceAccount" else f"make the {kind} {spec[fields[0]]}"
                refusals.append(RefusedObject(answer, obj, pods, fix))
                spec = rest
                answer = after
    if not isinstance(answer, ApiError):
        workload = workload.made_as(answer, is_filled_in=is_filled_in)
    elif _refuses(answer):
        refusals.append(RefusedObject(answer, obj, pods))
    else:
        workload = replace(workload, pod=as_counted(workload.pod, answer.refusal))
    claims = []
    for claim in workload.claims:
        answer = await _send(client, samples.with_metadata(claim, **placed))
        claims.append(as_counted(claim, answer.refusal) if isinstance(answer, ApiError) else answer)
        if _refuses(answer):
            refusals.append(RefusedObject(answer, obj, "its volume claims"))
    return replace(workload, claims=claims), refusals


def _refuses(answer: Manifest | ApiError) -> TypeGuard[ApiError]:
    """A full quota and a name that is taken come last, so all else has passed. The sum is judged apart."""
    return isinstance(answer, ApiError) and not (isinstance(answer, AlreadyExists) or answer.refusal.exceeded)


def _without(spec: Manifest, fields: Collection[str]) -> Manifest:
    return {key: value for key, value in spec.items() if key not in fields}


async def _send(client: Client, obj: Manifest, stored: Manifest | None = None) -> Manifest | ApiError:
    quiet = client.with_warnings(lambda _: None)
    try:
        return await (try_change(quiet, obj, stored) if stored else quiet.create(obj, dry_run=True))
    except Unauthorized:
        raise
    except ApiError as error:
        return error
