"""Seeded random programs, run in Python and, through every pass, in the simulator."""

import random
import struct
from dataclasses import replace

import pytest
from support import machine
from support.records import result_count, takes

from kemforge.asm import Feature, Function, Target, source
from kemforge.asm.riscv.opcodes import OPERATIONS as RISCV_OPERATIONS
from kemforge.asm.thumb.opcodes import OPERATIONS
from kemforge.build import Source
from kemforge.catalogue.cores import COMMON_CORES, HAZARD3, M4, M7, RV32IMC
from kemforge.machine.effects import Effects
from kemforge.machine.operands import Words
from kemforge.machine.record import Instruction
from kemforge.machine.thumb.flags import CONDITIONS, OPPOSITE
from kemforge.machine.thumb.registers import GE, C
from kemforge.sim import InOut

WORDS, MASK = 300, 2**32 - 1
TARGETS = {
    **{core.name: Target(core) for core in (*COMMON_CORES, HAZARD3, RV32IMC)},
    "with an FPU": Target(M4, fpu=True),
    "tuned for flash": Target(replace(M4, tuning="flash")),
    "searched": Target(M7, effort=4),
}
BINARY = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "rsb": lambda a, b: b - a,
    "eor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "orr": lambda a, b: a | b,
    "orn": lambda a, b: a | ~b,
    "bic": lambda a, b: a & ~b,
}
SHIFT = {
    "lsl": lambda a, n: a << n,
    "lsr": lambda a, n: a >> n,
    "asr": lambda a, n: (a - (a >> 31 << 32)) >> n,
    "ror": lambda a, n: a >> n | a << 32 - n,
}
FORMATS = {"ldr": "<I", "ldrh": "<H", "ldrsh": "<h", "ldrb": "<B", "ldrsb": "<b", "str": "<I", "strh": "<H"}
FORMATS["strb"] = "<B"


SETS_GE = sorted(name for name, record in OPERATIONS.items() if GE in record.writes)


def results(record, *inputs):
    return [record.compute(*inputs) >> 32 * n & MASK for n in range(result_count(record))]


def flags(name, a, b):
    """Those that an operation on two numbers sets, by their registers."""
    record = OPERATIONS[name]
    operands = (a, b) if record.compares else (Words((0,)), a, b)
    return Effects(Instruction(record, operands, sets_flags=record.may_set_flags)).writes


