"""Products modulo an odd number: number-theoretic transforms of any smooth length, and their last resort, schoolbook.

`roots` is the algebra, `field` the arithmetic, and `constants` and `loops` serve them. `passes`, `leaves` and
`recombine` write the three stages of a product, which tune/ntt puts together.
"""
