"""LaTeX, in and out. A formula passes through expander, layout, displays, relations, expressions and reading."""

from .printer import to_latex
from .reading import Reading, read_latex

__all__ = ["Reading", "read_latex", "to_latex"]
