"""Two stages of the sorting network: `kf_sort_pass` of lib/common/sort.h."""

from __future__ import annotations

from kemforge.asm import Feature, Function, Reg, Routine, Target

_Store = tuple[Reg, Reg, int]


def _exchange(f: Function, low: Reg, high: Reg, waiting: list[_Store]) -> None:
    """Leave the smaller in `low`, and do the waiting stores midway, where no load comes straight after them."""
    gap = f.op("sub", high, low, flags=True)
    while waiting:
        f.store(*waiting.pop())
    mask = f.op("sbc", low, low)
    if f.target.has(Feature.DSP):  # cores that have it also multiply and add in one cycle
        f.op("mls", gap, mask, low, to=low)
        f.op("mla", gap, mask, high, to=high)
    else:
        f.op("and", gap, mask, to=gap)
        f.op("add", low, gap, to=low)
        f.op("sub", high, gap, to=high)


def _block(f: Function, words: Reg, partners: list[Reg], run: int, block: int, step: int) -> None:
    """Move every pointer on by `step` bytes, and compare the block there.

    A store may wait, since no later exchange of the pass reads a word of `words` or of the last partner. Loads may go
    together for words that share no partner: any in a single stage, and otherwise two neighbours.
    """
    waiting: list[_Store] = []
    offsets = [4 * i for i in range(2 * block) if not i & run][:block]
    together = 1 if not f.target.favours_runs else 4 if len(partners) == 1 else 2 if run > 1 else 1
    for group in (offsets[i : i + together] for i in range(0, block, together)):
        loaded = [[f.load(p, at) if at else f.load(p, step, step=step) for p in (words, *partners)] for at in group]
        for at, (low, *highs) in zip(group, loaded, strict=True):
            for partner, high in zip(partners, highs, strict=True):
                _exchange(f, low, high, waiting)
                waiting.append((high, partner, at))
            waiting.append((low, words, at))
    for store in waiting:
        f.store(*store)


def sort_pass(target: Target, block: int = 8) -> Routine:
    """A turn of a loop compares `block` words, 8 at most, with their partners.

    Each shorter run has its own loops, which step by two blocks. Longer runs share loops that skip at run ends.
    """
    contract = (
        "void kf_sort_pass(uint32_t *words, size_t count, size_t run, size_t far, size_t near)\n"
        "Two stages of the network, as common/sort.h defines them. 15 words of UINT32_MAX must follow the count."
    )
    f = Function("kf_sort_pass", target, contract=contract)
    words, count, run, far, near = f.argument("low"), *(f.argument() for _ in range(4))
    end, done = f.op("add", words, count.lsl(2)), f.label()
    partners = [f.op("add", words, distance.lsl(2), to=f.variable("high")) for distance in (far, near)]

    def sweep(pattern: int, skip: Reg | None = None) -> None:
        """Do both stages while the far partners last, and then the near one."""
        step = 4 * block if skip else 8 * block
        for pointer in (words, *partners, end):  # each is a step behind, so that the first load can move it
            f.op("sub", pointer, step, to=pointer)
        origin = f.op("rsb", words, 0) if skip else None
        for live in (partners, partners[1:]):
            past = f.label()
            f.compare("cmp", live[0], end)
            f.branch(past, "cs", 0.1)
            with f.do_while("cc", 16):
                _block(f, words, live, pattern, block, step)
                if skip and origin:
                    gap = f.op("and", f.op("add", words, origin), skip)
                    for pointer in (words, *live):
                        f.op("add", pointer, gap, to=pointer)
                f.compare("cmp", live[0], end)
            f.place(past, 1)

    for short in (1, 2, 4)[: block.bit_length() - 1]:
        longer = f.label()
        f.compare("cmp", run, short)
        f.branch(longer, "ne", 0.5)
        sweep(short)
        f.branch(done)
        f.place(longer, 1)
    sweep(block, f.op("lsl", run, 2))
    f.place(done, 1)
    return f.finish()
