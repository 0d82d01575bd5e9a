"""Streamlined NTRU Prime and NTRU LPRime. Small polynomials are kept as they are encoded: two bits of a + 1."""

from __future__ import annotations

from enum import IntEnum, auto

from kemforge.hardware import sorting
from kemforge.hardware.design import AcceleratorDesign, KeyParts, defined
from kemforge.hardware.flow import BitString, Flow, buffer, constant, repeated, request, squeezed, words
from kemforge.hardware.move import FIRST_OP, HashUnit
from kemforge.hardware.program import SHA512, Microprogram, Parts, Sink, select
from kemforge.hardware.radix import Coder


class Prime(IntEnum):
    """A product is LOAD, a FEED that gives its low half, and a FOLD of that low half."""

    KEY = FIRST_OP  # a word of the key of AES
    STREAM = auto()  # anything -> 32 bits of its stream
    TAG = auto()  # 32 bits -> a key to sort, with its coefficient in the low bits
    STREAM_TAG = auto()  # anything -> such a key from the stream
    SORT = auto()  # a key -> a key (sorting.py)
    MERGE = auto()  # 2 digits -> their value (radix.py)
    SPLIT = auto()  # a digit, and bytes in aux -> 2 digits
    WEIGH = auto()  # a small coefficient, to be counted if it is not 0
    VERDICT = auto()  # anything -> 1 if the count is wrong
    REDUCE = auto()  # 32 bits -> that modulo q
    LOAD = auto()  # 32 small coefficients into the array
    FEED_FULL = auto()  # a digit of radix q
    FEED_ROUNDED = auto()  # a digit of radix (q + 2) / 3
    FEED_SMALL = auto()  # a small coefficient
    FOLD_ROUND = auto()  # -> the digit of the rounded product
    FOLD_TRIPLE = auto()  # -> three times the product, centred, modulo 3
    FOLD_SMALL = auto()  # -> the product modulo 3
    FOLD_TOP = auto()  # with a bit of r in aux -> 4 bits of T
    FOLD_BIT = auto()  # with 4 bits of T in aux -> a bit of r


def _hash(program: Microprogram, target: BitString | Sink, tag: int | list[Flow], *parts: Parts) -> None:
    program.absorb(SHA512, constant(tag, 8) if isinstance(tag, int) else tag, *parts)
    program.run(squeezed(256), target)


