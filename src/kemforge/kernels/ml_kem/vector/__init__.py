"""The kernels modulo 3329 for Helium, whose vectors hold eight coefficients. They keep the scalar ones' contracts."""
