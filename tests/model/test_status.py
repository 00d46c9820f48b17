from platformkit.model import Status
from platformkit.model.status import ready_condition, set_state, stalled_condition, status_patch


def stored(state, generation=2, observed=2):
    status = Status(observed_generation=observed)
    set_state(status, "Reconciling", "Earlier", "")
    set_state(status, state, "Why", "because")
    return {"metadata": {"generation": generation}, "status": status.to_manifest()}


def test_one_state_holds_at_a_time():
    for state, truths in {"Ready": {"Ready": "True"}, "Stalled": {"Ready": "False", "Stalled": "True"}}.items():
        assert {each["type"]: each["status"] for each in stored(state)["status"]["conditions"]} == truths


def test_conditions_count_only_for_the_present_generation():
    assert ready_condition(stored("Ready")).status == "True"
    assert stalled_condition(stored("Stalled")).message == "because"
    assert stalled_condition(stored("Reconciling")) is None
    assert ready_condition(stored("Ready", generation=3)) is None
    assert stalled_condition(stored("Stalled", observed=-1)) is None


def test_a_status_that_says_the_same_needs_no_patch():
    obj = stored("Stalled")
    before, after = Status.from_manifest(obj["status"]), Status()
    set_state(after, "Stalled", "Why", "because")
    assert status_patch(obj, before, after) == {}
    assert status_patch(obj | {"metadata": {"generation": 3}}, before, after) == {"observedGeneration": 3}
