"""CPU time of a whole E2D round, against that of solving the round's game afresh with `scipy.optimize.linprog`."""

import time

import numpy as np
from scipy.optimize import linprog

from lemmacheck.spec import e2d

ROUNDS = 500
SEEDS = range(3)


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


def main() -> None:
    print("| Models | Decisions | Divergence | Algorithm | gamma | Round (ms) | linprog (ms) | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for models, decisions, name, optimistic, gamma in [
        (64, 32, "hellinger", False, 2),
        (64, 32, "hellinger", False, 20),
        (64, 32, "hellinger", True, 20),
        (64, 32, "squared", False, 20),
        (64, 32, "squared", True, 200),
        (640, 32, "hellinger", False, 20),
    ]:
        ours, theirs = measure(models, decisions, name, optimistic, gamma)
        algorithm = "optimistic E2D" if optimistic else "E2D"
        figures = f"{1000 * ours:.2f} | {1000 * theirs:.2f} | {theirs / ours:.1f}"
        print(f"| {models} | {decisions} | {name} | {algorithm} | {gamma} | {figures} |")


if __name__ == "__main__":
    main()
