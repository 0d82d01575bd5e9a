"""Every accelerator goes through rtl/bench/bench.cpp, with answers from the Python models."""

import os
from pathlib import Path
from random import Random

import pytest
from models import MODELS
from support import need, run
from support.hardware import EVERY_DESIGN, encapsulate, flipped, make_keys

from kemforge.build.cache import cached
from kemforge.hardware.families import DESIGNS, ML_KEM
from kemforge.hardware.model import BENCH, Model, build_model
from kemforge.hardware.protocol import NAME_BYTES, Opcode, ReplyStatus, frame


def bench(model):
    """One program serves every model, since their libraries have the same name and interface."""
    source = BENCH / "bench.cpp"
    flags = ["-std=c++17", "-O1", "-Wall", "-Wextra", "-Werror"]
    return cached(
        "bench",
        [source.read_bytes(), (BENCH / "model.h").read_bytes()],
        lambda output: run("g++", *flags, source, f"-L{model.parent}", "-lkfmodel", "-o", output),
    )


def line(design, name, operation, payload, *reply):
    frames = frame(operation, design.set_id, payload), frame(ReplyStatus.OK, design.set_id, *reply)
    return f"{name} {frames[0].hex()} {frames[1].hex()}\n"


def script(design):
    kem, random = MODELS[design.name], Random(design.name).randbytes
    (seed, pk, sk), (other_seed, other_pk, other_sk) = make_keys(kem, random), make_keys(kem, random)
    coins, ct, ss = encapsulate(kem, pk, random)
    other_coins, *other_sealed = encapsulate(kem, pk, random)
    _, other_ct, other_ss = encapsulate(kem, other_pk, random)
    invalid = {"first_bit": flipped(ct, 0), "last_bit": flipped(ct, -1), "noise": random(len(ct))}
    exchanges = [
        ("identify", Opcode.IDENTIFY, b"", design.name.encode().ljust(NAME_BYTES, b"\0")),
        ("load_pk", Opcode.LOAD_PK, pk),
        ("encaps", Opcode.ENCAPS, coins, ct, ss),
        ("other_encaps", Opcode.ENCAPS, other_coins, *other_sealed),
        ("load_sk", Opcode.LOAD_SK, sk),
        ("decaps", Opcode.DECAPS, ct, ss),
        *((f"{name}_decaps", Opcode.DECAPS, bad, kem.decaps(sk, bad)) for name, bad in invalid.items()),
        ("other_sk", Opcode.LOAD_SK, other_sk),
        ("other_decaps", Opcode.DECAPS, other_ct, other_ss),
        ("zeroize", Opcode.ZEROIZE, b""),
    ]
    if design.name.startswith("ml-kem"):
        exchanges += [("keypair", Opcode.KEYPAIR, seed, pk), ("other_keypair", Opcode.KEYPAIR, other_seed, other_pk)]
    return "".join(line(design, *exchange) for exchange in exchanges)


def foreign(design):
    """Keys of another set of the same accelerator."""
    seed, pk, sk = make_keys(MODELS[design.name], Random(7).randbytes)
    exchanges = (Opcode.LOAD_PK, pk), (Opcode.LOAD_SK, sk), (Opcode.KEYPAIR, seed, pk)
    return "".join(line(design, f"foreign_{design.name}_{each[0].name}", *each) for each in exchanges)


def passes(accelerator, design):
    need("verilator", "g++")
    model = build_model(accelerator)
    text = script(design) + "".join(foreign(other) for other in accelerator.sets if other != design)
    environment = os.environ | {"LD_LIBRARY_PATH": str(model.parent)}
    printed = run(bench(model), str(design.set_id), input=text, env=environment).stdout
    cycles = dict(map(str.split, printed.splitlines()))
    for operation, runs in ("encaps", 2), ("decaps", 5):
        assert [count for name, count in cycles.items() if name.endswith(operation)] == [cycles[operation]] * runs


@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_stalls_resets_malformed_requests_equal_cycles_and_no_secret_left(design):
    passes(design, design)


@pytest.mark.parametrize("design", ML_KEM.sets, ids=lambda design: design.name)
def test_the_combined_design_does_the_same_and_keeps_nothing_of_another_set(design):
    passes(ML_KEM, design)


@pytest.mark.parametrize("transcript", sorted(Path(__file__).with_name("protocol-1").iterdir()), ids=lambda p: p.stem)
def test_version_1_requests_get_the_replies_of_its_first_release(transcript):
    need("verilator", "g++")
    _, *lines = transcript.read_text().splitlines()
    with Model(DESIGNS[transcript.stem]) as model:
        for name, request, reply in map(str.split, lines):
            assert model.exchange(bytes.fromhex(request)).reply.hex() == reply, name
