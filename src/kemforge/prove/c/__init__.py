"""Proves the library's C with CBMC, a function at a time. `make proofs` runs it, and docs/proofs.md explains it."""
