"""The FPU. Its moves are exact. Of its arithmetic, which no kernel uses, the records say only what depends on what."""

from __future__ import annotations

from functools import partial
from typing import Any

from kemforge.machine.operands import Address, Kind, State, Words
from kemforge.machine.record import Instruction, transfer
from kemforge.machine.table import form
from kemforge.machine.thumb.flags import ENCODED
from kemforge.machine.thumb.registers import DOUBLE, FPSCR, PC, S0, SINGLE, SP, C, N, V, Z, table
from kemforge.machine.thumb.transfers import add_list, run_of, stepped
from kemforge.machine.usage import Unit, Usage
from kemforge.machine.words import field, opaque, side_by_side

_HALF = Kind(lambda x: f"{DOUBLE.name(x.numbers[0])}[{x.numbers[0] % 2}]", SINGLE)
TABLE = table("fpu", {"half": _HALF}, floating=True)
add = TABLE.add


def _register(kind: str, letter: str, f: Any) -> Any:
    """The bit with the capital letter is the lowest of a single register's number, and the highest of a double's."""
    number, bit = getattr(f, letter), getattr(f, letter.upper())
    return 2 * number + bit if kind == "s" else 16 * bit + number


def _registers(**kinds: str) -> dict[str, Any]:
    return {letter: partial(_register, kind, letter) for letter, kind in kinds.items()}


def _counted(i: Instruction, usage: Usage) -> Usage:
    return usage._replace(words=len(i.written))


def _move(name: str, operands: str, pattern: str, extensions: str = "fpu", **rules: Any) -> None:
    unit = Unit.FROM_FPU if operands.startswith("=t") else Unit.TO_FPU
    add(name, operands, unit, side_by_side, form(f"1110 {pattern}", extensions, **rules), refine=_counted)


_TWO: dict[str, Any] = {**_registers(m="s"), "k": lambda f: 2 * f.m + f.M + 1}
_LANE: dict[str, Any] = {"n": lambda f: 32 * f.N + 2 * f.n + f.x}
_move("vmov to", "=n:s t", "1110 0000 nnnn tttt 1010 N001 0000", **_registers(n="s"))
_move("vmov from", "=t n:s", "1110 0001 nnnn tttt 1010 N001 0000", **_registers(n="s"))
_move("vmov to two", "=m:s =k:s t u", "1100 0100 uuuu tttt 1010 00M1 mmmm", **_TWO)
_move("vmov from two", "=t =u m:s k:s", "1100 0101 uuuu tttt 1010 00M1 mmmm", **_TWO)
_move("vmov to double", "=m:d t u", "1100 0100 uuuu tttt 1011 00M1 mmmm", **_registers(m="d"))
_move("vmov from double", "=t =u m:d", "1100 0101 uuuu tttt 1011 00M1 mmmm", **_registers(m="d"))
_move("vmov.32 to half", "=n:half t", "1110 00x0 nnnn tttt 1011 N001 0000", **_LANE)
_move("vmov.32 from half", "=t n:half", "1110 00x1 nnnn tttt 1011 N001 0000", **_LANE)
_move("vmov.f32", "=d:s m:s", "1110 1D11 0000 dddd 1010 01M0 mmmm", **_registers(d="s", m="s"))
_move("vmov.f64", "=d:d m:d", "1110 1D11 0000 dddd 1011 01M0 mmmm", "fpu fpu64", **_registers(d="d", m="d"))


def _words(kind: str, f: Any) -> Words | None:
    first = S0 + _register(kind, "d", f) * (1 if kind == "s" else 2)
    return (
        Words(tuple(range(first, first + f.i)))
        if 0 < f.i <= S0 + 32 - first and (kind == "s" or f.i % 2 == 0)
        else None
    )


def _run(down: bool, f: Any) -> Address:
    return run_of(getattr(f, "n", SP), f.i, down, getattr(f, "W", True))


for _z, (_kind, _tag) in enumerate((("s", ""), ("d", " double"))):
    _end = f"dddd 101{_z} iiiiiiii"
    _one: dict[str, Any] = {"a": partial(stepped, 4), **_registers(d=_kind)}
    _load, _store = form(f"11101101 UD01 nnnn {_end}", pc="a", **_one), form(f"11101101 UD00 nnnn {_end}", **_one)
    _units = (Unit.LOAD_MANY, Unit.STORE_MANY) if _z else (Unit.LOAD, Unit.STORE)
    add(f"vldr{_tag}", f"=d:{_kind} @a", _units[0], None, _load, effect=transfer, aligned=True)
    add(f"vstr{_tag}", f">d:{_kind} @a", _units[1], None, _store, effect=transfer, aligned=True)
    for _name, _op in {
        "vldm": "0 1DW1 nnnn", "vstm": "0 1DW0 nnnn", "vldmdb": "1 0D11 nnnn", "vstmdb": "1 0D10 nnnn",
        "vpop": "0 1D11 1101", "vpush": "1 0D10 1101",
    }.items():  # fmt: skip
        _form = form(f"1110110 {_op} {_end}", a=partial(_run, _op[0] == "1"), l=partial(_words, _kind))
        add_list(TABLE, _name + _tag, _op[5] == "1", f"{_kind}list", _form)

_MODES, _EXCEPTIONS = 0x07C0_0000, 0x9F  # of the status word


def _float(s: State, i: Instruction) -> None:
    """Exception bits are sticky, and a comparison replaces the four flags."""
    status = s.get(FPSCR)
    result = opaque(*i.inputs(s), status & _MODES)
    i.write(s, side_by_side(result, result))
    s.set(FPSCR, status | result & _EXCEPTIONS if i.written else status & 0x0FFF_FFFF | result & 0xF000_009F)


