"""Instances that break printed statements. The kernel judges the exact values, and the functions run the learners."""

import math
from functools import partial

import numpy as np

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances
from lemmacheck.spec.joint_kl.derivations import FIXED_SHARE
from lemmacheck.spec.joint_kl.learners import Learner
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.spec.joint_kl.statements.notation import bernoulli_kl
from lemmacheck.symbolic.numeric import evaluate
from lemmacheck.symbolic.syntax.fields import as_term

from .facts import Values, hellinger_distances
from .hard_instances import Packing, erm_last
from .in_sample import fixed_share_against_a_path
from .strategies import Problem, Switching

PACKING = Packing(3, [1, 2, 3, 4], math.log(2))
WEAKEST = {"logs": "t^(1/4)"}


def measured(truth: jk.Policy, policies: jk.PolicyClass) -> Values:
    """The quantities that the statements take from the instance."""
    least = jk.joint_kl(truth, policies).min()
    return {"H": truth.horizon, "N": len(policies), "G": jk.log_ratio_bound(truth, policies), "mu_star": least}


def on_data(learner: Learner, truth: jk.Policy, policies: jk.PolicyClass, data: list[list[int]]) -> Values:
    """The learner's KL on one data set, and the chance of exactly that data set."""
    outcome = {"KL": jk.joint_kl(truth, learner(policies, data)), "chance": np.exp(truth.log_probability(data).sum())}
    return measured(truth, policies) | outcome | {"n": len(data)}


def mean_log_ratios(truth: jk.Policy, policy: jk.Policy, data: list[list[int]]) -> Values:
    fit = (truth.log_probability(data) - policy.log_probability(data)).mean()
    return {"fit": fit, "mu": jk.joint_kl(truth, policy)}


@paper.counterexample(
    "hellinger-chain-right",
    instance="The first token is 1 with probability 9/25 or 0. After a 1, the two laws emit opposite tokens for sure.",
    exact={"H": 2, "D": "1/5", "steps": "1/5 + 9/25"},
)
def a_prefix_that_one_law_avoids() -> Values:
    truth, policy = [[[16, 9], [1, 1]], [[1, 1], [0, 1]]], [[[1, 0], [1, 1]], [[1, 1], [1, 0]]]
    return hellinger_distances(Problem(2, 1, truth, [policy], []))


@paper.counterexample(
    "likelihood-ratio-mean", instance="The truth always emits 0, and the policy is a fair coin.", exact={"mass": "1/2"}
)
def a_larger_support() -> Values:
    log_mass, ratios = jk.log_ratio_law(jk.bernoulli(0), jk.PolicyClass([jk.bernoulli(1 / 2)]))
    return {"mass": np.exp(log_mass - ratios).sum()}


RARE_ONE = "The truth is a coin of bias 1/10000 and the policy one of bias 9/100. The only sample is a 1."
RARE_ONE_VALUES = {
    **{"H": 1, "n": 1, "G": "log(9999/9100)", "delta": "1/20000", "chance": "1/10000"},
    **{"mu": bernoulli_kl("1/10000", "9/100"), "fit": "-log(900)"},
}


@paper.counterexample("eq-6", instance=RARE_ONE, exact=RARE_ONE_VALUES)
@paper.counterexample(
    "eq-7",
    instance=f"{RARE_ONE} The class also holds the truth.",
    exact=RARE_ONE_VALUES | {"N": 2, "mu_star": 0, "fit_star": 0},
)
def a_log_ratio_far_below_zero() -> Values:
    truth, policy = jk.bernoulli(1 / 10000), jk.bernoulli(9 / 100)
    return on_data(jk.joint_erm, truth, jk.PolicyClass([truth, policy]), [[1]]) | mean_log_ratios(truth, policy, [[1]])


