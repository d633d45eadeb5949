"""Proposition 1: ERM cannot have leading constant 1."""

from lemmacheck.spec import Paper, use

from .notation import bernoulli_kl, logistic

COINS = {"mu_1": bernoulli_kl("p", logistic("a")), "mu_2": bernoulli_kl("p", logistic("-a"))}
SMALL = ["0 < a <= 1/5", "0 < tau <= 1/5"]
SCALED = ["0 < kappa <= 1/5", "0 < gamma <= 1/5", "n >= 1"]
MEAN = {"m": "a*tanh((a/2 + tau)/2)"}
SHRINKING = {"a": "kappa/sqrt(n)", "tau": "gamma/sqrt(n)", **MEAN}
FAIR_KL = bernoulli_kl("p", "1/2")


def state(paper: Paper) -> None:
    selection(paper)
    printed_instance(paper)
    proposition(paper)


def selection(paper: Paper) -> None:
    paper.section(
        "ERM between two coins",
        "The class has two coins with log odds `a` and `-a`, and the truth is a coin of bias `p`. `wrong` is the "
        "chance that ERM picks the second coin, as it does on a tie.",
    )
    paper.claim(
        "eq-21",
        ["log(s/(1 - s)) == a", "p*a - (1 - p)*a == m", "p*(a - m)^2 + (1 - p)*(a + m)^2 == a^2 - m^2"],
        where={"s": logistic("a"), "p": logistic("a/2 + tau"), **MEAN},
        title="The value, mean and variance of the log ratio, which (21) standardises",
    )
    paper.claim(
        "coin-gap", "mu_2 - mu_1 == a*(2*p - 1)", given="0 < p < 1", where=COINS, title="The cost of the wrong coin"
    )
    paper.assumption(
        "two-outcomes",
        ["risk == (1 - wrong)*mu_1 + wrong*mu_2", "wrong_fair >= 1/2"],
        given=["0 < p < 1", "a > 0"],
        where=COINS,
        title="ERM returns one of the two coins",
        note="`wrong_fair` is the chance of the second if the truth is fair, which is at least a half by symmetry.",
    )
    paper.claim(
        "eq-22",
        "risk == mu_1 + wrong*a*(2*p - 1)",
        given=["0 < p < 1", "a > 0"],
        where=COINS,
        uses=["two-outcomes#1", "coin-gap"],
        title="ERM's risk",
    )
    paper.cited(
        "pinsker",
        f"wrong >= wrong_fair - sqrt(n*{FAIR_KL}/2)",
        given=["1/2 < p < 1", "n >= 1"],
        source="Pinsker's inequality, for n independent tosses",
        title="Pinsker's inequality",
    )
    paper.claim("nearly-fair", f"0 <= {FAIR_KL} <= (2*p - 1)^2", given="0 < p < 1", title="The KL to a fair coin")
    paper.claim(
        "wrong-choice",
        "wrong >= 1/2 - sqrt(n/2)*(2*p - 1)",
        given=["1/2 < p < 1", "n >= 1", "a > 0"],
        uses=["nearly-fair", "two-outcomes#2", "pinsker"],
        title="The chance of the wrong coin",
    )


