"""CPU time and peak memory of the Estimation-to-Decisions learners. Run: python benchmarks/e2d.py"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from joint_kl import peak_bytes, seconds
from scipy.optimize import linprog

from lemmacheck.spec import e2d

ROUNDS = 500
SEEDS = range(3)
USUAL = {"T": 120, "H": 3, "N": 8}  # rounds, horizon, and the hypotheses that the estimator weighs
STATES, ACTIONS, POLICIES, GAMMA = 3, 2, 16, 20
CELLS = 2**14  # the weights of one batch of runs


def fresh_value(payoff: np.ndarray) -> float:
    rows, columns = payoff.shape
    solved = linprog(
        np.r_[np.zeros(columns), 1],
        A_ub=np.c_[payoff, -np.ones(rows)],
        b_ub=np.zeros(rows),
        A_eq=[np.r_[np.ones(columns), 0]],
        b_eq=[1],
        bounds=[(0, None)] * columns + [(None, None)],
    )
    return float(solved.fun)


def measure(models: int, decisions: int, divergence_name: str, optimistic: bool, gamma: float) -> tuple[float, float]:
    """Seconds a round, ours and linprog's. Ours includes the estimate, the payoff, the draw and the update."""
    algorithm, payoff = (e2d.optimistic_e2d, e2d.optimistic_payoff) if optimistic else (e2d.e2d, e2d.dec_payoff)
    ours, theirs = [], []
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        bandits = e2d.bernoulli_bandits(rng.random((models, decisions)))
        divergence = getattr(e2d, divergence_name)(bandits)
        start = time.process_time()
        run = algorithm(divergence, e2d.posterior(bandits, eta=0.5), 0, gamma=gamma, rounds=ROUNDS, rng=rng)
        ours.append((time.process_time() - start) / ROUNDS)
        for mu, p in list(zip(run.estimates, run.distributions, strict=True))[::10]:
            game = payoff(divergence, gamma, mu)
            start = time.process_time()
            value = fresh_value(game)
            theirs.append(time.process_time() - start)
            if abs((game @ p).max() - value) > 1e-6:
                raise SystemExit(f"the solvers disagree: {(game @ p).max()} against {value}")
    return float(np.mean(ours)), float(np.mean(theirs))


def against_linprog() -> None:
    print("\nA whole round, against solving its game afresh with `scipy.optimize.linprog`\n")
    print("| Models | Decisions | Divergence | Algorithm | gamma | Round (ms) | linprog (ms) | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for models, decisions, name, optimistic, gamma in [
        (64, 32, "hellinger", False, 2),
        (64, 32, "hellinger", False, 20),
        (64, 32, "hellinger", True, 20),
        (64, 32, "squared", False, 20),
        (64, 32, "squared", True, 200),
        (640, 32, "hellinger", False, 20),
        (64, 320, "hellinger", False, 20),
    ]:
        ours, theirs = measure(models, decisions, name, optimistic, gamma)
        algorithm = "optimistic E2D" if optimistic else "E2D"
        figures = f"{1000 * ours:.2f} | {1000 * theirs:.2f} | {theirs / ours:.1f}"
        print(f"| {models} | {decisions} | {name} | {algorithm} | {gamma} | {figures} |")