class Program:
    """Each method emits a random statement, and returns a function that does the same to (variables, memory)."""

    def __init__(self, name, target, chance, private=False, every_operation=False):
        offered = RISCV_OPERATIONS if target.isa.family == "riscv" else OPERATIONS
        self.operations = {name: each for name, each in offered.items() if target.has(each.needs)}
        self.f, self.chance = Function(name, target, private=private), chance
        self.base = self.f.argument()
        self.v = [self.f.load(self.base, 4 * n) for n in range(chance.choice([3, 6, 12, 20, 60]))]
        self.callees = [] if private else [Program(f"{name}_{n}", target, chance, True) for n in range(2)]
        self.buffer = self.f.buffer(chance.choice([8, 200, 5000]))
        self.body = self.every_operation() if every_operation else self.sequence(2 if private else 0)
        for n, variable in enumerate(self.v):
            self.f.store(variable, self.base, 4 * n)
        self.routine = self.f.finish(self.v[0])

    def run(self, memory):
        v = list(struct.unpack_from(f"<{len(self.v)}I", memory))
        self.body(v, memory)
        struct.pack_into(f"<{len(v)}I", memory, 0, *v)
        return v[0]

    def pick(self, count):
        return self.chance.choices(range(len(self.v)), k=count)

    def sequence(self, depth):
        kinds = [self.binary, self.operation, self.move] * 10 + [self.block_move, self.conditional, self.walk]
        kinds += [self.through_buffer] + [self.call] * bool(self.callees)
        kinds += [lambda: self.loop(depth + 1)] * (depth < 3)
        steps = [self.chance.choice(kinds)() for _ in range(self.chance.choice([3, 10, 30, 150 >> 2 * depth]))]
        return lambda v, memory: [step(v, memory) for step in steps]

    def assign(self, d, value):
        self.written = [d]
        return lambda v, memory: v.__setitem__(d, value(v, memory) & MASK)

    def binary(self):
        (d, a, b), op = self.pick(3), self.chance.choice(list(BINARY))
        shift, n = self.chance.choice(list(SHIFT)), self.chance.randrange(1, 32)
        constant = self.chance.choice([0, 5, 255, 4000, -3, 0xFFFF, 0xFF00FF, self.chance.getrandbits(32)])
        operand, value = self.chance.choice(
            [
                (self.v[b], lambda v: v[b]),
                (getattr(self.v[b], shift)(n), lambda v: SHIFT[shift](v[b], n)),
                (constant, lambda v: constant),
            ]
        )
        self.f.op(op, self.v[a], operand, to=self.v[d])
        return self.assign(d, lambda v, _: BINARY[op](v[a], value(v)))

    def source(self, name, letter):
        """An operand of this kind, and how to find its value."""
        chance, (a,) = self.chance, self.pick(1)
        if letter == "r" or chance.random() < 0.5:
            return self.v[a], lambda v: v[a]
        if letter == "o" and (name in SHIFT or name.startswith("slt") or chance.random() < 0.5):
            constant = chance.randrange(32) if name in SHIFT else chance.choice([0, 7, 255, 4000, MASK, 0xFF00FF])
            return constant, lambda _: constant
        shift, n = chance.choice(list(SHIFT)), chance.randrange(1, 32)
        if "xt" in name:
            shift, n = "ror", chance.choice([8, 16, 24])
        shift = {"pkhbt": "lsl", "pkhtb": "asr"}.get(name, chance.choice(["lsl", "asr"]) if "sat" in name else shift)
        return getattr(self.v[a], shift)(n), lambda v: SHIFT[shift](v[a], n) & MASK

    def sources(self, name):
        letters, low = takes(self.operations[name]), self.chance.randrange(1, 16)
        numbers = iter([low, self.chance.randint(1, 32 - low)])
        found = [(n := next(numbers), lambda _, n=n: n) if x == "i" else self.source(name, x) for x in letters]
        return [operand for operand, _ in found], lambda v: [value(v) for _, value in found]

    def every_operation(self):
        """Each result is stored, and then replaced by a fresh word, so that none is lost and none fades to zero."""
        steps = []
        for n, name in enumerate(self.operations):
            steps.append(self.operation(name))
            for d, at in zip(self.written, (WORDS - 1 - n, WORDS // 2 + 10 - n), strict=False):
                steps += [self.exchange(d, 4 * at)]
        return lambda v, memory: [step(v, memory) for step in steps]

    def exchange(self, d, at):
        old = self.f.load(self.base, at)
        store = self.access("str", d, self.base, at, at)
        self.f.copy(old, to=self.v[d])

        def step(v, memory):
            (before,) = struct.unpack_from("<I", memory, at)
            store(v, memory)
            v[d] = before

        return step

    def operation(self, name=None):
        """Any that the target has, with whatever flags it reads or sets."""
        name = name or self.chance.choice(list(self.operations))
        if name in ("adc", "sbc", "sel"):
            return self.after_flags(name)
        if self.operations[name].compares:
            return self.conditional(name)
        operation, (operands, values) = self.operations[name], self.sources(name)
        places = self.written = self.chance.sample(range(len(self.v)), result_count(operation))
        if result_count(operation) == 2:
            self.f.long(name, *operands, to=tuple(self.v[d] for d in places))
        else:
            self.f.op(name, *operands, to=self.v[places[0]])

        def step(v, _):
            given = [v[d] for d in places] * operation.in_place + values(v)
            if name in SHIFT and self.f.target.isa.family == "riscv":  # it reads five bits of an amount, not eight
                given[1] %= 32
            found = results(operation, *given)
            for d, result in zip(places, found, strict=True):
                v[d] = result

        return step

    def after_flags(self, name):
        first = self.chance.choice(SETS_GE if name == "sel" else ["add", "sub"])
        (d, a, b), (operands, values) = self.pick(3), self.sources(name)
        if not self.f.target.has(Feature.SHIFTED_OPERAND):  # making an operand would lose the carry
            operands, values = [self.v[b], self.v[d]], lambda v: [v[b], v[d]]
        self.f.op(first, self.v[a], self.v[b], flags=True)
        self.f.op(name, *operands, to=self.v[d])
        read = GE if name == "sel" else C
        return self.assign(d, lambda v, _: results(OPERATIONS[name], *values(v), flags(first, v[a], v[b])[read])[0])

    def conditional(self, name="cmp"):
        if not self.f.target.has(Feature.CONDITIONAL):
            return self.binary()
        (d, a, b), (operands, values) = self.pick(3), self.sources(name)
        condition = self.chance.choice(["eq", "mi"] + ["lo", "hi", "lt", "le"] * name.startswith("cm"))
        self.f.compare(name, *operands)
        self.f.op("add", self.v[a], 1, to=self.v[d], cond=condition)
        self.f.op("eor", self.v[d], self.v[b], to=self.v[d], cond=OPPOSITE[condition])

        def value(v, _):
            holds = CONDITIONS[condition].holds(flags(name, *values(v)).get)
            return v[a] + 1 if holds else v[d] ^ v[b]

        return self.assign(d, value)

    def walk(self):
        """A run of loads and stores that move one pointer."""
        at, steps = 600, []
        pointer = self.f.op("add", self.base, at)
        for _ in range(self.chance.randint(2, 7)):
            op, (n,), step = self.chance.choice(list(FORMATS)), self.pick(1), self.chance.choice([4, 4, 8, -4, 64, 0])
            offset = self.chance.choice([0, 0, step, 12])
            steps.append(self.access(op, n, pointer, offset, at + offset, step))
            at += step
        return lambda v, memory: [step(v, memory) for step in steps]

    def access(self, op, n, pointer, offset, at, step=0):
        if op.startswith("ldr"):
            self.f.load(pointer, offset, op, step=step, to=self.v[n])
            return self.assign(n, lambda _, memory: struct.unpack_from(FORMATS[op], memory, at)[0])
        self.f.store(self.v[n], pointer, offset, op, step=step)
        return lambda v, memory: struct.pack_into(FORMATS[op], memory, at, v[n] % 256 ** struct.calcsize(FORMATS[op]))

    def move(self):
        op, (n,) = self.chance.choice(list(FORMATS)), self.pick(1)
        offset = self.chance.randrange(0, self.chance.choice([32, 4 * WORDS]), struct.calcsize(FORMATS[op]))
        return self.access(op, n, self.base, offset, offset)

    def block_move(self):
        count, at, to = self.chance.randint(1, 4), *self.chance.choices([0, 8, 400, 1100], k=2)
        words = self.f.load_many(self.f.op("add", self.base, at), count)
        for n, word in enumerate(reversed(words)):
            self.f.store(word, self.base, to + 4 * n)

        def step(_, memory):
            struct.pack_into(f"<{count}I", memory, to, *struct.unpack_from(f"<{count}I", memory, at)[::-1])

        return step

    def through_buffer(self):
        d, a = self.pick(2)
        self.f.store(self.v[a], self.f.address(self.buffer, self.buffer.size - 4), step=4)
        self.f.store(self.f.load(self.f.address(self.buffer, self.buffer.size - 4)), self.buffer, 0)
        self.f.load(self.buffer, 0, to=self.v[d])
        return self.assign(d, lambda v, _: v[a])

    def call(self):
        callee, (d,) = self.chance.choice(self.callees), self.pick(1)
        self.f.copy(*self.f.call(callee.routine, self.base, results=1), to=self.v[d])
        return self.assign(d, lambda _, memory: callee.run(memory))

    def loop(self, depth):
        count = self.chance.randint(1, 4)
        with self.f.loop(count):
            body = self.sequence(depth)
        return lambda v, memory: [body(v, memory) for _ in range(count)]


def check(target, cc, seeds):
    programs = [Program(f"f{seed}", target, random.Random(seed), every_operation=seed % 6 == 0) for seed in seeds]
    routines = [program.routine for program in programs]
    text = source(lambda _: routines, target.core)
    built = machine([Source("random.S", text)], [routine.name for routine in routines], target.core, cc=cc)
    for program, routine in zip(programs, routines, strict=True):
        memory = bytearray(random.Random(1).randbytes(4 * WORDS))
        run = built.call(routine.name, InOut(bytes(memory)))
        assert (run.status & MASK, run.outputs) == (program.run(memory), [memory]), routine.name
        assert run.stack == routine.stack, routine.name
        if target.core in COMMON_CORES and not target.core.tuning:  # the others predict branches, or are tuned for size
            assert (run.cycles, run.straddler_runs) == (routine.cycles, 0), routine.name


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_results_and_static_costs_are_exact(target):
    check(target, "gcc", range(3))


@pytest.mark.parametrize("name", ["cortex-m0", "with an FPU", "hazard3"])
def test_clang_assembles_every_operation_too(name):
    check(TARGETS[name], "clang", range(6, 8))


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_many_more(target):
    check(target, "gcc", range(100, 124))
