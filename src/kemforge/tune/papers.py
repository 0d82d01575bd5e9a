"""`python -m kemforge.tune.papers [PART...]` measures the tables and draws the pictures of docs/tuner.md again."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kemforge.build import Source, Toolchain, unit_sources
from kemforge.catalogue import find_core
from kemforge.files import LIBRARY, ROOT, write_file
from kemforge.sim import InOut, Machine
from kemforge.tune import explore, plots
from kemforge.tune.multiplier import make_request, polymul

PAGE = ROOT / "docs/tuner.md"


class Product(NamedTuple):
    """The first arguments of `polymul`."""

    n: int
    q: int
    ring: str = "plain"
    core: str = "cortex-m4"
    small: int | None = None
    max_stack: int | None = None
    max_flash: int | None = None


_COSTS = ("Cycles", "Stack", "Flash")
_SABER = Product(256, 8192, "negacyclic")

# Kannwischer, Rijneveld and Schwabe, tables 2 and 3: their board's cycles, and those of their code under our rules.
_SPLITS = {
    Product(12, 65536): (184, 155),
    Product(16, 65536): (360, 330),
    Product(24, 65536): (727, 653),
    Product(36, 65536): (1_699, None),
    Product(256, 8192): (39_124, 36_980),
    Product(701, 8192): (182_129, 173_862),
    Product(743, 2048): (196_940, 188_164),
    Product(1024, 2048): (313_744, 309_763),
}
# Karmakar, Bermudo Mera, Sinha Roy and Verbauwhede, table 4, before it scales each size to 256.
_SABER_PAPER = {
    _SABER: (65_459, "Toom-4 over Karatsuba"),
    _SABER._replace(max_stack=1400): (66_692, "Toom-4 over in-place Karatsuba"),
    Product(256, 7681, "negacyclic"): (73_705, "NTT of Kyber in pqm4; de Clercq et al. take 108,147"),
    Product(512, 12289, "negacyclic"): (508_624, "NTT of Oder et al."),
    Product(1024, 12289, "negacyclic"): (272_235, "NTT of Alkim et al."),
}
# Botros, Kannwischer and Schwabe, table 1: the NTT, its inverse and a whole product, by modulus.
_KYBER_PAPER = {7681: (9_452, 10_373, 32_576), 3329: (7_725, 9_347, 27_873)}
_RINGS: dict[Product, tuple[()]] = dict.fromkeys(
    [
        _SABER._replace(small=5),
        _SABER._replace(core="cortex-m0", max_stack=1400, max_flash=4096),
        _SABER._replace(core="hazard3", small=5, max_flash=8192),
        Product(256, 8380417, "negacyclic"),
        Product(256, 8380417, "negacyclic", "cortex-m3"),
        Product(256, 8380417, "negacyclic", "hazard3"),
        Product(256, 64513, "negacyclic"),
        Product(761, 4591, "ntruprime", small=1),
        Product(768, 3457, "trinomial", small=1),
    ],
    (),
)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell or "") for cell in row] for row in rows]
    rule = [
        "--:" if all(re.fullmatch(r"[\d,]*", cell) for cell in column) else "---" for column in zip(*cells, strict=True)
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *cells))


def _measured(product: Product) -> list[int]:
    multiplier = polymul(*product)
    multiplier.source()  # which checks it
    return list(vars(multiplier.cost).values())


def _products(published: dict[Product, Sequence[object]], *headings: str) -> str:
    """An option has a column only if some product departs from its default."""
    defaults = Product._field_defaults
    options = [name for name in defaults if any(getattr(product, name) != defaults[name] for product in published)]
    rows = (
        [str(product.n), str(product.q), *(getattr(product, name) for name in options), *_measured(product), *theirs]
        for product, theirs in published.items()
    )
    return _table(["n", "q", *(name.replace("_", " ").capitalize() for name in options), *_COSTS, *headings], rows)


def library_transforms(q: int) -> list[int]:
    """The cycles of ML-KEM's forward and inverse NTT on Cortex-M4, with the call that gives each its table."""
    core, names = find_core("cortex-m4"), ("forward", "inverse")
    text = "".join(
        f"extern const unsigned kf_mod{q}_{name}_roots[]; void kf_mod{q}_{name}(short *, const unsigned *);\n"
        f"void {name}(short *poly) {{ kf_mod{q}_{name}(poly, kf_mod{q}_{name}_roots); }}\n"
        for name in names
    )
    sources: list[Path | Source] = [
        Source("transforms.c", text),
        *unit_sources([str(next(LIBRARY.glob(f"kem/*/mod{q}.h")).relative_to(LIBRARY))], core),
    ]
    machine = Machine(Toolchain.find(core).link(sources, names), core)
    return [machine.call(name, InOut(bytes(512))).cycles for name in names]


def _kyber() -> str:
    rows = []
    for q, theirs in _KYBER_PAPER.items():
        ours = [*library_transforms(q), _measured(Product(256, q, "negacyclic"))[0]]
        rows.append([str(q), *(cycles for pair in zip(ours, theirs, strict=True) for cycles in pair)])
    return _table(["q", "NTT", "Paper", "Inverse", "Paper", "Product", "Paper"], rows)


def _sweep() -> bytes:
    request, sizes = make_request(1, 8192, "plain", "cortex-m4", None, None, None), explore.sizes(1, 1024, 16)
    return plots.sweep_plot(
        explore.sweep(request, explore.methods(request), sizes, sizes), "cortex-m4, q = 8192, plain"
    )


def _trade() -> bytes:
    requests = [make_request(*_SABER._replace(core=core, small=5)) for core in ("cortex-m0", "cortex-m4")]
    fronts = {request.core.name: explore.front_rows(request) for request in requests}
    return plots.memory_plot(fronts, "Saber's product: n = 256, q = 8192, negacyclic, |b| ≤ 5")


_TABLES: dict[str, Callable[[], str]] = {
    "splits": partial(_products, dict(_SPLITS), "Paper", "Its code, simulated"),
    "saber": partial(_products, dict(_SABER_PAPER), "Paper", "Its method"),
    "kyber": _kyber,
    "rings": partial(_products, dict(_RINGS)),
}
_PICTURES = {"sweep": _sweep, "trade": _trade}


def main() -> None:
    parts = [*_TABLES, *_PICTURES]
    parser = argparse.ArgumentParser(prog="python -m kemforge.tune.papers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all if none")
    names = parser.parse_args().names or parts
    if unknown := set(names) - set(parts):
        parser.error(f"no part {min(unknown)!r}: choose from {', '.join(parts)}")
    for name in names:
        if name in _PICTURES:
            write_file(PAGE.parent / "images" / f"{name}.png", _PICTURES[name]())
        else:
            table, mark = _TABLES[name](), f"<!-- {name} -->\n\n"
            before, after = PAGE.read_text(encoding="utf-8").split(mark)
            write_file(PAGE, f"{before}{mark}{table}\n" + re.sub(r"\A(\|.*\n)*\n?", "", after))
        print(f"wrote {name}", flush=True)


if __name__ == "__main__":
    main()
