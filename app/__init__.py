"""A proof checker and executable spec for learning-theory papers."""

lazy from .api import Answer, prove
lazy from .spec import Paper, use
lazy from .symbolic.syntax.plain import BadInput
lazy from .tuning import tune

__all__ = ["Answer", "BadInput", "Paper", "prove", "tune", "use"]
