"""Each accelerator against its Python model on awkward inputs, and against its limits."""

import csv
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest
from models import MODELS
from support import need, toolchain
from support.hardware import EVERY_DESIGN, QUICK, encapsulate, expect, flipped, make_keys

from kemforge.catalogue import figures
from kemforge.hardware import recorded
from kemforge.hardware.cosim import cosimulate
from kemforge.hardware.families import ACCELERATORS, ML_KEM
from kemforge.hardware.model import Model
from kemforge.hardware.protocol import Opcode, ReplyStatus, frame
from kemforge.hardware.synthesis import synthesise

LIMITS = {row["scheme"]: row for row in csv.DictReader(Path(__file__).with_name("limits.csv").read_text().splitlines())}


def only(*prefixes):
    return [entry for entry in EVERY_DESIGN if entry.id.startswith(prefixes)]


@pytest.fixture
def model(design):
    need("verilator", "g++")
    with Model(design) as opened:
        yield opened


@pytest.fixture
def keys(design):
    return MODELS[design.name].keypair(Random(design.set_id).randbytes)


def decapsulates(model, design, sk, ciphertexts):
    """All give the model's secret, in the recorded number of cycles."""
    expect(model, design, Opcode.LOAD_SK, sk)
    cycles = {expect(model, design, Opcode.DECAPS, ct, MODELS[design.name].decaps(sk, ct)) for ct in ciphertexts}
    assert cycles == {recorded.timings()[design.name]["decaps"].stream_cycles}


@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_extreme_coins_keys_and_ciphertexts(design, model, keys):
    kem, (pk, sk), random = MODELS[design.name], keys, Random(1)
    sources = [random.randbytes, bytes, lambda n: b"\xff" * n, lambda n: bytes(random.choices(b"\0\xff", k=n))]
    # Only ML-KEM checks a public key, so the rest must encrypt to any bytes.
    others = [bytes(len(pk))] if design.name.startswith("ml-kem") else [source(len(pk)) for source in sources[:3]]
    ciphertexts, cycles = [], set()
    for key, used in (pk, sources), *((other, sources[:1]) for other in others):
        expect(model, design, Opcode.LOAD_PK, key)
        for source in used:
            coins, ct, ss = encapsulate(kem, key, source)
            cycles.add(expect(model, design, Opcode.ENCAPS, coins, ct, ss))
            ciphertexts += [ct] * (key is pk)
    assert cycles == {recorded.timings()[design.name]["encaps"].stream_cycles}

    ct = ciphertexts[0]
    ciphertexts += [source(len(ct)) for source in sources[1:]]
    ciphertexts += [flipped(ct, bit) for bit in (-8 * 33, -8 * 70, random.randrange(8 * len(ct)))]
    decapsulates(model, design, sk, ciphertexts)


@pytest.mark.parametrize("design", only("ml-kem"))
def test_ml_kem_checks_its_keys(design, model, keys):
    pk, sk = keys
    for position in 0, 1, 2, 3, 256 * design.rank - 1:
        for value, status in (3328, ReplyStatus.OK), (3329, ReplyStatus.BAD_KEY), (4095, ReplyStatus.BAD_KEY):
            number = int.from_bytes(pk, "little") & ~(0xFFF << 12 * position) | value << 12 * position
            expect(model, design, Opcode.LOAD_PK, number.to_bytes(len(pk), "little"), status=status)
    expect(model, design, Opcode.ENCAPS, bytes(32), status=ReplyStatus.NO_KEY)
    for bit in -8 * 33, -8 * 64, -8 * 65:
        expect(model, design, Opcode.LOAD_SK, flipped(sk, bit), status=ReplyStatus.BAD_KEY)
    expect(model, design, Opcode.DECAPS, bytes(design.scheme.sizes.ct), status=ReplyStatus.NO_KEY)
    unreduced = b"\xff" * 384 * design.rank + sk[384 * design.rank :]
    decapsulates(model, design, unreduced, [Random(2).randbytes(design.scheme.sizes.ct)])


@pytest.mark.parametrize("design", only("ml-kem"))
def test_ml_kem_makes_keys_and_decapsulates_with_them(design, model):
    kem, random = MODELS[design.name], Random(6).randbytes
    for source in bytes, lambda n: b"\xff" * n, *[random] * 10:
        seed, pk, sk = make_keys(kem, source)
        cycles = expect(model, design, Opcode.KEYPAIR, seed, pk)
        ct, ss = kem.encaps(pk, random)
        # The first request does not wait for the device to rest.
        assert model.exchange(frame(Opcode.DECAPS, design.set_id, ct)).reply == frame(ReplyStatus.OK, design.set_id, ss)
        expect(model, design, Opcode.DECAPS, flipped(ct, 0), kem.decaps(sk, flipped(ct, 0)))
        assert expect(model, design, Opcode.KEYPAIR, seed[:32] + random(32), pk) == cycles
        assert cycles <= int(LIMITS[design.name]["keypair"])
        expect(model, design, Opcode.ENCAPS, *encapsulate(kem, pk, random))
        expect(model, design, Opcode.DECAPS, ct, ss)
    expect(model, design, Opcode.LOAD_SK, sk)
    expect(model, design, Opcode.ENCAPS, bytes(32), status=ReplyStatus.NO_KEY)


