"""Simulations that give the same runs on any number of workers."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

Experiment = Callable[[np.random.Generator, int], ArrayLike]


def simulate(
    experiment: Experiment, runs: int, seed: int, executor: Executor | None = None, batch: int = 1000
) -> NDArray:
    """Join `experiment(rng, size)` over batches. Each batch has its own seed, so the executor does not matter."""
    if runs < 1 or batch < 1:
        raise ValueError(f"runs and batch must be positive, not {runs} and {batch}")
    sizes = [min(batch, runs - done) for done in range(0, runs, batch)]
    seeds = np.random.SeedSequence(seed).spawn(len(sizes))
    return np.concatenate(list((executor.map if executor else map)(partial(_batch, experiment), seeds, sizes)))


def _batch(experiment: Experiment, seed: np.random.SeedSequence, size: int) -> NDArray:
    results = np.asarray(experiment(np.random.default_rng(seed), size))
    if results.shape[:1] != (size,):
        raise ValueError(f"asked for {size} runs, the experiment returned an array of shape {results.shape}")
    return results
