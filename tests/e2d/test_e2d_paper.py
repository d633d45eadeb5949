"""What `lemmacheck check e2d` finds."""

import numpy as np
import pytest

from lemmacheck.checks.outcome import exit_status
from lemmacheck.spec import e2d
from lemmacheck.symbolic.numeric import evaluate

NUMBERED = [
    *(f"theorem-{number}" for number in ("1.1", "2.1", "B.1", "C.1")),
    *(f"proposition-{number}" for number in ("2.1", "2.2", "3.1", "3.2", "3.3", "3.4", "B.1")),
    *(f"corollary-{number}" for number in ("2.1", "3.1", "B.1")),
    *(f"lemma-C.{number}" for number in range(1, 18)),
    "lemma-D.1",
]
FALLEN = {
    **dict.fromkeys(["proposition-2.1", "lemma-C.4", "lemma-C.5", "lemma-C.11", "lemma-D.1"], "refuted"),
    **dict.fromkeys(["theorem-C.1", "proposition-3.4", "proposition-B.1", "corollary-2.1", "corollary-B.1"], "gap"),
}


@pytest.fixture
def outcomes(checked):
    return {outcome.id: outcome for outcome in checked("e2d")}


def test_every_statement_has_its_recorded_verdict(outcomes):
    assert {id: outcome.cause for id, outcome in outcomes.items() if outcome.status} == {}
    assert exit_status(outcomes.values()) == 0


def test_numbered_results_stand_or_have_a_repair_that_does(outcomes):
    assert {id: outcomes[id].verdict for id in NUMBERED if not outcomes[id].stands} == FALLEN
    assert all(outcomes[outcomes[id].paper.repair_of(outcomes[id].statement).id].stands for id in FALLEN)
    assert outcomes["lemma-C.1"].verdict == outcomes["lemma-C.2"].verdict == "proved"


def test_no_property_is_toothless(outcomes):
    unchecked = {id for id, outcome in outcomes.items() if outcome.verdict == "unchecked"}
    assert unchecked == {"definitions", "transcription", "eq-23"}


def test_the_direct_proof_needs_none_of_the_false_lemmas(outcomes):
    assert outcomes["theorem-C.1-repaired"].verdict == "conditional"
    expected = {"ville", "tilt", "mix-loss", "drift", "supermartingale", "hoeffding-lemma"}
    assert set(outcomes["theorem-C.1-repaired"].assumes) == expected


@pytest.mark.parametrize(
    ("id", "powers"),
    [
        ("corollary-2.1-on-policy", {"H": 1, "d": 1 / 2, "L": 1, "Lam": 1 / 2, "T": 3 / 4}),
        ("corollary-2.1-off-policy", {"H": 1, "d": 1 / 3, "L": 2 / 3, "Lam": 1 / 3, "T": 5 / 6}),
        ("corollary-B.1-tuned", {"H": 1, "d": 1 / 3, "Lam": 2 / 3, "T": 2 / 3}),
    ],
)
def test_tuning_finds_the_rates(outcomes, id, powers):
    rate, ones = outcomes[id].statement.right, dict.fromkeys(powers, 1)
    found = {name: np.log2(evaluate(rate, {**ones, name: 2}) / evaluate(rate, ones)) for name in powers}
    assert found == pytest.approx(powers)


def test_the_plots_show_the_separations(outcomes):
    (tree,), (lock,), (samplers,) = (
        outcomes[id].plots for id in ("proposition-3.4-repaired", "proposition-3.3", "corollary-2.1")
    )
    for plot in tree, lock, samplers:
        worse, better = (curve.y[-1] for curve in plot.curves[:2])
        assert worse > 3 * better
    assert samplers.curves[0].y[-1] == pytest.approx(samplers.curves[0].x[-1] / 4)


def test_proposition_3_1_can_fail_at_one_fixed_reference():
    """This is why its properties move to the optimal law over models."""
    means = np.eye(6)
    means[:, 0] = 0.5
    divergence = e2d.squared(e2d.bernoulli_bandits(means))
    assert e2d.randomized_dec(divergence.flipped(), 12, 0).lower - 1 / 16 > e2d.optimistic_dec(divergence, 8, 0).upper
