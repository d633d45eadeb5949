import os

import pytest
from hypothesis import strategies as st

from lemmacheck import BadInput
from lemmacheck.checks.describe import certificates, rows
from lemmacheck.checks.outcome import exit_status
from lemmacheck.checks.runner import run
from lemmacheck.spec import Curve, Derivation, Paper, Plot, use
from lemmacheck.symbolic.kernel.certificates import dumps, verify
from lemmacheck.symbolic.syntax.plain import show


@pytest.fixture
def paper():
    paper = Paper("test")
    paper.claim("square", "x^2 <= x", given="0 <= x <= 1")
    paper.cited("outside", "R <= 2*n", given="n >= 1", source="A book")
    return paper


def outcome(paper, id):
    (found,) = run(paper, only=[id], timeout=20)
    return found


def attach(paper, id, measure):
    paper.property(id, instances=st.integers(1, 5), examples=5)(measure)


def test_a_deduction_is_one_certificate_that_holds_its_lemmas(paper):
    paper.claim("fourth", "y^4 <= y^2", given="0 <= y <= 1", uses=use("square", x="y^2"))
    paper.claim("again", "(z/2)^4 <= (z/2)^2", given="0 <= z <= 2", uses=use("fourth", y="z/2"))
    found = outcome(paper, "again")
    (judgement,) = verify(dumps(certificates(found)))
    assert (found.verdict, judgement.certificate.proof.rule) == ("proved", "lemma")
    assert judgement.certificate.claim == found.statement.claims[0]


def test_a_hypothesis_that_is_not_met_is_a_gap(paper):
    paper.claim("careless", "y^2 <= y^2 + 1", given="y >= 0", uses=use("square", x="y"))
    found = outcome(paper, "careless")
    assert (found.verdict, found.cause) == ("gap", "square needs y <= 1, which does not follow")
    assert certificates(found) == []


def test_a_bare_reference_that_does_not_apply_is_not_used(paper):
    paper.claim("true", "y^2 <= y", given="0 <= y <= 1", uses="square")
    paper.claim("false", "x^2 <= x", given="x >= 0", uses="square")
    true, false = run(paper, ["true", "false"])
    assert (true.verdict, false.verdict) == ("proved", "refuted") and "not used" in rows(true)[0]["warnings"][0]


def test_assumptions_pass_on_under_substitution(paper):
    paper.claim("first", "R <= 3*n", given="n >= 1", uses="outside")
    paper.claim("second", "S <= 7*m", given="m >= 1", uses=use("first", R="S", n="2*m"))
    found = outcome(paper, "second")
    assert (found.verdict, found.assumes) == ("conditional", ("outside",))
    assert show(certificates(found)[0].claim) == "S <= 7*m given m >= 1, S <= 2*(2*m)"


def test_an_assumption_cannot_meet_its_own_hypothesis(paper):
    paper.cited("circular", "0 <= log(n)", given="n >= 1", source="A book")
    paper.claim("claim", "n >= 1/2", uses="circular")
    assert outcome(paper, "claim").verdict == "gap"


def test_an_assumption_about_integers_is_not_used_between_them(paper):
    paper.cited("whole", "R <= n", integers="n", source="A book")
    paper.claim("half", "R <= k", integers="k", given="k >= 0", uses=use("whole", n="k/2"))
    assert outcome(paper, "half").verdict == "gap"


def test_contradictory_assumptions_do_not_stand(paper):
    paper.cited("opposite", "R >= 2*n + 1", source="Another book")
    paper.claim("anything", "R <= 0", given="n >= 1", uses=["outside", "opposite"])
    assert outcome(paper, "anything").verdict == "vacuous"


def test_what_does_not_follow_is_a_gap_unless_its_variables_are_free(paper):
    paper.claim("named", "R <= n", given="n >= 1", uses="outside")
    paper.claim("free", "x^2 <= x/2", given="0 <= x <= 1", uses="square")
    assert [found.verdict for found in run(paper, ["named", "free"])] == ["gap", "refuted"]


def test_an_assumption_needs_a_property_with_teeth(paper):
    paper.assumption("argument", "R <= n")
    paper.claim("theorem", "R <= n + 1", uses="argument")
    assert outcome(paper, "theorem").verdict == "unknown"
    attach(paper, "argument", lambda n: {"R": 1e-6, "n": n})
    assert [found.verdict for found in run(paper, ["argument", "theorem"])] == ["unchecked", "unknown"]
    attach(paper, "argument", lambda n: {"R": n, "n": n})
    assert [found.verdict for found in run(paper, ["argument", "theorem"])] == ["tested", "conditional"]
    attach(paper, "argument", lambda n: {"R": 3, "n": n})
    assert [found.verdict for found in run(paper, ["argument", "theorem"])] == ["refuted", "gap"]


