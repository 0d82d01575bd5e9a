"""What ML-KEM has beyond other schemes: conformance data, input checks, seeds and a peer."""

import gzip
import hashlib
import json
import random

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem
from models import MODELS
from models.kyber import pack, unpack
from support import kem, machine
from support.ml_kem import ERROR_PUBLIC_KEY, ERROR_SECRET_KEY, counting, device, every_place, every_set, long, refused
from support.vectors import ml_kem_records

from kemforge.build import Source
from kemforge.catalogue import SCHEMES, find_scheme
from kemforge.sim import In, Machine, Out, Rng

FAMILY = [scheme.name for scheme in SCHEMES if scheme.family in ("ml_kem", "kyber")]

# The accumulated digest of 100 cases, by the procedure of C2SP's CCTV with FIPS 203's key generation.
ACCUMULATED = {
    "ml-kem-512": "449120c6e320ef3e9fbfa2316e5f2d2e1e6dd37d8ff5d086d5d2db7d42aff0a1",
    "ml-kem-768": "8d65b902f28edc683cebee2872962fd165a4d197c9e24ec74caa4470270df0b7",
    "ml-kem-1024": "c3ffe9ebecfa479c142656cbfbc6417efa05b77e994fe538eef4daed166363df",
}


def check_conformance(d, name):
    for r in ml_kem_records("acvp-keygen", name):
        assert d.from_seed(r["d"] + r["z"]) == [r["ek"], r["dk"]]
    for r in ml_kem_records("acvp-encapdecap", name):
        match r["function"]:
            case "encapsulation":
                assert d.encaps(r["ek"], r["m"]) == [r["c"], r["k"]]
            case "decapsulation":
                assert d.decaps(r["dk"], r["c"]) == r["k"]
            case "encapsulationKeyCheck":  # the caller checks lengths
                assert (len(r["ek"]) == d.sizes.pk and d.call("check_pk", r["ek"]).status == 0) == r["testPassed"]
            case "decapsulationKeyCheck":
                assert d.call("check_sk", r["dk"]).status == (0 if r["testPassed"] else ERROR_SECRET_KEY)
            case unknown:
                pytest.fail(f"no test for the ACVP function {unknown}")
    for source in ("cctv-strcmp", "cctv-unlucky", "cctv-intermediate"):  # their seeds may be the draft standard's
        for r in ml_kem_records(source, name):
            assert source == "cctv-strcmp" or d.encaps(r["ek"], r["m"]) == [r["c"], r["k"]]
            assert d.decaps(r["dk"], r["c"]) == r["k"]
    for r in ml_kem_records("cctv-modulus", name):
        assert d.call("check_pk", r["ek"]).status == ERROR_PUBLIC_KEY


@every_set
@every_place
def test_acvp_and_cctv(name, place):
    ml_kem_records("acvp-keygen", name)  # skip before building
    check_conformance(device(name, place), name)


def test_a_users_folder_of_published_files_is_read(tmp_path, monkeypatch):
    """The files here have the published layout, and the model's values."""
    name, model = "ml-kem-512", MODELS["ml-kem-512"]
    ek, dk = model.from_seed(counting(32) * 2)
    c, k = model.encaps(ek, counting)
    values = {"d": counting(32), "z": counting(32), "m": counting(32), "ek": ek, "dk": dk, "c": c, "k": k}
    test = {key: value.hex().upper() for key, value in values.items()}
    groups = [
        {"parameterSet": "ML-KEM-512", "function": f, "tests": [test]} for f in ("encapsulation", "decapsulation")
    ]
    lines = "".join(f"{'K' if key == 'k' else key} = {value}\r\n" for key, value in test.items())
    files = {
        **{
            f"json-files/ML-KEM-{part}-FIPS203/internalProjection.json": json.dumps({"testGroups": groups}).encode()
            for part in ("keyGen", "encapDecap")
        },
        **{
            f"CCTV/ML-KEM/{part}/ML-KEM-512.txt": lines.encode() for part in ("intermediate", "strcmp", "unluckysample")
        },
        "CCTV/ML-KEM/modulus/ML-KEM-512.txt.gz": gzip.compress(b"ff" * len(ek) + b"\n"),
    }
    monkeypatch.setenv("KEMFORGE_VECTORS", str(tmp_path))
    for path, data in files.items():
        with pytest.raises(pytest.fail.Exception, match="holds no"):
            check_conformance(device(name, "host speed"), name)
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_bytes(data)
    check_conformance(device(name, "host speed"), name)


@every_set
@pytest.mark.parametrize("place", ["host speed", long("host small"), long("cortex-m4 speed")])
def test_accumulated_digest(name, place):
    d, digest = device(name, place), hashlib.shake_128()
    stream = hashlib.shake_128().digest(100 * (size := 96 + d.sizes.ct))
    for case in (stream[at : at + size] for at in range(0, len(stream), size)):
        pk, sk = d.from_seed(case[:64])
        digest.update(b"".join([pk, sk, *d.encaps(pk, case[64:96]), d.decaps(sk, case[96:])]))
    assert digest.hexdigest(32) == ACCUMULATED[name]


