"""The paper's three constants, derived from their definitions. The statements certify these very expressions."""

from itertools import product

import sympy
from sympy import Eq, Le, Limit, exp, log, oo

from lemmacheck.spec import Derivation
from lemmacheck.symbolic.derive.extremes import crossing, minimizer, touching_majorant
from lemmacheck.symbolic.derive.laws import FiniteLaw, only_solution

B, H, K, N, a, alpha, eps, p, s = sympy.symbols("B H K N a alpha eps p s", positive=True)
y, V, W = sympy.symbols("y V W", real=True)
Steps = list[str | tuple[str, sympy.Basic]]


class BernsteinVariance:
    """The least C with Var[Y] <= C * E[Y] whenever Y <= B and E[exp(-Y)] = 1."""

    def __init__(self) -> None:
        self.constraint = exp(-y) - 1
        self.sharp, self.gauge = touching_majorant(y**2, y, self.constraint, y, B)
        self.linear = self.sharp.limit(B, 0) + (self.sharp / B).limit(B, oo) * B

        # The paper's route: a cubic Taylor bound on the constraint, and then E[Y^3] <= B^2 * E[Y].
        self.taylor = self.constraint.series(y, 0, 4).removeO()
        square = sympy.Dummy()
        self.printed = sympy.expand(
            only_solution([self.taylor.subs(y**3, B**2 * y).subs(y**2, square)], [square])[square] / y
        )
        self.threshold = crossing(self.sharp - self.printed, B, 1, 10)

        # The extreme law puts mass p on B, and the rest wherever the constraint then demands.
        other = sympy.Dummy(real=True)
        law = FiniteLaw([{y: B}, {y: other}], [p, 1 - p])
        likelihood_ratio = only_solution([law.mean(self.constraint)], [exp(-other)])[exp(-other)]
        self.other_atom = log(sympy.factor(1 / likelihood_ratio))
        self.extreme_law = law.substitute({other: self.other_atom})

    def limit(self) -> sympy.Expr:
        """The extreme law's variance over its mean as p tends to 0, by l'Hopital's rule."""
        return sympy.factor((self.extreme_law.variance(y).diff(p) / self.extreme_law.mean(y).diff(p)).subs(p, 0))

    def derivation(self) -> Derivation:
        ratio = self.extreme_law.variance(y) / self.extreme_law.mean(y)
        steps: Steps = [
            ("Add to `y` the multiple of `exp(-y) - 1` that makes it flat at 0. Its mean is still `E[Y]`.", self.gauge),
            ("The ratio of `y^2` to this function increases, so its value at `y == B` is the constant.", self.sharp),
            (
                "Take expectations in the pointwise bound, and use `Var[Y] <= E[Y^2]`.",
                Le(y**2, self.sharp * self.gauge),
            ),
            ("For sharpness give `B` the probability `p`. The constraint fixes the other atom.", self.other_atom),
            (
                "The variance over the mean of that law tends to the constant.",
                Eq(Limit(ratio, p, 0), self.limit(), evaluate=False),
            ),
            ("Its value at 0 and its slope at infinity give a linear bound.", Le(self.sharp, self.linear)),
        ]
        return Derivation(steps, self.sharp, at={"B": 1})

    def printed_derivation(self) -> Derivation:
        steps: Steps = [
            ("Bound `exp(-y) - 1` below by its cubic Taylor polynomial, and take expectations.", self.taylor),
            ("Replace `E[Y^3]` by `B^2*E[Y]`, which is the false step, and solve for `E[Y^2]/E[Y]`.", self.printed),
            (
                f"This is below the sharp constant until the two cross, at B = {self.threshold}.",
                Eq(self.printed, self.sharp),
            ),
        ]
        return Derivation(steps, self.printed, at={"B": 1})