def test_a_refuted_step_makes_gaps_of_all_that_rests_on_it(paper):
    paper.claim("chain", "0 <= x^2 <= x", given="x >= 0")
    paper.claim("sound", "0 <= 2*x^2", given="x >= 0", uses="chain#1")
    paper.claim("unsound", "x^2 <= 2*x", given="x >= 0", uses="chain#2")
    paper.result("theorem", rests_on="unsound")
    verdicts = [found.verdict for found in run(paper, ["chain", "sound", "unsound", "theorem"])]
    assert verdicts == ["refuted", "proved", "gap", "gap"]


@pytest.mark.parametrize(
    ("probability", "verdict"), [("1 - 2*delta", "conditional"), ("1 - delta", "gap"), (None, "gap")]
)
def test_the_union_bound_is_checked(paper, probability, verdict):
    paper.cited("tail", "X <= 1", probability="1 - delta", source="A book")
    details = {"probability": probability} if probability else {}
    paper.claim("both", "A + B <= 2", given="delta > 0", uses=[use("tail", X="A"), use("tail", X="B")], **details)
    assert outcome(paper, "both").verdict == verdict


def test_a_rate_is_used_with_its_constant(paper):
    paper.claim("rate", "a + 3*b <~ a + b", given="a >= 0, b >= 0")
    paper.claim("used", "1 + 3*c <~ 1 + c", given="c >= 0", uses=use("rate", a=1, b="c"))
    paper.claim("again", "1 + 3*d^2 <~ 1 + d^2", uses=use("used", c="d^2"))
    assert outcome(paper, "again").verdict == "proved"


def test_a_family_refutes_through_a_claim(paper):
    paper.claim("within", "H <= log(H) + 5", given="H >= 1")
    paper.result("theorem")
    paper.counterexample("theorem", instance="", exact={"x": "H"}, at=[{"H": 9}], via="within")(lambda H: {"x": H})
    assert outcome(paper, "theorem").verdict == "refuted"


@pytest.mark.parametrize(
    ("formula", "erratum", "status"), [("1 < 0", "refuted", 0), ("0 < 1", "refuted", 1), ("1 < 0", "gap", 1)]
)
def test_an_erratum_must_be_found_so(paper, formula, erratum, status):
    paper.claim("slip", formula, erratum=erratum)
    assert exit_status(run(paper)) == status


def test_a_group_has_the_worst_verdict_of_its_parts(paper):
    paper.claim("chain", "0 <= x^2 <= x")
    groups = {"proved": ["square", "chain#1"], "conditional": ["square", "outside"], "refuted": ["outside", "chain"]}
    for verdict, parts in groups.items():
        paper.group(verdict, parts)
    proved, conditional, refuted = run(paper, groups)
    assert [found.verdict for found in (proved, conditional, refuted)] == list(groups)
    assert len(certificates(proved)) == 2 and conditional.assumes == ("outside",) and "witness" in rows(refuted)[0]


def test_a_crash_costs_one_statement(paper):
    paper.assumption("crash", "x <= 1")
    attach(paper, "crash", lambda n: os._exit(1))
    found = run(paper)
    assert [item.verdict for item in found] == ["proved", "cited", "unknown"]
    assert "crashed" in found[-1].cause and exit_status(found) == 3


def test_jobs_do_not_change_the_results(paper):
    for k in range(4):
        paper.claim(f"claim-{k}", f"x^2 <= {k}*x + 1")
        paper.assumption(f"assumption-{k}", f"x <= {k}")
        paper.property(f"assumption-{k}", instances=st.floats(0, 2), examples=10)(lambda x: {"x": x})
    one, two = ([{**row, "seconds": 0} for found in run(paper, jobs=jobs) for row in rows(found)] for jobs in (1, 2))
    assert one == two


def test_exhibits_are_made_only_on_request(paper):
    paper.claim("shown", "0 < 1", derivation=lambda: Derivation([("Take", "x = 1")], "x*e", at={"x": 1}))
    paper.plot("shown")(lambda: Plot("Title", "x", "y", [Curve("line", [0, 1], [0, 1])]))
    assert outcome(paper, "shown").plots == ()
    (found,) = run(paper, ["shown"], exhibits=True)
    assert found.plots[0].title == "Title"
    assert found.derivation.value == "2.7182818284590452353602874713526624977572470937000"


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"uses": "sqare"}, "no statement 'sqare'; did you mean 'square'"),
        ({"uses": "square#2"}, "no statement"),
        ({"rests_on": "new"}, "cycle: new uses new"),
        ({"uses": use("square", y=1)}, "no variable y"),
        ({"repair": "none"}, "no statement"),
        ({"gvien": "x > 0"}, "unknown argument gvien"),
        ({"erratum": True}, "verdict to expect"),
    ],
)
def test_mistakes_in_a_spec(paper, details, message):
    with pytest.raises(BadInput, match=f"^new: .*{message}"):
        paper.claim("new", "0 < 1", **details)
        run(paper)
