"""Every vector record against two oracles: its encoding against Clang's assembler, and its meaning against QEMU."""

import random
import struct
from typing import NamedTuple

import pytest
from support import need, run

from kemforge.machine.operands import Address, Role
from kemforge.machine.record import Instruction
from kemforge.machine.thumb import helium
from kemforge.machine.thumb.records import THUMB
from kemforge.machine.thumb.registers import FPU, LR, P0, SP
from kemforge.machine.usage import SCATTERED

WINDOW, WINDOW_BYTES = 0x2001_0000, 4096
STATE = (*FPU, P0, *range(13))
START = ".syntax unified\n.thumb\n"
GCC = ("arm-none-eabi-gcc", "-mcpu=cortex-m55", "-mfloat-abi=hard", "-nostdlib")
MEMORY = random.Random(0).randbytes(WINDOW_BYTES)


class Case(NamedTuple):
    code: bytes
    instruction: Instruction
    words: dict
    masked: bool


class Numbers:
    """A state of plain numbers, whose writes wait until the instruction ends."""

    def __init__(self, words):
        self.get, self.words, self.memory = words.__getitem__, dict(words), bytearray(MEMORY)
        self.set = self.words.__setitem__

    def load(self, address, size, when=1):
        return when and int.from_bytes(MEMORY[address - WINDOW :][:size], "little")

    def store(self, address, size, value, when=1):
        if when:
            self.memory[address - WINDOW : address - WINDOW + size] = value.to_bytes(size, "little")

    def accrue(self, *_):
        pass

    steer = accrue


def encodings(rng, count):
    """Random ones for each record, among those that the architecture defines."""
    for form, record in helium.TABLE.forms:
        found = 0
        for _ in range(2000):
            bits = int(
                "".join(bit if bit in "01" else "0" if bit == "-" else rng.choice("01") for bit in form.pattern), 2
            )
            code = struct.pack("<HH", bits >> 16, bits & 0xFFFF)
            instruction = THUMB.decode(code)
            if instruction and instruction.record is record and is_usable(instruction):
                yield code, instruction
                if (found := found + 1) == count:
                    break
        assert found, f"{record.name} is never decoded"


def is_usable(instruction):
    """The harness keeps sp and lr. Opening a block is tested with the other ways to predicate."""
    registers = [getattr(operand, "numbers", ()) for operand in instruction.operands]
    every = [n for numbers in registers for n in numbers]
    core = [n for n in every if n < 16]
    apart = instruction.record.apart or instruction.record.unit in SCATTERED
    distinct = len(set(every)) == len(every) if apart else len(set(core)) == len(core)
    return distinct and not {SP, LR} & set(every)


def extreme_word(rng):
    width = rng.choice((8, 16, 32))
    edges = (0, 1, 2, 7, width - 1, width, -1, -2, -width, 1 << width - 1, (1 << width - 1) - 1)
    return sum(rng.choice((rng.choice(edges), rng.getrandbits(32))) % (1 << width) << at for at in range(0, 32, width))


def operands_for(rng, instruction):
    """Extreme values, but addresses that fall in the window, and counters that can wrap."""
    record, middle = instruction.record, WINDOW + WINDOW_BYTES // 2
    same = extreme_word(rng)
    words = {n: same if rng.random() < 0.3 else extreme_word(rng) for n in STATE} | {P0: rng.getrandbits(16)}
    if address := instruction.find(Address):
        words[address.base] = middle + 8 * rng.randrange(8)
    if "bases" in record.name:
        words |= {n: middle + 8 * rng.randrange(60) for n in instruction.operands[1].numbers}
    elif record.unit in SCATTERED:
        width = min(int(record.mnemonic.rpartition(".")[2].lstrip("su")), 32)
        for n in instruction.numbers(Role.ADDRESS)[1:]:
            words[n] = sum(8 * rng.randrange(24) << at for at in range(0, 32, width))
    if "wdup" in record.name:
        _, counter, limit, step = instruction.operands
        words |= {counter.numbers[0]: step * rng.randrange(3), limit.numbers[0]: step * rng.randrange(3, 9)}
    return words


