"""The kernels of masked ML-KEM: every instruction that touches a share, but for the linear steps of the ring."""
