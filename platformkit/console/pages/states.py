"""The word and the colour for each state."""

from typing import NamedTuple

from platformkit.api.operations import pods, webservices


class State(NamedTuple):
    word: str
    tone: str
    """good, busy, warn, bad or quiet."""


_STATES = {
    # Tenants and namespaces, in the words of `tenant show`
    "Ready": State("Ready", "good"),
    "Audit": State("Audit", "warn"),
    "Suspended": State("Suspended", "warn"),
    "Pending": State("Pending", "busy"),
    "Stalled": State("Stalled", "bad"),
    "Orphaned": State("Orphaned", "warn"),
    "Abandoned": State("Abandoned", "bad"),
    "Releasing": State("Releasing", "busy"),
    "Terminating": State("Terminating", "busy"),
    # Requests for namespaces, and for budget
    "Waiting": State("Waiting for room", "warn"),
    "Deleting": State("Terminating", "busy"),
    "Approved": State("Approved", "good"),
    "Denied": State("Denied", "bad"),
    "Refused": State("Refused", "bad"),
    # Checks, and the cells of verify's matrix
    "refused": State("Refused", "bad"),
    "warning": State("Warning", "warn"),
    "unknown": State("Could not tell", "warn"),
    "holds": State("Holds", "good"),
    "no": State("No", "good"),
    "no-api": State("Not by API", "good"),
    "breached": State("Breached", "bad"),
    "home": State("Own", "quiet"),
    "-": State("Not checked", "quiet"),
}
_STARTING = ("Pending", "RollingOut", "ProbeFailing")
FOR_AN_ADMIN = ("NoDomain", "NoGateway", "NotServed", "RouteRefused")
"""Reasons that no setting of the service can mend."""
_REASONS = {
    **dict.fromkeys(FOR_AN_ADMIN, "No address"),
    "CannotStart": "Cannot start",
    "ImageNotPulled": "Image not found",
    "NoGpuBudget": "No GPU budget",
    "OutOfMemory": "Out of memory",
    "OverBudget": "Over budget",
    "Unschedulable": "No room to run",
    "Crashing": "Crashing",
    "Refused": "Refused",
}


def of(state: str) -> State:
    return _STATES.get(state) or State(state.capitalize(), "quiet")


def of_request(state: str) -> State:
    """Of a Subnamespace whose namespace the viewer does not have."""
    return {"Pending": State("Creating", "busy"), "Ready": State("Closed to you", "quiet")}.get(state) or of(state)


def of_budget_request(state: str) -> State:
    return State("Waiting for an admin", "busy") if state == "Pending" else of(state)


def of_service(service: webservices.WebServiceSummary) -> State:
    if service.state in ("Ready", "Deleting"):
        return State(service.state, "good" if service.state == "Ready" else "busy")
    if service.state == "Reconciling" and service.reason in _STARTING:
        return State("Deploying", "busy")
    return State(_REASONS.get(service.reason, "Not ready"), "bad" if service.state == "Stalled" else "warn")


def of_pod(pod: pods.PodView) -> State:
    if pod.state in ("Terminating", "Succeeded"):
        return State("Stopping" if pod.state == "Terminating" else "Finished", "quiet")
    if pod.ready:
        return State("Ready", "good")
    if pod.reason in _REASONS or pod.state in ("Failed", "Unknown"):
        return State(_REASONS.get(pod.reason, pod.state), "bad")
    return State("Starting", "busy")
