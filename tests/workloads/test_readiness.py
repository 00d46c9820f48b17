import pytest

from tenancy.views.workloads import JUDGES


def judged(kind, spec, **status):
    workload = {
        "kind": kind,
        "metadata": {"generation": 1},
        "spec": spec,
        "status": {"observedGeneration": 1, **status},
    }
    found = JUDGES[kind](workload, [], None)
    return found and (found.reason, found.stalled)


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_a_workload_that_is_scaled_to_zero_is_done_once_its_pods_are_gone(kind):
    assert judged(kind, {"replicas": 0}, replicas=1) == ("RollingOut", False)
    assert judged(kind, {"replicas": 0}) is None


def test_what_was_stopped_half_way_does_not_wait_for_time_to_pass():
    assert judged("Job", {"suspend": True}) == ("JobSuspended", True)
    assert judged("Deployment", {"replicas": 1, "paused": True}, replicas=1) == ("RolloutPaused", True)
