"""The joint-KL paper with its evidence attached."""

from lemmacheck.spec.joint_kl.statements import paper

from . import counterexamples, facts, hard_instances, in_sample, plots, theorems

__all__ = ["counterexamples", "facts", "hard_instances", "in_sample", "paper", "plots", "theorems"]