@every_set
@every_place
def test_modulus_check_sees_every_place_and_value(name, place):
    d = device(name, place, any_bytes=True)
    fields = (d.sizes.pk - 32) * 8 // 12
    for background in (0, 3328):
        rest = sum(background << 12 * n for n in range(fields))
        for n, value in ((n, value) for n in (*range(17), 63, 64, fields - 1) for value in (3328, 3329, 3584, 4095)):
            pk = (rest + (value - background << 12 * n)).to_bytes(d.sizes.pk - 32, "little") + b"\xff" * 32
            for offset in (0, 1):
                assert d.call("check_pk", In(pk, offset)).status == (ERROR_PUBLIC_KEY if value > 3328 else 0)
    assert refused(d.kem.encaps(pk, bytes), ERROR_PUBLIC_KEY)
    assert refused(d.prepare("pk", pk), ERROR_PUBLIC_KEY)


@pytest.mark.parametrize("name", FAMILY)
@pytest.mark.parametrize("place", ["host small", "cortex-m4 speed", long("cortex-m3 speed"), long("cortex-m0 small")])
def test_fields_above_q_stand_for_their_residues(name, place):
    d, model = device(name, place, any_bytes=True), MODELS[name]
    pk, sk = model.keypair(random.Random(2).randbytes)
    ct, ss = model.encaps(pk, bytes)
    q, width = model.ring.q, model.ring.width
    end = model.s_bytes * (1 if name.endswith("r1") else 2)  # round 1 compresses the public key within
    fields = unpack(sk[:end], width)
    assert d.decaps(pack(fields + q * (fields + q < 1 << width), width) + sk[end:], ct) == ss
    if not name.startswith("ml-kem"):
        assert tuple(d.encaps(b"\xff" * d.sizes.pk, bytes(32))) == model.encaps(b"\xff" * d.sizes.pk, bytes)


@pytest.mark.parametrize("name", [name if name == "ml-kem-512" else long(name) for name in FAMILY])
@pytest.mark.parametrize("place", ["host speed", "host small"])
def test_every_byte_of_a_ciphertext_matters(name, place):
    d, chance = device(name, place), random.Random(3)
    pk, sk = MODELS[name].keypair(chance.randbytes)
    ct, _ = MODELS[name].encaps(pk, chance.randbytes)
    for at in range(len(ct)):
        altered = ct[:at] + bytes([ct[at] ^ 1 << at % 8]) + ct[at + 1 :]
        assert d.decaps(sk, altered) == MODELS[name].decaps(sk, altered)


@pytest.mark.parametrize("size", ["768", "1024"])
def test_interoperates_with_cryptography(size):
    d, seed = device(f"ml-kem-{size}", "cortex-m4 speed"), random.Random(4).randbytes(64)
    peer = getattr(mlkem, f"MLKEM{size}PrivateKey").from_seed_bytes(seed)
    pk, sk = d.from_seed(seed)
    assert peer.public_key().public_bytes_raw() == pk
    ct, ss = d.encaps(pk, seed[:32])
    assert peer.decapsulate(ct) == ss
    ss, ct = getattr(mlkem, f"MLKEM{size}PublicKey").from_public_bytes(pk).encapsulate()
    assert d.decaps(sk, ct) == ss


EXCHANGE = Source(
    "exchange.c",
    """#include <kemforge/ml_kem_768.h>
int exchange(uint8_t ss[64], const kf_rng *rng);
int exchange(uint8_t ss[64], const kf_rng *rng)
{
    static uint8_t pk[KF_ML_KEM_768_PK_BYTES], sk[KF_ML_KEM_768_SK_BYTES], ct[KF_ML_KEM_768_CT_BYTES];
    return kf_ml_kem_768_keypair(pk, sk, rng) || kf_ml_kem_768_encaps(ct, ss, pk, rng) ||
           kf_ml_kem_768_decaps(ss + 32, ct, sk);
}
""",
)


def test_a_whole_exchange_fits_16_kb_of_ram():
    image = machine([find_scheme("ml-kem-768").source, EXCHANGE], ["exchange"], "cortex-m0plus", "small").image
    run = Machine(image, "cortex-m0plus", ram=16384).call("exchange", Out(64), Rng(counting))
    model = MODELS["ml-kem-768"]
    assert run.outputs == [2 * model.encaps(model.keypair(counting)[0], counting)[1]]
    assert image.static_ram_bytes + run.stack < 8192


@pytest.mark.long
@every_set
def test_2000_exchanges_follow_the_model(name):
    d, model = device(name, "cortex-m4 speed"), MODELS[name]
    for seed in range(2000):
        ours, theirs = random.Random(seed).randbytes, random.Random(seed).randbytes
        pk, sk = d.kem.keypair(ours, seed % 4).outputs
        ct, ss = d.kem.encaps(In(pk), ours, seed % 4).outputs
        assert ((pk, sk), (ct, ss)) == (model.keypair(theirs), model.encaps(pk, theirs))
        assert d.decaps(sk, ct) == ss


def test_portable_c_is_faster_than_mlkem_natives():
    """Its rv32imc build takes these cycles on the Hazard3 RTL."""
    runs = kem("ml-kem-768", "rv32imc", cflags="-O3 -DKF_NO_ASM").exchange(bytes(48)).runs.values()
    for run, theirs in zip(runs, (1_372_115, 1_494_234, 1_823_015), strict=True):
        assert run.cycles <= 0.62 * theirs
        assert run.stack <= 4800
