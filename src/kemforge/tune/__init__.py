"""From a ring and a budget to the best verified multiplier. docs/tuner.md is the manual."""

from .family import Cost, Sizes
from .multiplier import Multiplier, front, polymul
from .plan import Plan

__all__ = ["Cost", "Multiplier", "Plan", "Sizes", "front", "polymul"]
