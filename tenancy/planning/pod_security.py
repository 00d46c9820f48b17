"""Changes to a pod that tell which Pod Security level it needs. The API server does the judging. Pure."""

import copy

from platformkit.model import Manifest
from tenancy.planning.workloads import containers_of

_BASELINE_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP"),
    *("SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_REFERENCES = ("serviceAccount", "serviceAccountName", "priorityClassName", "runtimeClassName")


def filled_in(pod: Manifest) -> Manifest:
    """With the four `restricted` settings, wherever it leaves one unsaid."""
    pod = copy.deepcopy(pod)
    shared = _section(pod["spec"], "securityContext")
    shared.setdefault("runAsNonRoot", True)
    shared.setdefault("seccompProfile", {"type": "RuntimeDefault"})
    for container in containers_of(pod):
        own = _section(container, "securityContext")
        capabilities = _section(own, "capabilities")
        capabilities.setdefault("drop", ["ALL"])
        if not (own.get("privileged") or "CAP_SYS_ADMIN" in (capabilities.get("add") or ())):  # or it is invalid
            own.setdefault("allowPrivilegeEscalation", False)
    return pod


def images_of_unknown_user(pod: Manifest) -> list[str]:
    """Those of containers that say nothing of their user. Filled in, they start only if the image names one."""
    shared = pod["spec"].get("securityContext", {})
    return [
        container["image"]
        for container in containers_of(pod)
        if not {"runAsUser", "runAsNonRoot"} & {*shared, *container.get("securityContext", {})}
    ]


def without_what_baseline_allows(pod: Manifest) -> Manifest:
    """If this still breaks `restricted`, the pod breaks `baseline`."""
    pod = copy.deepcopy(pod)
    for holder in (pod["spec"], *containers_of(pod)):
        context = _section(holder, "securityContext")
        for field in ("runAsNonRoot", "runAsUser", "allowPrivilegeEscalation"):
            context.pop(field, None)
        if capabilities := context.get("capabilities"):
            added = [name for name in capabilities.get("add") or () if name not in _BASELINE_CAPABILITIES]
            context["capabilities"] = {"add": added}
    volumes = pod["spec"].get("volumes") or ()
    pod["spec"]["volumes"] = [one if "hostPath" in one else {"name": one["name"], "emptyDir": {}} for one in volumes]
    for container in containers_of(pod):
        container.pop("volumeDevices", None)  # these must name a claim
    return filled_in(pod)


def stand_alone(pod: Manifest) -> Manifest:
    """Without what makes admission look for another object, which it does before it asks Pod Security."""
    pod = copy.deepcopy(pod)
    for field in (*_REFERENCES, "priority", "preemptionPolicy", "overhead", "resources", "ephemeralContainers"):
        pod["spec"].pop(field, None)
    for container in containers_of(pod):
        container.pop("resources", None)  # a LimitRange may refuse these
    return pod


def _section(holder: Manifest, name: str) -> Manifest:
    section: Manifest = holder.get(name) or {}
    holder[name] = section
    return section
