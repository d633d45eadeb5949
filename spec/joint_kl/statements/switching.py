"""Theorem A.3: Fixed-Share, against paths with at most K switches."""

from lemmacheck.spec import Paper, use

from ..derivations import FIXED_SHARE
from .notation import CONFIDENCE, HIDDEN
from .posterior import ANY_EPS, STEP_BOUND, STEP_LINEAR, oracle_on_steps

PRINTED_BOUND = "log(N) + K*log(N - 1) + K*log(e*H/K)"
BEST_RATE = {"alpha": FIXED_SHARE.best_rate}
INDUCED = {"stay": FIXED_SHARE.stay, "move": FIXED_SHARE.move}
SOME_SWITCHES = ["N >= 2", "K >= 1", "H >= K + 1"]
ANY_PATH = ["N >= 2", "K >= 0", "H >= K + 1", "0 <= alpha <= 1"]


def state(paper: Paper) -> None:
    printed_prior(paper)
    induced_prior(paper)
    proof(paper)
    theorem(paper)


def printed_prior(paper: Paper) -> None:
    paper.section("The Fixed-Share prior", "A path picks one of `N` policies at each step, and has `K` switches.")
    interior = ["N >= 2", "K >= 1", "H >= K + 2"]
    paper.claim(
        "fixed-share-cost",
        "cost == -log(q)",
        given=[*interior, "0 < alpha < 1"],
        where={"cost": FIXED_SHARE.complexity, "q": FIXED_SHARE.prior},
        title="The cost of a path",
    )
    at_best = {"least": FIXED_SHARE.least_cost, "bound": FIXED_SHARE.bound}
    paper.claim(
        "fixed-share-rate",
        "least <= cost",
        given=[*interior, "0 < alpha < 1"],
        where={**at_best, "cost": FIXED_SHARE.complexity},
        title="The derived share rate is the best",
    )
    paper.claim(
        "fixed-share-prior",
        f"least <= bound <= {PRINTED_BOUND}",
        given=interior,
        where=at_best,
        derivation=FIXED_SHARE.derivation,
        title="The cost at the best rate, the derived bound, and the printed one",
    )
    paper.claim(
        "fixed-share-prior-no-switch",
        "-log(q) == log(N)",
        given=["N >= 2", "H >= 2"],
        where={"K": 0, **BEST_RATE, "q": FIXED_SHARE.prior},
        title="The case K = 0",
        note="The printed bound divides by `K`, so it is read here as its limit.",
    )
    paper.claim(
        "fixed-share-prior-all-switches",
        f"-log(q) <= bound <= {PRINTED_BOUND}",
        given=["N >= 2", "H >= 2"],
        where={"K": "H - 1", **BEST_RATE, "q": FIXED_SHARE.prior, "bound": FIXED_SHARE.bound},
        title="The case K = H - 1",
    )
    paper.result(
        "fixed-share-prior-mass",
        "mass == 1",
        erratum="refuted",
        repair="fixed-share-induced-prior",
        title="The printed prior is a probability law",
        note="The printed prior charges every path for `K` switches, so it does not sum to 1. `mass` is its total "
        "over the paths with at most `K`.",
    )


def induced_prior(paper: Paper) -> None:
    rates = ["N >= 2", "0 < alpha <= 1"]
    paper.claim(
        "fixed-share-transition",
        "move == printed",
        given=rates,
        integers="N",
        where={**INDUCED, "printed": FIXED_SHARE.printed_move},
        erratum="refuted",
        title="Algorithm 3 induces the printed prior",
        note="Algorithm 3 may redraw the same policy, so it switches less often than the printed prior. Each side "
        "is a chance of moving to a given other policy.",
    )
    paper.claim(
        "fixed-share-transition-repaired",
        ["move == a/(N - 1)", "stay == 1 - a"],
        given=["N >= 2", "0 <= a <= (N - 1)/N"],
        where={"alpha": FIXED_SHARE.matching_rate} | INDUCED,
        title="The rate at which it does",
        note="Run at the rate `a*N/(N - 1)`, Algorithm 3 has the printed transitions of rate `a`.",
    )
    paper.claim(
        "fixed-share-induced-prior",
        ["stay + (N - 1)*move == 1", "0 < move <= stay"],
        given=rates,
        where=INDUCED,
        derivation=FIXED_SHARE.induced_derivation,
        title="The prior that Algorithm 3 induces is a Markov law on all paths",
    )
    paper.claim(
        "fixed-share-induced-cost",
        "cost <= Gamma",
        given=[*SOME_SWITCHES, "0 <= s <= K"],
        where={"cost": FIXED_SHARE.induced_cost, "Gamma": FIXED_SHARE.induced_bound},
        title="Its cost for a path with s switches, at the paper's rate for K",
    )


