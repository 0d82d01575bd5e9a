"""Products modulo an odd number: number-theoretic transforms of any smooth length, and their last resort, schoolbook.

`roots` and `plantard` are the algebra, and `field` and `wide` the arithmetic, which ML-KEM's kernels use too.
`passes`, `leaves` and `recombine` write the three stages of a product with the help of `constants` and `loops`;
tune/ntt joins them.
"""
