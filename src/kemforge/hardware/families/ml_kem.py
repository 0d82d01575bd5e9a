"""ML-KEM (FIPS 203). Loading or making a key expands its public matrix, the only work whose length varies."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto

from kemforge.hardware.design import AcceleratorDesign
from kemforge.hardware.flow import BitString, Flow, buffer, constant, repeated, request, squeezed
from kemforge.hardware.move import COUNT_BITS, FIRST_OP, HashUnit
from kemforge.hardware.program import SHA3_256, SHA3_512, SHAKE128, SHAKE256, Microprogram, Sink, select

N = 256
BEATS = N // 4  # in a polynomial
_CANDIDATES = 48 * ((1 << COUNT_BITS) - 1)  # bits on offer for an entry of the matrix: 200 times what it needs


class MlKem(IntEnum):
    """A beat is four coefficients, unless it says otherwise.

    The stages keep a vector of transformed polynomials. Other transforms wait in the NTT, in order, for their move.
    """

    SAMPLE = FIRST_OP  # 4 candidates -> now and then 4 coefficients
    SAMPLE_DOT = auto()  # the same, and they also go into an inner product
    CHECK = auto()  # coefficients -> the same
    FLAW = auto()  # anything -> 1 bit: whether a coefficient checked since the last time was not below q
    LOAD_NOISE = auto()  # 8 eta1 bits, through the forward NTT into the vector
    LOAD_U = auto()  # 4 du bits, decompressed, the same way
    RECALL = auto()  # anything -> the vector
    DOT = auto()  # polynomials, times those of the vector, summed into the inverse NTT
    DOT_ADD = auto()  # the last polynomial of such a product -> the product plus the transform
    WIPE = auto()  # zeros, as DOT; they also overwrite the vector
    SEAL_U = auto()  # 16 bits for noise -> the transform plus noise, compressed to du bits
    SEAL_V = auto()  # the same with 4 message bits in aux, compressed to dv bits
    OPEN = auto()  # 4 dv bits -> that less the transform, compressed to 1 bit


def _argument(first: int = 0, last: int = 0, *, holds: bool = False, wide: bool = False) -> int:
    """A move uses the vector's polynomials from `first` to `last`, and several only if `first` is 0.

    With `holds`, a product goes on in a later move, or a forward transform waits in the NTT. `wide` chooses 3 for eta1,
    11 for du and 5 for dv, and not 2, 10 and 4.
    """
    return first | max(first, last) << 2 | holds << 4 | wide << 5


@dataclass(frozen=True)
class MlKemDesign(AcceleratorDesign):
    rank: int
    eta1: int
    du: int
    dv: int

    stages = "kf_ml_kem_stages"
    ops = MlKem
    hash_unit = HashUnit.BUFFERED_SPONGE

    def write(
        self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram
    ) -> Microprogram:
        rank, sizes, wide = self.rank, self.scheme.sizes, self.du == 11
        pk, ct, again = buffer("pk", 8 * sizes.pk), buffer("ct", 8 * sizes.ct), buffer("again", 8 * sizes.ct)
        transposed, secret = buffer("matrix", 12 * N * rank**2), buffer("secret", 12 * N * rank)
        hashed, derived, m_words = buffer("m_pk_hash", 512), buffer("key_coins", 512), buffer("m_words", 16 * N)
        z, rejection = buffer("z", 256), buffer("rejection", 256)
        (t, rho), (m, pk_hash), (key, coins) = pk.cut(12 * N * rank), hashed.split(2), derived.split(2)
        matrix = [*zip(*(row.split(rank) for row in transposed.split(rank)), strict=True)]
        whole, compression = _argument(0, rank - 1), _argument(wide=wide)

        def start_noise(p: Microprogram, nonce: int) -> None:
            p.absorb(SHAKE256, coins, constant(nonce, 8))

        def load_noise(j: int = 0, holds: bool = False) -> Flow:
            arg = _argument(j, holds=holds, wide=self.eta1 == 3)
            return squeezed(2 * self.eta1 * N).through(MlKem.LOAD_NOISE, 8 * self.eta1, arg=arg)

        def sample(p: Microprogram, i: int, j: int, op: MlKem = MlKem.SAMPLE) -> None:
            """An entry of the matrix (algorithm 7)."""
            p.absorb(SHAKE128, rho, constant(j | i << 8, 16))
            p.run(squeezed(_CANDIDATES).through(op, 48, 48, arg=_argument(j, holds=True), results=BEATS), matrix[i][j])

        def load(p: Microprogram, *parts: BitString | Flow) -> None:
            """Receive a public key in these parts, and hash it."""
            p.begin(SHA3_256)
            p.run(parts, pk, Sink.HASH)
            p.finish()
            p.run(squeezed(256), pk_hash)

        def expand(p: Microprogram) -> None:
            for i in range(rank):
                for j in range(rank):
                    sample(p, i, j)

        def first_product(row: BitString) -> list[Flow]:
            """It starts while the vector's last polynomial is still in the NTT."""
            early, late = row.cut(12 * N * (rank - 1))
            return [
                early.through(MlKem.DOT, 48, arg=_argument(0, rank - 2, holds=True)),
                late.through(MlKem.DOT, 48, arg=_argument(rank - 1)),
            ]

        def generate(p: Microprogram) -> Microprogram:
            """Algorithms 13 and 16. Most entries of the matrix are multiplied as they are sampled."""
            p.absorb(SHA3_512, request(256), constant(rank, 8))
            p.receive(z)
            for half in rho, coins:
                p.run(squeezed(256), half)
            for j in range(rank):
                start_noise(p, j)
                p.run(load_noise(j))
            start_noise(p, rank)
            for i, part in enumerate(t.split(rank)):
                p.run(load_noise(holds=True))
                for j in range(rank):
                    sample(p, i, j, MlKem.SAMPLE_DOT if j < rank - 1 else MlKem.SAMPLE)
                if i < rank - 1:
                    start_noise(p, rank + i + 1)
                p.run(matrix[i][-1].through(MlKem.DOT_ADD, 48, 48, arg=_argument(rank - 1)), part, Sink.REPLY)
            p.run(rho, Sink.REPLY)
            # The public key does not wait for what only its later use needs.
            p.digest(pk_hash, SHA3_256, pk)
            p.run(repeated(whole, MlKem.RECALL, BEATS * rank, 48), secret)
            return p

        def encrypt(p: Microprogram, target: BitString | None) -> None:
            """Algorithm 14. Each row is multiplied while the NTT has the one before it."""
            p.digest(derived, SHA3_512, hashed)
            for j in range(rank):
                start_noise(p, j)
                p.run(load_noise(j))
            first, *rows = *transposed.split(rank), t
            p.run(m.resized(4, 64), m_words)
            p.run(first_product(first))
            for i, part in enumerate((target or ct).cut(*[self.du * N] * rank)):
                start_noise(p, rank + i)
                if i < rank:
                    p.run(rows[i].through(MlKem.DOT, 48, arg=whole))
                op, width, aux = (MlKem.SEAL_U, self.du, None) if i < rank else (MlKem.SEAL_V, self.dv, m_words)
                sealed = squeezed(4 * N).through(op, 16, 4 * width, arg=compression, aux=aux)
                p.run(sealed, part if target else Sink.REPLY)

        load(load_pk, request(t.length).through(MlKem.CHECK, 48, 48), request(256))
        load_pk.run(repeated(0, MlKem.FLAW, 1, 1), Sink.CHECK)
        expand(load_pk)

        load_sk.receive(secret)
        load(load_sk, request(pk.length))
        load_sk.compare(request(256), pk_hash)
        load_sk.receive(z)
        expand(load_sk)

        encaps.receive(m)
        encrypt(encaps, None)
        encaps.run(key, Sink.REPLY)

        # Algorithm 18. The ciphertext is hashed as it arrives, while the NTT has the polynomial before.
        u, v = ct.cut(self.du * N * rank)
        decaps.begin(SHAKE256)
        decaps.run(z, Sink.HASH)
        for j, part in enumerate(u.split(rank)):
            decaps.receive(part, Sink.HASH)
            decaps.run(part.through(MlKem.LOAD_U, 4 * self.du, arg=_argument(j, wide=wide)))
        decaps.run(first_product(secret))
        decaps.receive(v, Sink.HASH)
        decaps.finish()
        decaps.run(squeezed(256), rejection)
        decaps.run(v.through(MlKem.OPEN, 4 * self.dv, 4, arg=compression), m)
        encrypt(decaps, again)
        decaps.compare(ct, again)
        decaps.run(select(key, rejection), Sink.REPLY)
        return generate(Microprogram())

    def start_scrub(self, program: Microprogram) -> None:
        program.run(repeated(0, MlKem.WIPE, BEATS * self.rank))

    def scrub(self, program: Microprogram) -> None:
        program.run([repeated(0, MlKem.SAMPLE, 1, results=1), repeated(0, MlKem.OPEN, BEATS, results=BEATS)])


DESIGNS = (  # FIPS 203, table 2
    MlKemDesign("ml-kem-512", 0x0101, rank=2, eta1=3, du=10, dv=4),
    MlKemDesign("ml-kem-768", 0x0102, rank=3, eta1=2, du=10, dv=4),
    MlKemDesign("ml-kem-1024", 0x0103, rank=4, eta1=2, du=11, dv=5),
)
