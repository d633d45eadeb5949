from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import binom

from lemmacheck.checks.statistics import ALPHA, clopper_pearson, mean_interval
from lemmacheck.spec.simulation import simulate

uniform = np.random.Generator.random


def test_clopper_pearson_inverts_the_binomial_tails():
    low, high = clopper_pearson(300, 1000)
    assert binom.sf(299, 1000, low) == pytest.approx(ALPHA, rel=1e-6, abs=0)
    assert binom.cdf(300, 1000, high) == pytest.approx(ALPHA, rel=1e-6, abs=0)
    assert clopper_pearson(0, 10)[0] == 0 and clopper_pearson(10, 10)[1] == 1


def test_mean_interval_covers_the_mean_and_is_narrow():
    low, high = mean_interval(simulate(uniform, 100_000, seed=0), 0, 1)
    assert 0.48 < low < 0.5 < high < 0.52
    with pytest.raises(ValueError, match="all in"):
        mean_interval([0, 2], 0, 1)


def test_batches_differ_and_executors_do_not():
    alone = simulate(uniform, 2500, seed=1)
    assert len(set(alone)) == 2500
    assert not np.array_equal(alone, simulate(uniform, 2500, seed=2))
    with ThreadPoolExecutor(3) as executor:
        assert np.array_equal(alone, simulate(uniform, 2500, seed=1, executor=executor))


def test_an_experiment_must_give_one_entry_a_run():
    with pytest.raises(ValueError, match="shape"):
        simulate(lambda rng, size: rng.random(), 10, seed=0)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_local_dask_cluster_gives_the_same_runs(workers):
    distributed = pytest.importorskip("distributed")

    def experiment(rng, size):
        return rng.random(size)

    options = {"n_workers": workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        spread = simulate(experiment, 4500, seed=1, executor=client.get_executor())
    assert np.array_equal(spread, simulate(experiment, 4500, seed=1))
