"""Printing a term and reading it back gives the same term."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.symbolic.kernel.claims import OPPOSITE, Relation
from lemmacheck.symbolic.kernel.terms import ARITY, call, var
from lemmacheck.symbolic.syntax.latex import read_latex, to_latex
from lemmacheck.symbolic.syntax.plain import CALLS, CONSTANTS, read_relation, read_term, show

PARTS = "x d E P I O o e n T Theta eta pi lambda hat star sup plus prime bb bf 1 12 est Var KL Pr if and by max ln η"
names = (
    st.one_of(
        st.lists(st.sampled_from(PARTS.split()), min_size=1, max_size=3).map("_".join),
        st.from_regex(r"[a-zA-Z_][a-zA-Z0-9_]{0,5}", fullmatch=True),
    )
    .filter(str.isidentifier)
    .filter(lambda name: name not in CALLS | CONSTANTS | {"ln", "arctan"})
)
leaves = names.map(var) | st.sampled_from(["0", "1", "2", "10", "0.5", "1000", "3.25", "e", "pi"]).map(read_term)


def applications(terms):
    ops = [op for op, arity in ARITY.items() if arity != 0] + ["add", "mul", "div", "pow"] * 5
    return st.sampled_from(ops).flatmap(
        lambda op: st.lists(terms, min_size=ARITY[op] or 2, max_size=ARITY[op] or 3).map(lambda args: call(op, *args))
    )


terms = st.recursive(leaves, applications, max_leaves=12)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(terms, st.sampled_from([*OPPOSITE, "<~"]), terms)
def test_reading_what_was_printed_gives_the_same_term(left, op, right):
    relation = Relation(left, op, right)
    [claim] = read_latex(to_latex(relation), random=relation.variables).claims
    assert claim.goal == relation == read_relation(show(relation))


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("exp(-x) <= 1 - x + x^2", r"e^{-x} \le 1 - x + x^{2}"),
        ("p*(1 - p) < 1/4", r"p \, (1 - p) < \frac{1}{4}"),
        ("theta_hat_t <~ x_star_i", r"\hat{\theta}_{t} \lesssim x_{i}^{*}"),
        ("Var[Y] == 2*3*log(1/delta)", r"\operatorname{Var}[Y] = 2 \cdot 3 \log\left(\frac{1}{\delta}\right)"),
        ("E[X - E[X]]^2 == 0", r"(\mathbb{E}[X - \mathbb{E}[X]])^{2} = 0"),
        ("eps_est != x_t_plus_1", r"\mathit{eps}_{\mathrm{est}} \ne x_{t+1}"),
    ],
)
def test_terms_are_printed_as_an_author_would(plain, latex):
    assert to_latex(read_relation(plain)) == latex


def test_a_name_may_have_any_number_of_accents():
    name = var("x" + "_hat" * 199)
    assert read_latex(f"{to_latex(name)} < 1").claims[0].goal.left == name