@paper.counterexample(
    "theorem-A.1",
    instance="The truth is uniform on 2n tokens. The class holds it, and its tilt towards each half of the tokens. "
    "The truth alone is a one-sided cover, but ERM picks a half that contains the sample.",
    exact={
        **{"H": 1, "n": "t^3", "G": "t", "N": 1, "r": "log(2)", "mu_star": 0, "eps": 1, "delta": "1/2", "chance": 1},
        "KL": "t/2 - log(2 - exp(-t))/2",
    },
    at=[1, {"t": 2 ** (1 / 3)}, {"t": 4 ** (1 / 3)}],
)
def erm_beyond_a_one_sided_cover(t: float) -> Values:
    n = round(t**3)
    truth, policies = instances.half_tilts(n, t)
    risk = jk.Experiment(jk.joint_erm, truth, policies, n).exact()
    cover = jk.greedy_cover(policies, math.log(2), two_sided=False)
    outcome = {"KL": risk.kl.min(), "chance": risk.chance_above(0), "N": len(cover), "n": n}
    return measured(truth, policies) | outcome


def unseen_context(learner: Learner, horizon: int) -> Values:
    """No sample of nine starts with the rare token. The rest of such a sample is fair under both policies."""
    truth, policies = instances.rare_contexts(horizon, 9, math.log(3))
    data = [[0, *tail] for tail in jk.bernoulli(1 / 2, horizon - 1).sample(9, np.random.default_rng(0)).tolist()]
    chance = np.exp(truth.log_steps(np.array(data))[0].sum())
    return on_data(learner, truth, policies, data) | {"chance": chance}


UNSEEN = (
    "The first token is 1 with probability 1/10. After it the two policies emit bits of bias 3/4 and 1/4, and after "
    "a 0 both emit fair bits. The truth is the first policy, and none of the nine samples starts with 1."
)
UNSEEN_VALUES = {
    **{"H": "t", "n": 9, "N": 2, "G": "log(3)", "mu_star": 0, "delta": "1/4", "chance": "(9/10)^9"},
    "logs": "(9*t)^(1/4)",
}


@paper.counterexample(
    "joint-erm-horizon-free",
    instance=f"{UNSEEN} ERM breaks the tie towards the second policy.",
    exact=UNSEEN_VALUES | {"KL": "(t - 1)*log(3)/20"},
    at=[4, 101],
)
def erm_after_an_unseen_context(t: int) -> Values:
    return unseen_context(erm_last, t)


@paper.counterexample(
    "theorem-A.3",
    instance=f"{UNSEEN} With K = 0, every weight of Algorithm 3 stays at 1/2.",
    exact=UNSEEN_VALUES | {"cost": "log(2)", "KL": f"(t - 1)*{bernoulli_kl('3/4', '1/2')}/10"},
    at=[4, 101, 10_001],
)
def fixed_share_after_an_unseen_context(t: int) -> Values:
    return unseen_context(partial(jk.fixed_share, alpha=0), t)


@paper.counterexample(
    "hadamard-average",
    instance="Rows 2 to 5 of the Sylvester matrix of size 8, with tilt log 2, at the first token.",
    exact={"average": "1/5", "d": 8},
)
@paper.counterexample(
    "hadamard-kl-average",
    instance="Rows 2 to 5 of the Sylvester matrix of size 8, with tilt log 2.",
    exact={"eps": "log(2)", "KL": "(log(8/5) + log(16/13) + log(16/7))/5 + (log(2/5) + log(4/7))/10"},
)
def the_class_average() -> Values:
    average = jk.joint_posterior(PACKING.policies, [])
    return {"average": np.exp(average.log_probability([0])), "KL": jk.joint_kl(PACKING.policies[0], average)}


@paper.counterexample(
    "eq-14-error",
    instance="Rows 2 to 5 of the Sylvester matrix of size 8 and three samples, with G such that the tilt is log 2.",
    exact={"H": 5, "G": "4*log(2)*sqrt(3/log(4))/5", "N": 4, "n": 3, "tilt": "log(2)", "error": "213/500"},
)
def the_best_selector() -> Values:
    return {"error": instances.identification(PACKING.policies, 3)[1], "tilt": PACKING.eps}


