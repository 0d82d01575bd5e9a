"""Round5's ring KEM. Loading a key expands its public polynomial, and samples the secret of a secret key."""

from __future__ import annotations

from enum import IntEnum, auto

from kemforge.hardware.design import AcceleratorDesign, KeyParts, defined
from kemforge.hardware.flow import BitString, Flow, buffer, repeated, request, squeezed, words, zeros
from kemforge.hardware.move import FIRST_OP
from kemforge.hardware.program import SHAKE128, SHAKE256, Microprogram, Parts, Sink, select

P_BITS = 9


class Round5(IntEnum):
    PLACE = FIRST_OP  # a 16-bit word into the sampler -> nothing of use
    TAKE = auto()  # anything -> 32 of the sampler's coefficients, which it then wipes
    LOAD = auto()  # 32 coefficients into the array
    CLEAR = auto()  # zeroes the sums
    FEED = auto()  # one step of the array with a coefficient
    ROUND = auto()  # anything -> a coefficient of the product, rounded from q to p
    SEAL = auto()  # a bit of the message -> a coefficient of v
    OPEN = auto()  # a coefficient of v -> a bit of the message


class Round5Design(AcceleratorDesign):
    n, weight, q_bits, t_bits = defined("N"), defined("WEIGHT"), defined("Q_BITS"), defined("T_BITS")
    tries = defined("DRAWS")  # words for the sampler: too few with a chance below 2^-(the secret's bits)

    stages = "kf_round5_stages"
    ops = Round5

    @property
    def draws(self) -> tuple[int, int]:
        return 1, self.scheme.sizes.ss

    @property
    def key_parts(self) -> KeyParts:
        return KeyParts(self.scheme.sizes.ss, 2 * self.scheme.sizes.ss)

    @property
    def parameters(self) -> dict[str, int | str]:
        return {"N": self.n, "Weight": self.weight, "QBits": self.q_bits, "TBits": self.t_bits}

    @property
    def _words(self) -> int:
        """Of a secret."""
        return words(2 * (self.n + 1))

    def write(self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram) -> None:
        n, sizes, size = self.n, self.scheme.sizes, 8 * self.scheme.sizes.ss
        shake = SHAKE128 if size == 128 else SHAKE256
        pk, ct, again = buffer("pk", 8 * sizes.pk), buffer("ct", 8 * sizes.ct), buffer("again", 8 * sizes.ct)
        public, derived, m = buffer("public", self.q_bits * n), buffer("key_tag_coins", 3 * size), buffer("m", size)
        secret, fresh = buffer("secret", 64 * self._words), buffer("fresh", 64 * self._words)
        fallback = buffer("fallback", size)
        (sigma, b, padding), (key, tag, coins) = pk.cut(size, P_BITS * n), derived.split(3)

        def sample(p: Microprogram, seed: BitString, target: BitString) -> None:
            p.absorb(shake, seed)
            p.run(repeated(0, Round5.TAKE, self._words, results=self._words))
            p.run(squeezed(16 * self.tries).through(Round5.PLACE, 16, results=self.tries))
            p.run(repeated(0, Round5.TAKE, self._words, 64), target)

        def times(wide: BitString) -> list[Flow]:
            return [
                repeated(0, Round5.CLEAR, 1),
                wide.through(Round5.FEED, wide.length // n),
                repeated(0, Round5.FEED, 1),
            ]

        def encrypt(p: Microprogram, *sinks: BitString | Sink) -> None:
            p.digest(derived, shake, m, pk)
            sample(p, coins, fresh)
            u: Parts = [times(public), repeated(0, Round5.ROUND, n, P_BITS), zeros(padding.length)]
            v: Parts = [times(b), m.through(Round5.SEAL, 1, self.t_bits)]
            p.run([fresh.through(Round5.LOAD, 64), u, v, tag], *sinks)

        def expand(p: Microprogram) -> None:
            p.receive(pk)
            p.absorb(shake, sigma)
            p.run(squeezed(16 * n).resized(16, self.q_bits), public)

        expand(load_pk)

        sample(load_sk, request(size), secret)
        load_sk.receive(fallback)
        expand(load_sk)

        encaps.receive(m)
        encrypt(encaps, ct, Sink.REPLY)
        encaps.absorb(shake, key, ct)
        encaps.run(squeezed(size), Sink.REPLY)

        decaps.receive(ct)
        u, _, v, _ = ct.cut(P_BITS * n, padding.length, self.t_bits * size)
        decaps.run([secret.through(Round5.LOAD, 64), times(u), v.through(Round5.OPEN, self.t_bits, 1)], m)
        encrypt(decaps, again)
        decaps.compare(ct, again)
        decaps.absorb(shake, select(key, fallback), ct)
        decaps.run(squeezed(size), Sink.REPLY)

    def scrub(self, program: Microprogram) -> None:
        program.run(repeated(0, Round5.TAKE, self._words, results=self._words))
        program.run([repeated(0, Round5.LOAD, self._words), repeated(0, Round5.CLEAR, 1), repeated(0, Round5.FEED, 1)])


DESIGNS = (
    Round5Design("r5nd-1cca-0d", 0x0401),
    Round5Design("r5nd-3cca-0d", 0x0402),
    Round5Design("r5nd-5cca-0d", 0x0403),
)
