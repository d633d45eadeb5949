"""Proofs of claims about every distribution: inequalities that hold pointwise, averaged."""

from .search import MomentSearch

__all__ = ["MomentSearch"]
