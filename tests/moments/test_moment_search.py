import json
from pathlib import Path
from time import monotonic

import pytest

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.kernel.claims import ABSURD
from lemmacheck.symbolic.kernel.replay import replay
from lemmacheck.symbolic.search.moments import MomentSearch
from lemmacheck.symbolic.search.prover import Prover
from lemmacheck.symbolic.syntax.fields import read_claims, read_row

PATIENCE = 60
DENSITY = "R > 0, E[R] == 1"
SIGNS = "V^2 == 1, W^2 == 1, E[V] == 0, E[W] == 0, E[V*W] == 0"


def claim_of(text, given="", integers=None):
    random = [name for name in "ARVWXY" if name in text.replace("Var", "") + given.replace("Var", "")]
    (claim,) = read_claims(text, given or None, integers, random, None, None)
    return claim


def rules_of(step):
    return {step.rule}.union(*map(rules_of, step.premises)) if step else set()


def checked_proof(claim):
    proof = MomentSearch(claim, Prover()).prove(monotonic() + PATIENCE)
    assert proof is not None
    replay(claim, proof)
    return proof


def test_hypotheses_that_evidently_clash_are_found_out():
    assert decide(claim_of("E[X]*E[1/X] <= b/a", "0 < a < b, a <= X <= b, X == -10"), PATIENCE).verdict == "vacuous"


TRUE = {
    "tangent at the mean": ("E[log(X)] <= log(E[X])", "X > 0"),
    "tangent plane": ("log(exp(E[X]) + exp(E[Y])) <= E[log(exp(X) + exp(Y))]", ""),
    "tangent where a hypothesis is met": ("E[Y^2] <= B^2/(exp(-B) - 1 + B)*E[Y]", "B > 0, Y <= B, E[exp(-Y)] <= 1"),
    "chord": ("E[X]*E[1/X] <= (a + b)^2/(4*a*b)", "0 < a < b, a <= X <= b"),
    "chord to an open end": ("E[R*log(R)] <= log(B)", "B > 1, 0 < R <= B, E[R] == 1"),
    "parabola": ("E[exp(X)] <= (exp(-v) + v*e)/(1 + v)", "v > 0, X <= 1, E[X] == 0, E[X^2] == v"),
    "goal linearised at its moments": ("E[R*X] <= E[R*log(R)] + log(E[exp(X)])", DENSITY),
    "goal linearised at a point mass": ("log(E[exp(-X)]) <= -E[X] + E[X^2]/2", "X >= 0"),
    "tangent whose gap is not convex": (
        "E[exp(t*Y)] <= 1 + t*(1 + t*B^2/(exp(-B) - 1 + B)/(2*(1 - t*B/3)))*E[Y]",
        "B > 0, Y <= B, E[exp(-Y)] <= 1, t >= 0, t*B < 3",
    ),
    "the extremal law's own terms": ("E[X*log(X)] - E[X]*log(E[X]) <= 0.8047423425495*sqrt(Var[X])", "0 < X <= 1"),
    "a sign given after the moment": ("E[X^2] <= 2", "E[abs(X)] <= 1, 0 <= X <= 2"),
    "a sign that is not evident": ("E[X^p]^(1/p) <= E[X^q]^(1/q)", "0 < p < q, 0 < a <= X"),
    "a root that a moment makes defined": ("E[R*X] <= E[X] + sqrt(d/2)", DENSITY + ", 0 <= X <= 1, E[R*log(R)] <= d"),
    "both sides of a kink": ("E[max(X - c, 0)] <= (sqrt(E[X^2] + c^2) - c)/2", "E[X] == 0"),
    "Kemperman's step": ("E[abs(R - 1)]^2 <= 2*E[R*log(R)]", DENSITY),
    "Hoeffding's lemma": ("log(E[exp(c*(a - b)*X)]) <= c*(a - b)*E[X] + c^2*(a - b)^2/2", "-1 <= X <= 1"),
    "a lemma from other lemmas": ("E[abs(R - 1)]/2 <= sqrt(1 - exp(-E[R*log(R)]))", DENSITY),
    "numerical multipliers": ("E[1/(1 + exp(-X))] <= 2/3", "-4 <= X <= 4, E[X] == 0"),
    "a bound given by abs": ("E[exp(X)] <= cosh(c)", "c > 0, abs(X) <= c, E[X] == 0"),
    "abs in the goal": ("abs(E[X] - E[Y]) <= r", "abs(X - Y) <= r"),
    "an expectation inside another": ("E[abs(X - E[X])]^2 <= Var[X]", ""),
    "strict": ("E[exp(X)] > E[X]", ""),
    "not zero": ("E[X^2] + 1 != 2*E[X] - 1", ""),
    "identity by linearity": ("E[(g - Y)^2 - (m - Y)^2] == (g - m)^2", "E[Y] == m"),
    "identity on signs": ("E[exp(t*V)/cosh(t)*t*(V - W)] == t*tanh(t)", SIGNS),
    "an event": ("Var[A] == E[A]*(1 - E[A])", "A^2 == A"),
    "no variance": ("E[exp(X)] == exp(E[X])", "Var[X] == 0"),
    "almost surely": ("X - E[X] <= 1", "0 <= X <= 1"),
}