LARGEST_KL = (
    "No member of any class has a KL above HG. The cap is attained if the truth always emits 0, and the selected "
    "policy emits 0 with probability exp(-G)."
)
HORIZONS = [{"H": 1, "G": 1}, {"H": 222, "G": 1}, {"H": 1000, "G": 0.25}]


@paper.counterexample(
    "theorem-3.2", instance=LARGEST_KL, exact={"risk": "H*G"}, at=HORIZONS, via="quadratic-within-cap"
)
@paper.counterexample("eq-4", instance=LARGEST_KL, exact={"risk": "H*G"}, at=HORIZONS, via="quadratic-within-cap")
def the_worst_selector(H: int, G: float) -> Values:
    return {"risk": jk.joint_kl(jk.bernoulli(0, H), jk.bernoulli(-math.expm1(-G), H))}


NO_ONES = (
    "The class has one coin, which emits 0 with probability exp(-2/n) where the truth does with probability exp(-1/n). "
    "No sample is a 1."
)
NO_ONES_VALUES = {
    **{"H": 1, "n": "t", "N": 1, "G": "1/t", "delta": "1/4", "chance": "exp(-1)", **WEAKEST},
    **{"fit": "1/t", "mu": "exp(-1/t)/t - (1 - exp(-1/t))*log(1 + exp(-1/t))"},
}


@paper.counterexample("fast-concentration", instance=NO_ONES, exact=NO_ONES_VALUES, at=[10, 1000])
@paper.counterexample("eq-20", instance=NO_ONES, exact=NO_ONES_VALUES, at=[10, 1000])
def a_sample_without_ones(t: int) -> Values:
    truth, policies = jk.bernoulli(-math.expm1(-1 / t)), jk.PolicyClass([jk.bernoulli(-math.expm1(-2 / t))])
    data = [[0]] * t
    predictor = jk.per_step_posterior(policies, data)
    return on_data(jk.per_step_posterior, truth, policies, data) | mean_log_ratios(truth, predictor, data)


@paper.counterexample(
    "expected-fit",
    instance="The class has coins of bias 3/4 and 1/4, the truth is the first, and there is one sample.",
    exact={
        "mean_fit": "3/4*log(6/5) + 1/4*log(2/5)",
        "risk": f"3/4*{bernoulli_kl('3/4', '5/8')} + 1/4*{bernoulli_kl('3/4', '3/8')}",
    },
)
def the_fit_is_optimistic() -> Values:
    truth, policies = instances.two_coins(math.log(3), 3 / 4)
    mean_fit = sum(
        np.exp(truth.log_probability(sequence))
        * mean_log_ratios(truth, jk.per_step_posterior(policies, [sequence]), [sequence])["fit"]
        for sequence in ([0], [1])
    )
    return {"mean_fit": mean_fit, "risk": jk.Experiment(jk.per_step_posterior, truth, policies, 1).exact().mean}


SMALL_G = (
    "The truth always emits 0. The class holds it, and a coin that emits 0 with probability exp(-1/n). "
    "The wrong coin keeps weight 1/(1 + e), so the KL is of order 1/n while G is 1/n."
)
SMALL_G_VALUES = {
    **{"H": 1, "n": "t", "N": 2, "G": "1/t", "mu_star": 0, "delta": "1/2", "chance": 1, **WEAKEST},
    "KL": "log((1 + e)/(e + exp(-1/t)))",
}


@paper.counterexample("theorem-3.3", instance=SMALL_G, exact=SMALL_G_VALUES, at=[10, 1000])
@paper.counterexample(
    "theorem-A.2",
    instance=f"{SMALL_G} The class is its own cover at every radius.",
    exact=SMALL_G_VALUES | {"r": "1/t^2"},
    at=[10, 1000],
)
def two_close_policies(t: int) -> Values:
    return on_data(jk.per_step_posterior, *instances.sure_and_nearly_sure(1 / t), [[0]] * t)


