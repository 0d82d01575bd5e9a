"""`python -m kemforge.record [SCHEME...]` measures sets again, and rewrites their figures and stack macros."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

from kemforge.build.stack import declared_depths
from kemforge.catalogue import Profile, figures, find_schemes, stacks
from kemforge.errors import CheckError, RequestError
from kemforge.files import ROOT, write_file
from kemforge.generate import generate
from kemforge.measure.scheme import measure_build


def record_stacks(patterns: list[str]) -> None:
    known = stacks.recorded()
    for scheme in find_schemes(patterns or ["*"]):
        known |= {(scheme.name, profile): declared_depths(scheme, profile) for profile in Profile}
    write_file(stacks.FILE, stacks.as_csv(known))
    for path, text in generate("headers").items():
        write_file(ROOT / path, text)


def record(patterns: list[str]) -> None:
    names = {scheme.name for scheme in find_schemes(patterns or ["*"])}
    wanted = [build for build in figures.builds() if build.scheme in names]
    known = figures.recorded()
    with ProcessPoolExecutor() as pool:
        for build, measured in zip(wanted, pool.map(measure_build, wanted), strict=True):
            print(*build, *measured[:-1], flush=True)
            known[build] = measured
    write_file(figures.FILE, figures.as_csv((build, known[build]) for build in figures.builds() if build in known))
    for path, text in (generate("figures") | generate("ranking")).items():
        write_file(ROOT / path, text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m kemforge.record", description=__doc__)
    parser.add_argument("schemes", nargs="*", metavar="SCHEME", help="names or patterns; all if none")
    parser.add_argument("--stacks", action="store_true", help="only the headers' stack macros, which is quick")
    options = parser.parse_args()
    try:
        record_stacks(options.schemes)
        if not options.stacks:
            record(options.schemes)
    except (CheckError, RequestError) as error:
        sys.exit(f"nothing was recorded: {error}")
