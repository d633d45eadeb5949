"""Formulas are read as a mathematician would read them, or refused."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.symbolic.syntax.latex import read_latex
from lemmacheck.symbolic.syntax.plain import BadInput, read_chain, read_relations, show

HERE = Path(__file__).parent
LABELLED = [json.loads(line) for line in (HERE.parent / "data/claims/latex.jsonl").read_text().splitlines()]
LINES = (HERE / "readings.txt").read_text(encoding="utf-8").splitlines()
READINGS = [line.split(" ==> ") for line in LINES if line and not line.startswith("#")]


def shown(formula, **arguments):
    return [show(claim) for claim in read_latex(formula, **arguments).claims]


@pytest.mark.parametrize("row", LABELLED, ids=lambda row: row["id"])
def test_labelled_formulas(row):
    if row["plain"] is None:
        with pytest.raises(BadInput, match="write"):
            read_latex(row["latex"])
    else:
        claims = read_latex(row["latex"], preamble=row.get("preamble")).claims
        assert [claim.goal for claim in claims] == read_chain(row["plain"])


@pytest.mark.parametrize(("latex", "expected"), READINGS, ids=[latex for latex, _ in READINGS])
def test_readings(latex, expected):
    if expected.startswith("! "):
        with pytest.raises(BadInput) as refusal:
            read_latex(latex)
        assert expected[2:] in str(refusal.value)
        return
    claims = read_latex(latex).claims
    assert len(claims) == expected.count(" | ") + 1
    for claim, text in zip(claims, expected.split(" | "), strict=True):
        relations, _, kinds = text.partition("; ")
        assert [claim.goal, *claim.given] == read_relations(relations.replace(" given", ","))
        assert show(claim).partition("; ")[2] == kinds


@pytest.mark.parametrize(
    ("preamble", "latex", "plain"),
    [
        (r"\renewcommand{\l}{\left} \renewcommand\r\right", r"\l(a+b\r)^2 \ge 0", "(a + b)^2 >= 0"),
        (r"\newcommand{\sq}[1]{\left(#1\right)^2}", r"\sq{\sq x} \ge 0", "(x^2)^2 >= 0"),
        (r"\newcommand*\pw[2][2]{#2^{#1}}", r"\pw{x} \le \pw[3]{y}", "x^2 <= y^3"),
        (r"\def\ratio#1#2{\frac{#1}{#2}}", r"\ratio12 \le \ratio{a}b", "1/2 <= a/b"),
        (r"\DeclareMathOperator*{\E}{\mathbb{E}}", r"\E[X] \le \E X^2", "E[X] <= E[X^2]; random X"),
        (r"\newcommand{\E}{\mathop{{}\mathbb{E}}}", r"\E[X] \le 1", "E[X] <= 1; random X"),
        (r"\newcommand{\E}[1]{\mathbb{E}\!\left[#1\right]}", r"\E{X}^2 \le 1", "E[X]^2 <= 1; random X"),
        (r"\def\E{{\mathbb E}}", r"\E\big[X\big] \le 1", "E[X] <= 1; random X"),
        (r"\DeclareMathOperator{\Var}{Var}", r"\Var[X] \le 1", "Var[X] <= 1; random X"),
        (r"\DeclareMathOperator{\Reg}{Reg}", r"\Reg_T \le 1", "Reg_T <= 1"),
        (r"\DeclarePairedDelimiter\ceil\lceil\rceil", r"\ceil*{x} \ge x", "ceil(x) >= x"),
        (r"\DeclarePairedDelimiter{\set}{\{}{\}}", r"\max\set[\Big]{a,b} \ge a", "max(a, b) >= a"),
        (r"\newcommand{\abs}[1]{|#1|}", r"\abs{\abs a - \abs b} \le 1", "abs(abs(a) - abs(b)) <= 1"),
        (r"\let\oldepsilon\epsilon \let\epsilon\varepsilon", r"\epsilon \le \oldepsilon", "varepsilon <= epsilon"),
        (r"\let\root\sqrt \renewcommand{\sqrt}[1]{\root{#1\,}}", r"\sqrt x \le 1", "sqrt(x) <= 1"),
        (r"\newcommand{\nn}{2n}", r"\frac1\nn \le x^\nn", "1/(2*n) <= x^2*n"),
        (r"\usepackage{amsmath, commath}", r"\abs{x} \le \del[2]{1 + x}^2", "abs(x) <= (1 + x)^2"),
        (r"\newcommand{\half}{\frac12}", r"x^\half \le \half x", "x^(1/2) <= 1/2*x"),
        (r"\def\nn{2n} \def\f{\frac}", r"\f \nn {\f\nn\nn} \le \hat x", "2*n/(2*n/(2*n)) <= x_hat"),
        (r"\def\nt{\addtocounter{equation}{1}\tag{\theequation}}", r"x \le 1 \nt", "x <= 1"),
        (r"\def\c{1} \providecommand{\c}{2} {\def\c{3}}", r"\c \le 1", "1 <= 1"),
        (r"\newif\ifbig \bigtrue \ifbig \def\c{9} \else \def\c{1} \fi", r"\c \le 1", "9 <= 1"),
        (r"\def\v{0} \ifnum\v=1 \def\c{9} \else \def\c{1} \fi", r"\c \le 1", "1 <= 1"),
        ("% \\def\\c{9}\n\\def\\c{1}% \\def\\c{8}", r"\c \le 1", "1 <= 1"),
    ],
)
def test_macros(preamble, latex, plain):
    assert shown(latex, preamble=preamble) == [plain]


@pytest.mark.parametrize(
    ("preamble", "latex", "cause"),
    [
        (r"\def\a{\a}", r"\a \le 1", "refer to itself"),
        (r"\def\a{x\b} \def\b{\a y}", r"\a \le 1", "refer to itself"),
        (r"\def\a#1{\a{#1#1}}", r"\a x \le 1", "refer to itself"),
        (r"\newcommand{\a}[1][]{\a}", r"\a \le 1", "refer to itself"),
        (r"\ifx\a\b \def\c{9} \else \def\c{1} \fi", r"\c \le 1", "depends on a conditional"),
        (r"\newcommand{\size}{{n}}", r"\log\size/\delta \le 1", "ambiguous"),
        (r"\def\c{\@ifstar{1}{2}}", r"\c \le 1", "no readable macro"),
    ],
)
def test_macros_that_cannot_be_followed(preamble, latex, cause):
    with pytest.raises(BadInput, match=cause):
        read_latex(latex, preamble=preamble)


@pytest.mark.parametrize(
    ("hypothesis", "plain"),
    [
        (r"0 < \eta \le 1", "0 < eta, eta <= 1"),
        ("0 < eta <= 1", "0 < eta, eta <= 1"),
        (r"\eta, x_{\max} > 0", "eta > 0, x_max > 0"),
        ("x_max > 0 and eta != 2", "x_max > 0, eta != 2"),
        (r"$\eta \in (0, 1]$", "0 < eta, eta <= 1"),
        (r"\eta ab > 0", "eta*a*b > 0"),
    ],
)
def test_hypotheses_may_be_latex_or_plain(hypothesis, plain):
    assert shown(r"\eta(1 + a) \le x_{\max}", given=[hypothesis, r"\eta < 9"]) == [
        f"eta*(1 + a) <= x_max given {plain}, eta < 9"
    ]


def test_a_fragment_that_holds_a_random_variable_is_random():
    [claim] = read_latex(r"\mathrm{Var}[X] \le 0", given=r"X = \|X\|", random="X").claims
    assert claim.random == {"X", "norm_X"}


def test_what_is_random_is_not_guessed_once_hypotheses_constrain_it():
    with pytest.raises(BadInput, match="declare"):
        read_latex(r"\mathbb{E}[X^2] \le 1", given="X = Y")


@pytest.mark.parametrize(
    ("latex", "doubtful"),
    [
        (r"\|x\| \le a \le b", [True, False]),
        (r"x \le 1 \quad \forall x \in \mathcal{X}", [True]),
        (r"x \le 1 \quad \text{with probability } 1 - \delta", [True]),
        (r"x \le 1 \quad \text{(since $x^2 \le 1$)}", [True]),
        (r"x \le 1 \quad \text{(by convexity)}", [False]),
        (r"\mathbb{E}[XY] \le 1", [True]),
        (r"x^2 \le x \text{ for small } x", [True]),
        (r"d^2 \le n^2, \quad n \ge d", [True, True]),
        (r"a \le b, \quad c \le d", [False, False]),
    ],
)
def test_a_witness_is_doubted_when_something_was_left_out(latex, doubtful):
    reading = read_latex(latex)
    assert [bool(reading.doubts(claim)) for claim in reading.claims] == doubtful


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), (r"\sqrt{", "}"), ("e^{", "}"), (r"\log ", ""), (r"\frac{1}{", "}"), (r"\mathbb{E}[", "]")],
)
def test_depth_limit(opening, closing):
    assert shown(opening * 190 + "x" + closing * 190 + r" \le 1")
    with pytest.raises(BadInput, match="200 levels"):
        read_latex(opening * 5000 + "x" + closing * 5000 + r" \le 1")


def test_a_formula_may_be_both_deep_and_long():
    assert shown(r"\frac{1}{" * 150 + r"\alpha + " * 5000 + "1" + "}" * 150 + r" \ge 0")
    with pytest.raises(BadInput, match="200 levels"):
        read_latex(r"x/x \cdot " * 5000 + r"x \le 1")


@pytest.mark.parametrize(
    "latex",
    [
        r"\tan " * 60 + "x < 1",
        r"\mathbb{E}[" + r"\mathrm{Cov}(X, " * 40 + "X" + ")" * 40 + "] < 1",
    ],
    ids=["tangents", "covariances"],
)
def test_a_reading_that_doubles_at_each_level_is_refused(latex):
    with pytest.raises(BadInput, match="100,000 parts"):
        read_latex(latex)


def test_length_limit():
    assert len(read_latex("x + " * 20_000 + "x < 1").claims[0].goal.left.args) == 20_001
    with pytest.raises(BadInput, match="100,000"):
        read_latex("x + " * 25_000 + "x < 1")


PIECES = r"""x y e E O d 1 23 . , ; : + - / * ! ' ^ _ { } { } ( ) ( ) [ ] | \| \{ \} & \\ \le \le = < \in \quad \, $ # %
\frac \sqrt \log \exp \max \sum \int \hat \mathbb \mathrm \text \operatorname \left \right \big \forall \dots \wedge
\underbrace \overset \over \rm \begin{cases} \end{cases} \begin{align} \label \def \a \let \iffalse \fi \implies
\text{if} \text{(by} \mathbb{E} \mathrm{Cov} \Pr \top \langle \rangle \lvert \rvert \infty \ensuremath \substack"""


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=14).map(" ".join))
def test_any_text_is_read_or_refused_cleanly(text):
    try:
        assert read_latex(text + r" \le 1").claims
    except BadInput as error:
        assert str(error)
