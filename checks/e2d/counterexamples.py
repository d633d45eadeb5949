"""Instances that break statements as printed: their exact values, and the runs that confirm those values."""

import math
from fractions import Fraction

import numpy as np

from lemmacheck.spec import e2d
from lemmacheck.spec.e2d.algorithms import sampling_rule
from lemmacheck.spec.e2d.one_round import coin_round, path_sums
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import as_floats

from .bilinear import coin_batches
from .games import Values
from .separations import every_run, tree


@paper.counterexample(
    "proposition-2.1",
    instance="The cancellation bandit with gamma = 2 and n = K. Algorithm 3 splits evenly between two arms, on which "
    "two Q-functions err by +1/2 and -1/2. While each batch is within 1/8 of even, their loss is at most that of Q*. "
    "So at any learning rate each keeps a third of the weight, and each epoch adds at least 1/12 to the error.",
    exact={"least_error": "1/12", "least_regret": "1/4", "delta": "1/2"},
    at=[{"K": 256}, {"K": 400}],
    via="proposition-2.1-on-the-cancellation-bandit",
)
def fresh_draws_on_the_cancellation_bandit(K: int) -> Values:
    models, q_functions = e2d.cancellation_bandit()
    estimator = e2d.optimistic_bilinear(q_functions, [1], 2, e2d.bilinear_learning_rate(3, K, 1, 2))
    setting = {"gamma": 2, "rounds": K * K, "rng": np.random.default_rng(0), "batch_size": K}
    run = e2d.optimistic_e2d(e2d.bilinear(models, q_functions), estimator, 0, sampler=e2d.fresh_draws, **setting)  # type: ignore[arg-type]
    tilt = abs(run.distributions[:, 0] - 1 / 2).max() + 1 / 2
    even = sum(math.comb(K, k) * tilt**k * (1 - tilt) ** (K - k) for k in range(K + 1) if abs(8 * k - 4 * K) <= K)
    return {"least_error": run.optimistic_errors(2).min(), "least_regret": run.regrets.min() / K, "chance": even**K}


@paper.counterexample(
    "lemma-D.1",
    instance="One episode on one fair Bernoulli arm, whose discrepancy is twice the residual: 1 or -1.",
    exact={"a": 0, "ahat": 1, "chance": 1, "delta": "4/5", **dict.fromkeys("GKHLn", 1)},
)
def one_coin_flip() -> Values:
    squares, probs = coin_batches(1, 1 / 2)
    return {"ahat": math.sqrt(squares.min()), "chance": probs.sum()}


TWINS = (
    "Two layers, with last rewards (1, 0) in one state and (1, 1) in the other. Two models lead to different states "
    "and share Q*. The policy ends with the second action."
)


@paper.counterexample("sufficient-statistic", instance=TWINS, exact={"f_psi": 1, "f_M": 0})
@paper.counterexample("section-3-lipschitz", instance=TWINS, exact={"Shift": 1, "D": 0, "H": 2})
def models_that_share_q_star() -> Values:
    """After the first layer one model is always in state 0, and the other in state 1."""
    rewards = [[[0, 0], [0, 0]], [[1, 0], [1, 1]]]
    mdps = [e2d.deterministic_mdp([[[state] * 2] * 2], rewards) for state in (1, 0)]
    models = e2d.mdp_class(mdps, [[[0, 0], [1, 1]]])
    if (mdps[0].optimal_q != mdps[1].optimal_q).any():
        raise ValueError("the two models do not share Q*")
    (estimated,), (true,) = models.values
    return {
        "f_psi": estimated,
        "f_M": true,
        "Shift": estimated - true,
        "D": e2d.bilinear(models).table[0, 1, 0],
        "H": 2,
    }


@paper.counterexample(
    "section-B.2-comparison",
    instance="Bandits with means (1, 0) and (0, 1), at gamma = 1/2. Both coefficients are 1/4 at every mu.",
    exact={"odec_sbe": "1/4", "odec_bi": "1/4"},
    at=[{"mu": Fraction(k, 4)} for k in range(5)],
)
def two_opposite_bandits(mu: Fraction) -> Values:
    models = e2d.mdp_class([e2d.deterministic_mdp([], [[means]]) for means in ([1, 0], [0, 1])])
    divergences = {"odec_sbe": e2d.squared_bellman(models), "odec_bi": e2d.bilinear(models)}
    return {name: e2d.optimistic_dec(d, "1/2", [mu, 1 - mu]).value for name, d in divergences.items()}


