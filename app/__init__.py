"""A proof checker and executable spec for learning-theory papers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import Answer, prove
    from .spec import Paper, use
    from .symbolic.syntax.plain import BadInput
    from .tuning import tune

__all__ = ["Answer", "BadInput", "Paper", "prove", "tune", "use"]
_HOMES = {
    "tune": ".tuning",
    "Answer": ".api",
    "prove": ".api",
    "Paper": ".spec",
    "use": ".spec",
    "BadInput": ".symbolic.syntax.plain",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that importing one part of the package does not load the others."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
