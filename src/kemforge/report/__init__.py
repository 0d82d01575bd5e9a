"""One HTML page of results, which needs no other file and no network."""

from .page import render
from .results import Result, measured, read_results, recorded_results

__all__ = ["Result", "measured", "read_results", "recorded_results", "render"]
