"""The records' meanings, as the prover runs them, against Unicorn, on numbers and on symbols."""

import random
import struct
from itertools import product

import pytest
from support import riscv, toolchain
from support.records import result_count, takes
from support.snippets import assemble

from kemforge.asm.thumb.opcodes import OPERATIONS
from kemforge.build import Source
from kemforge.catalogue.cores import HAZARD3, M4, M55
from kemforge.machine.riscv.records import BRANCHES as TESTS
from kemforge.machine.thumb.flags import OPPOSITE
from kemforge.machine.words import substitute, variable
from kemforge.prove.code import Code
from kemforge.prove.memory import Pointer, Region, Unproved
from kemforge.prove.processor import Processor
from kemforge.sim import InOut, Machine

WORDS = 16
EDGES = [0, 1, 2, 31, 32, 33, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF]
CONDITIONS = sorted(OPPOSITE)


def edgy(chance):
    halves = [chance.choice([*EDGES, chance.getrandbits(16)]) for _ in "lh"]
    return chance.choice([chance.getrandbits(32), halves[0] | halves[1] << 16, halves[0], -halves[0] % 2**32, 2**31])


def thumb_forms(name, chance):
    """The operation with each kind of operand that it takes."""
    operation, bits = OPERATIONS[name], chance.randrange(1, 32)
    first = ["r1", "r2", "r3", "r4", "r5"][: result_count(operation) + len(takes(operation))]
    start = f"{name} {', '.join(first[:-1])}"
    if name in ("ubfx", "sbfx", "bfi", "bfc"):
        return [f"{name} r1, {'r2, ' * (name != 'bfc')}#{bits}, #{chance.randint(1, 32 - bits)}"]
    if name == "movt":
        return ["movt r1, #0x89ab", "movw r1, #0xfedc"]
    if "sat" in name:
        shifted = [] if "16" in name else [f"{name} r1, #{bits}, r2, {kind} #3" for kind in ("lsl", "asr")]
        return [f"{name} r1, #{bits % 15 + 1}, r2", *shifted]
    forms = [f"{start}, {first[-1]}"]
    if name in ("lsl", "lsr", "asr", "ror"):
        return [*forms, f"{start}, #{bits}", f"{name}s r1, r2, #{bits}", *[f"{name}s r1, r2, #32"] * ("sr" in name)]
    if "s" in takes(operation):
        return [*forms, forms[0] + {"pkhbt": f", lsl #{bits}", "pkhtb": f", asr #{bits}"}.get(name, ", ror #8")]
    if "o" in takes(operation):
        forms += [f"{forms[0]}, {kind} #{bits}" for kind in ("lsl", "lsr", "asr", "ror")]
        forms += [f"{start}, #0x3fc00", f"{start}, #200"]
        if result_count(operation):
            forms += [form.replace(" ", "s ", 1) for form in (forms[0], forms[-1])]
            forms += [f"{name}s r1, r2"] * (name not in ("rsb", "orn"))
    return forms + ["muls r1, r2, r1"] * (name == "mul")


MOVES = [
    *(f"{op} r1, [r0, #{at}]" for op, at in product(("ldr", "ldrh", "ldrsh", "ldrb", "ldrsb"), (4, 41))),
    *(f"{op} r1, [r0, #{at}]" for op, at in product(("str", "strh", "strb"), (44, 41))),
    "movs r3, #5; ldr r1, [r0, r3, lsl #2]; ldrsb r2, [r0, r3]; add r3, #40; strh r4, [r0, r3]",
    "add r7, r0, #48; ldr r1, [r7, #-4]!; str r2, [r7], #8; ldrsh r3, [r7], #-6; strb r4, [r7, #-1]!; sub r7, r0",
    "add r7, r0, #40; ldrd r2, r1, [r7], #8; strd r3, r4, [r7, #-4]!; ldrd r5, r6, [r0, #8]; sub r7, r0",
    "add r7, r0, #40; stm r7!, {r1, r3}; ldmdb r7, {r2, r4, r5}; stmdb r7!, {r6}; ldm r7, {r6, r7}",
    "push {r1-r3}; pop {r4}; ldr r5, [sp], #4; str r6, [sp, #-4]!; pop {r1, r2}",
    "vmov s0, r1; vmov s2, s3, r2, r3; vmov.f32 s1, s3; vmov r4, r5, d0; vmov r6, s2; vstr s1, [r0, #44]",
    "vldm r0, {s4-s7}; vpush {d2-d3}; vpop {s0-s3}; vldr d2, [r0, #8]; add r7, r0, #40; vstm r7!, {s1-s4}; sub r7, r0",
    "addw r1, r2, #4001; subw r3, r4, #777; mov r12, r5; add r6, r12",
    "adr r1, 1f; mov r2, pc; add r3, pc; bl 1f; .balign 4; 1: mov r4, lr",
    "cmp r1, r2; ittee lt; addlt r1, r3; movlt r2, #3; eorge r4, r5; lslge r5, r5, #2",
    "rrxs r1, r2; lsls r3, r4; rrx r2, r3; ands r4, r5, r6, lsr #3; adc r5, r6, r7, rrx; asrs r6, r6, r7; rors r1, r2",
    "qdadd r1, r2, r3; qdsub r4, r5, r6; movs r7, #0x80000000",
    "cmp r1, r2; itt hi; cmphi r3, r4; addhi r5, #1",
]
# These branch or store on the data, which only numbers allow.
BRANCHES = [
    *(f"cmp r1, r2; b{condition} 1f; eor r3, r4; 1:" for condition in CONDITIONS),
    *(f"and r1, #1; {op} r1, 1f; eor r3, r4; 1:" for op in ("cbz", "cbnz")),
    "add r7, r0, #40; cmp r1, r2; it lo; strhlo r3, [r7], #2; sub r7, r0",
]


