"""Seeded random programs over more vectors than there are registers, run in NumPy and in the simulator."""

import random

import numpy as np
import pytest
from support import machine

from kemforge.asm import AssemblyError, Function, Target, source
from kemforge.build import Source
from kemforge.catalogue.cores import M4, M55
from kemforge.sim import InOut

TARGET, LOAD, STORE = Target(M55, effort=3), "vldrw.u32", "vstrw.32"
VECTORS = 64  # of memory
BINARY = {"vadd.i32": np.add, "vsub.i32": np.subtract, "vmul.i32": np.multiply, "veor": np.bitwise_xor}


class Program:
    """Each method emits a random statement, and returns a function that does the same to (variables, memory)."""

    def __init__(self, name, chance, private=False):
        self.f, self.chance = Function(name, TARGET, private=private), chance
        self.base = self.f.argument("memory")
        self.v = [self.f.load(self.base, 16 * n, LOAD) for n in range(chance.choice([3, 7, 14]))]
        self.callee = None if private else Program(f"{name}_callee", chance, True)
        kinds = [self.arithmetic] * 6 + [self.gather, self.widen, self.transpose, self.stream]
        self.steps = [chance.choice(kinds + [self.call] * (not private))() for _ in range(12)] + [self.stream()]
        for n, variable in enumerate(self.v):
            self.f.store(variable, self.base, 16 * n, STORE)
        self.routine = self.f.finish()

    def run(self, memory):
        v = memory[: len(self.v)].copy()
        for step in self.steps:
            step(v, memory)
        memory[: len(v)] = v

    def pick(self, count):
        return self.chance.choices(range(len(self.v)), k=count)

    def arithmetic(self):
        (d, a, b), op, factor = self.pick(3), self.chance.choice(list(BINARY)), self.chance.getrandbits(31)
        x = self.f.op(op, self.v[a], self.v[b])
        self.f.copy(self.f.op("vmla.s32", self.v[d], self.f.const(factor), to=x), to=self.v[d])
        return lambda v, _: v.__setitem__(d, BINARY[op](v[a], v[b]) + v[d] * np.uint32(factor))

    def gather(self):
        """Its result must not take the register of its offsets, though they die there."""
        d, a = self.pick(2)
        self.f.load(self.base, self.f.op("vshr.u32", self.v[a], 24).lsl(2), LOAD, to=self.v[d])
        return lambda v, memory: v.__setitem__(d, memory.ravel()[v[a] >> 24])

    def widen(self):
        """Its base must be one of the first eight registers, of which many are busy."""
        (d,), at = self.pick(1), self.chance.randrange(500)
        pointers = [self.f.op("add", self.base, 2 * at + 2 * n) for n in range(10)]
        for pointer in pointers:
            self.f.op("vadd.i32", self.v[d], self.f.load(pointer, 0, "vldrh.u32"), to=self.v[d])
        return lambda v, m: v.__setitem__(
            d, v[d] + sum(m.ravel().view("<u2")[at + n :][:4].astype("<u4") for n in range(10))
        )

    def transpose(self):
        (a,), at = self.pick(1), self.chance.randrange(VECTORS - 4)
        rows = self.f.load_interleaved(self.f.op("add", self.base, 16 * at))
        sums = [self.f.op("vadd.i32", row, self.v[a]) for row in rows[::-1]]
        self.f.store_interleaved(sums, self.f.op("add", self.base, 16 * at))
        return lambda v, memory: memory.__setitem__(slice(at, at + 4), memory[at : at + 4, ::-1] + v[a][:, None])

    def stream(self):
        """A loop whose turns overlap."""
        f, (d,), turns = self.f, self.pick(1), self.chance.randint(2, 6)
        reader, writer = f.op("add", self.base, 512), f.op("add", self.base, 256)
        with f.loop(turns, overlap=True):
            f.store(f.load(reader, 0, LOAD, step=16), writer, 0, STORE)
            x = f.load(writer, 0, LOAD)  # it may pass the stores of the turn before, but not that of its own
            f.op("vadd.i32", self.v[d], f.op("vmul.i32", x, x), to=self.v[d])
            body = [self.arithmetic() for _ in range(self.chance.randrange(4))]
            f.store(f.op("vmul.i32", self.v[d], x), writer, 0, STORE, step=16)

        def step(v, memory):
            memory[16 : 16 + turns] = memory[32 : 32 + turns]
            for x in memory[16 : 16 + turns]:
                v[d] += x * x
                for each in body:
                    each(v, memory)
                x *= v[d]

        return step

    def call(self):
        self.f.call(self.callee.routine, self.base)
        return lambda _, memory: self.callee.run(memory)


def check(routines, models, cc):
    built = machine([Source("vectors.S", source(lambda _: routines, M55))], [r.name for r in routines], M55, cc=cc)
    for routine, model in zip(routines, models, strict=True):
        memory = np.random.default_rng(0).integers(0, 2**32, (VECTORS, 4), "<u4")
        run = built.call(routine.name, InOut(memory.tobytes()))
        model(memory)
        assert (run.outputs, run.stack) == ([memory.tobytes()], routine.stack), routine.name


@pytest.mark.parametrize(
    ("cc", "seeds"),
    [("gcc", (0, 3)), ("clang", (4,)), pytest.param("gcc", range(100, 130), marks=pytest.mark.long)],
)
def test_results_and_stack_are_exact(cc, seeds):
    programs = [Program(f"f{seed}", random.Random(seed)) for seed in seeds]
    check([program.routine for program in programs], [program.run for program in programs], cc)


@pytest.mark.parametrize("length", [1023, 1024])
def test_a_loop_too_long_for_le_counts_by_itself(length):
    f = Function("f", Target(M55))
    base = f.argument()
    total, x = f.load(base, 0, LOAD), f.load(base, 16, LOAD)
    with f.loop(3):
        for _ in range(length - 1):
            f.op("vadd.i32", total, x, to=total)
    f.store(total, base, 0, STORE)
    routine = f.finish()
    assert any(i.name == "le" for block in routine.blocks for i in block.code) == (length == 1023)
    check([routine], [lambda memory: memory.__setitem__(0, memory[0] + 3 * (length - 1) * memory[1])], "gcc")


def test_overlapping_turns_hides_stalls():
    def cycles(overlap):
        f = Function("f", TARGET)
        out, a, factor = f.argument("out"), f.argument("a"), f.argument()
        with f.loop(100, overlap=overlap):
            x = f.op("vmul.i32", f.load(a, 0, LOAD, step=16), factor)
            f.store(f.op("vadd.i32", x, factor), out, 0, STORE, step=16)
        loop = max(f.finish().blocks, key=lambda block: block.times).code[:-1]
        usages = [*map(TARGET.backend.usage, loop)]
        return M55.pipeline.cycles(*usages * 2) - M55.pipeline.cycles(*usages)

    assert cycles(True) <= 5 < cycles(False)


def test_operands_of_the_wrong_class_are_refused():
    f = Function("f", TARGET)
    word = f.argument()
    vector = f.load(word, 0, LOAD)
    for wrong in (lambda: f.op("add", vector, 1), lambda: f.store(vector, word), lambda: f.copy(word, to=vector)):
        with pytest.raises(AssemblyError, match=r"test_vectors\.py"):
            wrong()
    with pytest.raises(AssemblyError, match="cortex-m4 has no vldrw"):
        Function("f", Target(M4)).load(word, 0, LOAD)
