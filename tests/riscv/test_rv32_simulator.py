"""What the simulator computes and counts on RV32: against the specification, and against cycles seen on the RTL."""

import random
import struct

import pytest
from support.riscv import ARITHMETIC, arithmetic, assemble, line, word

from kemforge.errors import RequestError
from kemforge.sim import Fault, InOut, Machine, Out

LOOP = "li a2, 10; .balign 4; {}; 1: {}; addi a2, a2, -1; bnez a2, 1b"
# Cycles on the RTL, with the `ret` but not its jump.
TIMED = {
    "load_use": ("lw a2, 0(a0); add a2, a2, a2", 4),
    "load_apart": ("lw a2, 0(a0); nop; add a2, a2, a2", 4),
    "load_then_store": ("lw a2, 0(a0); sw a2, 4(a0)", 3),
    "multiply": ("mul a2, a2, a3; mulh a2, a2, a2; mulhu a2, a2, a2", 4),
    "divide": ("divu a2, a2, a3", 20),
    "jump": ("j 1f; nop; 1: lui a2, 999", 4),
    "jump_into_a_word": ("j 1f; nop; nop; 1: lui a2, 999", 5),
    "loop": (LOOP.format("", "lui a3, 999"), 35),
    "loop_off_a_word": (LOOP.format("nop", "lui a3, 999"), 37),
    "push_and_pop": ("cm.push {ra, s0-s2}, -32; cm.pop {ra, s0-s2}, 32", 11),
}


def on_bits(function):
    """A function of two strings of bits, the lowest first."""
    return lambda a, b: int(function(f"{a:032b}"[::-1], f"{b:032b}"[::-1])[::-1], 2)


def signed(x):
    return x - (x >> 31 << 32)


# What Unicorn lacks, written a second time and in another way.
EXECUTED = {
    **{f"sh{n}add": lambda a, b, n=n: a * 2**n + b for n in (1, 2, 3)},
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
    "xnor": lambda a, b: ~(a ^ b),
    "clz": lambda a, _: 32 - a.bit_length(),
    "ctz": lambda a, _: (a & -a or 2**32).bit_length() - 1,
    "cpop": lambda a, _: a.bit_count(),
    "max": lambda a, b: max(a, b, key=signed),
    "min": lambda a, b: min(a, b, key=signed),
    "maxu": max,
    "minu": min,
    "rol": lambda a, b: a * (2**32 + 1) << b % 32 >> 32,
    "ror": lambda a, b: a * (2**32 + 1) >> b % 32,
    "bclr": lambda a, b: a & ~(1 << b % 32),
    "bset": lambda a, b: a | 1 << b % 32,
    "binv": lambda a, b: a ^ 1 << b % 32,
    "bext": lambda a, b: a >> b % 32 & 1,
    "sext.b": on_bits(lambda a, _: a[:8] + a[7] * 24),
    "sext.h": on_bits(lambda a, _: a[:16] + a[15] * 16),
    "orc.b": on_bits(lambda a, _: "".join(max(a[n : n + 8]) * 8 for n in (0, 8, 16, 24))),
    "rev8": on_bits(lambda a, _: a[24:] + a[16:24] + a[8:16] + a[:8]),
    "brev8": on_bits(lambda a, _: "".join(a[n : n + 8][::-1] for n in (0, 8, 16, 24))),
    "pack": on_bits(lambda a, b: a[:16] + b[:16]),
    "packh": on_bits(lambda a, b: a[:8] + b[:8]),
    "zip": on_bits(lambda a, _: "".join(map(str.__add__, a[:16], a[16:]))),
    "unzip": on_bits(lambda a, _: a[::2] + a[1::2]),
    "mul": lambda a, b: a * b,  # these three have short forms in Zcb
    "and": lambda a, b: a & b,
    "xor": lambda a, b: a ^ b,
}


def test_the_executor_follows_the_specification():
    chance, names = random.Random(1), sorted(name for name in ARITHMETIC if name.removesuffix("i") in EXECUTED)
    cases = [arithmetic(chance, ("a2", "a3"), [name]) for name in names for _ in range(4)]
    bodies = {f"f{n}": f"mv a2, a0; mv a3, a1; {line(*case)}; mv a0, {case[1]}" for n, case in enumerate(cases)}
    machine = Machine(assemble(bodies), "hazard3")
    for function, (name, _, *sources) in zip(bodies, cases, strict=True):
        for _ in range(6):
            values = {"a2": word(chance), "a3": word(chance)}
            a, b, *_ = (*(values[each] if each in values else each % 2**32 for each in sources), 0)
            wanted = EXECUTED[name.removesuffix("i")](a, b)
            assert (machine.call(function, *values.values()).status - wanted) % 2**32 == 0, bodies[function]


def test_short_accesses_and_stack_operations():
    body = """
        cm.push {ra, s0-s11}, -80; cm.mvsa01 s1, s0; li s11, 7
        c.lh a2, 2(s1); c.lhu a3, 2(s1); c.lbu a4, 1(s1); sw a2, 4(s1); sw a3, 8(s1); c.sb a4, 3(s1); c.sh s0, 0(s1)
        cm.mva01s s0, s1; sw a0, 12(a1); cm.popretz {ra, s0-s11}, 80
    """
    run = Machine(assemble({"f": body}), "hazard3").call("f", InOut(struct.pack("<I12x", 0x8001F2F3)), 0x12345678)
    assert struct.unpack("<4I", run.outputs[0]) == (0xF2015678, 0xFFFF8001, 0x8001, 0x12345678)
    assert (run.status, run.stack) == (0, 80)


def test_cycles():
    machine = Machine(assemble({name: body for name, (body, _) in TIMED.items()}), "hazard3")
    assert {name: machine.call(name, Out(8)).cycles for name in TIMED} == {name: n for name, (_, n) in TIMED.items()}


@pytest.mark.parametrize(
    ("body", "core", "error", "words"),
    [
        ("lw a1, 2(a0)", "hazard3", Fault, r"unaligned access.*`lw a1, 2\(a0\)`"),
        ("c.sh a1, 2(a0); addi a0, a0, 6; c.sh a1, 2(a0)", "hazard3", Fault, "byte 8 of argument 1"),
        ("sw a0, -4(sp)", "hazard3", Fault, "below the stack pointer"),
        ("li gp, 0; li tp, 0; li s5, 0", "hazard3", Fault, "did not preserve gp, tp, s5"),
        ("rori a0, a0, 3", "rv32imc", Fault, "does not exist on rv32imc.*`rori a0, a0, 3`"),
        ("c.mul a0, a1", "rv32imc", Fault, "does not exist on rv32imc"),
        ("ebreak", "hazard3", Fault, "traps"),
        ("amoadd.w a1, a1, (a0)", "hazard3", RequestError, "does not know"),
    ],
)
def test_faults(body, core, error, words):
    with pytest.raises(error, match=words):
        Machine(assemble({"f": body}), core).call("f", Out(8))
