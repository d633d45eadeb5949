"""The search for proofs of rate claims."""

from .search import MagnitudeSearch, RateSearch

__all__ = ["MagnitudeSearch", "RateSearch"]
