"""What Unicorn lacks of Armv8.1-M, in the simulator: whole random programs against QEMU, and the secrets in them."""

import random
import struct

import pytest
from support import need, run

from kemforge.machine.thumb import helium
from kemforge.machine.thumb.flags import ENCODED
from kemforge.machine.thumb.records import THUMB
from kemforge.machine.usage import ACCESSES
from kemforge.sim import Fault, InOut, Machine
from kemforge.sim.flows import Leak
from kemforge.sim.taint import Secret, TaintMachine

TARGET = ("-mcpu=cortex-m55", "-mfloat-abi=hard")
START = ".syntax unified; .thumb\n"
# A state has q0 to q7, r0 to r9, the predicate and the flags, and then scratch memory. r6 points to that.
WORDS, SCRATCH = 44, 320
SIZE = 4 * WORDS + SCRATCH
ENTER = """push {r4-r11, lr}; vpush {s16-s31}; vldm r0!, {s0-s31}; mov r11, r0;
    ldr r0, [r11, #40]; vmsr p0, r0; ldr r0, [r11, #44]; msr apsr_nzcvq, r0; ldm r11, {r0-r9}
    add r6, r11, #48"""
LEAVE = """mov r6, #0; stm r11, {r0-r9}; vmrs r0, p0; str r0, [r11, #40]; mrs r0, apsr; str r0, [r11, #44]
    vstmdb r11!, {s0-s31}; vpop {s16-s31}; pop {r4-r11, pc}"""
COMPUTING = [(form, record) for form, record in helium.TABLE.forms if record.unit not in ACCESSES]
OPENING = [each for each in COMPUTING if each[1].name.startswith("vpt")]
COMPUTING = [each for each in COMPUTING if each not in OPENING and "wdup" not in each[1].name]
MASKABLE = [each for each in COMPUTING if each[1] in helium.MASKABLE]
ITEMS = ("b.u8", "b.u16", "b.u32", "h.u16", "h.u32", "w.u32")


def link(folder, functions, *more):
    need("clang", "arm-none-eabi-ld")
    text = "".join(f".global {name}; .type {name}, %function\n{name}: {body}\n" for name, body in functions.items())
    (folder / "all.s").write_text(START + "".join(more) + "\n.text\n" + text)
    run("clang", "--target=arm-none-eabi", *TARGET, "-c", "all.s", cwd=folder)
    run("arm-none-eabi-ld", "-Ttext=0", "-Tdata=0x20000000", "-e0", "all.o", "-o", "all.elf", cwd=folder)
    return folder / "all.elf"


def encoded(rng, choices):
    """One of these, on registers that the harness leaves free."""
    form, record = rng.choice(choices)
    while True:
        bits = int("".join(bit if bit in "01" else rng.choice("01") for bit in form.pattern.replace("-", "0")), 2)
        i = THUMB.decode(struct.pack("<HH", bits >> 16, bits & 0xFFFF))
        named = [n for each in i.operands for n in getattr(each, "numbers", ())] if i else []
        apart = [n for n in named if n < 16 or record.apart]
        is_defined = i and i.record is record and len({*apart}) == len(apart)
        if is_defined and not {6, *range(10, 16)} & {*named}:
            return f".inst.w {bits:#x} @ {i.text()}\n", i


def vector(rng, choices=MASKABLE):
    if rng.random() < 0.7:
        return encoded(rng, choices)[0]
    return f"{rng.choice(('vldr', 'vstr'))}{rng.choice(ITEMS)} q{rng.randrange(8)}, [r6, #{4 * rng.randrange(30)}]\n"


def block(rng):
    mask = rng.randrange(1, 16)
    line = f".inst.w {0xFE310F4D | mask >> 3 << 22 | (mask & 7) << 13:#x} @ vpst\n"
    if rng.random() < 0.5:
        line, i = encoded(rng, OPENING)
        mask = i.operands[-1]
    return line + "".join(vector(rng) for _ in range(5 - (mask & -mask).bit_length()))