def _arithmetic(
    name: str, operands: str, pattern: str, unit: Unit = Unit.FLOAT, v5: bool = False, **rules: Any
) -> None:
    """In both precisions. `F` stands for the type or the kind of register, and `z` is the bit that chooses."""
    for z, (kind, suffix) in enumerate((("s", "f32"), ("d", "f64"))):
        spelt = operands.replace("F", kind).replace("G", "ds"[z])
        kinds = {each[-3]: each[-1] for each in spelt.split() if each[-2:] in (":s", ":d")}
        extensions = "fpu" + (" double" if z or "G" in operands else " fpv5" if v5 else "")
        each = form(pattern.replace("z", str(z)), extensions, **_registers(**kinds) | rules)
        timed = Unit.DOUBLE if z and unit is not Unit.FLOAT_DIVIDE else unit
        add(
            name.replace("F", suffix).replace("G", ("f64", "f32")[z]),
            spelt,
            timed,
            None,
            each,
            effect=_float,
            exact=False,
        )


_BINARY, _UNARY = "111{} 1110 {}D{} nnnn dddd 101z N{}M0 mmmm", "111{} 1110 1D11 {} dddd 101z {}1M0 mmmm"
for _n, _name in enumerate("vmla vmls vnmls vnmla vmul vnmul vadd vsub vdiv - vfnms vfnma vfma vfms".split()):  # noqa: SIM905
    _pattern = _BINARY.format(0, _n >> 3, f"{_n >> 1 & 3:02b}", _n & 1)
    if _n < 4 or _n > 9:
        _arithmetic(f"{_name}.F", "+=d:F n:F m:F", _pattern, Unit.FLOAT_MULTIPLY_ADD)
    elif _name != "-":
        _arithmetic(f"{_name}.F", "=d:F n:F m:F", _pattern, Unit.FLOAT_DIVIDE if _name == "vdiv" else Unit.FLOAT)
for _name, _operands, _op in (
    ("vabs.F", "=d:F m:F", "0000 1"), ("vneg.F", "=d:F m:F", "0001 0"), ("vsqrt.F", "=d:F m:F", "0001 1"),
    ("vcvtb.F.f16", "=d:F m:s", "0010 0"), ("vcvtt.F.f16", "=d:F m:s", "0010 1"),
    ("vcvtb.f16.F", "|d:s m:F", "0011 0"), ("vcvtt.f16.F", "|d:s m:F", "0011 1"),
    ("vcmp.F", "d:F m:F", "0100 0"), ("vcmpe.F", "d:F m:F", "0100 1"),
    ("vcmp.F zero", "d:F #m", "0101 0"), ("vcmpe.F zero", "d:F #m", "0101 1"),
    ("vrintr.F", "=d:F m:F", "0110 0"), ("vrintz.F", "=d:F m:F", "0110 1"), ("vrintx.F", "=d:F m:F", "0111 0"),
    ("vcvt.G.F", "=d:G m:F", "0111 1"), ("vcvt.F.u32", "=d:F m:s", "1000 0"), ("vcvt.F.s32", "=d:F m:s", "1000 1"),
    ("vcvtr.u32.F", "=d:s m:F", "1100 0"), ("vcvt.u32.F", "=d:s m:F", "1100 1"),
    ("vcvtr.s32.F", "=d:s m:F", "1101 0"), ("vcvt.s32.F", "=d:s m:F", "1101 1"), ("vcvt.F fixed", "&d:F", "1-1- -"),
):  # fmt: skip
    _unit = Unit.FLOAT_DIVIDE if "sqrt" in _name else Unit.FLOAT
    _arithmetic(_name, _operands, _UNARY.format(0, *_op.split()), _unit, "rint" in _name)
_arithmetic("vmov.F constant", "=d:F #i", "11101110 1D11 iiii dddd 101z 0000 iiii", Unit.TO_FPU)
_CHOSEN: dict[str, Any] = {"c": lambda f: ENCODED[(0, 6, 10, 12)[f.c]]}
_arithmetic("vsel.F", "=d:F n:F m:F #c:condition", _BINARY.format(1, 0, "cc", 0), v5=True, **_CHOSEN)
for _n, _name in enumerate(("vmaxnm", "vminnm")):
    _arithmetic(f"{_name}.F", "=d:F n:F m:F", _BINARY.format(1, 1, "00", _n), v5=True)
for _n, _mode in enumerate("anpm"):
    _arithmetic(f"vrint{_mode}.F", "=d:F m:F", _UNARY.format(1, f"10{_n:02b}", 0), v5=True)
    for _is_signed, _sign in enumerate("us"):
        _arithmetic(f"vcvt{_mode}.{_sign}32.F", "=d:s m:F", _UNARY.format(1, f"11{_n:02b}", _is_signed), v5=True)


def _take_flags(s: State, i: Instruction) -> None:
    for n, flag in enumerate((V, C, Z, N)):
        s.set(flag, field(s.get(FPSCR), 28 + n, 1))


def _status(name: str, operands: str, syntax: str, loads: int, target: str, effect: Any) -> None:
    each = form(f"11101110 111{loads} 0001 {target} 1010 0001 0000")
    add(name, operands, Unit.FLOAT, None, each, effect=effect, syntax=syntax, exact=False)


_status("vmrs", "=t", "{name} {0}, fpscr", 1, "tttt", lambda s, i: i.write(s, s.get(FPSCR)))
_status("vmrs flags", "", "{name} apsr_nzcv, fpscr", 1, f"{PC:b}", _take_flags)
_status("vmsr", "t", "{name} fpscr, {0}", 0, "tttt", lambda s, i: s.set(FPSCR, *i.inputs(s)))