class _Ring:
    """What both schemes do, and the memory that they do it in."""

    def __init__(self, design: PrimeDesign) -> None:
        p, sizes = design.p, design.scheme.sizes
        self.p, self.rounded = p, (design.q + 2) // 3
        self.coder = Coder(p, Prime.MERGE, Prime.SPLIT)
        self.pk, self.sk = buffer("pk", 8 * sizes.pk), buffer("sk", 8 * sizes.sk)
        self.ct, self.again = buffer("ct", 8 * sizes.ct), buffer("again", 8 * sizes.ct)
        self.low, self.digits, self.keys = buffer("low", 16 * p), buffer("digits", 16 * p), buffer("keys", 32 * p)
        self.pk_hash, self.confirm = buffer("pk_hash", 256), buffer("confirm", 256)
        self.secret, self.fallback = buffer("secret", 256), buffer("fallback", 256)
        self.tags = buffer("tags", 128)
        self.small_bits = 8 * -(-p // 4)

    def small(self, name: str) -> BitString:
        """Room for a small polynomial, in the whole words that the array loads."""
        return buffer(name, 64 * words(2 * self.p))

    def short(self, program: Microprogram, tagged: Flow, target: BitString) -> None:
        program.run(tagged, self.keys)
        sorting.sort(program, Prime.SORT, self.keys)
        program.run(self.keys.resized(32, 2), target)

    def times(self, program: Microprogram, op: Prime, wide: BitString, small: BitString | None) -> None:
        """Leave the low half of a product in `low`. With no `small`, the array keeps the one that it has."""
        load: Parts = small.through(Prime.LOAD, 64) if small else []
        program.run([load, wide.through(op, wide.length // self.p, 16)], self.low)

    def rounded_product(self, program: Microprogram, op: Prime, wide: BitString, small: BitString | None) -> list[Flow]:
        self.times(program, op, wide, small)
        program.run(self.low.through(Prime.FOLD_ROUND, 16, 16), self.digits)
        return self.coder.encode(program, self.digits, self.rounded)

    def reply(self, encaps: Microprogram, sealed: Parts) -> None:
        encaps.run(sealed, self.ct, Sink.REPLY)
        _hash(encaps, Sink.REPLY, 1, self.secret, self.ct)

    def conclude(self, decaps: Microprogram, sealed: Parts) -> None:
        decaps.run(sealed, self.again)
        decaps.compare(self.ct, self.again)
        decaps.run([constant(1, 64), constant(0, 64)], self.tags)
        tag = select(self.tags[:8], self.tags[64:72])
        _hash(decaps, Sink.REPLY, tag, select(self.secret, self.fallback), self.ct)


class PrimeDesign(AcceleratorDesign):
    p, q, weight = defined("P"), defined("Q"), defined("W")

    stages = "kf_prime_stages"
    ops = Prime
    hash_unit = HashUnit.SHA512

    @property
    def parameters(self) -> dict[str, int | str]:
        return {"P": self.p, "Q": self.q, "Weight": self.weight, "SortCells": sorting.CELLS}

    def scrub(self, program: Microprogram) -> None:
        program.run([sorting.scrub(Prime.SORT), repeated(0, Prime.WEIGH, 1), repeated(0, Prime.KEY, 4)])
        program.run([repeated(0, Prime.LOAD, words(2 * self.p)), repeated(0, Prime.FEED_SMALL, 1, results=1)])


class Streamlined(PrimeDesign):
    @property
    def draws(self) -> tuple[int, int]:
        return self.p, 4

    @property
    def key_parts(self) -> KeyParts:
        hash_at = self.scheme.sizes.sk - 32
        return KeyParts(hash_at - (self.p + 3) // 4, hash_at)

    def write(self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram) -> None:
        ring, p = _Ring(self), self.p
        h = buffer("h", 16 * p)
        f, v, r, usual = (ring.small(name) for name in ("f", "v", "r", "usual"))

        def seal(program: Microprogram) -> Parts:
            _hash(program, ring.secret, 3, r[: ring.small_bits])
            _hash(program, ring.confirm, 2, ring.secret, ring.pk_hash)
            return [ring.rounded_product(program, Prime.FEED_FULL, h, r), ring.confirm]

        load_pk.receive(ring.pk)
        _hash(load_pk, ring.pk_hash, 4, ring.pk)
        ring.coder.decode(load_pk, ring.pk, self.q, h)

        load_sk.receive(ring.sk)
        *smalls, pk, rho, pk_hash = ring.sk.cut(ring.small_bits, ring.small_bits, ring.pk.length, ring.small_bits)
        for part, target in zip((*smalls, pk_hash), (f, v, ring.pk_hash), strict=True):
            load_sk.run(part, target)
        _hash(load_sk, ring.fallback, 3, rho)
        ring.coder.decode(load_sk, pk, self.q, h)
        load_sk.run([constant(2, 2, self.weight), constant(1, 2, p - self.weight)], usual)

        ring.short(encaps, request(32 * p).through(Prime.TAG, 32, 32), r)
        ring.reply(encaps, seal(encaps))

        decaps.receive(ring.ct)
        ring.coder.decode(decaps, ring.ct, ring.rounded, ring.digits)
        ring.times(decaps, Prime.FEED_ROUNDED, ring.digits, f)
        decaps.run(ring.low.through(Prime.FOLD_TRIPLE, 16, 2), r)
        ring.times(decaps, Prime.FEED_SMALL, r[: 2 * p], v)
        decaps.run(ring.low.through(Prime.FOLD_SMALL, 16, 2), r)
        decaps.run([r[: 2 * p].through(Prime.WEIGH, 2), repeated(0, Prime.VERDICT, 1, 1)], Sink.CHECK)
        decaps.run(select(r, usual), r)
        decaps.forget()
        ring.conclude(decaps, seal(decaps))


class Lpr(PrimeDesign):
    @property
    def key_parts(self) -> KeyParts:
        return KeyParts(self.scheme.sizes.sk - 64, self.scheme.sizes.sk - 32)

    @property
    def parameters(self) -> dict[str, int | str]:
        return super().parameters | {f"Tau{i}": int(self.macros[f"TAU{i}"]) for i in range(4)}

    def write(self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram) -> None:
        ring, p = _Ring(self), self.p
        generator, public = buffer("generator", 16 * p), buffer("public", 16 * p)
        a, b, key = ring.small("a"), ring.small("b"), buffer("key", 256)
        beside, top = buffer("beside", 64 * 256), buffer("top", 4 * 256)
        first = ring.low[: 16 * 256]

        def expand(program: Microprogram, pk: BitString) -> None:
            program.run([pk[:256].through(Prime.KEY, 64), repeated(0, Prime.STREAM, p, 32)], ring.keys)
            program.run(ring.keys.through(Prime.REDUCE, 32, 16), generator)
            ring.coder.decode(program, pk[256:], ring.rounded, public)

        def seal(program: Microprogram) -> Parts:
            _hash(program, key, 5, ring.secret)
            _hash(program, ring.confirm, 2, ring.secret, ring.pk_hash)
            program.run(key.through(Prime.KEY, 64))
            ring.short(program, repeated(0, Prime.STREAM_TAG, p, 32), b)
            program.run(ring.secret.resized(1, 64), beside)
            ring.times(program, Prime.FEED_ROUNDED, public, b)
            program.run(first.through(Prime.FOLD_TOP, 16, 4, aux=beside), top)
            return [ring.rounded_product(program, Prime.FEED_FULL, generator, None), top, ring.confirm]

        load_pk.receive(ring.pk)
        _hash(load_pk, ring.pk_hash, 4, ring.pk)
        expand(load_pk, ring.pk)

        load_sk.receive(ring.sk)
        small, pk, rho, pk_hash = ring.sk.cut(ring.small_bits, ring.pk.length, 256)
        for part, target in (small, a), (rho, ring.fallback), (pk_hash, ring.pk_hash):
            load_sk.run(part, target)
        expand(load_sk, pk)

        encaps.receive(ring.secret)
        ring.reply(encaps, seal(encaps))

        decaps.receive(ring.ct)
        ring.coder.decode(decaps, ring.ct, ring.rounded, ring.digits)
        decaps.run(ring.ct[-1280:-256].resized(4, 64), beside)
        ring.times(decaps, Prime.FEED_ROUNDED, ring.digits, a)
        decaps.run(first.through(Prime.FOLD_BIT, 16, 1, aux=beside), ring.secret)
        ring.conclude(decaps, seal(decaps))


DESIGNS = (
    *(Streamlined(f"sntrup{p}", number) for number, p in enumerate((653, 761, 857), 0x0601)),
    *(Lpr(f"ntrulpr{p}", number) for number, p in enumerate((653, 761, 857), 0x0701)),
)
