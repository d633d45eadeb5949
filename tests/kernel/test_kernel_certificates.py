"""Certificate files: stored ones still verify, altered ones are rejected or still valid, and junk is refused."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given

from lemmacheck.symbolic.kernel import certificates
from lemmacheck.symbolic.kernel.algebra import Atom, variable
from lemmacheck.symbolic.kernel.certificates import dumps, loads, verify
from lemmacheck.symbolic.kernel.claims import ABSURD, Certificate, Claim, Relation, Step, Witness
from lemmacheck.symbolic.kernel.replay import CLAIM_RULES, SEQUENT_RULES
from lemmacheck.symbolic.kernel.terms import Rejected, Term, call, number
from lemmacheck.symbolic.syntax.plain import read_term, show

from .notation import BINARY, claim, examples, generators, random_term
from .oracle import Unclear, Undefined, broken, close, holds, mp, term_value

FOLDER = Path(__file__).parents[1] / "data" / "certificates"
STORED = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.json"))}


def test_the_stored_certificates_use_every_rule_and_give_every_verdict():
    rules = {step[0] for text in STORED.values() for step in json.loads(text)["steps"]}
    assert rules == {*CLAIM_RULES, *SEQUENT_RULES}
    judgements = [judgement for text in STORED.values() for judgement in verify(text)]
    assert {(j.certificate.claim.kind, j.verdict) for j in judgements} == {
        *((kind, verdict) for kind in ("scalar", "moment", "rate") for verdict in ("proved", "refuted")),
        *[("constant", "proved"), ("scalar", "undefined"), ("scalar", "vacuous")],
    }
    assert all(dumps(loads(text)) == text for text in STORED.values())


@pytest.mark.parametrize("hash_seed", ["0", "1", "2718"])
def test_the_stored_certificates_verify_in_a_fresh_process_with_the_kernel_alone(hash_seed):
    program = """if True:
        import sys
        before = set(sys.modules)
        from lemmacheck.symbolic.kernel.certificates import verify
        print(sum(bool(verify(open(path, encoding="utf-8").read())) for path in sys.argv[1:]))
        new = {name for name in set(sys.modules) - before if name.partition(".")[0] not in sys.stdlib_module_names}
        print(*sorted(name for name in new if not any(part in name for part in ("flint", "cython", ".kernel"))))
    """
    paths = sorted(FOLDER.glob("*.json"), reverse=hash_seed == "1")
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    done = subprocess.run([sys.executable, "-c", program, *paths], capture_output=True, text=True, env=environment)
    assert (done.stdout, done.stderr) == (f"{len(paths)}\nlemmacheck lemmacheck.symbolic\n", "")


def places(node):
    """Every (container, key) in a JSON document."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


FAMILIES = [
    ("<", "<=", "==", "!=", ">=", ">"),
    ("exp", "log", "sqrt", "neg", "abs", "sin", "cos", "floor"),
    ("add", "mul", "div", "min", "pow"),
    ("proved", "refuted", "undefined", "vacuous"),
    ("x", "a", "X", "n"),
    tuple(SEQUENT_RULES),
]


def plausible(rng, item):
    """Another value of the same sort, or None."""
    if isinstance(item, int):
        return not item if isinstance(item, bool) else item + rng.choice([-1, 1])
    if isinstance(item, list):
        return item[:-1] if item and isinstance(item[-1], dict | list) and rng.random() < 0.2 else None
    with suppress(TypeError, ValueError):
        x = Fraction(item)
        return str(rng.choice([x + 1, x - 1, -x, 2 * x, x / 2, x * Fraction(101, 100), 0]))
    return next((rng.choice(family) for family in FAMILIES if item in family), None)


def law_at(evidence, **free):
    def numbers(values):
        return {name: term_value(term, free) for name, term in values.items()}

    fixed = {**free, **numbers(evidence.values)}
    atoms = zip(evidence.probs, evidence.atoms, strict=True)
    return [(term_value(p, free), {**fixed, **numbers(atom)}) for p, atom in atoms] or [(mp.one, fixed)]


def meets(statement, law):
    whole = all(mp.isint(atom[name]) for _, atom in law for name in statement.integers & statement.variables)
    weights = all(p > 0 for p, _ in law) and close(sum(p for p, _ in law), 1)
    return whole and weights and all(holds(h, None, law) for h in statement.given)