def scalar(rng):
    (d, n, m), code = rng.sample((0, 1, 2, 3, 4, 5, 7, 8, 9), 3), rng.randrange(len(ENCODED))
    pair, condition = f"r{2 * rng.randrange(2)}, r{2 * rng.randrange(3) + 1}", ENCODED[code].name
    name = rng.choice(("lsll", "lsrl", "asrl"))
    amount = "r7" if name != "lsrl" and rng.random() < 0.5 else f"#{rng.randint(1, 32)}"
    choice = f"{rng.choice(('csel', 'csinc', 'csinv', 'csneg'))} r{d}, {rng.choice((f'r{n}', 'zr'))}, r{m}, {condition}"
    guarded = f"ite {condition}; {name}{condition} {pair}, {amount}; add{ENCODED[code ^ 1].name} r{d}, #1"
    others = f"cmp r{n}, r{m}", f"vmov.f64 d{d}, d{n}"
    return rng.choice((f"{name} {pair}, {amount}", choice, choice, guarded, *others)) + "\n"


def addressed(rng):
    """Gathers, scatters, interleaved accesses and the predicate's own."""
    width, (a, b) = rng.choice((8, 16, 32)), rng.sample(range(8), 2)
    offsets = f"mov r8, #{rng.randrange(9)}; vidup.u{width} q{b}, r8, #{rng.choice((1, 2, 4))}"
    item, scale = {8: ("b", ""), 16: ("h", ", uxtw #1"), 32: ("w", ", uxtw #2")}[width]
    masked = rng.choice(("", ".inst.w 0xfe710f4d; "))
    steps = "; ".join(f"v{rng.choice(('ld', 'st'))}4{n}.{width} {{q1, q2, q3, q4}}, [r6]" for n in range(4))
    gather = f"{offsets}; {masked}v{rng.choice(('ldr', 'str'))}{item}.u{width} q{a}, [r6, q{b}{scale}]"
    saved = "vstr p0, [r6, #8]; vmrs r8, p0; vldr p0, [r6, #8]; uxth r8, r9; vmsr p0, r8"
    return rng.choice((gather, gather, steps, saved)) + "\n"


def loop(rng):
    size, body = rng.choice(("", "tp.8", "tp.16", "tp.32", "tp.64")), rng.choices((vector, vector, block), k=3)
    start = rng.choice((f"wls{size} lr, r12, 2f", f"dls{size} lr, r12"))
    count = rng.choice((0 if start[0] == "w" else 1, 1, 2, 4, 7, 8, 9, 19))
    return f"mov r12, #{count}; {start}; 1: {''.join(each(rng) for each in body)}le{size[:2]} lr, 1b; 2:\n"


def state(rng):
    edges = (0, 1, 31, 32, 33, 64, 0xE1, 0xC0, 0x7FFF_8000, 0x8000_0000, 0xFFFF_FFFF)
    words = [rng.choice((rng.choice(edges), rng.getrandbits(32))) for _ in range(WORDS)]
    words[-2:] = rng.getrandbits(16), rng.getrandbits(4) << 28
    scratch = bytearray(rng.randbytes(SCRATCH))
    return struct.pack(f"<{WORDS}I", *words) + scratch


def programs(rng, count, kinds, length):
    return {f"f{n}": f"{ENTER}\n{''.join(rng.choice(kinds)(rng) for _ in range(length))}{LEAVE}" for n in range(count)}


def unmasked(rng):
    return vector(rng, COMPUTING)


