"""The vocabulary for writing a paper down."""

from .evidence import Enumeration, Sample, Simulation
from .exhibits import Curve, Derivation, Plot
from .paper import Paper
from .statement import Statement, use

__all__ = ["Curve", "Derivation", "Enumeration", "Paper", "Plot", "Sample", "Simulation", "Statement", "use"]
