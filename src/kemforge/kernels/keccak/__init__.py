"""The kernels of lib/hash/keccak.h."""