def thumb_text(name, body):
    """It sets the flags from the data before the body, and records them after it."""
    flags = "".join(f"it {condition}; orr{condition} r8, #{1 << n}\n" for n, condition in enumerate(CONDITIONS))
    return (
        f".syntax unified; .thumb; .global {name}; .type {name}, %function\n{name}: push {{r4-r9, lr}}\n"
        f"ldm r0, {{r1-r9}}; uadd8 r12, r8, r9; cmp r8, r9; mov r8, #0\n{body}\n{flags}"
        "sel r9, r9, r1; stm r0, {r1-r9}; pop {r4-r9, pc}\n"
    )


def riscv_bodies(chance):
    for name in sorted(riscv.ARITHMETIC - {"div", "divu", "rem", "remu"}):
        small = chance.randrange(1, 32) if name[:-1] not in ("add", "and", "or", "xor", "slt", "slti") else -77
        last = "" if name in riscv.UNARY else f", {small}" if name in riscv.IMMEDIATE else ", a2"
        yield from ((f"{name} {to}, a1{last}", True) for to in ("a1", "a3"))
    yield from ((f"{op} a1, {at}(a0)", True) for op, at in (("lb", 5), ("lbu", 3), ("lh", 6), ("lhu", 2), ("lw", 40)))
    yield from ((f"{op} a1, {at}(a0)", True) for op, at in (("sb", 41), ("sh", 42), ("sw", 44)))
    yield "lui a1, 0xfffe1; auipc a2, 3; li a3, -5; jal a4, 1f; li a3, 0; 1: addi a4, a4, 1", True
    yield "addi sp, sp, -16; sw a1, 4(sp); lw a2, 4(sp); addi a3, sp, 12; sub a3, a3, sp; addi sp, sp, 16", True
    yield from ((f"{name} a1, {b}, 1f; xor a3, a3, a4; 1:", False) for name in TESTS for b in ("a2", "zero"))


def riscv_text(name, body):
    loads, stores = ("".join(f"{op} a{n}, {4 * n - 4}(a0)\n" for n in range(1, 5)) for op in ("lw", "sw"))
    return f".option arch, +zbs; .global {name}; .type {name}, %function\n{name}: {loads}{body}\n{stores}ret\n"


def follow(code, core, name, values):
    region = Region("data", 4 * WORDS, 4, True)
    for n, value in enumerate(values):
        region.write(4 * n, 4, value)
    Processor(code, core.isa, True).call(name, [Pointer(region)])
    return [region.read(4 * n, 4) for n in range(WORDS)]


def compare(core, seed, trials):
    chance = random.Random(seed)
    if core is M4:
        bodies = [(form, True) for name in OPERATIONS for form in thumb_forms(name, chance)]
        bodies += [(body, True) for body in MOVES] + [(body, False) for body in BRANCHES]
    else:
        bodies = list(riscv_bodies(chance))
    functions = {f"f{n}": each for n, each in enumerate(bodies)}
    text = "".join((thumb_text if core is M4 else riscv_text)(name, body) for name, (body, _) in functions.items())
    image = toolchain(core).link([Source("semantics.S", text)], list(functions))
    code, machine, symbols = Code(image), Machine(image, core), [variable("x") for _ in range(WORDS)]
    for name, (body, on_symbols) in functions.items():
        terms = follow(code, core, name, symbols) if on_symbols else None
        for trial in range(trials):
            values = [edgy(chance) for _ in range(WORDS)]
            if trial % 5 == 4:
                values[1:3] = values[:1] * 2
            (output,) = machine.call(name, InOut(struct.pack(f"<{WORDS}I", *values))).outputs
            wanted = list(struct.unpack(f"<{WORDS}I", output))
            assert follow(code, core, name, values) == wanted, (body, values)
            if terms and trial < trials // 2:
                given = dict(zip(symbols, values, strict=True))
                assert [substitute(term, given) for term in terms] == wanted, (body, values)


