"""Each object, and the pods and claims that it would make, sent as it is to the tenant's namespace in a dry run.

That hears what the warning policies cannot say: an invalid field, an immutable one, a class or service account that is
missing, a LimitRange, the rules that protect the platform's own objects, and the cluster's other admission rules.
"""

import re
from collections.abc import Awaitable, Collection
from dataclasses import dataclass

from platformkit.client import AlreadyExists, ApiError, BadRequest, Client, Invalid, TooManyRequests, Unauthorized
from platformkit.model import Manifest
from tenancy.checking.findings import Finding
from tenancy.checking.objects import is_hook, is_secret, title_of
from tenancy.guards import GUARDS, samples
from tenancy.guards.judging import VIOLATION
from tenancy.planning import workloads

INVALID = "invalid"
_POLICY = re.compile(r"ValidatingAdmissionPolicy '([^']*)' with binding '[^']*' denied request: (.*)", re.DOTALL)
# The API server's own wording: its refusals carry no field that tells these apart.
_QUOTA = "is forbidden: exceeded quota: "
_NO_RIGHT = re.compile(r'User ".*" cannot \w+ resource')
_LIMIT_RANGE = re.compile(r"maximum \w+ usage per Container|must be less than or equal to \w+ limit")
_REFERENCES = {
    "ServiceAccount": ("serviceAccountName", "serviceAccount"),
    "PriorityClass": ("priorityClassName",),
    "RuntimeClass": ("runtimeClassName",),
}
"""The fields by which a pod names another object, in the order in which admission looks those up."""


@dataclass(frozen=True)
class Refusal:
    error: ApiError
    obj: Manifest
    """From the user's files."""
    part: str = "it"
    """What was sent: the object, or something that it makes."""
    admin_fix: str | None = None

    @property
    def guard(self) -> str | None:
        """Which of ours refused. The Judge calls Pod Security a guard too."""
        if VIOLATION.search(self.error.message):
            return "pod-security"
        if _LIMIT_RANGE.search(self.error.message):  # it answers before the guard that repeats it
            return "limits"
        if not (policy := _POLICY.search(self.error.message)):
            return None
        return next((g.name for g in GUARDS if g.policy_name == policy[1] and policy[2].startswith(g.mark)), None)

    @property
    def is_invalid(self) -> bool:
        return isinstance(self.error, Invalid | BadRequest) and not _POLICY.search(self.error.message)

    def finding(self) -> Finding:
        where = (title_of(self.obj), self.obj["metadata"]["namespace"])
        if self.guard and (policy := _POLICY.search(self.error.message)):
            return Finding(self.guard, *where, policy[2].removeprefix(f"[{self.guard}] "))
        said = self._said()
        if self.is_invalid:
            return Finding(INVALID, *where, f"the API server would not accept {self.part}; correct this: {said}")
        if self.error.status >= 500 or isinstance(self.error, TooManyRequests) or _NO_RIGHT.search(self.error.message):
            return Finding("unknown", *where, f"{self.part} could not be tried: {said}", "unknown")
        return Finding("admission", *where, f"the cluster would refuse {self.part}: {said}", admin_fix=self.admin_fix)

    def _said(self) -> str:
        if not is_secret(self.obj) or _NO_RIGHT.search(self.error.message):
            return self.error.message.replace(f' "{samples.NAME}"', "").removeprefix("pods is forbidden: ")
        fields = sorted({cause["field"] for cause in self.error.causes if cause.get("field")})
        cause = f"{self.error.reason or self.error.status}" + (f" in {', '.join(fields)}" if fields else "")
        return f"{cause} (the answer could quote a value; `kubectl apply --dry-run=server` shows it)"


async def try_object(client: Client, obj: Manifest, *, exists: bool) -> Refusal | None:
    error = await _send(client, obj, update=exists and not is_hook(obj))
    return Refusal(error, obj) if error else None


async def try_parts(client: Client, workload: Manifest, to_come: Collection[str]) -> list[Refusal]:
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
        if error and not Refusal(error, workload).guard and spec != (rest := _without(spec, fields)):
            after = await send_pod(rest)
            if after is None or after.message != error.message:
                fix = None if kind == "ServiceAccount" else f"make the {kind} {spec[fields[0]]}"
                refusals.append(Refusal(error, workload, pods, fix))
                spec = rest
                error = after
    if error:
        refusals.append(Refusal(error, workload, pods))
    for claim in workloads.claims_of(workload):
        if error := await _send(client, samples.with_metadata(claim, **placed), update=False):
            refusals.append(Refusal(error, workload, "its volume claims"))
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
        return None if _QUOTA in error.message else error  # quota comes last, and the sum is judged apart
    return None
