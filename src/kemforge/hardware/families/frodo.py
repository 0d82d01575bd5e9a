"""FrodoKEM without a salt. Two further Keccak cores hash the rows of A straight into the multipliers."""

from __future__ import annotations

import re
from enum import IntEnum, auto

from kemforge.files import ROOT
from kemforge.hardware.design import AcceleratorDesign, KeyParts, defined
from kemforge.hardware.flow import BitString, Flow, buffer, constant, repeated, request, squeezed
from kemforge.hardware.move import FIRST_OP
from kemforge.hardware.program import SHAKE128, SHAKE256, Microprogram, Sink, select


class Frodo(IntEnum):
    """Entries of a key or ciphertext are mirrored. The argument is a row of the array, where one is needed."""

    MIRROR = FIRST_OP  # 8 bytes -> each with its bits reversed
    STORE_NOISE = auto()  # 4 words, sampled, into a row of S'
    STORE_KEY = auto()  # 4 entries into a row of the transpose of S
    EXPAND = auto()  # the 2 words of the seed; S'A is then made while the stages wait
    UNLOAD = auto()  # 4 words for noise -> 4 entries of S'A plus that
    TIMES_B = auto()  # an entry of B, towards S'B
    SEAL = auto()  # a word for noise, and a digit of the message in aux -> an entry of C
    TIMES_S = auto()  # an entry of B', towards B'S
    OPEN = auto()  # an entry of C -> a digit of the message
    WIPE = auto()  # zero, over a word of every row of S'A, and over the seed


def _unheard(source: BitString, op: Frodo, take: int, row: int = 0) -> Flow:
    """The move must outlast its beats in the pipeline, so it waits for results that nothing needs."""
    return source.through(op, take, arg=row, results=source.length // take)


class FrodoDesign(AcceleratorDesign):
    n, q_bits = defined("N"), defined("D")

    stages = "kf_frodo_stages"
    ops = Frodo

    @property
    def c_text(self) -> str:
        """A set's file gives N, by which the family's file chooses the rest."""
        own, shared = super().c_text, (ROOT / "lib/kem/frodo/frodo.inc").read_text()
        (n,) = re.findall(r"#define N (\d+)", own)
        return own + "".join(re.findall(rf"if N == {n}\n(.*?)#e", shared, re.DOTALL))

    @property
    def draws(self) -> tuple[int, int]:
        return 1, self.scheme.sizes.ss

    @property
    def key_parts(self) -> KeyParts:
        pk, sk, _, ss = self.scheme.sizes
        return KeyParts(ss + pk, sk - ss, small_middle=True)

    @property
    def parameters(self) -> dict[str, int | str]:
        thresholds = "_".join(f"{int(threshold):04x}" for threshold in self.macros["THRESHOLDS"].split(","))
        digit = self.scheme.sizes.ss // 8
        return {"N": self.n, "QBits": self.q_bits, "MessageBits": digit, "Thresholds": f"192'h{thresholds}"}

    def write(self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram) -> None:
        n, d, size = self.n, self.q_bits, 8 * self.scheme.sizes.ss
        shake = SHAKE128 if size == 128 else SHAKE256
        pk, ct, again = buffer("pk", 128 + 8 * n * d), buffer("ct", 8 * (n + 8) * d), buffer("again", 8 * (n + 8) * d)
        hashed, derived = buffer("pk_hash_m", 2 * size), buffer("coins_key", 2 * size)
        digits, fallback = buffer("digits", 64 * 64), buffer("fallback", size)
        (seed, b), (pk_hash, m), (coins, key) = pk.cut(128), hashed.split(2), derived.split(2)

        def mirrored(bits: BitString) -> Flow:
            return bits.through(Frodo.MIRROR, 64, 64)

        def encrypt(p: Microprogram, target: BitString) -> None:
            p.digest(derived, shake, hashed)
            p.run(m.resized(size // 64, 64), digits)
            p.absorb(shake, constant(0x96, 8), coins)
            p.run([_unheard(squeezed(16 * n), Frodo.STORE_NOISE, 64, row) for row in range(8)])
            p.run([_unheard(b, Frodo.TIMES_B, d), _unheard(seed, Frodo.EXPAND, 64)])
            rows = [squeezed(16 * n).through(Frodo.UNLOAD, 64, 4 * d, arg=row) for row in range(8)]
            p.run([rows, squeezed(16 * 64).through(Frodo.SEAL, 16, d, aux=digits)], target)

        load_pk.begin(shake)
        load_pk.receive(pk, Sink.HASH)
        load_pk.finish()
        load_pk.run(squeezed(size), pk_hash)
        load_pk.run(mirrored(b), b)

        load_sk.receive(fallback)
        load_sk.run([request(128), mirrored(request(b.length))], pk)
        load_sk.run([_unheard(request(16 * n), Frodo.STORE_KEY, 64, row) for row in range(8)])
        load_sk.receive(pk_hash)

        encaps.receive(m)
        encrypt(encaps, ct)
        encaps.begin(shake)
        encaps.run(mirrored(ct), Sink.REPLY, Sink.HASH)
        encaps.finish(key)
        encaps.run(squeezed(size), Sink.REPLY)

        decaps.run(mirrored(request(ct.length)), ct)
        b_prime, c = ct.cut(8 * n * d)
        decaps.run([_unheard(b_prime, Frodo.TIMES_S, d), c.through(Frodo.OPEN, d, size // 64)], m)
        encrypt(decaps, again)
        decaps.compare(ct, again)
        decaps.absorb(shake, mirrored(ct), select(key, fallback))
        decaps.run(squeezed(size), Sink.REPLY)

    def _overwrite(self, op: Frodo, row: int = 0) -> Flow:
        return repeated(row, op, self.n // 4, results=self.n // 4)

    def scrub(self, program: Microprogram) -> None:
        program.run([self._overwrite(Frodo.STORE_NOISE, row) for row in range(8)])
        program.run([self._overwrite(Frodo.WIPE), self._overwrite(Frodo.TIMES_B)])

    def scrub_key(self, program: Microprogram) -> None:
        program.run([self._overwrite(Frodo.STORE_KEY, row) for row in range(8)])


DESIGNS = tuple(FrodoDesign(f"efrodokem-{n}-shake", number) for number, n in enumerate((640, 976, 1344), 0x0301))