@pytest.mark.parametrize("core", [M4, HAZARD3], ids=lambda core: core.name)
def test_every_instruction_computes_what_unicorn_does(core):
    compare(core, 0, 6)


VECTORS = {  # None, or why it is refused
    "vldrw.u32 q0, [r0]; vldrh.s32 q1, [r0, #16]; vqrdmulh.s16 q0, q0, q1; vstrw.32 q0, [r0, #32]": None,
    "movs r1, #11; dlstp.32 lr, r1; 1: vldrw.u32 q0, [r0]; vabs.s32 q0, q0; vstrw.32 q0, [r0], #16; letp lr, 1b": None,
    "movw r1, #0xf0f; vmsr p0, r1; vldrw.u32 q0, [r0]; vpste; vnegt.s32 q0, q0; vstrwe.32 q0, [r0, #16]": None,
    "ldm r0, {r1-r3}; cmp r1, r2; csneg r1, r1, r3, lt; asrl r2, r1, r3; stm r0, {r1-r3}": None,
    "vldrw.u32 q0, [r0]; vpt.i32 eq, q0, zr; vaddt.i32 q0, q0, q0": "a predicate depends on a secret",
    "vldrb.u32 q0, [r0]; vldrb.u32 q1, [r0, q0]": "an address depends on a secret",
    "ldr r1, [r0]; dls lr, r1; 1: nop; le lr, 1b": "a branch depends on a secret",
    "movs r1, #17; dlstp.32 lr, r1; 1: vstrw.32 q0, [r0], #16; letp lr, 1b": "reaches outside",
    "movs r1, #3; dlstp.32 lr, r1": "does not preserve vpr",
}


def test_vectors_loops_and_predicates_are_followed_or_refused():
    image = assemble({f"f{n}": f"push {{lr}}; {body}; pop {{lr}}" for n, body in enumerate(VECTORS)}, M55)
    code, machine, symbols, chance = (
        Code(image),
        Machine(image, M55),
        [variable("x") for _ in range(WORDS)],
        random.Random(0),
    )
    for n, reason in enumerate(VECTORS.values()):
        if reason:
            with pytest.raises(Unproved, match=reason):
                follow(code, M55, f"f{n}", symbols)
            continue
        terms = follow(code, M55, f"f{n}", symbols)
        for _ in range(4):
            given = {symbol: edgy(chance) for symbol in symbols}
            (output,) = machine.call(f"f{n}", InOut(struct.pack(f"<{WORDS}I", *given.values()))).outputs
            assert struct.pack(f"<{WORDS}I", *(substitute(term, given) for term in terms)) == output


def random_encodings(core, seed, count):
    """The prover may refuse any instruction, and may leave a result unknown, but may not be wrong."""
    chance, functions, followed = random.Random(seed), {}, 0
    for n in range(count):
        if core is not M4:
            word = chance.getrandbits(32) & ~0x1CE0C7F | 0x450400 | chance.choice([0x03, 0x13, 0x23, 0x33, 0x33, 0x37])
            short = chance.getrandbits(14) << 2 | chance.randrange(3)
            functions[f"f{n}"] = f".half {short}" if n % 2 else f".word {word & ~(chance.choice([0, 0x4F]) << 25)}"
        elif n % 2:
            functions[f"f{n}"] = f".inst.n {chance.randrange(0xE000):#x}"
        else:
            functions[f"f{n}"] = f".inst.w {chance.randrange(0xE8000000, 0xFC000000) & ~chance.choice([0, 0x88808]):#x}"
    text = "".join((thumb_text if core is M4 else riscv_text)(name, body) for name, body in functions.items())
    image = toolchain(core).link([Source("encodings.S", text)], list(functions))
    code, machine = Code(image), Machine(image, core)
    for name, body in functions.items():
        values = [edgy(chance) for _ in range(WORDS)]
        try:
            found = follow(code, core, name, values)
        except Unproved:
            continue
        (output,) = machine.call(name, InOut(struct.pack(f"<{WORDS}I", *values))).outputs
        pairs = zip(found, struct.unpack(f"<{WORDS}I", output), strict=True)
        assert all(a == b for a, b in pairs if isinstance(a, int)), (body, values)
        followed += 1
    assert followed > count // 8


@pytest.mark.parametrize("core", [M4, HAZARD3], ids=lambda core: core.name)
def test_any_encoding_is_refused_or_followed_rightly(core):
    random_encodings(core, 0, 300)


@pytest.mark.long
@pytest.mark.parametrize("core", [M4, HAZARD3], ids=lambda core: core.name)
def test_on_many_more_operands(core):
    for seed in (1, 2):
        compare(core, seed, 15)
        random_encodings(core, seed, 2000)
