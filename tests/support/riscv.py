"""RV32 code written out in a test. The Clang of ziglang assembles it, since GCC 12 has neither Zcb nor Zcmp."""

from kemforge.build import Source
from kemforge.machine.riscv.records import RISCV
from support.builds import toolchain
from support.records import result_count, takes

CORES = ("hazard3", "rv32imc")
EVERYTHING = "-march=rv32imac_zba_zbb_zbkb_zbs_zcb_zcmp"
UNARY, BINARY, IMMEDIATE = (
    {name for name, record in RISCV.records.items() if (result_count(record), takes(record)) == (1, letters)}
    for letters in ("r", "rr", "ri")
)
ARITHMETIC = UNARY | BINARY | IMMEDIATE
EDGES = (0, 1, 31, 32, 0x80, 0xFF00, 0x8000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF)


def assemble(functions, march=EVERYTHING):
    """`functions` maps names to instructions, with `;` between them. Each starts at a word and ends in `ret`."""
    text = ".option norelax\n"
    for name, body in functions.items():
        text += f".balign 4\n.global {name}\n.type {name}, %function\n{name}:\n{body}\nret\n"
    return toolchain("rv32imc" if "_z" not in march else "hazard3", "zig", march).link(
        [Source("snippet.S", text)], list(functions)
    )


def word(chance):
    return chance.choice(EDGES) if chance.random() < 0.4 else chance.getrandbits(32)


def arithmetic(chance, registers, names=ARITHMETIC):
    """A random instruction, as its name and operands. It often has a compressed form."""
    name, (to, a, b) = chance.choice(sorted(names)), chance.choices(registers, k=3)
    a = chance.choice((a, to))
    if name in ("addi", "andi", "ori", "xori", "slti", "sltiu"):
        return name, to, a, chance.choice((-1, 255, chance.randint(-32, 31), chance.randint(-2048, 2047)))
    return (name, to, a) if name in UNARY else (name, to, a, chance.randrange(32) if name in IMMEDIATE else b)


def line(name, *operands):
    return f"{name} {', '.join(map(str, operands))}"