@pytest.mark.parametrize("count", [24, pytest.param(300, marks=pytest.mark.long)])
def test_random_programs_do_what_they_do_in_qemu(tmp_path, count):
    need("qemu-system-arm")
    rng = random.Random(count)
    functions = programs(rng, count, (unmasked, unmasked, scalar, scalar, addressed, block, loop), 5)
    states = [state(rng) for _ in functions]
    calls = "".join(f"movw r0, #:lower16:s{name}; movt r0, #:upper16:s{name}; bl {name}\n" for name in functions)
    image = link(
        tmp_path,
        functions,
        ".word 0x20070000, 9\n",
        "movw r0, #0xed88; movt r0, #0xe000; mov r1, #0xf00000; str r1, [r0]; isb\n",
        calls,
        "movs r0, #1; ldr r1, =open; bkpt 0xab; ldr r1, =write; str r0, [r1]; movs r0, #5; bkpt 0xab\n",
        "movs r0, #0x18; ldr r1, =0x20026; bkpt 0xab; .ltorg\n",
        f'.data; open: .word name, 5, 7; name: .asciz "results"; write: .word 0, sf0, {SIZE * count}\n',
        *(f"s{name}: .byte {','.join(map(str, data))}\n" for name, data in zip(functions, states, strict=True)),
    )
    run("qemu-system-arm", "-M", "mps3-an547", "-display", "none", "-semihosting", "-kernel", image, cwd=tmp_path)
    theirs, machine = (tmp_path / "results").read_bytes(), Machine(image, "cortex-m55")
    for n, (name, body) in enumerate(functions.items()):
        for _ in range(2):  # the second run is of code that has been replaced already
            assert machine.call(name, InOut(states[n])).outputs[0] == theirs[n * SIZE :][:SIZE], body


