import numpy as np
import pytest
from hypothesis import strategies as st

from lemmacheck.checks.counterexamples import run_counterexample
from lemmacheck.checks.properties import run_property
from lemmacheck.spec import Enumeration, Paper, Sample, Simulation
from lemmacheck.symbolic.numeric import Law
from lemmacheck.symbolic.syntax.plain import show

DIGITS = st.integers(0, 9)


def trial(formula, measure, instances=DIGITS, seed=0, pinned=(), **details):
    paper = Paper("test")
    statement = paper.assumption("a", formula, **details)
    paper.property("a", instances=instances, examples=40, pinned=pinned)(measure)
    return run_property(statement, statement.properties[0], seed)


def test_a_passing_property_counts_its_instances_and_its_closest_call():
    found = trial("12 >= x", lambda x: {"x": x}, given="x >= 3")
    assert (found.failure, found.count, found.discarded, found.ratio, found.slack) == ("", 7, 3, 0.75, 3)


def test_a_failure_is_shrunk_and_confirmed_by_the_kernel():
    found = trial("0 <= x <= 500", lambda x: {"x": [0, x]}, st.integers(0, 1000))
    assert (found.instance, found.link, found.refutation.verdict) == ("501", 1, "refuted")
    assert show(found.refutation.judgement.certificate.witness.values["x"]) == "501"


def test_pinned_instances_are_always_tried():
    assert trial("x <= 9", lambda x: {"x": x}, pinned=[77]).instance == "77"


def test_rounding_in_the_bound_is_no_failure():
    assert not trial("x <= (x + 10^20) - 10^20", lambda x: {"x": x}).failure


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        (lambda x: {"x": -1}, "no generated instance"),
        (lambda x: {"y": x}, "no value for x"),
        (lambda x: {"x": np.nan}, "x is nan"),
        (lambda x: {"x": np.inf}, "not finite"),
        (lambda x: {"x": 1 / x}, "ZeroDivisionError"),
        (lambda x: None, "not NoneType"),
        (lambda x: Enumeration({"x": [0, 1]}, [0.5, 0.4]), "sum to 1"),
    ],
)
def test_a_property_that_shows_nothing_does_not_pass(measure, cause):
    found = trial("x <= 1", measure, given="x >= 0")
    assert cause in found.failure and found.refutation is None


def test_moment_claims_are_tested_on_laws():
    def coin(k):
        return Sample({}, Law({"Y": [0, 1, 5]}, [1 - k / 10, k / 10, 0]))

    assert trial("Var[Y] <= 1/4", coin, given="Y <= 1", random="Y").ratio == pytest.approx(1)
    assert trial("Y <= 2", coin, random="Y").ratio == 0.5
    assert trial("Var[Y] <= 1/5", coin, given="Y <= 1", random="Y").instance == "3"


def test_enumeration_compares_the_exact_probability():
    def outcomes(k):
        return Enumeration({"x": [0.5, 2, 3], "delta": 0.3}, [0.7 - k / 100, 0.3, k / 100])

    assert trial("x <= 1", outcomes, st.just(0), probability="1 - delta").failure == ""
    found = trial("x <= 1", outcomes, probability="1 - delta")
    assert found.instance == "1" and "0.31" in found.failure and found.refutation.verdict == "refuted"
    assert "Enumeration" in trial("x <= 1", lambda k: {"x": 0}, probability="1/2").failure


def test_simulation_raises_no_alarm_at_the_boundary_and_one_beyond_it():
    def runs(seed):
        return Simulation({"x": np.random.default_rng(seed).random(4000)})

    found = trial("x <= 0.9", runs, probability="0.9")
    assert not found.failure and found.ratio == pytest.approx(1, abs=0.03)
    found = trial("x <= 0.8", runs, probability="0.9")
    assert "simulated runs" in found.failure and found.refutation is None


def test_the_seed_fixes_the_instances():
    first, again, other = (trial("x <= 2", lambda x: {"x": x % 1}, st.floats(0, 99), seed) for seed in (1, 1, 2))
    assert first == again != other


def counterexample(formula, run, exact, at=(), **details):
    paper = Paper("test")
    statement = paper.result("a", formula, **details)
    paper.counterexample("a", instance="", exact=exact, at=at)(run)
    return run_counterexample(statement, statement.counterexamples[0])


def test_a_counterexample_needs_both_the_run_and_the_kernel():
    assert counterexample("x <= 1", lambda: {"x": np.log(3)}, {"x": "log(3)"}).refutation.verdict == "refuted"
    assert "not 1.0986" in counterexample("x <= 1", lambda: {"x": 1.1}, {"x": "log(3)"}).failure
    assert "none of" in counterexample("x <= 1", dict, {"x": "log(3)"}).failure
    assert "kernel" in counterexample("x <= 2", lambda: {"x": np.log(3)}, {"x": "log(3)"}).failure
    assert "kernel" in counterexample("x <= 1", lambda: {"x": 3}, {"x": 3}, given="x <= 2").failure


def test_a_family_refutes_a_rate_only_if_it_outgrows_it():
    assert counterexample("x <~ n", lambda t: {"x": t * t}, {"x": "t^2", "n": "t"}, at=[2, 50]).refutation
    assert counterexample("x <~ n", lambda t: {"x": 9 * t}, {"x": "9*t", "n": "t"}, at=[2, 50]).refutation is None


@pytest.mark.parametrize(("chance", "refuted"), [(0.3, True), (0.25, False)])
def test_an_outcome_must_be_likely_enough(chance, refuted):
    values = {"x": 2, "chance": chance}
    assert bool(counterexample("x <= 1", lambda: values, values, probability="3/4").refutation) == refuted
