"""kemforge: lattice KEMs for Arm Cortex-M, with their generator, tuner, simulator and accelerators."""
