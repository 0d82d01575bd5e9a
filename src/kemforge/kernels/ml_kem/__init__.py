"""The kernels of ML-KEM and Kyber. lib/kem/ml_kem/ring.inc and sample.h give their contracts."""