def program(cases):
    """Each case loads its state from a table, runs, and writes its state to a file, with the window if it stores."""
    lines = [START, ".word 0x20040000, reset + 1", ".global reset", "reset:"]
    lines += ["ldr r0, =0xe000ed88; mov r1, #0xf00000; str r1, [r0]; isb"]
    lines += ["movs r0, #1; adr r1, open; bkpt 0xab; ldr r1, =request; str r0, [r1]; b cases"]
    lines += ["enter: push {lr}; ldr r0, =next; ldr lr, [r0]; add r1, lr, #184; str r1, [r0]"]
    lines += ["vldm lr!, {s0-s31}; ldr r0, [lr], #4; vmsr p0, r0; ldm lr, {r0-r12}; pop {pc}"]
    lines += ["leave: push {r0-r12}; vmrs r0, p0; push {r0}; vpush {s0-s31}; mov r2, sp; movs r3, #184; add sp, #184"]
    lines += ["write: ldr r1, =request; strd r2, r3, [r1, #4]; movs r0, #5; bkpt 0xab; bx lr"]
    lines += [f"show: ldr r2, ={WINDOW}; mov r3, #{WINDOW_BYTES}; mov r4, lr; bl write; mov lr, r4"]
    lines += [f"fill: ldr r0, =pattern; ldr r1, ={WINDOW}; mov r2, #{WINDOW_BYTES}"]
    lines += ["1: ldr r3, [r0], #4; str r3, [r1], #4; subs r2, #4; bne 1b; bx lr"]
    lines += ['.balign 4; open: .word name, 5, 7; name: .asciz "results"; .ltorg', "cases: bl fill"]
    for case in cases:
        lines += [
            "bl enter",
            ".inst.w 0xfe710f4d @ vpst" * case.masked,
            ".short {}, {}".format(*struct.unpack("<HH", case.code)),
        ]
        lines += ["bl leave", "bl show" * case.instruction.record.stores]
    lines += ["movs r0, #0x18; ldr r1, =0x20026; bkpt 0xab", ".data", "request: .space 12", "next: .word states"]
    lines += [f"pattern: .byte {','.join(map(str, MEMORY))}", "states:"]
    return "\n".join(lines + [f".word {','.join(str(case.words[n]) for n in STATE)}" for case in cases]) + "\n"


def test_each_record_is_written_and_encoded_as_the_assembler_has_it(tmp_path):
    """GNU as 2.40 would not do, since it sets the bit that rounds in `vqshrn`."""
    need("clang", "arm-none-eabi-objcopy")
    found = [each for each in encodings(random.Random(1), 3) if not each[1].record.name.startswith("vpt")]
    (tmp_path / "all.s").write_text(START + "".join(f"{instruction.text()}\n" for _, instruction in found))
    run("clang", "--target=arm-none-eabi", *GCC[1:3], "-c", "all.s", cwd=tmp_path)
    run("arm-none-eabi-objcopy", "-Obinary", "all.o", "all.bin", cwd=tmp_path)
    assembled = (tmp_path / "all.bin").read_bytes()
    again = [THUMB.decode(assembled[at : at + 4]) for at in range(0, len(assembled), 4)]
    differing = [(code.hex(), i.text()) for (code, i), other in zip(found, again, strict=True) if not alike(i, other)]
    assert not differing


def alike(ours, theirs):
    """Some constants can be encoded in several ways, and the assembler may choose another."""
    constant = "#" in ours.text() and ours.record.name[:4] in ("vmov", "vmvn", "vorr", "vbic")
    return theirs and (ours.text() == theirs.text() or (constant and result_of(ours) == result_of(theirs)))


def result_of(instruction):
    state = Numbers(dict.fromkeys(STATE, 0x5A3C_96E1))
    instruction.record.effect(state, instruction)
    return state.words


@pytest.mark.parametrize("count", [4, pytest.param(24, marks=pytest.mark.long)])
def test_each_record_computes_what_qemu_does(tmp_path, count):
    need(GCC[0], "qemu-system-arm")
    rng, maskable = random.Random(count), set(helium.MASKABLE)
    cases = [
        Case(code, instruction, operands_for(rng, instruction), n % 2 and instruction.record in maskable)
        for n, (code, instruction) in enumerate(encodings(rng, count))
        if not instruction.record.name.startswith("vpt")
    ]
    (tmp_path / "cases.s").write_text(program(cases))
    run(*GCC, "cases.s", "-Wl,-Ttext=0,-Tdata=0x60000000,-ereset", "-o", "cases.elf", cwd=tmp_path)
    qemu = ("qemu-system-arm", "-M", "mps3-an547", "-display", "none", "-semihosting", "-kernel", "cases.elf")
    run(*qemu, cwd=tmp_path, timeout=300)
    wrong = []
    with (tmp_path / "results").open("rb") as results:
        for _, instruction, words, masked in cases:
            state = Numbers(words)
            instruction.record.effect(state, instruction, *[words[P0]] * masked)
            theirs = dict(zip(STATE, struct.unpack("<46I", results.read(184)), strict=True))
            if theirs != state.words or (instruction.record.stores and results.read(WINDOW_BYTES) != state.memory):
                wrong.append(f"{'masked ' * masked}{instruction.text()}")
    assert not wrong
