"""The audit on RV32: planted leaks, the soundness of its rules, and the library itself."""

import json
import random
import struct
from functools import cache

import pytest
from support import kemforge, need
from support.riscv import ARITHMETIC, arithmetic, assemble, line, word
from support.snippets import compile_c

from kemforge.sim import InOut
from kemforge.sim.flows import Leak
from kemforge.sim.taint import Secret, TaintMachine

# a0 is a secret zero, which shows nothing by chance, and a1 points to eight public bytes.
PLANTED = {
    "branch": ("beqz a0, 1f; nop; 1:", Leak.BRANCH),
    "second_operand": ("li a2, 5; bltu a2, a0, 1f; nop; 1:", Leak.BRANCH),
    "jump": ("lla a2, 1f; add a2, a2, a0; jr a2; 1:", Leak.BRANCH),
    "load": ("add a1, a1, a0; lbu a2, 0(a1)", Leak.ADDRESS),
    "load_of_nothing": ("add a1, a1, a0; lw zero, 0(a1)", Leak.ADDRESS),
    "store": ("sh2add a1, a0, a1; sw zero, 0(a1)", Leak.ADDRESS),
    "dividend": ("li a2, 3329; divu a0, a0, a2", Leak.DIVISION),
    "divisor": ("rem a2, a1, a0", Leak.DIVISION),
    "through_memory": ("sb a0, 3(a1); lw a2, 0(a1); bltz a2, 1f; nop; 1:", Leak.BRANCH),
    "through_the_sign": ("sb a0, 3(a1); lb a2, 3(a1); srli a2, a2, 20; beqz a2, 1f; nop; 1:", Leak.BRANCH),
    "through_a_pop": ("cm.push {ra}, -16; add ra, ra, a0; sw ra, 12(sp); cm.pop {ra}, 16", Leak.BRANCH),
    "other_byte": ("sb a0, 3(a1); lhu a2, 0(a1); beqz a2, 1f; nop; 1:", None),
    "masked_away": ("slli a0, a0, 8; andi a0, a0, 255; beqz a0, 1f; nop; 1:", None),
    "into_zero": ("mv zero, a0; beqz zero, 1f; nop; 1:", None),
    "selection": ("snez a0, a0; neg a0, a0; and a0, a0, a1; minu a0, a0, a1; mulh a0, a0, a0", None),
}  # fmt: skip
MARKED = """
#include "common/declassify.h"
uint8_t table[256];
int marked(uint8_t *secret, unsigned n) { KF_DECLASSIFY(secret + 1, n); return table[secret[1]]; }
int beside(uint8_t *secret, unsigned n) { KF_DECLASSIFY(secret + 1, 1); return table[secret[1 + n]]; }
int whole(uint8_t *secret, unsigned n) { uint32_t x = secret[n]; KF_DECLASSIFY_WORD(x); return table[x]; }
"""


@cache
def planted():
    return assemble({name: body for name, (body, _) in PLANTED.items()})


@pytest.mark.parametrize("name", PLANTED)
def test_planted(name):
    machine = TaintMachine(planted(), "hazard3")
    machine.call(name, Secret(0), InOut(bytes(8)))
    assert [sighting.leak for sighting in machine.sightings] == [*filter(None, PLANTED[name][1:])]


def test_residue():
    machine = TaintMachine(assemble({"f": "addi sp, sp, -16; sh a0, 4(sp); mv t6, a0; addi sp, sp, 16"}), "rv32imc")
    machine.call("f", Secret(1))
    assert (machine.residue.registers, machine.residue.depths) == (["a0", "t6"], [12, 11])


@pytest.mark.parametrize(("cc", "level"), [("gcc", "-O0"), ("gcc", "-O2"), ("zig", "-O2")])
def test_a_mark_makes_public_only_what_it_names(cc, level):
    image = compile_c(MARKED, ["marked", "beside", "whole"], "rv32imc", cc, level)
    for name, leaks in {"marked": [], "beside": [Leak.ADDRESS], "whole": []}.items():
        machine = TaintMachine(image, "rv32imc")
        machine.call(name, Secret(bytes(4)), 1)
        assert [sighting.leak for sighting in machine.sightings] == leaks


def test_every_changed_bit_was_tainted():
    chance, registers = random.Random(3), ("a2", "a3")
    cases = [line(*arithmetic(chance, (*registers, "zero"), [name])) for name in sorted(ARITHMETIC) for _ in range(8)]
    cases += [f"{name} a2, 6(a0)" for name in ("lb", "lbu", "lh", "lhu")]
    bodies = {
        f"f{n}": f"lw a2, 0(a0); lw a3, 4(a0); {case}; sw a2, 0(a0); sw a3, 4(a0)" for n, case in enumerate(cases)
    }
    machine, moved, tainted = TaintMachine(assemble(bodies), "hazard3"), 0, 0

    def run(name, data):
        return int.from_bytes(machine.call(name, data).outputs[0], "little")

    for name in (name for name in bodies for _ in range(3)):
        masks = [chance.choice((0, 1 << chance.randrange(32), word(chance))) for _ in registers]
        one = [word(chance) for _ in registers]
        first = run(name, Secret(InOut(struct.pack("<2I", *one)), struct.pack("<2I", *masks)))
        shadow = int.from_bytes(machine.shadows[0], "little")
        changed = first ^ run(name, InOut(struct.pack("<2I", *map(int.__xor__, one, masks))))
        assert not changed & ~shadow, bodies[name]
        moved, tainted = moved + changed.bit_count(), tainted + shadow.bit_count()
    assert tainted < 2 * moved  # or tainting everything would pass


def test_the_command_finds_the_core_and_names_the_line():
    image = compile_c(
        "uint32_t f(uint32_t *secret, uint32_t q)\n{ return __builtin_clz(*secret) / q; }", ["f"], "hazard3"
    )
    done = kemforge("audit", "--elf", image, "--function", "f", "--arg=secret:4", "--arg=3329", "--json", status=1)
    assert all(words in json.dumps(json.loads(done.stdout)) for words in ("hazard3", "division", "snippet.c"))
    refused = kemforge("audit", "--elf", image, "--core", "rv32imc", "--function", "f", "--arg=secret:4", status=2)
    assert "contradicts" in refused.stderr


def _long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("schemes", "core", "profile", "cc", "cflags"),
    [
        ("ml-kem-512", "hazard3", "speed", "gcc", "-O3"),
        _long("ml-kem-768", "rv32imc", "small", "zig", "-Os"),
        _long("ml-kem-1024", "hazard3", "small", "clang", "-O2"),
        _long("ml-kem-512", "rv32imc", "speed", "gcc", "-O0"),
        _long("ml-kem-512", "rv32imc", "speed", "gcc", "-Os -msave-restore"),
        _long("ml-kem-512", "hazard3", "speed", "zig", "-O2 -DKF_NO_ASM"),
        _long("x-wing kyber512-r1 lightsaber ntruhps2048509", "rv32imc", "speed", "gcc", "-O2"),
    ],
)
def test_the_library_is_clean(schemes, core, profile, cc, cflags):
    need("riscv64-unknown-elf-gcc", "clang")
    done = kemforge("audit", *schemes.split(), "--core", core, "--profile", profile, "--cc", cc, f"--cflags={cflags}")
    assert done.stdout.count("no findings") == len(schemes.split())