def proof(paper: Paper) -> None:
    paper.section(
        "The printed proof for Fixed-Share",
        "`loss` is Algorithm 3's log loss on its own sample, and `loss_pi` that of a path with exactly `K` switches.",
    )
    printed, induced = {"q": FIXED_SHARE.prior}, {"q": FIXED_SHARE.induced_prior}
    given = [*ANY_PATH, "q > 0"]
    steps = ["fixed-share-transition", "fixed-share-prior-mass"]
    paper.result(
        "eq-18",
        "loss <= loss_pi - log(q)",
        given=given,
        where=printed,
        rests_on=steps,
        erratum="refuted",
        title="Fixed-Share's loss, with the printed prior",
        note="The printed prior is not the one that Algorithm 3 induces, and it undercharges a path that switches "
        "often.",
    )
    paper.assumption(
        "eq-18-repaired",
        "loss <= loss_pi - log(q)",
        given=given,
        where=induced,
        title="Fixed-Share's loss, with the induced prior",
    )
    averaged = "(loss - loss_star)/n <= (loss_pi - loss_star)/n - log(q)/n"
    paper.result(
        "eq-19",
        averaged,
        given=[*given, "n >= 1"],
        where=printed,
        rests_on="eq-18",
        erratum="refuted",
        title="Fixed-Share's fit, with the printed prior",
        note="This is (18) divided by `n`, and fails with it. `loss_star` is the truth's log loss.",
    )
    paper.result(
        "eq-19-repaired",
        averaged,
        given=[*given, "n >= 1"],
        where=induced,
        rests_on="eq-18-repaired",
        title="Fixed-Share's fit, with the induced prior",
    )
    paper.result(
        "eq-20",
        "abs(fit - mu) <~ logs*G*log(1/delta)/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        erratum="refuted",
        repair="eq-6-repaired",
        title="A path's fit concentrates at a fast rate",
        note="A sample mean does not concentrate this fast. The range is also `H*G` and not `G`, and the union "
        "bound's cost is left out.",
    )
    paper.result(
        "combine-19-and-20",
        "fit - mu_star - cost/n <~ logs*G*log(1/delta)/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        rests_on=["eq-19", "eq-20"],
        erratum="gap",
        repair="theorem-A.3-repaired",
        title="Fixed-Share's fit against the best path's KL",
        note="Both displays that it combines are false.",
    )


def theorem(paper: Paper) -> None:
    paper.section(
        "Theorem A.3",
        "Here `mu_star` is the least KL of a path with at most `K` switches, and the share rate is `K/(H - 1)`.",
    )
    paper.result(
        "theorem-A.3",
        "KL <~ mu_star + logs*G*(cost + log(1/delta))/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        rests_on=["combine-19-and-20", "expected-fit", "fixed-share-prior"],
        erratum="refuted",
        title="Fixed-Share pays for K switches and not for H steps",
        note="The bound fails by a factor `H`, even with no switch and the truth in the class, because Algorithm "
        "3's weights ignore the prefix that is being continued. `cost` is the best path's negative log prior.",
    )
    costs = {"cost": FIXED_SHARE.induced_cost, "Gamma": FIXED_SHARE.induced_bound}
    path = [*SOME_SWITCHES, "0 <= s <= K"]
    paper.claim(
        "theorem-A.3-repaired",
        "risk <= mu_star + Gamma/(n + 1)",
        given=[*path, "n >= 0"],
        where=costs,
        uses=["fixed-share-induced-cost", use("averaged-posterior", cost="cost")],
        title="The averaged mixture over paths has the intended rate, in expectation",
        note="The best path has `s` switches. This predictor conditions its weights on the prefix, by a "
        "forward-backward recursion. For `K == 0` it is the averaged joint posterior.",
    )
    paper.claim(
        "theorem-A.3-algorithm-3",
        f"KL <= {STEP_BOUND} + 2*Gamma/n",
        given=[*ANY_EPS, *path],
        where=costs | STEP_LINEAR,
        probability="1 - delta",
        uses=["fixed-share-induced-cost", use("posterior-fit", cost="cost"), *oracle_on_steps("Gamma")],
        title="What holds for Algorithm 3 itself, where the factor H remains",
    )