@paper.counterexample(
    "proposition-3.4-oracle",
    instance="The tree with four models, and five rounds of revealing.",
    exact={"OptEst": " + ".join(f"6/(3 + exp({t}))" for t in range(5)), "S": 12, "delta": "1/2", "chance": 1},
)
def always_revealing() -> Values:
    models = e2d.revealing_tree(4)
    (run,), (chance,) = every_run(lambda *_: np.eye(5)[-1], tree(4), e2d.mismatch_weights(models), rounds=5)
    return {"OptEst": run.optimistic_error(1), "S": models.mdps.shape[1], "chance": chance}


@paper.counterexample(
    "proposition-3.4-sampling",
    instance="One round on the tree with 2^t models.",
    exact={"Reg": "1 - 1/2^t", "S": "3*2^t"},
    at=[1, 2, 3],
)
def one_round_of_posterior_sampling(t: int) -> Values:
    models = e2d.revealing_tree(t + 2)
    p = sampling_rule(e2d.hellinger(models), e2d.mismatch_weights(models).weights)
    return {"Reg": models.regret(0, [p]), "S": models.mdps.shape[1]}


COIN = "A fair coin is the target. f* predicts 1/2 and its rival predicts 1. The outcomes are"
BLOCK = [[1], [1], [1], [0]]  # leaves every weight as it was


def _coin_path(eta: float, beta: float, zeros: int, blocks: int) -> Values:
    coin = coin_round()
    opening, learner = path_sums(coin, e2d.two_timescale(2, eta, beta), [[0]] * zeros)
    block, after = path_sums(coin, learner, BLOCK)
    for before, now in (learner.outer, after.outer), (learner.inner, after.inner):
        if not np.allclose(before.log_weights, now.log_weights, rtol=0, atol=1e-12):
            raise ValueError("the block does not restore the weights")
    rounds = zeros + len(BLOCK) * blocks
    sums = {name: opening.get(name, 0) + blocks * block[name] for name in block}
    return {**sums, "T": rounds, "chance": as_floats(coin.chances)[0] ** rounds}


def _exact_sums(eta: str, zeros: int, blocks: int) -> dict[str, str]:
    """The rival's offset loss is 3/4 at y = 0 and -1/4 at y = 1. At a total of k/4, its odds are exp(-rate*k/4)."""
    visits = [(3 * i, 1) for i in range(zeros)] + [(3 * zeros - i, blocks) for i in range(len(BLOCK))]

    def normaliser(k: int) -> str:
        return f"log(1 + exp({-k}/32))"

    errors = (f"{count}/(4*(1 + exp({k}*({eta})/4)))" for k, count in visits)
    mixes = (f"{4 * count}*(2*{normaliser(k)} - {normaliser(k + 3)} - {normaliser(k - 1)})" for k, count in visits)
    rounds = zeros + len(BLOCK) * blocks
    return {"A": " + ".join(errors), "Z": " + ".join(mixes), "T": str(rounds), "G": "2", "eta": eta}


@paper.counterexample(
    "lemma-C.5",
    instance=f"{COIN} (1, 1, 1, 0), 25 times over, which has probability 2^-100, above delta.",
    exact={
        **_exact_sums("2^-23", 0, 25),
        "beta": "1/2",
        "delta": "2^-101",
        "Lam": "log(2*100/2^-101)",
        "chance": "2^-100",
    },
)
@paper.counterexample(
    "lemma-C.11",
    instance=f"{COIN} (1, 1, 1, 0), 25 times over.",
    exact={**_exact_sums("2^-23", 0, 25), "T1": 0, "T2": 0, "lam": "1/8"},
)
def a_lucky_rival() -> Values:
    return _coin_path(2**-23, 1 / 2, 0, 25)


@paper.counterexample(
    "lemma-C.4",
    instance=f"{COIN} 96 zeros, and then (1, 1, 1, 0), 6000 times over.",
    exact={**_exact_sums("1/24", 96, 6000), "I": 0, "beta": "1/100"},
)
def a_rival_that_only_the_inner_weights_drop() -> Values:
    return _coin_path(1 / 24, 1 / 100, 96, 6000)
