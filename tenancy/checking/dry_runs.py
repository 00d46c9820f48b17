"""Each object, and the pods and claims that it would make, sent as it is to the tenant's namespace in a dry run.

That hears what the warning policies cannot say: an invalid field, an immutable one, a class or service account that is
missing, a LimitRange, the rules that protect the platform's own objects, and the cluster's other admission rules.
"""

from collections.abc import Awaitable, Collection
from dataclasses import dataclass

from platformkit.client import AlreadyExists, ApiError, BadRequest, Client, Invalid, TooManyRequests, Unauthorized
from platformkit.model import Manifest
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import is_hook, is_secret, title_of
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
        if self.is_invalid:
            return CheckFinding(INVALID, *where, f"the API server would not accept {self.part}; correct this: {said}")
        if self.error.status >= 500 or isinstance(self.error, TooManyRequests) or refusal.cause == "rbac":
            return CheckFinding("unknown", *where, f"{self.part} could not be tried: {said}", "unknown")
        return CheckFinding(
            "admission", *where, f"the cluster would refuse {self.part}: {said}", admin_fix=self.admin_fix
        )

    def _said(self) -> str:
        if not is_secret(self.obj) or self.error.refusal.cause == "rbac":
            return self.error.message.replace(f' "{samples.NAME}"', "").removeprefix("pods is forbidden: ")
        fields = sorted({cause["field"] for cause in self.error.causes if cause.get("field")})
        cause = f"{self.error.reason or self.error.status}" + (f" in {', '.join(fields)}" if fields else "")
        return f"{cause} (the answer could quote a value; `kubectl apply --dry-run=server` shows it)"


async def try_object(client: Client, obj: Manifest, *, exists: bool) -> RefusedObject | None:
    error = await _send(client, obj, update=exists and not is_hook(obj))
    return RefusedObject(error, obj) if error else None


async def try_parts(client: Client, workload: Manifest, to_come: Collection[str]) -> list[RefusedObject]:
    """Its pods and claims. `to_come` has the KIND/NAME of what the files would make, which a pod may name."""
    template = workloads.template_of(workload)
    namespace = workload["metadata"]["namespace"]

    is_pod = workload["kind"] == "Pod"
    pods = "it" if is_pod else "its pods"
    placed = {"name": samples.NAME, "namespace": namespace}

    def send_pod(spec: Manifest) -> Awaitable[ApiError | None]:
        made = {"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"] | placed}
        return _send(client, (workload if is_pod else made) | {"spec": spec}, update=False)

    spec = template["spec"]
    for kind, fields in _REFERENCES.items():
        if any(f"{kind}/{spec.get(field)}" in to_come for field in fields):
            spec = _without(spec, fields)
    refusals = []
    error = await send_pod(spec)
    # The server stops at the first name that it cannot find, so each that it stumbles on is left out in turn.
    for kind, fields in _REFERENCES.items():
        if error and not RefusedObject(error, workload).guard and spec != (rest := _without(spec, fields)):
            after = await send_pod(rest)
            if after is None or after.message != error.message:
                fix = None if kind == "ServiceAccount" else f"make the {kind} {spec[fields[0]]}"
                refusals.append(RefusedObject(error, workload, pods, fix))
                spec = rest
                error = after
    if error:
        refusals.append(RefusedObject(error, workload, pods))
    for claim in workloads.claims_of(workload):
        if error := await _send(client, samples.with_metadata(claim, **placed), update=False):
            refusals.append(RefusedObject(error, workload, "its volume claims"))
    return refusals


def _without(spec: Manifest, fields: Collection[str]) -> Manifest:
    return {key: value for key, value in spec.items() if key not in fields}


async def _send(client: Client, obj: Manifest, *, update: bool) -> ApiError | None:
    quiet = client.with_warnings(lambda _: None)
    try:
        if update:
            await quiet.apply(obj, force=True, dry_run=True)
        else:
            await quiet.create(obj, dry_run=True)
    except Unauthorized:
        raise
    except AlreadyExists:
        return None
    except ApiError as error:
        return None if error.refusal.exceeded else error  # quota comes last, and the sum is judged apart
    return None