def valid(certificate):
    """As far as mpmath can tell from the witness, a grid and the rule that names a rate's constant."""
    statement, evidence, goal = certificate.claim, certificate.witness, certificate.claim.goal
    if certificate.verdict == "vacuous":
        return not broken(statement.with_goal(ABSURD))
    if statement.constant:
        free = dict.fromkeys(certificate.holds_at.variables | certificate.fails_beyond.variables, mp.mpf(2))
        bound = term_value(certificate.fails_beyond, free) + mp.mpf("-1e-9" if statement.minimize else "1e-9")
        law = law_at(evidence, **free, **{statement.constant: bound})
        return not broken(statement.at_constant(certificate.holds_at)) and not holds(goal, None, law)
    law = evidence and law_at(evidence, t=mp.mpf(10**6))
    if law and not meets(statement, law):
        return False
    if certificate.verdict == "proved":
        if goal.op == "<~":
            statement = statement.with_goal(Relation(goal.left, "<=", goal.right * certificate.proof.arguments[0]))
        return not broken(statement)
    is_defined = holds(Relation(goal.left - goal.right, "==", goal.left - goal.right), None, law)
    return not holds(goal, None, law) and is_defined == (certificate.verdict == "refuted")


@pytest.mark.parametrize("name", STORED)
@examples(25)
@given(generators)
def test_an_altered_certificate_is_rejected_or_still_valid(name, rng):
    document = json.loads(STORED[name])
    for part in rng.choice([["claims"], ["claims"], ["claims", "steps"], ["claims", "atoms"], ["steps"], ["atoms"]]):
        changes = [(node, key, plausible(rng, node[key])) for node, key in places(document[part])]
        if changes := [change for change in changes if change[2] is not None]:
            node, key, new = rng.choice(changes)
            node[key] = new
    with suppress(Rejected, Unclear):
        assert all(valid(judgement.certificate) for judgement in verify(json.dumps(document))), document["claims"]


JUNK = [None, True, 0, -1, 10**30, 1.5, "", "0", "1/0", "t∞", "var", [], {}, [[]], ["var"], {"step": 0}, {"sum": []}]


@examples(100)
@given(generators)
def test_a_damaged_file_gets_a_verdict_or_a_clean_refusal(rng):
    for _ in range(10):
        document = json.loads(rng.choice(list(STORED.values())))
        everywhere = list(places(document))
        (node, key), (other, other_key) = rng.choice(everywhere), rng.choice(everywhere)
        node[key] = json.loads(json.dumps(rng.choice([rng.choice(JUNK), other[other_key]])))
        if rng.random() < 0.1:
            del node[key]
        text = json.dumps(document)
        with suppress(Rejected):
            for judgement in verify(text if rng.random() < 0.95 else text[: rng.randrange(len(text))]):
                assert show(judgement.certificate.claim)


def edited(name, old, new):
    assert old in STORED[name]
    return STORED[name].replace(old, new, 1)


def with_tables(atoms=(), steps=()):
    return json.dumps({**json.loads(STORED["undefined"]), "atoms": atoms, "steps": steps})


def with_term(tree):
    return edited("undefined", '["var","x"]', tree)


