"""The search for proofs of rate claims."""

from .search import RateSearch

__all__ = ["RateSearch"]
