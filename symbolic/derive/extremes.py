"""Best constants and best parameters in closed form. These are proposals: only the kernel can certify one."""

from typing import NamedTuple

import mpmath
import sympy

from .laws import only_solution


class Majorant(NamedTuple):
    """objective <= constant * gauge at every point, where the mean of `gauge` is that of the reference."""

    constant: sympy.Expr
    gauge: sympy.Expr


def touching_majorant(
    objective: sympy.Expr, reference: sympy.Expr, constraint: sympy.Expr, y: sympy.Symbol, end: sympy.Expr
) -> Majorant:
    """The best C in E[objective] <= C * E[reference], among laws with E[constraint] = 0 that do not pass `end`.

    By duality the bound holds pointwise once a multiple of the constraint is added. The point mass that meets the
    constraint has zero on both sides, so the majorant is tangent there, and the best one also touches at the end.
    """
    multiplier = sympy.Dummy("multiplier")
    gauge = reference + multiplier * constraint
    centre = only_solution([constraint], [y])
    gauge = gauge.subs(only_solution([gauge.diff(y).subs(centre)], [multiplier]))
    return Majorant((objective / gauge).subs(y, end), gauge)


def minimizer(function: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The only stationary point of the function."""
    return sympy.factor(only_solution([sympy.numer(sympy.together(function.diff(x)))], [x])[x])


def crossing(difference: sympy.Expr, x: sympy.Symbol, low: float, high: float, digits: int = 50) -> sympy.Float:
    """A point between `low` and `high` where the expression changes sign."""
    with mpmath.workdps(2 * digits):
        function = sympy.lambdify(x, difference, "mpmath")
        if not function(mpmath.mpf(low)) * function(mpmath.mpf(high)) < 0:
            raise ValueError(f"{difference} does not have opposite signs at {low} and {high}")
        return sympy.Float(mpmath.findroot(function, (low, high), solver="anderson", maxsteps=200), digits)