X, WIDE = ["var", "x"], ",".join(f'["var","x{i}"]' for i in range(20_000))
MALFORMED = {
    "empty": ("malformed", ""),
    "a list": ("malformed", "[]"),
    "deep lists": ("malformed", "[" * 100_000),
    "another format": ("not a lemmacheck", edited("split", "lemmacheck-", "other-")),
    "another version": ("version 2 is not known", edited("split", '"version":1', '"version":2')),
    "true for the version": ("wrong kind", edited("split", '"version":1', '"version":true')),
    "a remark": ("other fields", edited("split", '"version":1', '"version":1,"note":"proves more"')),
    "no claim": ("holds no claim", json.dumps({**json.loads(STORED["split"]), "claims": []})),
    "a number for a claim": ("wrong kind", json.dumps({**json.loads(STORED["split"]), "claims": [1]})),
    "an unknown field": ("malformed", edited("split", '"verdict"', '"remark":"","verdict"')),
    "a number for a witness": ("wrong kind", edited("split", '"verdict"', '"witness":0,"verdict"')),
    "a text for the names": ("wrong kind", edited("split", '["X"]', '"X"')),
    "a list for the names": ("wrong kind", edited("split", '{"names":["X"]}', '["X"]')),
    "a number for a name": ("wrong kind", edited("split", '["X"]', "[1]")),
    "a number for a value": ("wrong kind", edited("undefined", '"x":{', '"y":1,"x":{')),
    "half a lemma": ("wrong kind", edited("undefined", '{"values":{"values"', '{"lemmas":[[]],"values":{"values"')),
    "null for a variable": ("wrong kind", with_term('["var",null]')),
    "a text for a term": ("wrong kind", with_term('"e"')),
    "a decimal": ("not a rational", with_term('["num","0.5"]')),
    "a zero denominator": ("not a rational", with_term('["num","1/0"]')),
    "a long number": ("too long", with_term(f'["num","{"9" * 250_001}"]')),
    "many variables, deep down": ("too large", with_term('["neg",' * 150 + f'["add",{WIDE}]' + "]" * 150)),
    "an unknown atom": ("malformed atom", with_tables([["tan", []]])),
    "an atom without its argument": ("malformed atom", with_tables([["exp"]])),
    "a variable without a name": ("only a variable has a name", with_tables([["var", ""]])),
    "a number for an atom's name": ("wrong kind", with_tables([["var", 1]])),
    "a text for a sum": ("wrong kind", with_tables([["exp", "12"]])),
    "like terms": ("repeats a monomial", with_tables([["exp", [["1"], ["2"]]]])),
    "like factors": ("repeats an atom", with_tables([X, ["exp", [["1", [0, "1"], [0, "2"]]]]])),
    "an atom in itself": ("earlier one", with_tables([["exp", [["1", [0, "1"]]]]])),
    "atoms that double": ("too large", with_tables([X, *(["pow", *[[["1", [i, "1"]]]] * 2] for i in range(99))])),
    "many long atoms": (
        "too large",
        with_tables([["var", "x" * 500_000], *(["exp", [[str(i), [0, "1"]]]] for i in range(400))]),
    ),
    "a step that proves itself": ("earlier one", with_tables(steps=[["step", [], [0]]])),
    "a negative index": ("earlier one", with_tables(steps=[["given", [], []], ["step", [], [-1]]])),
    "false for an index": ("earlier one", with_tables(steps=[["given", [], []], ["step", [], [False]]])),
    "a list for a rule": ("wrong kind", with_tables(steps=[[[], [], []]])),
    "a text for the arguments": ("wrong kind", with_tables(steps=[["given", "", []]])),
    "a text for the premises": ("wrong kind", with_tables(steps=[["given", [], ""]])),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_file_is_refused(name, monkeypatch):
    reason, text = MALFORMED[name]
    monkeypatch.setattr(certificates, "MOST_CHARACTERS", 1_000_000)
    with pytest.raises(Rejected, match=reason):
        verify(text)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(certificates, "MOST_CHARACTERS", 100)
    with pytest.raises(Rejected, match="at most 100 MB"):
        verify(STORED["split"])


def test_one_false_link_spoils_a_file():
    first, second = loads(STORED["chain"])
    with pytest.raises(Rejected):
        verify(dumps([first, replace(second, claim=second.claim.with_goal(second.claim.goal.negated()))]))


def test_a_variable_that_is_written_like_another_atom_does_not_prove_zero_positive():
    """Were a*b and b*a two monomials, factoring would lose one, and find both 2ba - 4ab and 4ab - 2ba positive."""
    atoms = [["pi"], ["var", "pi"], ["exp", [["1", [0, "1"]]]], ["exp", [["1", [1, "1"]]]]]
    ab, ba = [[2, "1"], [3, "1"]], [[3, "1"], [2, "1"]]
    parts = [{"fact": [terms, ">"]} for terms in ([["-4", *ab], ["2", *ba]], [["-2", *ba], ["4", *ab]])]
    document = json.loads(dumps([Certificate(Claim(ABSURD), "proved", Step("unfold"))]))
    document["claims"][0]["certificate"]["proof"] = {"step": 1}
    with pytest.raises(Rejected, match="written alike"):
        verify(json.dumps({**document, "atoms": atoms, "steps": [["sum", parts, [None] * 3], ["unfold", [], [0]]]}))


def test_long_numbers_survive_a_file():
    huge = Claim(Relation(number(10**5000), "<", number(1)))
    power = Atom("exp", (variable("x"),)) ** 10**5000
    (loaded,) = loads(dumps([Certificate(huge, "refuted", Step("have", (power,)), Witness())]))
    assert loaded.claim == huge and loaded.proof.arguments == (power,)


@examples(50)
@given(generators)
def test_a_term_is_printed_so_that_it_means_the_same(rng):
    """A file can hold trees that the parser never makes, such as the single number 1/3 or a sum within a sum."""
    odd = {"y": Term("num", value=Fraction(1, 3)), "n": call("neg", call("neg", Term("num", value=Fraction(5, 2))))}
    for _ in range(10):
        term = random_term(rng, rng.randint(2, 8), unary=("neg", "neg", "exp"), binary=BINARY).substitute(odd)
        with suppress(Undefined, Unclear):
            expected = term_value(term, {"x": mp.mpf(3)})
            assert close(term_value(read_term(show(term)), {"x": mp.mpf(3)}), expected), show(term)


def test_a_claim_is_printed_with_all_that_it_declares():
    shown = show(claim("x > 0 |- x < C", maximize="C"))
    assert shown == "x < C given x > 0; integer N, m, n; random N, X, Y; maximize C"
