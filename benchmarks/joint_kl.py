"""CPU time and peak memory of the joint-KL learners. Run: python benchmarks/joint_kl.py"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl.learners import Learner

USUAL = {"n": 20, "H": 6, "N": 4}
SAMPLED_SEQUENCES = 4  # the mixtures over sequences estimate their KL, where the others compute it
LEARNERS: dict[str, tuple[Learner, int | None]] = {
    "joint_erm": (jk.joint_erm, None),
    "per_step_erm": (jk.per_step_erm, None),
    "joint_posterior": (jk.joint_posterior, SAMPLED_SEQUENCES),
    "per_step_posterior": (jk.per_step_posterior, None),
    "fixed_share": (partial(jk.fixed_share, alpha=0.2), None),
    "switching_posterior": (partial(jk.switching_posterior, alpha=0.2), SAMPLED_SEQUENCES),
    "averaged_joint_posterior": (jk.averaged_joint_posterior, SAMPLED_SEQUENCES),
    "averaged_per_step_posterior": (jk.averaged_per_step_posterior, None),
    "averaged_switching_posterior": (partial(jk.averaged_switching_posterior, alpha=0.2), SAMPLED_SEQUENCES),
}


def experiment(name: str, n: int, H: int, N: int) -> jk.Experiment:
    """Random policies on bits, which depend on the step and on the last token."""
    tables = np.random.default_rng(0).dirichlet([2, 2], (N + 1, H, 2))
    automaton = jk.Automaton.last_tokens(1)
    truth, *members = (jk.finite_state_policy(automaton, table) for table in tables)
    learner, sequences = LEARNERS[name]
    return jk.Experiment(learner, truth, jk.PolicyClass(members), n, sequences)


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def one_at_a_time(case: jk.Experiment, trials: int) -> list[float]:
    rng, kl = np.random.default_rng(0), []
    for _ in range(trials):
        predictor = case.learner(case.policies, case.truth.sample(case.n, rng))
        if case.kl_sequences:
            kl.append(float(jk.estimated_kl(case.truth, predictor, case.kl_sequences, rng)))
        else:
            kl.append(float(jk.joint_kl(case.truth, predictor)))
    return kl


def speedups() -> None:
    print(f"\nSimulation against a loop over data sets, from {USUAL}\n")
    print("| Learner | us a data set | Speed-up | With 10 n | With 10 H | With 10 N |\n|---|---|---|---|---|---|")
    for name in LEARNERS:
        cells = []
        for grown in (None, *USUAL):
            case = experiment(name, **{size: value * (10 if size == grown else 1) for size, value in USUAL.items()})
            batched = seconds(partial(case.simulate, 1000)) / 1000
            cells += [f"{batched * 1e6:.1f}"] * (grown is None)
            cells.append(f"{seconds(partial(one_at_a_time, case, 10)) / 10 / batched:.0f}")
        print(f"| `{name}` | {' | '.join(cells)} |")


def growth() -> None:
    base = {"n": 200, "H": 60, "N": 40}
    print(f"\nGrowth of time / memory for one data set when a size grows tenfold, from {base}\n")
    print("| Learner | n | H | N |\n|---|---|---|---|")
    for name in LEARNERS:
        costs = []
        for grown in (None, *base):
            case = experiment(name, **{size: value * (10 if size == grown else 1) for size, value in base.items()})
            work = partial(one_at_a_time, case, 1)
            costs.append(np.array([seconds(work), peak_bytes(work)]))
        print(f"| `{name}` | {' | '.join('{:.1f} / {:.1f}'.format(*cost / costs[0]) for cost in costs[1:])} |")


def long_horizons() -> None:
    print("\nExact joint KL of a class of four\n\n| H | ms |\n|---|---|")
    for horizon in (1000, 10_000, 100_000):
        case = experiment("joint_erm", 1, horizon, 4)
        print(f"| {horizon:,} | {seconds(partial(jk.joint_kl, case.truth, case.policies)) * 1000:.0f} |")


if __name__ == "__main__":
    speedups()
    growth()
    long_horizons()
