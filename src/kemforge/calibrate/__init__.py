"""Holds the timing model against silicon. docs/timing.md says how."""
