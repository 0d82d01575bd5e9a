"""Runs Cortex-M images with no board, and counts their cycles and stack. docs/timing.md gives the model."""

from .call import Argument, Fault, In, InOut, Out, Rng, Run
from .image import Image
from .machine import Machine

__all__ = ["Argument", "Fault", "Image", "In", "InOut", "Machine", "Out", "Rng", "Run"]
