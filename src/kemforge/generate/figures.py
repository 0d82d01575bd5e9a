"""The manual's tables of time, stack and flash, from the recorded figures and the rivals'."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import fill

from kemforge.catalogue.figures import Build, Figures, recorded, recorded_on_parts
from kemforge.catalogue.headline import HEADINGS, LEGEND, WORDS
from kemforge.catalogue.rivals import rivals

_PAGE = """\
# Figures

`make figures` writes this page. Tests fail if a set takes more than is shown here. Every figure of ours is simulated,
and none comes from a board; [timing.md](timing.md) gives the model and its errors.

The compiler is GCC at `-O3` ({compilers}). Every run is known-answer
case 0, and drawing randomness is not counted. Stack is the deepest of the three operations, and flash is all that they
link in, hashing included.

## ML-KEM-768 on real parts

{legend}
`kemforge bench ml-kem-768 --parts` repeats the `speed` rows.

{parts}

The RP2350's cache holds 16 KB, which the rival overflows and we do not. That part of our gain rests on a data sheet, so
the `cortex-m33` row below gives the ratio without it. [timing.md](timing.md) says which models were checked on silicon.

## Cycles

A core alone has memory with no wait states. `kemforge bench SCHEME --core CORE --profile PROFILE` repeats a row, with
`--part` for a part. No scalar kernel touches the FPU, except in the rows marked `KF_USE_FPU` (`--define KF_USE_FPU`);
the rivals' kernels do. "Prepared keys" (`--prepared`) leaves out the one call that prepares each key. "Masked" is
[masked ML-KEM](masking.md), with the making of its masks. The published record for its decapsulation is 2,978,441
cycles on silicon, for round-3 Kyber768, which has no J (Heinz and others, 2022).

Other implementations follow our row, the strongest first, with our cycles as a fraction of theirs:

- *simulated*: their code, built with GCC 12.2. For ML-KEM-768 it ran in this simulator, as `kemforge bench --elf` can
  repeat. For other sets it ran under simpler rules, which read pqm4's ML-KEM-768 0.7% higher. "2023 Keccak" means that
  its permutation was replaced by pqm4's of that year, which makes it faster than it was when published.
- *silicon*: the figure that its authors measured on a board, whose flash may have had wait states.
- *mixed*: for each operation, the least of the two.
- *summed*: the simulated cycles of their ML-KEM, plus those of the X25519 calls that the hybrid needs.

| Set | Target, profile | Implementation | keypair | encaps | decaps | Stack | Flash | Ours / theirs |
|---|---|---|--:|--:|--:|--:|--:|---|
{rows}

The rivals are [pqm4](https://github.com/mupq/pqm4), [nttm4](https://github.com/mupq/nttm4),
[pqm7](https://github.com/mupq/pqm7) with the kernels of [SLOTHY](https://github.com/slothy-optimizer/slothy),
[PQRV](https://github.com/Ji-Peng/PQRV) given FIPS 203's hashing,
[mlkem-native](https://github.com/pq-code-package/mlkem-native),
[X25519-Cortex-M4](https://github.com/Emill/X25519-Cortex-M4), [x25519-cm0](https://github.com/pornin/x25519-cm0),
the Keccak of [XKCP](https://github.com/XKCP/XKCP) and of Adomnicăi, Hwang's figures of 2026 for Cortex-M3, and:

- Kannwischer, Rijneveld and Schwabe (2018), on multiplication in Z_2^m[x] on Cortex-M4.
- Karmakar, Bermudo Mera, Sinha Roy and Verbauwhede (2018), "Saber on ARM".
- Botros, Kannwischer and Schwabe (2019), "Memory-Efficient High-Speed Implementation of Kyber on Cortex-M4".
"""


def _row(*cells: str | int | None) -> str:
    return "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell or "" for cell in cells) + " |"


def _rows(build: Build, ours: Figures) -> Iterator[str]:
    name = "**kemforge**" + (f", {build.variant}" if build.variant else "")
    yield _row(build.scheme, f"{build.target}, {build.profile}", name, *ours[:5], "")
    for rival in [] if build.variant else rivals(*build[:3]):
        theirs = rival.cycles.values()
        ratios = " ".join(f"{a / b:.2f}" for a, b in zip(ours[:3], theirs, strict=True))
        yield _row("", "", f"{rival.name} (*{rival.method}*)", *theirs, rival.stack, rival.flash, ratios)


def files() -> dict[str, str]:
    figures = recorded()
    compilers = ", ".join(sorted({ours.compiler for ours in figures.values()}))
    rows = "\n".join(row for build, ours in figures.items() for row in _rows(build, ours))
    rule = "|---" * WORDS + "|--:" * (len(HEADINGS) - WORDS) + "|"
    parts = "\n".join([_row(*HEADINGS), rule, *(_row(*each.row) for each in recorded_on_parts())])
    return {"docs/figures.md": _PAGE.format(compilers=compilers, legend=fill(LEGEND, 120), parts=parts, rows=rows)}
