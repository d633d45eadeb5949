"""Terms compiled to Arb, which is nearly as quick as floats, never overflows and knows its own rounding error.

The search is hopeful: a tiny ball around zero counts as zero, and likewise for integers. The kernel has the last word.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce

from flint import arb, ctx

from ...kernel.terms import Term

ZERO, ONE, INFINITY, NAN = arb(0), arb(1), arb.pos_inf(), arb.nan()
TINY = arb(2) ** -150
LONGEST_EXPONENT = 2**64


class Undefined(ArithmeticError):
    """An argument lies outside its function's domain."""


def ball(value: Fraction | int) -> arb:
    return arb(value.numerator) / value.denominator


def fraction(value: arb) -> Fraction:
    """The midpoint, exactly."""
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def is_moderate(value: arb) -> bool:
    """Whether its midpoint is short enough to write out."""
    return value.is_finite() and (value.mid().is_zero() or 1e-300 < abs(value.mid()) < 1e300)


def vanishes(value: arb) -> bool:
    return value.contains(ZERO) and value.rad() < TINY


def is_whole(value: arb) -> bool:
    return value.contains_integer() and value.rad() < TINY


def nearest_integer(value: arb) -> arb:
    return (value.mid() + 0.5).mid().floor()


def floor(value: arb) -> arb:
    return nearest_integer(value) if is_whole(value) else value.floor()


def ceil(value: arb) -> arb:
    return -floor(-value)


def _divide(top: arb, bottom: arb) -> arb:
    if vanishes(bottom):
        raise Undefined
    return top / bottom


def _log(value: arb) -> arb:
    if value < ZERO or vanishes(value):
        raise Undefined
    return value.log()


def _sqrt(value: arb) -> arb:
    if value < ZERO:
        raise Undefined
    return value.nonnegative_part().sqrt()


def _power(base: arb, exponent: arb) -> arb:
    if base > ZERO:
        return base**exponent if abs(exponent) < LONGEST_EXPONENT else (exponent * base.log()).exp()
    if base < ZERO:
        if not exponent.contains_integer():
            raise Undefined
        return base ** nearest_integer(exponent) if is_whole(exponent) and abs(exponent) < LONGEST_EXPONENT else NAN
    if exponent > ZERO:
        return base if base.is_zero() else arb(0, (base.abs_upper() ** exponent).abs_upper())
    if exponent < ZERO and vanishes(base):
        raise Undefined
    return ONE if vanishes(exponent) else NAN


def _factorial(count: arb) -> arb:
    if count < ZERO or not count.contains_integer():
        raise Undefined
    return ((nearest_integer(count) if is_whole(count) else count) + ONE).gamma()


def _binomial(count: arb, chosen: arb) -> arb:
    return _factorial(count) / (_factorial(chosen) * _factorial(count - chosen))


UNARY: dict[str, Callable[[arb], arb]] = {
    **{name: getattr(arb, name) for name in ("exp", "tanh", "cosh", "sinh", "sin", "cos", "atan")},
    **{"neg": operator.neg, "abs": abs, "log": _log, "sqrt": _sqrt},
    **{"floor": floor, "ceil": ceil, "factorial": _factorial},
    **{"E": operator.pos, "Var": ZERO.__mul__},  # of what is not random
}
BINARY: dict[str, Callable[[arb, arb], arb]] = {
    **{"add": operator.add, "mul": operator.mul, "min": arb.min, "max": arb.max},
    **{"div": _divide, "pow": _power, "binomial": _binomial},
}
CONSTANTS: dict[str, Callable[[], arb]] = {"e": arb.const_e, "pi": arb.pi}

# A function, its one or two argument registers (-1 for no second one), and the register that it writes.
Instruction = tuple[Callable[..., arb], int, int, int]


class Program:
    """Evaluates some terms at the current precision. Equal subterms are computed once, constant ones once for all."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._slots: dict[object, int] = {}
        self._inputs: dict[str, int] = {}
        self._leaves: dict[int, Term] = {}
        self._fixed: list[Instruction] = []
        self._moving: list[Instruction] = []
        self._registers: dict[int, list[arb]] = {}
        seen: dict[int, int] = {}
        self._outputs = [self._compile(term, seen) for term in terms]

    def __call__(self, values: Mapping[str, arb]) -> list[arb]:
        registers = self._registers.get(ctx.prec) or self._prepare()
        for name, slot in self._inputs.items():
            registers[slot] = values[name]
        _run(self._moving, registers)
        return [registers[slot] for slot in self._outputs]

    def _prepare(self) -> list[arb]:
        registers = [NAN] * len(self._slots)
        for slot, leaf in self._leaves.items():
            registers[slot] = ball(leaf.value) if leaf.op == "num" else CONSTANTS[leaf.op]()
        _run(self._fixed, registers)
        self._registers[ctx.prec] = registers
        return registers

    def _compile(self, term: Term, seen: dict[int, int]) -> int:
        if id(term) not in seen:
            arguments = [self._compile(argument, seen) for argument in term.args]
            tape = self._moving if term.variables else self._fixed
            if not arguments:
                slot = self._slots.setdefault((term.op, term.name, term.value.as_integer_ratio()), len(self._slots))
                if term.op == "var":
                    self._inputs[term.name] = slot
                else:
                    self._leaves[slot] = term
            elif len(arguments) == 1:
                slot = self._emit(tape, UNARY[term.op], arguments[0], -1)
            else:
                slot = reduce(lambda first, second: self._emit(tape, BINARY[term.op], first, second), arguments)
            seen[id(term)] = slot
        return seen[id(term)]

    def _emit(self, tape: list[Instruction], function: Callable[..., arb], first: int, second: int) -> int:
        key = (function, first, second, tape is self._fixed)
        if key not in self._slots:
            self._slots[key] = len(self._slots)
            tape.append((function, first, second, self._slots[key]))
        return self._slots[key]


def _run(tape: list[Instruction], registers: list[arb]) -> None:
    for function, first, second, result in tape:
        registers[result] = function(registers[first]) if second < 0 else function(registers[first], registers[second])


def value_of(term: Term, values: Mapping[str, arb] | None = None) -> arb:
    """One evaluation, with NAN where the term is undefined."""
    try:
        return Program([term])(values or {})[0]
    except Undefined:
        return NAN
