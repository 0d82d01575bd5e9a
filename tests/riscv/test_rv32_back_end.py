"""Seeded random programs, which must do on RV32 what they do on Thumb-2, where every idiom is an instruction."""

import random

import pytest
from support import machine
from support.riscv import CORES, word

from kemforge.asm import AssemblyError, Function, Target, source
from kemforge.build import Source
from kemforge.catalogue import find_core
from kemforge.sim import InOut

BYTES = 6000  # beyond an offset's reach
CONDITIONS = ("eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs")
WIDTHS = {"ldr": 4, "ldrsh": 2, "ldrh": 2, "ldrb": 1, "ldrsb": 1, "str": 4, "strh": 2, "strb": 1}


class Program:
    def __init__(self, target, seed):
        self.f, self.chance = Function(f"f{seed}", target), random.Random(seed)
        f, self.base = self.f, self.f.argument()
        self.v = [f.load(self.base, 4 * n) for n in range(self.chance.choice((4, 24, 40)))]
        self.buffer = f.buffer(self.chance.choice((8, 5000)))
        self.sequence(2, self.chance.choice((10, 60)))
        for n, variable in enumerate(self.v):
            f.store(variable, self.base, 4 * n)
        self.routine = f.finish()

    def pick(self, count):
        return self.chance.choices(self.v, k=count)

    def sequence(self, depth, length):
        plain = [self.binary] * 8 + [self.other] * 3 + [self.walk, self.through_buffer]
        for _ in range(length):
            nested = depth and self.chance.random() < 0.1
            self.chance.choice((self.loop, self.skip))(depth - 1) if nested else self.chance.choice(plain)()

    def binary(self):
        chance, (to, a, b) = self.chance, self.pick(3)
        shifted = getattr(b, chance.choice(("lsl", "lsr", "asr", "ror")))(chance.choice((1, 3, 4, 31)))
        operand = chance.choice((b, shifted, chance.choice((2047, 2048, -2048, -2049, 0x7FFFF800)), word(chance)))
        self.f.op(chance.choice(("add", "sub", "rsb", "eor", "and", "orr", "orn", "bic")), a, operand, to=to)

    def other(self):
        chance, (to, a, b, c) = self.chance, self.pick(4)
        low = chance.choice((0, chance.randrange(32)))
        name, *operands = chance.choice(
            [
                (chance.choice(("mla", "mls")), a, b, c),
                (chance.choice(("ubfx", "sbfx")), a, low, chance.randint(1, 32 - low)),
                (chance.choice(("uxtb", "uxth", "sxtb", "sxth", "mvn", "mov")), a),
                (chance.choice(("lsl", "lsr", "asr", "ror")), a, self.f.op("and", b, 31)),
            ]
        )
        self.f.op("eor", to, self.f.op(name, *operands), to=to)

    def walk(self):
        """Accesses through a pointer that moves, and whose place is looked at."""
        f, chance, pointer = self.f, self.chance, self.f.op("add", self.base, 4)
        for _ in range(4):
            (op, width), (value,), step = chance.choice(list(WIDTHS.items())), self.pick(1), chance.choice((0, 4, 700))
            offset = chance.choice((0, step, width, 2044, 2900, f.op("and", value, 7).lsl(2)))
            f.load(pointer, offset, op, step=step, to=value) if op[0] == "l" else f.store(
                value, pointer, offset, op, step=step
            )
        for place, loaded in zip((12, 8), f.load_many(pointer, 2), strict=True):
            f.store(loaded, pointer, place)
        f.op("sub", pointer, self.base, to=value)

    def through_buffer(self):
        to, a = self.pick(2)
        self.f.store(a, self.f.address(self.buffer, self.buffer.size - 4))
        self.f.load(self.f.address(self.buffer, self.buffer.size - 8), 4, to=to)

    def loop(self, depth):
        with self.f.loop(self.chance.randint(2, 3)):
            self.sequence(depth, self.chance.choice((3, 20, 20, 350 * (not depth))))  # the last needs a far branch

    def skip(self, depth):
        f, (a, b), end = self.f, self.pick(2), self.f.label()
        f.compare("cmp", a, self.chance.choice((b, 0, 77)))
        f.op("eor", a, 1, to=a)  # the branch needs what it was
        f.branch(end, self.chance.choice(CONDITIONS))
        self.sequence(depth, 4)
        f.place(end)


def outcomes(core, cc, seeds):
    core = find_core(core)
    routines = [Program(Target(core), seed).routine for seed in seeds]
    built = machine([Source("random.S", source(lambda _: routines, core))], [r.name for r in routines], core, cc=cc)
    runs = [built.call(routine.name, InOut(random.Random(1).randbytes(BYTES))) for routine in routines]
    assert [run.stack for run in runs] == [routine.stack for routine in routines]
    return [run.outputs for run in runs]


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 40), marks=pytest.mark.long)])
def test_programs_do_as_on_thumb(seeds):
    wanted = outcomes("cortex-m3", "gcc", seeds)
    for core, cc in zip(CORES, ("gcc", "clang"), strict=True):
        assert outcomes(core, cc, seeds) == wanted


def test_a_carry_is_refused():
    f = Function("f", Target(find_core("rv32imc")))
    f.op("add", f.argument(), f.argument(), flags=True)
    f.branch(end := f.label(), "cs")
    f.place(end)
    with pytest.raises(AssemblyError, match="cannot tell cs"):
        f.finish()
