from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from tenancy.api.budget import Slice, slice_of
from tenancy.planning.ledger import Entry, Seen, at_rest, dump_ledger, load_ledger, next_step

NAMES = ["t--a", "t--b", "t--c"]


def cpu(cores):
    return {"cpu": Fraction(cores)} if cores else {}


def budget(cores, namespaces=9):
    return cpu(cores) | {"namespaces": Fraction(namespaces)}


def standing(**grants):
    """A ledger, and quotas that show it. Each value is (granted, used)."""
    lines = {("t" if name == "t" else f"t--{name}"): pair for name, pair in grants.items()}
    ledger = {name: Entry(cpu(granted)) for name, (granted, _) in lines.items()}
    return ledger, {name: Seen(cpu(granted), cpu(used), True) for name, (granted, used) in lines.items()}


def grants(step):
    return {name: entry.grant.get("cpu", 0) for name, entry in step.ledger.items()}


def test_the_home_shrinks_a_step_before_a_slice_grows():
    step = next_step(budget(8), "t", *standing(t=(8, 0)), {"t--a": cpu(2)})
    assert (grants(step), step.converged) == ({"t": 6}, False)


def test_a_request_that_does_not_fit_says_by_how_much():
    step = at_rest(budget(8), "t", *standing(t=(8, 5)), {"t--a": cpu(4)})
    assert step.waiting == {"t--a": "cpu is short by 1 (asked for 4, 3 free)"}
    assert grants(step) == {"t": 8}


def test_a_request_that_waits_does_not_hold_up_a_later_one_that_fits():
    assert grants(at_rest(budget(8), "t", *standing(t=(8, 0)), {"t--a": cpu(9), "t--b": cpu(1)})) == {"t": 7, "t--b": 1}


def test_a_lower_budget_takes_from_the_home_and_then_from_the_newest_slice():
    step = at_rest(budget(3), "t", *standing(t=(4, 0), a=(2, 0), b=(2, 0)), {"t--a": cpu(2), "t--b": cpu(2)})
    assert (grants(step), list(step.waiting)) == ({"t": 0, "t--a": 2, "t--b": 1}, ["t--b"])


def test_use_above_a_shrunk_slice_stays_charged_after_its_quota_is_gone():
    step = at_rest(budget(8), "t", *standing(t=(4, 0), a=(4, 3)), {"t--a": cpu(1)})
    assert grants(step) == {"t": 5, "t--a": 1}
    seen = {"t": Seen(cpu(5), {}, True), "t--a": Seen({}, {}, False, terminating=True)}
    assert grants(at_rest(budget(8), "t", step.ledger, seen, {}))["t"] == 5


def test_a_grant_does_not_move_until_its_quota_shows_it():
    ledger, seen = standing(t=(4, 0), a=(4, 0))
    seen["t--a"] = Seen(cpu(1), {}, settled=False)
    assert grants(next_step(budget(8), "t", ledger, seen, {"t--a": cpu(1)})) == {"t": 4, "t--a": 4}


def test_what_a_slice_leaves_out_follows_the_share_that_it_names():
    whole = budget(8) | {"memory": Fraction(16 * 2**30)}
    assert slice_of(Slice(cpu="2"), whole, {}) == {"cpu": 2, "memory": 4 * 2**30}
    assert slice_of(Slice(cpu="2", memory="0"), whole, {}) == {"cpu": 2}


def test_a_damaged_ledger_reads_as_none():
    assert load_ledger('{"t": 1}') == load_ledger("[") == load_ledger('{"t": {"grant": {"cpu": "x"}}}') == {}


pairs = st.tuples(st.integers(0, 8), st.integers(0, 8))


@settings(max_examples=400)
@given(
    st.integers(0, 12),
    st.integers(1, 4),
    pairs,
    st.dictionaries(st.sampled_from(NAMES), st.tuples(pairs, st.booleans(), st.booleans())),
    st.dictionaries(st.sampled_from(NAMES), st.integers(0, 8)),
)
def test_from_any_state_steps_end_and_none_covers_more_than_the_budget(cores, slots, home, others, asked):
    ledger, seen = standing(t=home)
    for name, ((granted, used), terminating, recorded) in others.items():
        seen[name] = Seen(cpu(granted), cpu(used), True, terminating)
        ledger |= {name: Entry(cpu(granted))} if recorded else {}
    requests = {name: cpu(amount) for name, amount in asked.items()}

    def covered():
        return sum(max(view.hard.get("cpu", 0), view.used.get("cpu", 0)) for view in seen.values())

    for _ in range(8):
        before, count = covered(), len(seen)
        step = next_step(budget(cores, slots), "t", ledger, seen, requests)
        ledger = load_ledger(dump_ledger(step.ledger))
        assert ledger == step.ledger
        for name, entry in ledger.items():
            if name not in seen or not seen[name].terminating:
                seen[name] = Seen(entry.grant, seen[name].used if name in seen else {}, True)
        assert covered() <= max(before, cores)
        assert len(seen) <= max(count, slots)
        if step.converged:
            break
    assert step.converged
    assert all(name in step.waiting or ledger[name].grant == request for name, request in requests.items())


def test_a_larger_budget_never_shrinks_what_a_slice_left_out_but_a_smaller_request_does():
    whole, held = budget(16) | {"memory": Fraction(16 * 2**30)}, {"cpu": 2, "memory": 4 * 2**30}
    assert slice_of(Slice(cpu="2"), whole, held) == held
    assert slice_of(Slice(cpu="1"), whole, held) == {"cpu": 1, "memory": 2**30}


def test_steps_end_while_the_home_is_terminating():
    ledger, _ = standing(t=(3, 0), a=(1, 0))
    assert grants(at_rest(budget(4), "t", ledger, {"t": Seen(cpu(3), {}, True, terminating=True)}, {})) == {"t": 3}
