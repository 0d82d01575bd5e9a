"""The tables of time, stack and flash in the manual and the README, from the recorded figures and the rivals'."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from textwrap import fill

from kemforge.catalogue.figures import Build, Figures, recorded, recorded_on_parts
from kemforge.catalogue.headline import HEADINGS, LEGEND, WORDS, contested_parts
from kemforge.catalogue.rivals import Rival, rivals
from kemforge.files import ROOT

_MAIN_SET = "ml-kem-768"
_DEFAULTS = ("cortex-m4", "speed", "")  # a row's name leaves these out
_README_PARTS = ("stm32f407", "rp2040", "rp2350", "stm32h743", "stm32n657", "ra8m1")
_PAGE = """\
# Figures

`make figures` writes this page from [figures.csv](../src/kemforge/catalogue/figures.csv), which has further builds, and
[rivals.csv](../src/kemforge/catalogue/rivals.csv), which has every rival's cycles and sizes. Tests fail if a build
exceeds its record. Our figures come from [the simulator](timing.md).

The compiler is GCC at `-O3` ({compilers}). Every run is known-answer
case 0, and drawing randomness is not counted. Stack is the deepest of the three operations, and flash is all that they
link in, hashing included.

## ML-KEM-768 on real parts

{legend}
`kemforge bench ml-kem-768 --parts` repeats the `speed` rows.

{parts}

The rival overflows the RP2350's 16 KB cache, and kemforge does not. The cost of a miss comes from a data sheet, so see
the `cortex-m33` row below for the ratio without it.

## Cycles

These cycles are for memory with no wait states. A row is for the Cortex-M4 and the `speed` profile unless it names
others, and `kemforge bench SCHEME --core CORE --profile PROFILE` repeats it. The ratios are our cycles over those of
the strongest rival, for the three operations.

A rival's code was built with GCC 12.2 and simulated. For ML-KEM-768 it ran in this simulator, and for other sets under
simpler rules, which count 0.7% more for pqm4's ML-KEM-768. Some rivals have a note:

- *silicon*: its authors measured the figure on a board, whose flash may have had wait states.
- *mixed*: each operation has the lesser of the simulated and the published figure.
- *summed*: the figure is their simulated ML-KEM plus the X25519 calls that the hybrid needs.
- "2023 Keccak": we replaced its permutation with pqm4's of that year, which makes it faster than it was when published.

### ML-KEM-768

{main}

The rivals' kernels use the FPU, and our scalar kernels do so only with `KF_USE_FPU`. The row for prepared keys
(`--prepared`) leaves out the call that prepares each key. The row for [masked ML-KEM](masking.md) includes making the
masks. The published record for a masked decapsulation is 2,978,441 cycles on silicon (Heinz and others, 2022), for
round-3 Kyber768, which lacks ML-KEM's hash J.

### Other sets

{others}

{larger}

The rivals are [pqm4](https://github.com/mupq/pqm4), [nttm4](https://github.com/mupq/nttm4),
[pqm7](https://github.com/mupq/pqm7) with the kernels of [SLOTHY](https://github.com/slothy-optimizer/slothy),
[PQRV](https://github.com/Ji-Peng/PQRV) given FIPS 203's hashing,
[mlkem-native](https://github.com/pq-code-package/mlkem-native),
[X25519-Cortex-M4](https://github.com/Emill/X25519-Cortex-M4), [x25519-cm0](https://github.com/pornin/x25519-cm0),
the Keccak of [XKCP](https://github.com/XKCP/XKCP) and of Adomnicăi, Hwang's figures of 2026 for Cortex-M3, and the
papers that [the tuner's page](tuner.md#figures) cites.
"""


def _table(headings: Sequence[str], words: Container[int], rows: Iterable[Sequence[str | int]]) -> str:
    """`words` are the columns that hold text, and so are aligned to the left."""
    lines = [" | ".join(f"{c:,}" if isinstance(c, int) else c for c in row) for row in (headings, *rows)]
    rule = "".join("|---" if column in words else "|--:" for column in range(len(headings))) + "|"
    return "\n".join([f"| {lines[0]} |", rule, *(f"| {line} |" for line in lines[1:])])


def _name(build: Build) -> str:
    return ", ".join(word for word in build if word not in _DEFAULTS)


def _rival(build: Build) -> Rival | None:
    return None if build.variant else next(iter(rivals(*build[:3])), None)


def _comparison(build: Build, ours: Figures) -> tuple[str, str]:
    if not (rival := _rival(build)):
        return "", ""
    ratios = " ".join(f"{a / b:.2f}" for a, b in zip(ours[:3], rival.cycles.values(), strict=True))
    return ratios, rival.name + (f" (*{rival.method}*)" if rival.method != "simulated" else "")


def _cycles(figures: Mapping[Build, Figures], names: Mapping[Build, str]) -> str:
    rows = ((name, *figures[build][:5], *_comparison(build, figures[build])) for build, name in names.items())
    return _table(["Build", "keypair", "encaps", "decaps", "Stack", "Flash", "Ratios", "Rival"], (0, 6, 7), rows)


def _larger(figures: Mapping[Build, Figures]) -> str:
    """The builds in which the rival takes less memory, which the ratios of cycles do not show."""

    def builds(size: str) -> str:
        sizes = ((build, getattr(ours, size), getattr(_rival(build), size, None)) for build, ours in figures.items())
        return "; ".join(_name(build) for build, ours, theirs in sizes if theirs and theirs < ours) or "none"

    return f"The rival takes less stack in these builds: {builds('stack')}. It takes less flash in: {builds('flash')}."


def _readme() -> str:
    rows = [each.row for part in _README_PARTS for each in recorded_on_parts() if each.part.name == part]
    fastest = ([*row[:2], *row[WORDS:]] for row in rows if row[2] == "speed")
    table = _table([*HEADINGS[:2], *HEADINGS[WORDS:]], (0, 1), fastest)
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.sub(r"(?s)(?<=<!-- parts -->\n).*(?=<!-- /parts -->)", f"\n{table}\n\n", text)


def files() -> dict[str, str]:
    figures = recorded()
    on_cores = [build for build in figures if build.target not in contested_parts()]
    main = {b: _name(b._replace(scheme="")) or "cortex-m4" for b in on_cores if b.scheme == _MAIN_SET}
    others = {b: _name(b) for b in on_cores if b.scheme != _MAIN_SET and (b[1:] == _DEFAULTS or _rival(b))}
    page = _PAGE.format(
        compilers=", ".join(sorted({ours.compiler for ours in figures.values()})),
        legend=fill(LEGEND, 120),
        parts=_table(HEADINGS, range(WORDS), (each.row for each in recorded_on_parts())),
        main=_cycles(figures, main),
        others=_cycles(figures, others),
        larger=fill(_larger(figures), 120, break_on_hyphens=False),
    )
    return {"docs/figures.md": page, "README.md": _readme()}