class HadamardKL:
    """The divergences within the packing. V and W are the entries of two of its vectors at a uniform position."""

    def __init__(self) -> None:
        signs = sympy.solve(V**2 - 1, V)
        self.law = FiniteLaw.from_moments([{V: v, W: w} for v, w in product(signs, signs)], {V: 0, W: 0, V * W: 0})
        self.normaliser = _hyperbolic(self.law.mean(exp(eps * V)))
        self.density = exp(eps * V) / self.normaliser
        self.pair = _hyperbolic(self.law.divergence(self.density, self.density.subs(V, W)))
        self.uniform = _hyperbolic(self.law.divergence(self.density, sympy.S.One))

    def derivation(self, other: sympy.Expr, divergence: sympy.Expr) -> Derivation:
        steps: Steps = [
            (f"Balance and orthogonality give the four sign pairs the probabilities {self.law.probs}, at every size."),
            ("Average `exp(eps*V)` to get the normaliser.", self.normaliser),
            ("So the first policy has this density against the uniform law.", self.density),
            ("Average the density times the log ratio.", self.law.divergence(self.density, other)),
            ("Simplify.", divergence),
        ]
        return Derivation(steps, divergence, at={"eps": "log(2)"})

    def pair_derivation(self) -> Derivation:
        return self.derivation(self.density.subs(V, W), self.pair)

    def uniform_derivation(self) -> Derivation:
        return self.derivation(sympy.S.One, self.uniform)


def _hyperbolic(expression: sympy.Expr) -> sympy.Expr:
    cosh, sinh = sympy.cosh(eps), sympy.cosh(eps) * sympy.tanh(eps)
    return sympy.expand(expression.xreplace({exp(eps): cosh + sinh, exp(-eps): cosh - sinh}))


class FixedSharePrior:
    """The cost -log q of a path with K switches among N policies, under the printed prior and the induced one."""

    def __init__(self) -> None:
        self.printed_stay, self.printed_move = 1 - alpha, alpha / (N - 1)
        self.prior = _path_prior(self.printed_stay, self.printed_move)
        self.complexity = _path_cost(self.printed_stay, self.printed_move)
        self.best_rate = minimizer(self.complexity, alpha)
        self.least_cost = self.complexity.subs(alpha, self.best_rate)
        # The steps that stay cost more as H grows, so their limit bounds them.
        self.staying = (-(H - 1 - K) * log(self.printed_stay)).subs(alpha, self.best_rate)
        self.staying_bound = self.staying.limit(H, oo)
        self.bound = _path_cost(sympy.S.One, self.printed_move.subs(alpha, self.best_rate)) + self.staying_bound

        # Algorithm 3's update is linear in the weights, and its coefficients are the transition probabilities.
        own, others = sympy.symbols("own others")
        self.update = (1 - alpha) * own + alpha * (own + others) / N
        self.stay, self.move = self.update.diff(own), self.update.diff(others)
        self.induced_prior = _path_prior(self.stay, self.move)
        self.induced_cost = _path_cost(self.stay, self.move).subs(K, s).subs(alpha, self.best_rate)
        self.induced_bound = _path_cost(sympy.S.One, self.move.subs(alpha, self.best_rate)) + self.staying_bound
        self.matching_rate = only_solution([self.move - self.printed_move.subs(alpha, a)], [alpha])[alpha]

    def derivation(self) -> Derivation:
        steps: Steps = [
            ("A path with `K` switches has this cost, the negative logarithm of its prior.", self.complexity),
            ("The cost is convex in `alpha`. Set its derivative to zero.", Eq(self.complexity.diff(alpha), 0)),
            ("That gives the best share rate.", Eq(alpha, self.best_rate)),
            (
                "At that rate, the cost of the steps that stay is below its limit in `H`.",
                Le(self.staying, self.staying_bound),
            ),
            ("Add the cost of the first policy and of the switches.", self.bound),
        ]
        return Derivation(steps, self.bound, at={"N": 3, "H": 5, "K": 2})

    def induced_derivation(self) -> Derivation:
        steps: Steps = [
            ("Algorithm 3 gives a policy this weight, from its own weight and the sum of the others.", self.update),
            ("So a path stays with this probability,", self.stay),
            ("and moves to a given other policy with this one.", self.move),
            ("A path with `K` switches therefore has this prior.", self.induced_prior),
            ("At the paper's share rate, bound the steps that stay as for the printed prior.", self.induced_bound),
        ]
        return Derivation(steps, self.induced_bound, at={"N": 3, "H": 5, "K": 2})


def _path_prior(stay: sympy.Expr, move: sympy.Expr) -> sympy.Expr:
    return stay ** (H - 1 - K) * move**K / N


def _path_cost(stay: sympy.Expr, move: sympy.Expr) -> sympy.Expr:
    return log(N) - (H - 1 - K) * log(stay) + K * log(1 / move)


BERNSTEIN, HADAMARD, FIXED_SHARE = BernsteinVariance(), HadamardKL(), FixedSharePrior()
