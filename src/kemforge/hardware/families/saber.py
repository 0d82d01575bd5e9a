"""Saber. Loading a key expands its matrix, so an exchange is little more than its products."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto

from kemforge.hardware.design import AcceleratorDesign, KeyParts, defined
from kemforge.hardware.flow import BitString, Flow, buffer, repeated, request, squeezed
from kemforge.hardware.move import FIRST_OP
from kemforge.hardware.program import SHA3_256, SHA3_512, SHAKE128, Microprogram, Sink, select

N = 256


class Saber(IntEnum):
    SAMPLE = FIRST_OP  # 4 mu bits -> 4 factors of 4 bits
    NARROW = auto()  # 4 coefficients of a secret key -> 4 factors
    LOAD = auto()  # 16 factors into the array
    LOAD_FIRST = auto()  # the same, and clears the sums
    FEED = auto()  # one step of the array with 2 coefficients modulo q, negated if the argument is 1
    FEED_SHORT = auto()  # the same modulo p
    ROUND = auto()  # anything -> 2 sums, rounded from q to p
    SEAL = auto()  # 2 bits of the message -> 2 coefficients of c
    OPEN = auto()  # 2 coefficients of c -> 2 bits of the message


def _dot(wide: Sequence[BitString], small: Sequence[BitString]) -> list[Flow]:
    """Leave an inner product in the array. Each product multiplies the sums by x^-256 = -1, hence the signs."""
    flows = []
    for j, (a, s) in enumerate(zip(wide, small, strict=True)):
        flows.append(s.through(Saber.LOAD if j else Saber.LOAD_FIRST, 64))
        op = Saber.FEED if a.length == 13 * N else Saber.FEED_SHORT
        flows.append(a.through(op, 2 * a.length // N, arg=(len(wide) - j) % 2))
    return flows


class SaberDesign(AcceleratorDesign):
    rank, mu, t_bits = defined("RANK"), defined("MU"), defined("T_BITS")

    stages = "kf_saber_stages"
    ops = Saber

    @property
    def key_parts(self) -> KeyParts:
        return KeyParts(0, self.scheme.sizes.sk - self.scheme.sizes.pk - 64, small_middle=True)

    @property
    def parameters(self) -> dict[str, int | str]:
        return {"Mu": self.mu, "TBits": self.t_bits}

    def write(self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram) -> None:
        rank, sizes = self.rank, self.scheme.sizes
        pk, ct, again = buffer("pk", 8 * sizes.pk), buffer("ct", 8 * sizes.ct), buffer("again", 8 * sizes.ct)
        matrix = buffer("matrix", 13 * N * rank**2)
        secret, fresh = buffer("secret", 4 * N * rank), buffer("fresh", 4 * N * rank)
        hashed, derived = buffer("m_pk_hash", 512), buffer("key_coins", 512)
        z, ct_hash = buffer("z", 256), buffer("ct_hash", 256)
        (b, seed), (m, pk_hash), (key, coins) = pk.cut(10 * N * rank), hashed.split(2), derived.split(2)

        def encrypt(p: Microprogram) -> list[Flow]:
            p.digest(derived, SHA3_512, hashed)
            p.absorb(SHAKE128, coins)
            p.run(squeezed(self.mu * N * rank).through(Saber.SAMPLE, 4 * self.mu, 16), fresh)
            flows = []
            for row in matrix.split(rank):
                flows += [*_dot(row.split(rank), fresh.split(rank)), repeated(0, Saber.ROUND, N // 2, 20)]
            return [*flows, *_dot(b.split(rank), fresh.split(rank)), m.through(Saber.SEAL, 2, 2 * self.t_bits)]

        def reply_secret(p: Microprogram, chosen: BitString | list[Flow]) -> None:
            p.absorb(SHA3_256, chosen, ct_hash)
            p.run(squeezed(256), Sink.REPLY)

        load_pk.begin(SHA3_256)
        load_pk.receive(pk, Sink.HASH)
        load_pk.finish()
        load_pk.run(squeezed(256), pk_hash)
        load_pk.digest(matrix, SHAKE128, seed)

        load_sk.run(request(13 * N * rank).through(Saber.NARROW, 52, 16), secret)
        for part in pk, pk_hash, z:
            load_sk.receive(part)
        load_sk.digest(matrix, SHAKE128, seed)

        encaps.digest(m, SHA3_256, request(256))
        ciphertext = encrypt(encaps)
        encaps.begin(SHA3_256)
        encaps.run(ciphertext, Sink.REPLY, Sink.HASH)
        encaps.finish()
        encaps.run(squeezed(256), ct_hash)
        reply_secret(encaps, key)

        decaps.begin(SHA3_256)
        decaps.receive(ct, Sink.HASH)
        decaps.finish()
        decaps.run(squeezed(256), ct_hash)
        u, c = ct.cut(10 * N * rank)
        decaps.run([_dot(u.split(rank), secret.split(rank)), c.through(Saber.OPEN, 2 * self.t_bits, 2)], m)
        decaps.run(encrypt(decaps), again)
        decaps.compare(ct, again)
        reply_secret(decaps, select(key, z))

    def scrub(self, program: Microprogram) -> None:
        program.run([repeated(0, Saber.LOAD_FIRST, N // 16), repeated(0, Saber.FEED, 1)])


DESIGNS = SaberDesign("lightsaber", 0x0201), SaberDesign("saber", 0x0202), SaberDesign("firesaber", 0x0203)
