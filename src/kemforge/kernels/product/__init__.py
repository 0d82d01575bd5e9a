"""Polynomial products on 16-bit lanes, for q a power of two: schoolbook, Karatsuba and Toom, plain or Toeplitz.

linear and toom hold the algebra, and views says where coefficients lie. A routine is a list of steps: sweeps of a
linear map, tiles of schoolbook, and calls. Every step knows its price before any code is written.
"""
