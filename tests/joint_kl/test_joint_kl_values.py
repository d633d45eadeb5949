"""The learners against tests/data/joint-kl/values.json."""

import json
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances, statements
from lemmacheck.symbolic.numeric import evaluate

ROWS = json.loads((Path(__file__).parents[1] / "data/joint-kl/values.json").read_text())["values"]
CHECKS = {}


def computes(*ids):
    return lambda function: CHECKS.update(dict.fromkeys(ids, function))


def real(text):
    return np.log(real(text[4:-1])) if text.startswith("log(") else float(Fraction(text))


def by_prefix(table, horizon):
    def next_token(prefix):
        one = real(table["".join(map(str, prefix))])
        return [1 - one, one]

    return jk.PrefixPolicy(next_token, horizon)


def by_state(table, horizon):
    automaton = jk.Automaton.last_tokens(horizon - 1)
    ones = np.full((horizon, automaton.states), 0.5)
    for prefix, one in table.items():
        ones[len(prefix), int(prefix or "0", 2)] = real(one)
    return jk.finite_state_policy(automaton, np.stack([1 - ones, ones], -1))


def tables(inputs, build):
    return build(inputs["star"], inputs["H"]), jk.PolicyClass(build(each, inputs["H"]) for each in inputs["policies"])


def risks(truth, policies, n, **learners):
    return {name: jk.Experiment(learner, truth, policies, n).exact().mean for name, learner in learners.items()}


def packing(inputs):
    return instances.tilted_class(inputs["vectors"], real(inputs["eps"]))


@computes("hadamard-pair")
def _(inputs, build):
    return jk.joint_kl(packing(inputs)[0], packing(inputs)[1])


@computes("hadamard-uniform")
def _(inputs, build):
    return jk.joint_kl(packing(inputs)[0], jk.iid([1 / 8] * 8))


@computes("hadamard-average")
def _(inputs, build):
    average = jk.joint_posterior(packing(inputs), [])
    masses = np.exp(average.log_probability(np.arange(8)[:, None]))
    return {"average": masses, "kl": jk.joint_kl(packing(inputs)[0], average)}


@computes("hadamard-fano")
def _(inputs, build):
    information, error = instances.identification(packing(inputs), inputs["n"])
    return {"information": information, "bayes_error": error}


@computes("chain-rule")
def _(inputs, build):
    pair = tables(inputs, build)
    return {"joint": jk.joint_kl(*pair), "steps": jk.step_kl(*pair), "G": jk.log_ratio_bound(*pair)}


@computes("alg2-per-step")
def _(inputs, build):
    truth, policies = tables(inputs, build)
    predictor = jk.per_step_posterior(policies, inputs["data"])
    return {"weights": predictor.weights, "kl": jk.joint_kl(truth, predictor)}


@computes("alg3-weights")
def _(inputs, build):
    truth, policies = tables(inputs, build)
    predictor = jk.fixed_share(policies, inputs["data"], real(inputs["alpha"]))
    evidence = np.exp(jk.switching_posterior(policies, inputs["data"], real(inputs["alpha"])).log_evidence[0])
    return {"weights": predictor.weights, "evidence": evidence, "kl": jk.joint_kl(truth, predictor)}


@computes("erm-risks")
def _(inputs, build):
    return risks(*tables(inputs, build), inputs["n"], joint=jk.joint_erm, per_step=jk.per_step_erm)


@computes("posterior-risks")
def _(inputs, build):
    return risks(
        *tables(inputs, build),
        inputs["n"],
        joint_final=jk.joint_posterior,
        joint_average=jk.averaged_joint_posterior,
        per_step_final=jk.per_step_posterior,
        per_step_average=jk.averaged_per_step_posterior,
        algorithm3=partial(jk.fixed_share, alpha=real(inputs["alpha"])),
        joint_share_average=partial(jk.averaged_switching_posterior, alpha=real(inputs["alpha"])),
    )


@computes("prior-complexity")
def _(inputs, build):
    values = {**inputs, "alpha": real(inputs["alpha"])}
    path = jk.Path(jk.PolicyClass([jk.bernoulli(0.5, inputs["H"])] * inputs["N"]), inputs["path"])
    return {
        "printed": evaluate(statements.paper["fixed-share-cost"].left, values),
        "induced": -jk.log_induced_prior(path, values["alpha"]),
        "printed_bound": evaluate(statements.paper["fixed-share-prior"].right, values),
    }


@computes("eq18-failure")
def _(inputs, build):
    policies = instances.two_coins(np.log(3), 0.5, inputs["H"]).policies
    predictor = jk.fixed_share(policies, inputs["data"], real(inputs["alpha"]))
    return {
        "left": -predictor.log_probability(inputs["data"]).sum(),
        "right": np.log(2) - jk.Path(policies, inputs["path"]).log_probability(inputs["data"]).sum(),
    }


@computes("in-sample-vs-risk")
def _(inputs, build):
    truth, policies = instances.two_coins(np.log(3), 3 / 4)
    data = np.array([[[0]], [[1]]])
    true_logs = truth.log_probability(data[:, 0])
    own_logs = jk.joint_posterior(policies, data).log_probability(data[:, 0]).diagonal()
    return {"in_sample": np.exp(true_logs) @ (true_logs - own_logs)} | risks(
        truth, policies, 1, risk=jk.joint_posterior
    )


@computes("prop1-n4", "prop1-n25", "prop1-repaired", "final-posterior-failure")
def _(inputs, build):
    bias = inputs["truth"][4:-1]
    truth, policies = instances.two_coins(
        real(inputs["a"]), instances.logistic(real(bias[8:-1])) if bias.startswith("sigmoid") else real(bias)
    )
    learners = {"erm": partial(jk.joint_erm, ties="last"), "final_posterior": jk.joint_posterior}
    if inputs["n"] < 25:
        learners["averaged_posterior"] = jk.averaged_joint_posterior
    return {"mu_star": jk.joint_kl(truth, policies).min()} | risks(truth, policies, inputs["n"], **learners)


@computes("rare-context-unseen")
def _(inputs, build):
    truth, policies = instances.rare_contexts(inputs["H"], inputs["n"], np.log(3))
    return jk.joint_kl(truth, jk.fixed_share(policies, inputs["data"], 0))


@computes("rare-context-risks")
def _(inputs, build):
    return risks(
        *instances.rare_contexts(inputs["H"], inputs["n"], np.log(3)),
        inputs["n"],
        erm=partial(jk.joint_erm, ties="last"),
        algorithm3=partial(jk.fixed_share, alpha=0),
        joint_average=jk.averaged_joint_posterior,
    )


@computes("hellinger-chain")
def _(inputs, build):
    pair = build(inputs["star"], inputs["H"]), build(inputs["policy"], inputs["H"])
    return {"joint": jk.squared_hellinger(*pair), "steps": jk.step_hellinger(*pair).sum()}


@pytest.mark.parametrize("build", [by_prefix, by_state])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_reference_value(row, build):
    found, expected = CHECKS[row["id"]](row["inputs"], build), row["value"]
    if not isinstance(expected, dict):
        found, expected = {"": found}, {"": expected}
    assert found.keys() == expected.keys()
    for name, value in expected.items():
        np.testing.assert_allclose(found[name], np.array(value, dtype=float), rtol=1e-10, err_msg=name)
