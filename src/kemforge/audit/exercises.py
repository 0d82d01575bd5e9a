"""The runs that take each entry point of a catalogued scheme along its good paths and its bad ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from kemforge import kat
from kemforge.audit.findings import Log
from kemforge.audit.placements import LONG, Arguments, placements, taped
from kemforge.catalogue import Scheme
from kemforge.catalogue.answers import known_digests
from kemforge.catalogue.hybrid import PUBLIC_IN_DK, X_WING_EXPANDED_BYTES
from kemforge.errors import CheckError
from kemforge.sim import Argument, Fault, In, InOut, Out, Rng, Run
from kemforge.sim.arguments import mask
from kemforge.sim.taint import Secret, TaintMachine


def altered(data: bytes, position: int = 0) -> bytes:
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


class _Draws:
    """A generator that counts its draws, and may fail at one of them, counting from 1."""

    def __init__(self, seed: bytes, failing: int | None = None) -> None:
        self._random, self._failing, self.count = kat.Drbg(seed), failing, 0

    def __call__(self, length: int) -> bytes | None:
        self.count += 1
        return None if self.count == self._failing else self._random(length)


class Exercises:
    """An entry point that the image lacks runs in `stand_in`, unrecorded, to make the inputs of the others.

    In each run that is named for an invalid ciphertext, the buffer of the shared secret is watched.
    """

    def __init__(self, scheme: Scheme, machine: TaintMachine, stand_in: Callable[[], TaintMachine]) -> None:
        self.scheme, self.machine, self.stand_in, self.log = scheme, machine, cache(stand_in), Log(machine)
        self.seed = kat.seeds(1)[0]
        self._moved: set[str] = set()  # the operations that have succeeded at every placement
        self._draws: dict[str, int] = {}  # how many each operation makes
        sizes = scheme.sizes
        self.keys, self.message = (Out(sizes.pk), Out(sizes.sk)), (Out(sizes.ct), Out(sizes.ss))

    def run(self) -> None:
        case = self.exchange()
        self.bad_paths(case)
        if self.scheme.rejects_small_order:
            self.small_order(case)
        if self.scheme.exchange_words:
            self.one_exchange(case)
        if "decaps_from_seed" in self.scheme.extras:
            self.seeds(case)
        if self.scheme.prepared_words:
            self.ml_kem_extras(case)
        if "sk_from_der" in self.scheme.extras:
            self.key_files(case)
        if "expand_sk" in self.scheme.extras:
            self.x_wing_extras(case)

    def call(self, operation: str, how: str, *arguments: Argument | Secret) -> Run:
        """Run with aligned buffers, and then require the same result of them elsewhere."""
        entry, name = self.scheme.symbol(operation), f"{operation}, {how}" if how else operation
        if entry not in self.machine.image.symbols:
            return self.stand_in().call(entry, *arguments)
        given = taped(arguments)
        aligned = self._logged(entry, name, given)
        short, first = aligned.instructions < LONG, operation not in self._moved and aligned.status == 0
        self._moved |= {operation} if first else set()
        if short or first:
            for where, others in placements(given, apart=short and first):
                run = self._logged(entry, f"{name}, {where}", others)
                if (run.status, run.outputs) != (aligned.status, aligned.outputs):
                    self.log.add_wrong_result(entry)
        return aligned

    def _logged(self, entry: str, name: str, arguments: Arguments) -> Run:
        try:
            run = self.machine.call(entry, *arguments, watch=0 if "invalid ciphertext" in name else None)
        except Fault as fault:
            raise Fault(f"in the run {name!r}, {fault}") from None
        finally:
            self.log.add(entry, name)
        self.log.add_residue(entry)
        return run

    def secret_key(self, sk: bytes) -> Secret:
        return Secret(sk, mask(len(sk), self.scheme.public_in_sk))

    def exchange(self) -> kat.Case:
        """The known answer shows that the paths audited are the working ones."""
        draws = _Draws(self.seed)
        pk, sk = self.call("keypair", "", *self.keys, Rng(draws)).outputs
        self._draws["keypair"] = draws.count
        ct, ss = self.call("encaps", "", *self.message, pk, Rng(draws)).outputs
        self._draws["encaps"] = draws.count - self._draws["keypair"]
        received = self.call("decaps", "valid ciphertext", self.message[1], ct, self.secret_key(sk)).outputs[0]
        case = kat.Case(self.seed, pk, sk, ct, ss)
        if received != ss or kat.digest([case]) != known_digests(self.scheme)[1]:
            raise CheckError(f"{self.scheme.name}: this build does not give the known answer")
        return case

    def bad_paths(self, case: kat.Case) -> None:
        key, ss = self.secret_key(case.sk), self.message[1]
        self.call("decaps", "invalid ciphertext", ss, altered(case.ct), key)
        if self.scheme.explicit_rejection:  # which may come at several points
            self.call("decaps", "invalid ciphertext, altered midway", ss, altered(case.ct, len(case.ct) // 2), key)
        for operation, arguments in (("keypair", self.keys), ("encaps", (*self.message, case.pk))):
            count = self._draws[operation]
            for failing in sorted({1, min(2, count), count}):
                rng = Rng(_Draws(self.seed, failing))
                self.call(operation, f"generator failing at draw {failing}", *arguments, rng)

    def small_order(self, case: kat.Case) -> None:
        """A hybrid's key and ciphertext end in a point, and zero has small order."""
        pk, ct = (data[:-32] + bytes(32) for data in (case.pk, case.ct))
        self.call("encaps", "point of small order", *self.message, pk, Rng(kat.Drbg(self.seed)))
        self.call("decaps", "invalid ciphertext, point of small order", self.message[1], ct, self.secret_key(case.sk))

    def one_exchange(self, case: kat.Case) -> None:
        """The state has the room that `speed` needs, which is more than `small` does."""
        assert self.scheme.exchange_words
        room, ss = Out(4 * self.scheme.exchange_words[0], offset=0), self.message[1]
        self.call("exchange_start", "generator failing", self.keys[0], room, Rng(_Draws(self.seed, 1)))
        pk, state = self.call("exchange_start", "", self.keys[0], room, Rng(kat.Drbg(self.seed))).outputs
        linked = self.scheme.symbol("exchange_start") in self.machine.image.symbols
        secret = Secret(InOut(state, 0), (self.machine if linked else self.stand_in()).shadows[1])
        received, erased = self.call("exchange_finish", "valid ciphertext", ss, case.ct, secret).outputs
        if (pk, received) != (case.pk, case.ss):
            raise CheckError(f"{self.scheme.name}: this build's exchange does not give the known answer")
        self.call("exchange_finish", "invalid ciphertext", ss, altered(case.ct), secret)
        self.call("exchange_finish", "erased state", ss, case.ct, InOut(erased, 0))
        self.call("pk_from_sk", "", self.keys[0], self.secret_key(case.sk))

    def seeds(self, case: kat.Case) -> None:
        draw = kat.Drbg(self.seed)
        seed = draw(64) + (draw(32) if self.scheme.family == "hybrid" else b"")
        for how, stored in (("", seed), ("blank seed", seed[:-32] + bytes(32))):
            self.call("keypair_from_seed", how, *self.keys, Secret(stored))
            self.call("decaps_from_seed", how, self.message[1], case.ct, Secret(stored))
        self.call("decaps_from_seed", "invalid ciphertext", self.message[1], altered(case.ct), Secret(seed))

    def x_wing_extras(self, case: kat.Case) -> None:
        [expanded] = self.call("expand_sk", "", Out(X_WING_EXPANDED_BYTES), Secret(case.sk)).outputs
        key, ss = Secret(expanded, mask(len(expanded), PUBLIC_IN_DK)), self.message[1]
        self.call("decaps_expanded", "valid ciphertext", ss, case.ct, key)
        self.call("decaps_expanded", "invalid ciphertext", ss, altered(case.ct), key)

    def key_files(self, case: kat.Case) -> None:
        def tagged(tag: int, body: bytes) -> bytes:
            return bytes([tag, 0x82, *len(body).to_bytes(2)]) + body

        def pkcs8(choice: bytes) -> bytes:
            return tagged(0x30, der[2:18] + tagged(4, choice))

        seed, (pk, sk) = kat.Drbg(self.seed)(64), self.keys
        self.call("pk_from_der", "", pk, *self.call("pk_to_der", "", Out(pk.size + 22), case.pk).outputs, pk.size + 22)
        [der] = self.call("seed_to_der", "", Out(86), Secret(seed)).outputs
        in_seed, in_dk = Secret(der, mask(86, [range(22)])), self.secret_key(case.sk).mask
        assert in_dk
        self.call("sk_from_der", "seed", sk, in_seed, 86)
        bare = tagged(0x30, b"\2\1\1" + der[5:18] + b"\x04\x40" + seed + tagged(0x81, b"\0" + case.pk))
        self.call(
            "sk_from_der",
            "bare seed, public key",
            sk,
            Secret(bare, bytes(22) + b"\xff" * 64 + bytes(5 + pk.size)),
            len(bare),
        )
        bare = pkcs8(case.sk)
        self.call("sk_from_der", "bare key", sk, Secret(bare, bytes(24) + in_dk), len(bare))
        for how, dk in (("", case.sk), (", damaged", altered(case.sk, len(case.sk) - 33))):
            expanded, both = pkcs8(tagged(4, dk)), pkcs8(tagged(0x30, b"\x04\x40" + seed + tagged(4, dk)))
            self.call("sk_from_der", f"expanded{how}", sk, Secret(expanded, bytes(28) + in_dk), len(expanded))
            self.call(
                "sk_from_der", f"both{how}", sk, Secret(both, bytes(30) + b"\xff" * 64 + bytes(4) + in_dk), len(both)
            )

        room = InOut((200).to_bytes(4, "little"), 0)
        pem, _ = self.call("der_to_pem", "", Out(200), room, in_seed, 86, b"PRIVATE KEY\0").outputs
        text = Secret(pem, mask(200, [range(pem.index(b"\n") + 1), range(pem.index(b"-----END"), 200)]))
        for how, length in (("", 200), ("cut short", 100)):
            self.call("pem_to_der", how, Out(200), room, text, length)

    def ml_kem_extras(self, case: kat.Case) -> None:
        assert self.scheme.prepared_words
        bad_pk = b"\xff" * len(case.pk)
        bad_sk = self.secret_key(altered(case.sk, self.scheme.public_in_sk[0].start))
        pk_out, sk_out = (Out(4 * words, offset=0) for words in self.scheme.prepared_words)
        self.call("check_sk", "damaged secret vector", self.secret_key(altered(case.sk, 10)))
        self.call("encaps", "invalid key", *self.message, bad_pk, Rng(kat.Drbg(self.seed)))
        for how, pk, sk in (("invalid key", bad_pk, bad_sk), ("", case.pk, self.secret_key(case.sk))):
            self.call("check_pk", how, pk)
            self.call("check_sk", how, sk)
            prepared_pk = In(self.call("prepare_pk", how, pk_out, pk).outputs[0], offset=0)
            prepared_sk = In(self.call("prepare_sk", how, sk_out, sk).outputs[0], offset=0)
        linked = self.scheme.symbol("prepare_sk") in self.machine.image.symbols
        key = Secret(prepared_sk, (self.machine if linked else self.stand_in()).shadows[0])
        half = len(prepared_sk.data) // 2
        cut_pk, cut_sk = (In(each.data[:half].ljust(len(each.data), b"\xff"), 0) for each in (prepared_pk, prepared_sk))
        cut_key = Secret(cut_sk, key.mask)
        for how, stored_pk, stored_sk in (("", prepared_pk, key), ("key cut short", cut_pk, cut_key)):
            self.call("check_prepared_pk", how, stored_pk)
            self.call("check_prepared_sk", how, stored_sk)
        self.call("encaps_prepared", "key cut short", *self.message, cut_pk, Rng(kat.Drbg(self.seed)))
        self.call("decaps_prepared", "key cut short", self.message[1], case.ct, cut_key)
        for how, rng in (("", kat.Drbg(self.seed)), ("generator failing", _Draws(self.seed, 1))):
            self.call("encaps_prepared", how, *self.message, prepared_pk, Rng(rng))
        self.call("decaps_prepared", "valid ciphertext", self.message[1], case.ct, key)
        self.call("decaps_prepared", "invalid ciphertext", self.message[1], altered(case.ct), key)
