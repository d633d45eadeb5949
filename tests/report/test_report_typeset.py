import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lemmacheck.report.document import Code, Math, formula, from_latex, prose
from lemmacheck.symbolic.syntax.fields import read_row
from lemmacheck.symbolic.syntax.plain import read_relation, read_term

DATA = Path(__file__).parent.parent / "data"
ARITY = {"mfrac": 2, "msub": 2, "msup": 2, "mroot": 2, "mover": 2, "munder": 2, "msubsup": 3, "munderover": 3}


def outline(math):
    """The MathML as text, with the arguments of each layout in brackets."""

    def of(element):
        parts = [of(child) for child in element]
        assert len(parts) == ARITY.get(element.tag, len(parts))
        if element.tag in (*ARITY, "msqrt"):
            return f"{element.tag[1:]}<{'; '.join(parts)}>"
        return (element.text or "") + "".join(parts)

    return "".join(of(ElementTree.fromstring(run.mathml)) for run in math.runs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(-x) <= 1 - x + x^2", "sup<e; −x>≤1−x+sup<x; 2>"),
        ("a - (b - c) < (a + b)/(2*c)", "a−(b−c)<frac<a+b; 2c>"),
        ("(-x)^10 != -x^10", "(−xsup<); 10>≠−sup<x; 10>"),
        ("sqrt(T*log(N)) <~ 2*3.25", "sqrt<Tlog(N)>≲2⋅3.25"),
        ("Var[Y] >= E[abs(Y)]", "Var[Y]≥𝔼[|Y|]"),
        ("mu_star + theta_hat_t > eps*α", "sup<μ; ∗>+sub<over<θ; ˆ>; t>>εα"),
        ("T^(3/4) > T^(-1/2)", "sup<T; 3/4>>sup<T; −1/2>"),
        ("eps == varepsilon", "eps=ε"),
        ("binomial(n, k) <= min(factorial(n), floor(x))", "(frac<n; k>)≤min{n!,⌊x⌋}"),
    ],
)
def test_mathml_has_the_structure_of_the_term(text, expected):
    assert outline(formula(read_relation(text))) == expected


def test_every_claim_of_the_data_is_typeset():
    files = [*DATA.glob("*/claims.jsonl"), *(DATA / f"claims/{kind}.jsonl" for kind in ("scalar", "moment", "rate"))]
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    relations = {relation for row in rows for claim in read_row(row) for relation in (claim.goal, *claim.given)}
    assert len(relations) > 500
    for relation in relations:
        math = formula(relation)
        assert isinstance(math, Math) and outline(math), math


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\sum_{t=1}^T \ell_t'", "underover<∑; t=1; T>subsup<ℓ; t; ′>"),
        (r"\lim_{p \to 0^+} \sqrt[3]{p}", "under<lim; p→sup<0; +>>root<p; 3>"),
        (r"\mathbb{R} \mathcal{F} x^23", "ℝℱsup<x; 2>3"),
    ],
)
def test_latex_beyond_the_claim_language(latex, expected):
    assert outline(from_latex(latex, "")) == expected


@pytest.mark.parametrize(
    "latex",
    ["", "{x", "x}", "x^", "x^1^2", "$x$", "a & b", "x % y", "#1", r"\input{a}", r"\text{\input{a}}", r"\left( x"]
    + [r"\left x \right)", r"\text{<b>}", r"\href{a}{b}", "x^^5c", "\\", "{" * 500 + "}" * 500, r"\sqrt" * 500 + " x"],
)
def test_anything_else_is_shown_as_text(latex):
    assert from_latex(latex, "as text") == Code("as text")


def test_a_line_breaks_at_operators_but_not_in_a_short_bracket():
    runs = formula(read_relation("alpha + log(b - 1) <= -gamma")).runs
    assert [run.latex for run in runs] == [r"\alpha", r"+ \log(b - 1)", r"\le -\gamma"]
    assert len(formula(read_term(f"2*({' + '.join(f'{n}/x' for n in range(20))})")).runs) == 20


def test_only_formulas_between_backticks_are_typeset():
    assert [type(part) for part in prose("`0 < x <= 1`, `--report DIR` and a stray ` mark")] == [Math, str, Code, str]