@pytest.mark.parametrize("count", [60, pytest.param(1500, marks=pytest.mark.long)])
def test_every_changed_bit_was_tainted(tmp_path, count):
    rng = random.Random(count)
    functions = programs(rng, count, (unmasked, unmasked, unmasked, scalar, addressed, block, loop), 1)
    machine, moved, tainted = TaintMachine(link(tmp_path, functions), "cortex-m55"), 0, 0
    for name, body in functions.items():
        seen = len(machine.sightings)
        for _ in range(4):
            words = [rng.choice((0, 0, 0, 1 << rng.randrange(32), 0xFF00, 0xFF << 24)) for _ in range(SIZE // 4)]
            words[WORDS - 2 : WORDS] = 0, rng.choice((0, 0xF << 28))
            one, mask = state(rng), struct.pack(f"<{len(words)}I", *words)
            first = int.from_bytes(machine.call(name, Secret(InOut(one), mask)).outputs[0])
            shadow = int.from_bytes(machine.shadows[0])
            changed = first ^ int.from_bytes(machine.call(name, InOut(bytes(map(int.__xor__, one, mask)))).outputs[0])
            is_found = any(sighting.leak is Leak.PREDICATE for sighting in machine.sightings[seen:])
            assert is_found or not changed & ~shadow, body
            moved, tainted = moved + changed.bit_count(), tainted + shadow.bit_count()
    assert tainted < 1.5 * moved  # or tainting everything would pass


# r0 is a secret zero and r1 points to public zeros. Lane 1 of q0 is secret, and q1 is public. Then r2 is an index.
PLANTED = {
    "own_lane": ("vadd.i32 q0, q0, q1; vshr.u32 q0, q0, #3; vmov r2, s1", Leak.ADDRESS),
    "other_lane": ("vmul.i32 q0, q0, q0; vsli.32 q0, q0, #5; vqdmulh.s16 q0, q0, q0; vmov r2, s2", None),
    "across_lanes": ("vaddv.u32 r2, q0", Leak.ADDRESS),
    "through_memory": ("vstrw.32 q0, [r1]; vldrh.u32 q0, [r1]; vmov r2, s2", Leak.ADDRESS),
    "beside_in_memory": ("vstrw.32 q0, [r1]; vldrh.u32 q0, [r1]; vmov r2, s1", None),
    "masked_away": ("mov r3, #-1; vmov s4, r3; vand q0, q0, q1; vaddv.u32 r2, q0", None),
    "masked_in": ("mov r3, #1; vmov s5, r3; vand q0, q0, q1; vaddv.u32 r2, q0", Leak.ADDRESS),
    "gather": ("vldrw.u32 q2, [r1, q0]", Leak.ADDRESS),
    "scatter": ("vstrb.8 q1, [r1, q0]", Leak.ADDRESS),
    "public_offsets": ("vstrw.32 q0, [r1, q1]", None),
    "block": ("vpt.i32 eq, q0, zr; vaddt.i32 q2, q1, q1", Leak.PREDICATE),
    "selection": ("vcmp.i32 eq, q0, zr; vpsel q2, q1, q2", Leak.PREDICATE),
    "unused_predicate": ("vcmp.i32 eq, q0, zr; vadd.i32 q2, q1, q1", None),
    "lane_off": ("movw r3, #0xff0f; vmsr p0, r3; vpst; vmovt q1, q0; vaddv.u32 r2, q1", None),
    "lane_on": ("movw r3, #0x00f0; vmsr p0, r3; vpst; vmovt q1, q0; vaddv.u32 r2, q1", Leak.ADDRESS),
    "store_off": ("movw r3, #0xff0f; vmsr p0, r3; vpst; vstrwt.32 q0, [r1]; ldr r2, [r1, #4]", None),
    "count": ("push {lr}; add r0, #1; dls lr, r0; 1: nop; le lr, 1b; pop {lr}", Leak.BRANCH),
    "tail": ("push {lr}; dlstp.32 lr, r0; vadd.i32 q2, q1, q1; lctp; pop {lr}", Leak.PREDICATE),
    "past_the_tail": ("push {lr}; mov r3, #1; dlstp.32 lr, r3; 1: vaddv.u32 r2, q0; letp lr, 1b; pop {lr}", None),
    "csel": ("cmp r0, #1; csel r2, r2, r1, lo", Leak.ADDRESS),
    "public_csel": ("cmp r0, #1; csel r3, r2, r1, lo", None),
    "unpromised": ("mvn r3, r0", Leak.VARIABLE_TIME),
    "promised": ("mvn r3, r1; orn r3, r3, r0", None),
    "long_shift": ("mov r3, r0; lsrl r2, r3, #8", Leak.ADDRESS),
    "other_half": ("mov r3, r0; lsll r2, r3, #8", None),
}


def test_planted_leaks(tmp_path):
    start, end = "mov r2, #0; vmov.i32 q0, #0; vmov.i32 q1, #0; vmov s1, r0", "ldrb r2, [r1, r2]; bx lr"
    image = link(tmp_path, {name: f"{start}; {body}; {end}" for name, (body, _) in PLANTED.items()})
    machine, found = TaintMachine(image, "cortex-m55"), {}
    for name in PLANTED:
        seen = len(machine.sightings)
        machine.call(name, Secret(0), InOut(bytes(16)))
        found[name] = [sighting.leak for sighting in machine.sightings[seen:]]
    assert found == {name: [leak] if leak else [] for name, (_, leak) in PLANTED.items()}


def test_each_lane_that_is_on_is_checked(tmp_path):
    tail = "push {lr}; dlstp.8 lr, r1; 1: vstrb.8 q0, [r0], #16; letp lr, 1b; pop {pc}"
    image = link(tmp_path, {"tail": tail, "gather": "vdup.32 q1, r1; vldrw.u32 q0, [r0, q1]; bx lr"})
    machine = Machine(image, "cortex-m55")
    assert machine.call("tail", InOut(b"\1" * 19), 19).outputs == [bytes(19)]
    for name, last, words in (("tail", 20, "byte 19 of"), ("gather", 16, "byte 16 of"), ("gather", 2, "unaligned")):
        with pytest.raises(Fault, match=words):
            machine.call(name, InOut(bytes(19)), last)


@pytest.mark.parametrize("body", ["lsll r0, r1, #3", "asrl r0, r1, r2", "csel r0, r1, r2, eq", "dls lr, lr"])
def test_an_older_core_does_not_take_them_for_something_else(tmp_path, body):
    with pytest.raises(Fault, match=f"does not exist on cortex-m33 .at `{body}`"):
        Machine(link(tmp_path, {"f": f"{body}; bx lr"}), "cortex-m33").call("f")
