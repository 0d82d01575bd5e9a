"""`python -m kemforge.hardware.recorded KIND [NAME...]` measures again. `make generate` then rewrites the manual."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from kemforge.build import Toolchain
from kemforge.catalogue.cores import M4
from kemforge.catalogue.scheme import OPERATIONS
from kemforge.errors import CheckError, RequestError
from kemforge.files import write_file
from kemforge.hardware.cosim import cosimulate
from kemforge.hardware.families import ACCELERATORS, DESIGNS
from kemforge.hardware.recorded import FOLDER, read, rtl_of
from kemforge.hardware.routing import BLOCKS, route
from kemforge.hardware.synthesis import synthesise


def _measure(kind: str, name: str) -> dict[str, Any]:
    if kind != "cycles":
        return {"rtl": rtl_of(kind, name)} | asdict(route(name) if kind == "clocks" else synthesise(ACCELERATORS[name]))
    result = cosimulate(DESIGNS[name], Toolchain.find(M4, "gcc"), None, Fraction(1)).as_json()
    others = "pk", "ss", "software_cycles", "speed_up"
    counts = {op: {k: v for k, v in result[op].items() if k not in others} for op in OPERATIONS if op in result}
    return counts | {"random_cycles": result["random_cycles"]}


def record(kind: str, names: list[str]) -> None:
    known = {"cycles": [*DESIGNS], "area": [*ACCELERATORS], "clocks": [*ACCELERATORS, *BLOCKS]}[kind]
    if unknown := set(names) - set(known):
        raise RequestError(f"no figures are kept for {', '.join(sorted(unknown))}: choose from {', '.join(known)}")
    for name in names or ([*read(kind)] if kind == "clocks" else known):
        measured = _measure(kind, name)
        print(name, measured, flush=True)
        rows = read(kind) | {name: measured}
        lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(rows[key])}" for key in known if key in rows)
        write_file(FOLDER / f"{kind}.json", f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m kemforge.hardware.recorded", description=__doc__)
    parser.add_argument("kind", choices=("cycles", "area", "clocks"))
    parser.add_argument("names", nargs="*", metavar="NAME", help="sets or blocks; all on record if none")
    try:
        record(**vars(parser.parse_args()))
    except (CheckError, RequestError) as error:
        sys.exit(str(error))
