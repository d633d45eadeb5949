"""Autoregressive learning under joint KL: the policies and learners, and the paper in `statements`."""

from .automata import Automaton
from .classes import PolicyClass, Tally
from .covers import ParametricClass, greedy_cover, log_ratio_distance, softmax_class
from .divergences import (
    estimated_kl,
    joint_kl,
    log_ratio_bound,
    log_ratio_law,
    squared_hellinger,
    step_hellinger,
    step_kl,
)
from .learners import (
    averaged_joint_posterior,
    averaged_per_step_posterior,
    averaged_switching_posterior,
    fixed_share,
    joint_erm,
    joint_posterior,
    per_step_erm,
    per_step_posterior,
    switching_posterior,
)
from .logspace import TooLarge
from .paths import least_cost, lifted, log_induced_prior
from .policies import FiniteStatePolicy, Policy, PrefixPolicy, bernoulli, finite_state_policy, iid
from .predictors import Path
from .risk import Experiment, Risk

__all__ = [
    "Automaton",
    "Experiment",
    "FiniteStatePolicy",
    "ParametricClass",
    "Path",
    "Policy",
    "PolicyClass",
    "PrefixPolicy",
    "Risk",
    "Tally",
    "TooLarge",
    "averaged_joint_posterior",
    "averaged_per_step_posterior",
    "averaged_switching_posterior",
    "bernoulli",
    "estimated_kl",
    "finite_state_policy",
    "fixed_share",
    "greedy_cover",
    "iid",
    "joint_erm",
    "joint_kl",
    "joint_posterior",
    "least_cost",
    "lifted",
    "log_induced_prior",
    "log_ratio_bound",
    "log_ratio_distance",
    "log_ratio_law",
    "per_step_erm",
    "per_step_posterior",
    "softmax_class",
    "squared_hellinger",
    "step_hellinger",
    "step_kl",
    "switching_posterior",
]
