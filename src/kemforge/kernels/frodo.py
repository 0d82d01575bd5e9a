"""FrodoKEM's two products on a tile, and its use of four Keccak states, as the headers in lib/kem/frodo declare them.

Only the low 16 bits of a sum matter, so nothing is reduced and signs need no care.
"""

from __future__ import annotations

from kemforge.asm import Feature, Function, Reg, Routine, Target
from kemforge.kernels.vectors import BYTES, LOAD, STORE, constants, plain_words

_ENTRIES = 4  # where they start in a kf_tile, after the count of columns
_ROW_BYTES = 168


def _lanes(target: Target) -> int:
    """How many products one instruction sums."""
    return 2 if target.has(Feature.DSP) else 1


def _load(f: Function, base: Reg, offset: int | Reg = 0, step: int = 0) -> Reg:
    return f.load(base, offset, "ldr" if _lanes(f.target) == 2 else "ldrh", step=step)


def _load_unaligned(f: Function, base: Reg, offset: int) -> Reg:
    low, high = (f.load(base, offset + i, "ldrb") for i in range(2))
    return f.op("orr", low, high.lsl(8))


def _accumulate(f: Function, total: Reg, a: Reg, b: Reg) -> None:
    f.op("smlad" if _lanes(f.target) == 2 else "mla", a, b, total, to=total)


def tile_times(target: Target, rows: int) -> Routine:
    """sums += tile s^T. A block of sums stays in registers while its rows of the tile and of s stream past."""
    contract = (
        "void kf_tile_times(uint8_t *sums, const kf_tile *tile, const uint8_t *s, size_t stride)\n"
        f"sums += tile s^T modulo 2^16, for {rows} rows. sums is word-aligned; s need not be."
    )
    f, lanes = Function("kf_tile_times", target, contract=contract), _lanes(target)
    sums, tile, s, stride = (f.argument(region) for region in ("sums", "tile", "s", None))
    height, width = min(rows, 4), 2 if target.has(Feature.UNALIGNED) else 1
    columns = f.load(tile)
    with f.loop(rows // height):
        s_rows = f.copy(s)
        with f.loop(8 // width):
            block = {(i, k): f.load(sums, 16 * i + 2 * k, "ldrh") for i in range(height) for k in range(width)}
            left, right = f.op("add", tile, _ENTRIES), f.copy(s_rows)
            with f.loop(f.op("lsr", columns, 2), turns=21):
                for j in range(0, 8, 2 * lanes):
                    if not target.has(Feature.UNALIGNED):
                        factors = [_load_unaligned(f, right, j)]
                    else:
                        factors = [_load(f, right, stride), _load(f, right, step=2 * lanes)][::-1]
                    for i in reversed(range(height)):
                        entry = _load(f, left, _ROW_BYTES * i, step=0 if i else 2 * lanes)
                        for k, factor in enumerate(factors):
                            _accumulate(f, block[i, k], entry, factor)
                if not target.has(Feature.UNALIGNED):
                    f.op("add", right, 8, to=right)
            for (i, k), total in block.items():
                f.store(total, sums, 16 * i + 2 * k, "strh")
            f.op("add", sums, 2 * width, to=sums)
            f.op("add", s_rows, stride.lsl(width - 1), to=s_rows)
        f.op("add", sums, 16 * (height - 1), to=sums)
        f.op("add", tile, _ROW_BYTES * height, to=tile)
    return f.finish()


def _columns(f: Function, words: list[Reg]) -> list[list[Reg]]:
    """Split words of successive rows into columns, in the form that `_accumulate` multiplies."""
    if not f.target.has(Feature.SHIFTED_OPERAND):
        return [words]
    if _lanes(f.target) == 1:
        return [words, [f.op("lsr", word, 16) for word in words]]
    pairs = list(zip(words[::2], words[1::2], strict=True))
    return [
        [f.op("pkhbt", even, odd.lsl(16)) for even, odd in pairs],
        [f.op("pkhtb", odd, even.asr(16)) for even, odd in pairs],
    ]


def _join(f: Function, totals: list[Reg]) -> Reg:
    if len(totals) == 1:
        return totals[0]
    low, high = totals
    return f.op("pkhbt", low, high.lsl(16)) if _lanes(f.target) == 2 else f.op("bfi", high, 16, 16, to=low)


def times_tile(target: Target, rows: int, group: int) -> Routine:
    """sums += s tile. Columns of the tile stay in registers while s streams past, from wherever it was spilled."""
    contract = (
        "void kf_times_tile(uint8_t *sums, const kf_tile *tile, const uint8_t *s, size_t stride)\n"
        f"sums += s tile modulo 2^16, for {group} x {rows} entries of s. All rows are word-aligned."
    )
    f, lanes = Function("kf_times_tile", target, contract=contract), _lanes(target)
    sums, tile, s, stride = (f.argument(region) for region in ("sums", "tile", "s", None))
    depth = min(rows, 4 * lanes)
    width, load, store = (2, "ldr", "str") if target.has(Feature.SHIFTED_OPERAND) else (1, "ldrh", "strh")
    factors = [[_load(f, s, 2 * (rows * k + i)) for i in range(0, rows, lanes)] for k in range(group)]
    with f.loop(f.op("lsr", f.load(tile), width - 1), turns=84 // width):
        for top in range(0, rows, depth):
            held = _columns(f, [f.load(tile, _ENTRIES + _ROW_BYTES * i, load) for i in range(top, top + depth)])
            row = f.copy(sums)
            word = f.load(row, 0, load)
            for k in range(group):
                totals = [word, f.op("lsr", word, 16)][:width]
                for i, factor in enumerate(factors[k][top // lanes : (top + depth) // lanes]):
                    for total, column in zip(totals, held, strict=True):
                        _accumulate(f, total, factor, column[i])
                result = _join(f, totals)
                if k + 1 < group:  # before the store, which a load would have to wait for
                    word = f.load(row, stride, load)
                f.store(result, row, 0, store)
                row = f.op("add", row, stride)
        f.op("add", sums, 2 * width, to=sums)
        f.op("add", tile, 2 * width, to=tile)
    return f.finish()


def swap_states(target: Target) -> Routine:
    f = Function("kf_swap_states_x4", target, contract="void kf_swap_states_x4(kf_lane_x4 a[25], kf_lane_x4 b[25])")
    states = f.argument("a"), f.argument("b")
    with f.loop(50):
        held = [f.load(state, 0, LOAD) for state in states]
        for value, state in zip(held, states[::-1], strict=True):
            f.store(value, state, 0, STORE, step=BYTES)
    return f.finish()


def rows_of_states(target: Target) -> Routine:
    contract = f"void kf_rows_of_states_x4(uint8_t rows[4][{_ROW_BYTES}], const kf_lane_x4 state[25])"
    f = Function("kf_rows_of_states_x4", target, contract=contract)
    rows, words = f.argument("rows"), plain_words(f, f.argument("state"), f.const(2))
    (starts,) = constants(f, range(0, 4 * _ROW_BYTES, _ROW_BYTES))
    with f.loop(_ROW_BYTES // 8, overlap=True):
        for _ in range(2):
            f.store(next(words), rows, starts, STORE, step=4)
    return f.finish()
