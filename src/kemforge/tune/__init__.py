"""From a ring and a budget to the best verified multiplier. docs/tuner.md is the manual."""
