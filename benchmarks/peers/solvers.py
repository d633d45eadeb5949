"""z3 and cvc5, each by several routes."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import count

import cvc5
import z3
from points import FAILS, HOLDS, UNKNOWN, breaks, without_definitions
from smtlib import Encoding

from lemmacheck.symbolic.kernel.claims import Claim

# Takes a script and the terms to report. Gives their values in a model, or else "unsat" or "unknown".
Solver = Callable[[str, list[str]], list[Fraction] | str]
NATIVE = {name: name for name in ("exp", "sin", "cos")}


def ask_z3(tactic: str, script: str, terms: list[str]) -> list[Fraction] | str:
    solver = z3.Tactic(tactic).solver()
    solver.from_string(script + reported(terms))
    if (answer := solver.check()) != z3.sat:
        return str(answer)
    values = [solver.model().eval(z3.Real(f"r{i}"), model_completion=True) for i in range(len(terms))]
    return [(value.approx(80) if z3.is_algebraic_value(value) else value).as_fraction() for value in values]


def ask_cvc5(options: Mapping[str, str], script: str, terms: list[str]) -> list[Fraction] | str:
    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    for option, value in {"produce-models": "true", "incremental": "false", **options}.items():
        solver.setOption(option, value)
    logic = "QF_N" + "I" * ("Int)" in script) + "RA" + "T" * ("nl-ext-tf-taylor-deg" in options)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic {logic})" + script + reported(terms), "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, symbols)
    if solver.checkSat().isUnsat():
        return "unsat"
    # Even `unknown` comes with a candidate, which is worth checking.
    values = [solver.getValue(term) for term in symbols.getDeclaredTerms() if str(term).startswith("r")]
    values = [v.getRealAlgebraicNumberLowerBound() if v.isRealAlgebraicNumber() else v for v in values]
    return [Fraction(v.getRealValue()) for v in values] if all(v.isRealValue() for v in values) else "unknown"


def reported(terms: list[str]) -> str:
    return "".join(f"(declare-const r{i} Real)(assert (= r{i} {term}))" for i, term in enumerate(terms))


def solve(solver: Solver, native: Mapping[str, str], facts: bool, integers: bool, claim: Claim, undefined: bool) -> str:
    claim = without_definitions(claim)
    encoding = Encoding(claim, native, facts, integers, undefined)
    names = list(encoding.variables)
    for turn in count():
        arguments = [] if native else [x for x, _ in encoding.graphs]
        answer = solver("".join(encoding.lines), [*encoding.variables.values(), *arguments])
        if isinstance(answer, str):
            return HOLDS if answer == "unsat" and not undefined else UNKNOWN
        if breaks(claim, dict(zip(names, answer, strict=False))):
            return FAILS
        if not arguments:
            break
        encoding.refine(answer[len(names) :], bits=9 + 3 * turn)
    return UNKNOWN


Z3_NATIVE, CVC5_NATIVE = {**NATIVE, "atan": "atan", "pi": "pi"}, {**NATIVE, "atan": "arctan", "pi": "real.pi"}
TRANSCENDENTAL = {"nl-ext-tf-taylor-deg": "4", "nl-ext-tplanes": "true"}
Z3 = {
    "facts, nlsat": partial(solve, partial(ask_z3, "qfnra-nlsat"), {}, True, False),
    "facts, smt": partial(solve, partial(ask_z3, "smt"), {}, True, True),
    "native": partial(solve, partial(ask_z3, "default"), Z3_NATIVE, False, True),
    "native and facts": partial(solve, partial(ask_z3, "default"), Z3_NATIVE, True, True),
}
CVC5 = {
    "facts, coverings": partial(solve, partial(ask_cvc5, {"nl-cov": "true", "nl-ext": "light"}), {}, True, False),
    "facts, linearisation": partial(solve, partial(ask_cvc5, {"nl-cov": "false"}), {}, True, True),
    "native": partial(solve, partial(ask_cvc5, TRANSCENDENTAL), CVC5_NATIVE, False, True),
    "native and facts": partial(solve, partial(ask_cvc5, TRANSCENDENTAL), CVC5_NATIVE, True, True),
}