def learners(T: int, H: int, N: int) -> dict[str, Callable[[], e2d.Run]]:
    """Whole runs on random MDPs, from building the divergence on. The first model is the true one.

    The learners of Q-functions play against the usual number of models.
    """
    rng = np.random.default_rng(0)
    initial, cells, payouts = np.full(STATES, 1 / STATES), (STATES, ACTIONS), [0, 1 / H]
    moves, pays = rng.dirichlet(np.ones(STATES), (N, H - 1, *cells)), rng.dirichlet([1, 1], (N, H, *cells))
    mdps = [e2d.tabular_mdp(initial, *tables, payouts) for tables in zip(moves, pays, strict=True)]
    policies = rng.integers(ACTIONS, size=(POLICIES, H, STATES))
    models, few = e2d.mdp_class(mdps, policies), e2d.mdp_class(mdps[: USUAL["N"]], policies)
    bayes, q = e2d.posterior(models, eta=0.5), models.mdps.optimal_q

    def run(algorithm: Callable[..., e2d.Run], divergence: Callable, estimator: object, **options: object) -> Callable:
        return lambda: algorithm(divergence(), estimator, 0, rounds=T, rng=np.random.default_rng(1), **options)

    squared, hellinger = partial(e2d.squared, models), partial(e2d.hellinger, models)
    plain, optimistic = partial(e2d.e2d, gamma=GAMMA), partial(e2d.optimistic_e2d, gamma=GAMMA)
    return {
        "`posterior_sampling`, `posterior`": run(e2d.posterior_sampling, squared, bayes),
        "`e2d`, `squared`, `posterior`": run(plain, squared, bayes),
        "randomized `e2d`, `hellinger`, `mismatch_weights`": run(
            plain, hellinger, e2d.mismatch_weights(models), randomized=True
        ),
        "`optimistic_e2d`, `squared`, `squared_loss_weights`": run(
            optimistic, squared, e2d.squared_loss_weights(models.values, 0.5, GAMMA)
        ),
        "`optimistic_e2d`, `bilinear`, `optimistic_bilinear`": run(
            optimistic, partial(e2d.bilinear, few, q), e2d.optimistic_bilinear(q, initial, GAMMA, 0.5), batch_size=4
        ),
        "`optimistic_e2d`, `squared_bellman`, `bellman_two_timescale`": run(
            optimistic,
            partial(e2d.squared_bellman, few, q),
            e2d.bellman_two_timescale(q, 0.5, 1 / (12 * GAMMA * H)),
            batch_size=H,
            sampler=e2d.fresh_draws,
        ),
    }


def tenfold() -> list[dict[str, int]]:
    """The usual sizes, and then each of them ten times as large."""
    return [USUAL, *({**USUAL, size: 10 * value} for size, value in USUAL.items())]


def growth() -> None:
    print(f"\nA whole run, and the growth of its time / memory when a size grows tenfold, from {USUAL}\n")
    print("| Learner | ms | T | H | N |\n|---|---|---|---|---|")
    cases = [learners(**sizes) for sizes in tenfold()]
    for name in cases[0]:
        usual, *grown = (np.array([seconds(case[name]), peak_bytes(case[name])]) for case in cases)
        factors = " | ".join("{:.1f} / {:.1f}".format(*cost / usual) for cost in grown)
        print(f"| {name} | {1000 * usual[0]:.0f} | {factors} |")


def hedge(runs: tuple[int, ...], T: int, H: int, N: int) -> None:
    learner, rng = e2d.exponential_weights(N, 0.5), np.random.default_rng(0)
    for _ in range(T):
        learner = learner.updated(rng.random((*runs, N)))


def algorithm_5(runs: tuple[int, ...], T: int, H: int, N: int) -> None:
    learner, rng = e2d.two_timescale(N, 0.5, 0.5), np.random.default_rng(0)
    predictions = rng.random((H, N))
    for _ in range(T):
        learner = learner.updated(predictions, rng.random((*runs, H, N)))


def speedups() -> None:
    print(f"\nIndependent runs along a leading axis against a loop over runs, from {USUAL}\n")
    print("| Learner | us a run | Speed-up | With 10 T | With 10 H | With 10 N |\n|---|---|---|---|---|---|")
    for name, learn in {"exponential_weights": hedge, "two_timescale": algorithm_5}.items():
        cells = []
        for sizes in tenfold():
            runs = max(10, CELLS // sizes["N"] ** (2 if learn is algorithm_5 else 1))
            batched = seconds(partial(learn, (runs,), **sizes)) / runs
            cells += [f"{batched * 1e6:.0f}"] * (sizes is USUAL)
            cells.append(f"{seconds(partial(learn, (), **sizes)) / batched:.0f}")
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    against_linprog()
    growth()
    speedups()
