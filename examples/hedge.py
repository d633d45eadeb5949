"""The regret bound of hedge.tex as a spec. The two steps that the .tex file assumes are tested on the learner."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.special import logsumexp, softmax

from lemmacheck.spec import Paper, use

paper = Paper("hedge", title="The regret of Hedge")
SETTING = ["eta > 0", "N >= 2", "T >= 1"]

paper.section("One round")
paper.claim("parabola", "exp(-x) <= 1 - x + x^2/2", given="x >= 0")
paper.claim(
    "round",
    "E[exp(-eta*X)] <= 1 - eta*E[X] + eta^2/2 <= exp(-eta*E[X] + eta^2/2)",
    given=["eta > 0", "0 <= X <= 1"],
    random="X",
)

paper.section("All rounds", "L is Hedge's loss, L_star the best expert's, and log_W the logarithm of the final weight.")
paper.assumption("upper", "log_W <= log(N) - eta*L + eta^2*T/2", given=SETTING, rests_on="round")
paper.assumption("lower", "log_W >= -eta*L_star", given=SETTING)
paper.claim("regret", "L - L_star <= log(N)/eta + eta*T/2", given=SETTING, uses=["upper", "lower"])
paper.claim(
    "theorem",
    "L - L_star <= sqrt(2*T*log(N))",
    given=["N >= 2", "T >= 1"],
    uses=use("regret", eta="sqrt(2*log(N)/T)"),
)


def hedge(losses, eta):
    """The probability of following each expert in each round, for losses of shape (rounds, experts)."""
    past_losses = np.cumsum(losses, axis=0) - losses
    return softmax(-eta * past_losses, axis=1)


shapes = array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=12)
games = arrays(float, shapes, elements=st.floats(0, 1))
one_good_expert = np.tile([0.0, 1.0], (30, 1))


@paper.property("upper", "lower", instances=st.tuples(games, st.floats(0.01, 4)), pinned=[(one_good_expert, 0.5)])
def play(instance):
    losses, eta = instance
    rounds, experts = losses.shape
    totals = losses.sum(axis=0)
    return {
        "L": np.sum(hedge(losses, eta) * losses),
        "L_star": totals.min(),
        "log_W": logsumexp(-eta * totals),
        "N": experts,
        "T": rounds,
        "eta": eta,
    }


@paper.property("theorem", instances=games)
def play_with_the_tuned_rate(losses):
    rounds, experts = losses.shape
    return play((losses, np.sqrt(2 * np.log(experts) / rounds)))
