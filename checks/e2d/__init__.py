"""The Estimation-to-Decisions paper, with its properties, counterexamples and plots attached."""

from lemmacheck.spec.e2d.statements import paper

from . import bilinear, counterexamples, games, one_round, paths, plots, separations

__all__ = ["bilinear", "counterexamples", "games", "one_round", "paper", "paths", "plots", "separations"]