def test_one_design_serves_ml_kems_sets_in_any_order_and_768_is_within_its_limits():
    need("verilator", "g++")
    random = Random(8)
    with Model(ML_KEM) as model:
        for design in random.choices(ML_KEM.sets, [1, 3, 1], k=20):
            kem, name = MODELS[design.name], design.name.encode().ljust(24, b"\0")
            seed, pk, sk = make_keys(kem, random.randbytes)
            coins, ct, ss = encapsulate(kem, pk, random.randbytes)
            expect(model, design, Opcode.IDENTIFY, b"", name)
            for limit, *steps in random.sample(
                [
                    (2400, (Opcode.KEYPAIR, seed, pk)),
                    (3600, (Opcode.LOAD_PK, pk), (Opcode.ENCAPS, coins, ct, ss)),
                    (4800, (Opcode.LOAD_SK, sk), (Opcode.DECAPS, ct, ss)),
                ],
                k=3,
            ):
                expect(model, design, Opcode.ZEROIZE, b"")
                assert sum(expect(model, design, *step) for step in steps) <= limit or design.rank == 4
                for other in set(ML_KEM.sets) - {design}:
                    expect(model, other, Opcode.ENCAPS, coins, status=ReplyStatus.NO_KEY)
                    expect(model, other, Opcode.DECAPS, bytes(other.scheme.sizes.ct), status=ReplyStatus.NO_KEY)


@pytest.mark.parametrize("design", only("ntruh"))
def test_ntru_checks_r_and_m(design, model, keys):
    kem, (pk, sk) = MODELS[design.name], keys
    r, m = kem.sample(Random(3).randbytes)
    ciphertexts = [kem.encrypt(pk, r, m)]
    for position, value in (0, 2), (design.n - 2, -2):
        ciphertexts.append(kem.encrypt(pk, np.where(np.arange(design.n) == position, value, r), m))
    light = m.copy()
    light[[np.argmax(m), np.argmin(m)]] = 0
    decapsulates(model, design, sk, [*ciphertexts, kem.encrypt(pk, r, light)])


@pytest.mark.parametrize("design", only("sntrup"))
def test_sntrup_checks_the_weight(design, model, keys):
    kem, (pk, sk) = MODELS[design.name], keys
    weights = design.weight - 1, design.weight, design.weight + 1
    decapsulates(model, design, sk, [kem.seal(pk, sk[-32:], np.repeat([1, 0], [w, design.p - w]))[0] for w in weights])


@pytest.mark.parametrize("design", only("r5nd"))
def test_round5_rejects_padding(design, model, keys):
    pk, sk = keys
    ct, _ = MODELS[design.name].encaps(pk, Random(4).randbytes)
    decapsulates(model, design, sk, [flipped(ct, 9 * design.n)])


@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_a_fresh_cosimulation_gives_the_recorded_cycles(design):
    need("verilator", "g++", "arm-none-eabi-gcc")
    compiler = toolchain()
    result, before = cosimulate(design, compiler, None, Fraction(1)).as_json(), recorded.read("cycles")[design.name]
    # The firmware's cycles depend on its compiler too. The library's own are held by its tests.
    skipped, drawing = set(), before.pop("random_cycles")
    if compiler.name != figures.recorded()[figures.Build(design.name, "cortex-m4", "speed")].compiler:
        skipped |= {"firmware_cycles", "transfer_cycles", "loaded_firmware_cycles"}
    else:
        assert result["random_cycles"] == drawing
    assert before.keys() == result.keys() & {"keypair", "encaps", "decaps"}
    for operation, counts in before.items():
        held = {field: count for field, count in counts.items() if field not in skipped}
        assert {field: result[operation][field] for field in held} == held, operation
        assert counts["stream_cycles"] <= int(LIMITS[design.name][operation])


def test_the_ranking_has_the_catalogues_software_cycles():
    for name, timings in recorded.timings().items():
        library = figures.recorded()[figures.Build(name, "cortex-m4", "speed")]
        assert [timing.software_cycles for timing in timings.values()] == [library.encaps, library.decaps]


def test_a_figure_of_other_rtl_is_left_out(monkeypatch):
    monkeypatch.setattr(recorded, "fingerprint", lambda *_: "edited")
    assert not recorded.areas()
    assert not recorded.clocks()


def test_the_manual_gives_areas_and_a_clock_within_the_limits():
    assert recorded.clocks()["ml-kem"].mhz >= 90
    assert "ml-kem" in recorded.areas()
    for name, area in recorded.areas().items():
        assert area.lut <= int(LIMITS[name]["lut"])
        assert area.dsp <= int(LIMITS[name]["dsp"])


@pytest.mark.parametrize(
    "name", [QUICK[1], *(pytest.param(name, marks=pytest.mark.long) for name in ("ml-kem", "ntrulpr653"))]
)
def test_yosys_gives_the_recorded_area(name):
    need("yosys")
    area, before = synthesise(ACCELERATORS[name]), recorded.areas()[name]
    assert area.lut <= int(LIMITS[name]["lut"])
    assert area.dsp == before.dsp
    if area.tool == before.tool:  # even so, the order in which it meets names moves the count a little
        assert area.lut == pytest.approx(before.lut, rel=0.03)
        assert area.logic_levels <= before.logic_levels + 1