@pytest.mark.parametrize("name", TRUE)
def test_each_method_proves_its_claim(name):
    checked_proof(claim_of(*TRUE[name]))


def test_an_integer_in_a_short_range_takes_few_values():
    checked_proof(claim_of("E[exp(X)] == 1 + (e - 1)*E[X]", "0 <= X <= 1", "X"))


def test_cauchy_schwarz_takes_an_independent_copy():
    assert "average_pairs" in rules_of(checked_proof(claim_of("E[X*Y]^2 <= E[X^2]*E[Y^2]")))


def test_holder_covers_the_laws_where_a_norm_is_zero():
    claim = claim_of("E[X*Y] <= E[X^3]^(1/3)*E[Y^(3/2)]^(2/3)", "X >= 0, Y >= 0")
    assert "vanishing" in rules_of(checked_proof(claim))


def test_a_constant_just_above_the_best_is_proved():
    checked_proof(claim_of("E[(X - m)^4] <= 1/12 + 10^(-13)", "0 <= X <= 1, E[X] == m"))


@pytest.mark.parametrize("given", ["X >= 1, E[X] == 0", "E[X] == 2, E[X^2] <= 3", "E[X] == 0, E[exp(X)] < 1"])
def test_contradictory_hypotheses_are_found_out(given):
    claim = claim_of("E[X^3] <= 7", given)
    checked_proof(claim.with_goal(ABSURD))


def test_a_search_goes_on_where_it_stopped():
    claim = claim_of(*TRUE["parabola"])
    search = MomentSearch(claim, Prover())
    assert search.prove(monotonic() - 1) is None and not search.exhausted
    give_up = monotonic() + PATIENCE
    while not (proof := search.prove(monotonic() + 0.01)):
        assert monotonic() < give_up
    replay(claim, proof)


@pytest.mark.parametrize("text, given", [("E[X^2] <= E[X]^2", ""), ("E[X*Y] == E[X]*E[Y]", ""), ("0 < 0", "E[X] == 0")])
def test_a_false_claim_exhausts_the_search(text, given):
    search = MomentSearch(claim_of(text, given), Prover())
    assert search.prove(monotonic() + PATIENCE) is None and search.exhausted


def test_no_moment_claim_of_the_practice_set_is_left_open():
    rows = map(json.loads, (Path(__file__).parents[1] / "data/claims/moment.jsonl").read_text().splitlines())
    true = [row for row in rows if row["truth"] == "true"]
    assert true and [row["id"] for row in true if decide(*read_row(row), PATIENCE).verdict != "proved"] == []