@paper.counterexample(
    "leading-constant-one",
    instance="The class has coins of bias 3/4 and 1/4, and the truth has bias 1/2 + 1/(4t). Of n = 2t^2 samples, "
    "t^2 - t are ones, which has a chance of order 1/t. The posterior then prefers the wrong coin.",
    exact={"excess": paper["wrong-coin-is-fast"].left, "n": "2*t^2", "delta": "1/(100*t)"},
    at=[3, 10, 100],
    via="wrong-coin-is-fast",
)
def the_posterior_prefers_the_wrong_coin(t: int) -> Values:
    n, ones = 2 * t**2, t**2 - t
    truth, policies = instances.two_coins(math.log(3), 1 / 2 + 1 / (4 * t))
    data = [[1]] * ones + [[0]] * (n - ones)
    values = on_data(jk.per_step_posterior, truth, policies, data)
    chance = math.exp(math.log(math.comb(n, ones)) + truth.log_probability(data).sum())
    return values | {"excess": values["KL"] - values["mu_star"], "chance": chance}


@paper.counterexample(
    "joint-posterior-horizon-free",
    instance="One policy errs at every step after a first token of probability 1/t, and the other after one of "
    "probability 1/2. The only sample starts with the rare token, so the posterior prefers the second.",
    exact={
        **{"H": "t + 1", "n": 1, "N": 2, "G": 1, "mu_star": 1, "delta": "1/(2*t)", "chance": "1/t"},
        "logs": "(t + 1)^(1/4)",
        "KL": "t/2 - log(2)/2 + (1/2 + 1/t)*log(1 + exp(-t)) - log(1 + exp(-2*t))/t",
    },
    at=[5, 100],
)
def a_misleading_sample(t: int) -> Values:
    return on_data(jk.joint_posterior, *instances.rare_evidence(t + 1, 1 / t), [[1] + [0] * t])


def _risk_after_three(ones: int) -> str:
    weight = f"999^{ones}/(999^{ones} + 999^{3 - ones})"
    chance = f"{math.comb(3, ones)}*(3/5)^{ones}*(2/5)^{3 - ones}"
    return f"{chance}*{bernoulli_kl('3/5', f'(1 + 998*{weight})/1000')}"


@paper.counterexample(
    "mixing-avoids-selection-noise",
    instance="The class has coins of bias 999/1000 and 1/1000, the truth has bias 3/5, and there are three samples.",
    exact={
        **{"n": 3, "N": 2, "mu_star": bernoulli_kl("3/5", "999/1000")},
        "risk": " + ".join(map(_risk_after_three, range(4))),
    },
)
def the_posterior_commits_early() -> Values:
    coins = instances.two_coins(math.log(999), 3 / 5)
    return measured(*coins) | {"risk": jk.Experiment(jk.joint_posterior, *coins, 3).exact().mean}


@paper.counterexample(
    "fixed-share-prior-mass", instance="N = 2, H = 3, K = 1 and a share rate of 1/2.", exact={"mass": "3/4"}
)
def total_of_the_printed_prior() -> Values:
    paths = jk.lifted(instances.two_coins(1, 1 / 2, horizon=3).policies, switches=1)
    return {"mass": paths.shape[0] * evaluate(as_term(FIXED_SHARE.prior), {"N": 2, "H": 3, "K": 1, "alpha": 1 / 2})}


ALTERNATING = (
    "The policies emit bits of bias 3/4 and 1/4, the only sample is 1010, and the path switches at every step."
)
ALTERNATING_VALUES = {"H": 4, "N": 2, "K": 3, "alpha": 1, "loss": "4*log(8/5)", "loss_pi": "4*log(4/3)"}


@paper.counterexample("eq-18", instance=ALTERNATING, exact=ALTERNATING_VALUES)
@paper.counterexample("eq-19", instance=ALTERNATING, exact=ALTERNATING_VALUES | {"n": 1, "loss_star": "4*log(2)"})
def an_alternating_path() -> Values:
    problem = Problem(4, 0, [[[1, 1]]], [[[[1, 3]]], [[[3, 1]]]], [[1, 0, 1, 0]])
    return fixed_share_against_a_path(Switching(problem, [0, 1, 0, 1], 1))