def printed_instance(paper: Paper) -> None:
    paper.section(
        "The printed instance",
        "The truth has log odds `a/2 + tau`, with `a == kappa/sqrt(n)` and `tau == gamma/sqrt(n)`.",
    )
    bias = {**SHRINKING, "p": "(1 + tanh((a/2 + tau)/2))/2"}
    paper.claim(
        "standard-score",
        "0 < sqrt(n/2)*(2*p - 1) <= 11/100",
        given=SCALED,
        where=bias,
        title="The truth is within a constant of fair, on the scale of the sample",
    )
    paper.claim(
        "eq-23",
        "wrong >= 39/100",
        given=SCALED,
        where=bias,
        uses=["standard-score", use("wrong-choice", p="p", a="a")],
        title="That chance is a constant",
        note="Pinsker's inequality gives an explicit constant for every `n`, where the paper cites Berry and Esseen.",
    )
    paper.claim(
        "eq-24",
        f"2*(p - q)^2 <= {bernoulli_kl('p', 'q')} <= 8/3*(p - q)^2",
        given=["1/4 <= p <= 3/4", "1/4 <= q <= 3/4"],
        title="The KL between coins is quadratic",
    )
    paper.claim(
        "mean-value-range",
        "max(a, a/2 + tau) <= 1/5",
        given=[*SCALED, "n >= 3"],
        where=SHRINKING,
        title="The range of the log odds",
    )
    paper.claim(
        "eq-25",
        f"(x - a)^2/9 <= {bernoulli_kl(logistic('x'), logistic('a'))} <= (x - a)^2/8",
        given=["0 < a <= 1/5", "0 < x <= 3/10"],
        title="The approximation error is quadratic",
        note="`x` is the truth's log odds `a/2 + tau`, so `x - a` is `tau - a/2`.",
    )
    paper.claim(
        "mean-lower-bound",
        "m >= a/2*(a/2 + tau)",
        given=SMALL,
        where=MEAN,
        erratum="refuted",
        title="A lower bound on the cost of the wrong coin",
        note="A factor of 2 is lost: the printed bound would need `tanh(x) >= x`.",
    )
    paper.claim(
        "mean-lower-bound-repaired",
        "m >= a/4*(a/2 + tau) >= a*tau/4",
        given=SMALL,
        where=MEAN,
        title="Half that bound, which is all that the proof uses",
    )
    paper.claim(
        "shrinking-class",
        "wrong*m >= 39/100*kappa*gamma/(4*n) >= kappa/4*sqrt(mu_star/n)",
        given=[*SCALED, "kappa <= gamma", "0 <= mu_star <= (tau - a/2)^2/8"],
        where=SHRINKING,
        uses=[
            "eq-23",
            use("mean-lower-bound-repaired", a="a", tau="tau"),
            use("product-monotone", x="wrong", y="m", u="39/100", v="a*tau/4"),
        ],
        title="The last two displays hold, for a class that changes with n",
        note="The left side is the excess risk of (22), and the bound on `mu_star` is (25).",
    )
    paper.claim(
        "class-is-fixed",
        "kappa/sqrt(n) == kappa/sqrt(n + 1)",
        given=SCALED,
        integers="n",
        erratum="refuted",
        repair="proposition-1-repaired",
        title="The class does not depend on n",
        note="The proposition fixes the class before `n`, but the proof's `a` depends on `n`.",
    )
    paper.claim(
        "excess-is-fast",
        "m <= 3/(100*n)",
        given=SCALED,
        where=SHRINKING,
        title="On the printed instance ERM's excess risk is at most 0.03/n",
    )
    paper.claim(
        "excess-is-slow",
        "m > 1/n",
        given=SCALED,
        where=SHRINKING,
        erratum="refuted",
        repair="no-fast-oracle-inequality-repaired",
        title="The printed instance has a slow rate",
        note="The printed instance has an excess risk of order `1/n`, so it cannot rule out a bound `C/n`.",
    )


def proposition(paper: Paper) -> None:
    paper.section("Proposition 1")
    paper.result(
        "proposition-1",
        "sqrt(mu_star/n) <~ risk - mu_star",
        rests_on=["eq-22", "eq-23", "eq-25", "mean-lower-bound", "class-is-fixed"],
        erratum="gap",
        title="ERM is not sharp under misspecification",
        note="The statement holds, by the repair, but the printed instance cannot show it.",
    )
    fixed = {"a": "log(3)", "p": "1/2 + 1/(8*sqrt(n))", "mu_star": COINS["mu_1"]}
    paper.claim(
        "fixed-class-approximation",
        "0 <= mu_star <= log(2/sqrt(3))",
        given="n >= 1",
        where=fixed,
        title="The approximation error of a fixed class",
    )
    paper.claim(
        "proposition-1-repaired",
        "risk - mu_star >= 0.088/sqrt(n) >= 0.23*sqrt(mu_star/n)",
        given="n >= 1",
        where=fixed,
        uses=["fixed-class-approximation", use("eq-22", a="a", p="p"), use("wrong-choice", a="a", p="p")],
        title="ERM is not sharp on a fixed class",
        note="The coins have biases 3/4 and 1/4, and the truth has bias `1/2 + 1/(8*sqrt(n))`.",
    )
    paper.result(
        "no-fast-oracle-inequality",
        rests_on=["proposition-1", "excess-is-slow"],
        erratum="gap",
        title="ERM has no sharp oracle inequality",
        note="The printed instance does not rule out a bound `mu_star + C/n`, although no such bound holds.",
    )
    paper.claim(
        "no-fast-oracle-inequality-repaired",
        "risk - mu_star > C/n",
        given=["C >= 1", "n >= 130*C^2"],
        where=fixed,
        uses="proposition-1-repaired#1",
        title="The fixed class beats every bound C/n",
    )
