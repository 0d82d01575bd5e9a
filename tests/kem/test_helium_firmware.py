"""ML-KEM with Helium in QEMU's Cortex-M55, where an interrupt may come between any two instructions."""

import pytest
from models import MODELS
from support import toolchain
from support.qemu import run_in_qemu, scheme_check
from support.vectors import ml_kem_records

from kemforge import kat
from kemforge.build import Source
from kemforge.catalogue import find_scheme
from kemforge.catalogue.answers import known_digests

BUILDS = [
    ("ml-kem-768", "gcc", []),
    *(
        pytest.param(*build, marks=pytest.mark.long)
        for build in (("ml-kem-512", "clang", []), ("ml-kem-1024", "gcc", []), ("ml-kem-768", "clang", ["-DKF_SMALL"]))
    ),
]
every_build = pytest.mark.parametrize(("name", "cc", "flags"), BUILDS)


def run_records(name, cc, flags, records):
    scheme, data = find_scheme(name), b"".join(records) + b"\0"
    lines = "".join(f".byte {','.join(map(str, data[at : at + 256]))}\n" for at in range(0, len(data), 256))
    table, check = Source("records.S", f".section .rodata\n.global records\nrecords:\n{lines}"), "records.c"
    tools, flags = toolchain("cortex-m55", cc), ["-DMOVE=0", *flags]
    symbols = run_in_qemu("mps3-an547", tools, scheme, scheme_check(scheme, check), flags, table, icount=True)
    assert ("kf_keccak_x4_permute" in symbols) != ("-DKF_SMALL" in flags)


@every_build
def test_the_first_known_answer_and_its_rejection(name, cc, flags):
    model, drbg = MODELS[name], kat.Drbg(seed := kat.seeds(1)[0])
    coins, m = drbg(64), drbg(32)
    pk, sk = model.from_seed(coins)
    ct, ss = model.encaps(pk, lambda _: m)
    assert kat.digest([kat.Case(seed, pk, sk, ct, ss)]) == known_digests(find_scheme(name))[1]
    records = [b"K" + coins + pk + sk, b"E" + pk + m + ct + ss, b"D" + sk + ct + ss]
    run_records(name, cc, flags, [*records, b"D" + sk + ct[::-1] + model.decaps(sk, ct[::-1])])


@pytest.mark.long
@every_build
def test_acvp(name, cc, flags):
    """The image has room for the records of one source at a time."""
    keys = ml_kem_records("acvp-keygen", name)
    run_records(name, cc, flags, [b"K" + r["d"] + r["z"] + r["ek"] + r["dk"] for r in keys])
    both = ml_kem_records("acvp-encapdecap", name)
    encaps = [b"E" + r["ek"] + r["m"] + r["c"] + r["k"] for r in both if r["function"] == "encapsulation"]
    decaps = [b"D" + r["dk"] + r["c"] + r["k"] for r in both if r["function"] == "decapsulation"]
    assert encaps and decaps
    run_records(name, cc, flags, encaps + decaps)


@pytest.mark.long
def test_a_wrong_record_fails():
    with pytest.raises(AssertionError):
        run_records("ml-kem-768", "gcc", [], [b"K" + bytes(range(64)) + bytes(1184 + 2400)])
